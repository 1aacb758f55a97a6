"""API tokens in the admin."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.widgets import RelatedFieldWidgetWrapper
from django.db.models import QuerySet
from django.forms import ModelChoiceField
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.channels.api import tokens
from conversations.models import Token
from slots.models import Form
from slots.platform.access import is_administrator
from slots.platform.database import writing


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin):
    list_display = ["name", "hint", "form", "staff", "created_at", "revoked_at"]
    actions = ["revoke"]

    def has_module_permission(self, request: HttpRequest, obj: Token | None = None) -> bool:
        return is_administrator(request.user)

    has_add_permission = has_view_permission = has_module_permission
    has_change_permission = has_delete_permission = has_module_permission

    def formfield_for_dbfield(self, *args: Any, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(*args, **kwargs)
        if isinstance(field, ModelChoiceField) and isinstance(field.widget, RelatedFieldWidgetWrapper):
            field.widget = field.widget.widget  # the form editor does not work in the stock pop-up windows
            field.queryset = Form.objects.filter(practice=False)
        return field

    def save_model(self, request: HttpRequest, obj: Token, form: Any, change: bool) -> None:
        if change:
            super().save_model(request, obj, form, change)
        else:
            obj.created_by_id = request.user.pk
            vars(obj)["secret"] = tokens.issue(obj)

    def response_add(self, request: HttpRequest, obj: Token, post_url_continue: str | None = None) -> HttpResponse:
        """Shows the secret on a page of its own: a flash message would put it in a cookie."""
        context = {**self.admin_site.each_context(request), "title": obj.name, "secret": vars(obj)["secret"]}
        return TemplateResponse(request, "tokens/created.html", context)

    @admin.action(description=_("Revoke the selected tokens"))
    def revoke(self, request: HttpRequest, queryset: QuerySet[Token]) -> None:
        with writing():
            queryset.filter(revoked_at=None).update(revoked_at=timezone.now())
        messages.success(request, _("Revoked. Programs that use these tokens are refused from now on."))
