"""The admin's page for a form's memory and retention, and the records of forgetting."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.forgetting.models import Forgetting, Retention
from memory.habits import Thresholds
from memory.models import Rules
from memory.preferences import remembered_keys
from slots import catalog
from slots.editor import links
from slots.editor.tabs import author_page, show
from slots.models import Form
from slots.platform.access import is_administrator
from slots.platform.database import writing
from slots.spec import TEMPORAL, FieldType

links.register(_("Memory"), "memory_settings")


class RulesForm(forms.ModelForm):
    class Meta:
        model = Rules
        fields = list(vars(Thresholds()))

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors and not data["tentative_tickets"] <= data["lasting_tickets"] <= data["window"]:
            raise forms.ValidationError(
                _("A tentative habit needs no more tickets than a lasting one, nor that more than are looked at.")
            )
        return data


class RetentionForm(forms.ModelForm):
    class Meta:
        model = Retention
        fields = ["chat_days", "ticket_days"]


@author_page
def settings_page(request: HttpRequest, form: Form) -> HttpResponse:
    """A retention period deletes tickets, so only an administrator sets one."""
    posted, spec = request.POST or None, catalog.live(form).spec
    rules = RulesForm(posted, instance=Rules.objects.filter(form=form).first() or Rules(form=form))
    retention = RetentionForm(posted, instance=Retention.objects.filter(form=form).first() or Retention(form=form))
    for field in retention.fields.values():
        field.disabled = not is_administrator(request.user)
    if rules.is_valid() and retention.is_valid():
        with writing():
            rules.save()
            retention.save()
        messages.success(request, _("Saved."))
        return redirect(request.path)
    remembered = [spec.by_key[key] for key in remembered_keys(spec)]
    context = {
        "rules": rules,
        "retention": retention,
        "remembered": remembered,
        "one_off": [field for field in remembered if field.type in TEMPORAL or field.type is FieldType.TEXT],
    }
    return show(request, "memory/settings.html", gettext("Memory"), form, **context)


@admin.register(Forgetting)
class ForgettingAdmin(admin.ModelAdmin):
    list_display = ["at", "what", "form", "by", "name", "tickets"]
    list_display_links = None
    list_filter = ["what", "by"]
    list_select_related = ["form"]

    def has_module_permission(self, request: HttpRequest, obj: Forgetting | None = None) -> bool:
        return is_administrator(request.user)

    has_view_permission = has_module_permission

    def has_add_permission(self, request: HttpRequest, obj: Forgetting | None = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission
