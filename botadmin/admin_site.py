"""Django's admin site under our name, with a login and an account that serve every role."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path
from django.utils.translation import gettext_lazy as _

from botadmin.sections import sections
from botadmin.security.login import Login, landing_page
from slots.platform import vault
from slots.platform.access import editable_forms, is_administrator, may_author

RECENT_FORMS = 8


class Site(admin.AdminSite):
    site_header = site_title = _("Slotsheet")
    index_title = _("Admin")
    enable_nav_sidebar = False  # the editor and its preview need the width

    def get_urls(self) -> list[URLPattern | URLResolver]:
        # The stock routes of these names admit only `is_staff`.
        account: list[URLPattern | URLResolver] = [
            path("logout/", self.logout),
            path("password_change/", login_required(self.password_change)),
            path("password_change/done/", login_required(self.password_change_done)),
        ]
        return account + super().get_urls()

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        user = request.user
        return super().each_context(request) | {"landing_page": landing_page(user) if user.is_active else "/"}

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        context = self.each_context(request) | {"title": _("Log in")} | (extra_context or {})
        return Login.as_view(extra_context=context)(request)  # type: ignore[return-value]

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        if is_administrator(request.user) and (warning := vault.warning()):
            messages.error(request, warning)
        recent = editable_forms(request.user).defer("definition").order_by("-updated_at")[:RECENT_FORMS]
        context = {
            "recent_forms": recent,
            "may_author": may_author(request.user),
            "sections": sections(self.get_app_list(request), administrator=is_administrator(request.user)),
        }
        return super().index(request, context | (extra_context or {}))
