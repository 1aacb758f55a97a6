from django.urls import path, re_path

from conversations.channels.api import tickets, users, views

app_name = "api"
urlpatterns = [
    path("forms/<str:slug>/messages", views.post_message, name="messages"),
    path("forms/<str:slug>/users/<path:user>/ticket", tickets.get_latest, name="ticket"),
    path("forms/<str:slug>/users/<path:user>/tickets", tickets.get_all, name="tickets"),
    path("forms/<str:slug>/tickets/<str:number>", tickets.change, name="change"),
    path("messages", views.post_to_any_form, name="any_form"),
    path("forms/<str:slug>/users/<path:user>/messages", views.get_messages, name="history"),
    path("users/<path:user>/data", users.get_data, name="data"),
    path("users/<path:user>", users.forget, name="user"),
    path("files/<str:name>", views.get_file, name="file"),
    path("openapi.json", views.get_description, name="description"),
    re_path("", views.no_route),
]
