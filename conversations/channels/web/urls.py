from django.urls import path

from conversations.channels.web import memory, views

urlpatterns = [
    path("", views.entry, name="chat_entry"),
    path("<str:slug>/", views.chat, name="chat"),
    path("<str:slug>/memory/", memory.page, name="chat_memory"),
    path("<str:slug>/files/<str:name>", views.file, name="chat_file"),
]
