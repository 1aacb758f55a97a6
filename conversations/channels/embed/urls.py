from django.urls import path

from conversations.channels.embed import admin, views

urlpatterns = [
    path("embed/<str:slug>/", views.frame, name="embed"),
    path("admin/chat-box/<str:slug>/", admin.setup, name="embed_setup"),
]
