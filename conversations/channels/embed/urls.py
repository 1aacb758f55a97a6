from django.urls import path

from conversations.channels.embed import admin, views

urlpatterns = [
    path("embed/<str:slug>/", views.frame, name="embed"),
    path("embed/<str:slug>/memory/", views.my_data, name="embed_memory"),
    path("embed/<str:slug>/files/<str:name>", views.file, name="embed_file"),
    path("admin/chat-box/<str:slug>/", admin.setup, name="embed_setup"),
]
