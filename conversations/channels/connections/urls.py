from django.urls import path

from conversations.channels.connections import pages

urlpatterns = [
    path("admin/chat-apps/", pages.overview, name="chat_apps"),
    path("admin/chat-apps/add/<str:kind>/", pages.add, name="add_chat_app"),
    path("admin/chat-apps/<int:pk>/", pages.change, name="chat_app"),
]
