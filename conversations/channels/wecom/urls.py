from django.urls import path

from conversations.channels.wecom import admin, callback

urlpatterns = [
    path("wecom/<str:slug>/", callback.callback, name="wecom"),
    path("admin/wecom/<str:slug>/", admin.setup, name="wecom_setup"),
]
