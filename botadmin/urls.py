from django.contrib import admin
from django.urls import include, path

from botadmin import views
from botadmin.admin import lists
from botadmin.admin.ledgers import views as ledgers
from conversations.forgetting.admin import settings_page
from conversations.tables import views as tables
from conversations.trials.checking import views as checking
from slots.editor.views import session, suggest

urlpatterns = [
    path("api/v1/", include("conversations.channels.api.urls")),
    path("", views.home, name="home"),
    path("healthz", views.healthz, name="healthz"),
    path("chat/", include("conversations.channels.web.urls")),
    path("classroom/", include("classroom.urls")),
    path("admin/check/<str:slug>/", checking.page, name="check_form"),
    path("admin/memory/<str:slug>/", settings_page, name="memory_settings"),
    path("desk/", include("desk.urls")),
    path("", include("conversations.channels.connections.urls")),
    path("", include("conversations.channels.embed.urls")),
    path("", include("conversations.channels.wecom.urls")),
    path("admin/lists/", include(lists)),
    path("admin/ledger/", admin.site.admin_view(ledgers.start), name="ledger_start"),
    path("admin/ledger/<str:slug>/", ledgers.of_form, name="form_ledger"),
    path("admin/table/<str:slug>/", tables.page, name="form_table"),
    path("", include("conversations.outgoing.urls")),
    path("admin/", admin.site.urls),
    path("editor/session/", session, name="editor-session"),
    path("editor/suggest/", suggest, name="editor-suggest"),
    path("i18n/", include("django.conf.urls.i18n")),
]
