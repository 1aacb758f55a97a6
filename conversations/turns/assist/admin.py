import os
import time
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import AdminForm
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.debug import sensitive_post_parameters

from conversations.turns.assist import records, setting
from conversations.turns.assist.forms import SettingForm
from conversations.turns.assist.models import DailyUsage, ModelSetting
from slots.platform.access import is_administrator, may_author, watched_forms
from understanding.meaning import loading
from understanding.model import ModelError, Role, Settings, from_environment
from understanding.model.exam import examine
from understanding.model.servers import ROLE_VARIABLE, role_in


class _OnePage(admin.ModelAdmin):
    """A model with one page in the admin, and no pages for its rows."""

    list_display_links = None
    actions = None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def get_urls(self) -> list[URLPattern]:
        view = sensitive_post_parameters()(self.admin_site.admin_view(self.changelist_view))
        return [path("", view, name=f"assist_{self.opts.model_name}_changelist")]


@admin.register(ModelSetting)
class ModelSettingAdmin(_OnePage):
    """Django's own change page runs in a transaction, and testing a connection must not."""

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_administrator(request.user)

    has_change_permission = has_view_permission

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        in_use, of_environment = setting.current(), from_environment(os.environ)
        if "test_environment" in request.POST and of_environment:
            _test(request, of_environment)
            return redirect(request.path)
        form = SettingForm(request.POST or None, instance=setting.stored())
        if form.is_valid():
            row = form.edited()
            setting.save(row)
            messages.success(request, gettext("The model setting was saved."))
            if "test" in request.POST:
                _test(request, row.as_settings())
            return redirect(request.path)
        context = {
            "title": gettext("Language model"),
            "opts": self.opts,
            "adminform": AdminForm(form, [(None, {"fields": list(form.fields)})], {}),
            "model_in_use": in_use and in_use.model,
            "from_environment": in_use is not None and not setting.stored().enabled,
            "leads": in_use and in_use.role is Role.LEAD,
            "score": in_use and setting.score_of(in_use),
            "role_variable": os.environ.get(ROLE_VARIABLE, "").strip(),
            "meaning": {"state": loading.state(), "source": loading.source()},
            "recommended": {"name": loading.RECOMMENDED, "files": loading.FILES},
            "role_variable_counts": role_in(os.environ) is not None,
        }
        return render(request, "admin/assist/setting.html", self.admin_site.each_context(request) | context)


def _test(request: HttpRequest, settings: Settings) -> None:
    began = time.monotonic()
    try:
        score = examine(settings)
    except ModelError as error:
        messages.error(request, gettext("The test failed. %(cause)s") % {"cause": records.explained(error.cause)})
        return
    setting.save_score(settings, score)
    facts = {"right": score.right, "total": score.total, "seconds": f"{(time.monotonic() - began) / score.total:.1f}"}
    text = gettext("Connected. The model read %(right)d of %(total)d test messages rightly, in %(seconds)s s each.")
    passed = score.role is Role.LEAD
    verdict = gettext("It passed.") if passed else gettext("That is too few to pass. Try a stronger model.")
    messages.add_message(request, messages.SUCCESS if passed else messages.WARNING, f"{text % facts} {verdict}")


@admin.register(DailyUsage)
class DailyUsageAdmin(_OnePage):
    list_display = [
        "day",
        "form",
        "calls",
        "prompt_tokens",
        "completion_tokens",
        "taken",
        "dropped",
        "fallbacks",
        "failure",
    ]
    list_select_related = ["form"]
    list_filter = [("form", admin.RelatedOnlyFieldListFilter)]
    date_hierarchy = "day"

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return may_author(request.user)

    def get_queryset(self, request: HttpRequest) -> QuerySet[DailyUsage]:
        return DailyUsage.objects.filter(form__in=watched_forms(request.user))

    @admin.display(description=gettext_lazy("last failure"))
    def failure(self, row: DailyUsage) -> str:
        return records.explained(row.last_failure)
