from django.urls import path

from conversations.channels.web import views

urlpatterns = [
    path("", views.entry, name="chat_entry"),
    path("<str:slug>/", views.chat, name="chat"),
]
