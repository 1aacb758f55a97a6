"""A form's earlier versions, and going back to one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from botadmin.admin.pages import Overtaken, editable, page, prepared, store, unaccepted
from slots.authoring.renames import stated_renames
from slots.catalog import live
from slots.checks import FormError
from slots.document import from_document
from slots.files import differences
from slots.models import FormVersion
from slots.platform.access import is_administrator
from slots.schema import trust
from slots.spec import FormSpec

VERSIONS_A_PAGE = 20


def changes_between(request: HttpRequest, old: FormVersion | None, new: FormVersion) -> list[str]:
    """What the user may know of the difference. Authors are not shown outside addresses."""

    def seen(version: FormVersion) -> FormSpec:
        spec = from_document(version.definition)
        return spec if is_administrator(request.user) else trust.for_authors(spec)

    return differences(seen(old) if old else None, seen(new)) or [_("A secret or a connection is changed.")]


def history(request: HttpRequest, object_id: str) -> HttpResponse:
    form = editable(request, object_id)
    shown = Paginator(form.versions.order_by("-number"), VERSIONS_A_PAGE).get_page(request.GET.get("page"))
    before = {each.number + 1: each for each in form.versions.filter(number__in=[one.number - 1 for one in shown])}
    versions = [(version, changes_between(request, before.get(version.number), version)) for version in shown]
    return page(request, "history", _("History"), form, versions=versions, shown=shown)


@require_POST
def restore(request: HttpRequest, object_id: str, number: int) -> HttpResponse:
    """Saves the old version as a new one. The webhook and WeCom stay as they are, since versions hold no secrets."""
    form = editable(request, object_id)
    now = live(form).spec
    old = from_document(get_object_or_404(form.versions, number=number).definition)
    try:
        spec = prepared(request, trust.with_connections(old, now))
        if asking := unaccepted(request, form, spec, stated_renames(now, spec)):
            return page(request, "restore", _("History"), form, version=request.POST.get("version", ""), **asking)
        store(request, spec, request.POST.get("version", ""))
    except FormError as error:
        messages.error(request, _("That version cannot be restored.") + " " + str(error))
    except Overtaken:
        messages.error(request, _("Someone changed the form meanwhile. Look at their change, then restore again."))
    else:
        messages.success(request, _("Version %d is restored.") % number)
    return redirect("admin:slots_form_history", form.pk)
