"""Forms in the admin: the stock list and delete pages, and our own pages in place of the rest."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from botadmin.admin import drafting, editing, examples, files, history, sharing
from botadmin.admin.pages import may_delete
from slots.catalog import live
from slots.models import Form
from slots.platform.access import editable_forms, may_author


class FormAdmin(admin.ModelAdmin):
    list_display = ["title", "asks_for", "listed", "updated_at", "shortcuts"]
    search_fields = ["title", "slug"]
    actions = None

    @admin.display(description=_("Fields"))
    def asks_for(self, form: Form) -> str:
        return Truncator(" · ".join(field.label for field in live(form).spec.fields)).chars(60)

    @admin.display(description="")
    def shortcuts(self, form: Form) -> str:
        chat, share = form.get_absolute_url(), reverse("admin:slots_form_share", args=[form.pk])
        return format_html('<a href="{}">{}</a> · <a href="{}">{}</a>', chat, _("Open the chat"), share, _("Share"))

    def get_urls(self) -> list[URLPattern]:
        def route(pattern: str, view: Callable[..., Any], name: str, **given: str) -> URLPattern:
            return path(pattern, self.admin_site.admin_view(view), given, f"slots_form_{name}")

        ours = [
            route("start/", editing.start, "start"),
            route("suggestions/<str:slug>/", drafting.suggestions, "suggestions"),
            route("preview/", editing.preview, "preview"),
            route("test-notice/", editing.test_notice, "test_notice"),
            route("examples/", examples.show_or_hide, "examples"),
            route("import/", files.import_form, "import"),
            route("template/", files.template, "template"),
            route("<object_id>/preview/", editing.preview, "preview"),
            route("<object_id>/test-notice/", editing.test_notice, "test_notice"),
            route("<object_id>/import/", files.import_form, "import"),
            route("<object_id>/export.xlsx", files.export, "xlsx", ending="xlsx"),
            route("<object_id>/export.json", files.export, "json", ending="json"),
            route("<object_id>/share/", sharing.share, "share"),
            route("<object_id>/qr.png", sharing.qr_code, "qr"),
            route("<object_id>/history/<int:number>/restore/", history.restore, "restore"),
        ]
        return ours + super().get_urls()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, examples.button(request))

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return editing.edit(request, None)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return editing.edit(request, object_id)

    def history_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return history.history(request, object_id)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Form]:
        return editable_forms(request.user)

    def has_view_permission(self, request: HttpRequest, obj: Form | None = None) -> bool:
        return may_author(request.user)

    has_add_permission = has_change_permission = has_module_permission = has_view_permission

    def has_delete_permission(self, request: HttpRequest, obj: Form | None = None) -> bool:
        return obj is not None and may_delete(request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[list[str], dict[str, int], set[str], list]:
        # The stock page would list every turn and journal entry.
        return [str(form) for form in objs], {}, set(), []
