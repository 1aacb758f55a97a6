from django.contrib import admin
from django.urls import include, path

from slots.editor.views import suggest

urlpatterns = [
    path("admin/", admin.site.urls),
    path("editor/suggest/", suggest, name="editor-suggest"),
    path("i18n/", include("django.conf.urls.i18n")),
]
