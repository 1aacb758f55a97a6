from django.urls import path, re_path

from conversations.channels.api import users, views

app_name = "api"
urlpatterns = [
    path("forms/<str:slug>/messages", views.post_message, name="messages"),
    path("forms/<str:slug>/users/<path:user>/ticket", views.get_ticket, name="ticket"),
    path("forms/<str:slug>/users/<path:user>/messages", views.get_messages, name="history"),
    path("users/<path:user>/data", users.get_data, name="data"),
    path("users/<path:user>", users.forget, name="user"),
    path("openapi.json", views.get_description, name="description"),
    re_path("", views.no_route),
]
