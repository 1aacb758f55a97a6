"""The admin's page for one form's table: its place, the keys and budget of online services, and its archive."""

import re
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from conversations.tables import archive, google, moving, places, sync
from conversations.tables.bitable import budget, following, setup
from conversations.tables.bitable.models import BITABLE
from conversations.tables.models import Table
from sheets.google import parse_key
from sheets.google.client import MAX_KEY
from slots import catalog
from slots.catalog import LiveForm
from slots.editor.tabs import setup_page, show
from slots.models import Form

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_DAYS = forms.IntegerField(required=False, min_value=1, max_value=3650)
_CALLS = forms.IntegerField(min_value=budget.LEAST, max_value=budget.MOST)


@setup_page
def page(request: HttpRequest, stored: Form) -> HttpResponse:
    form = catalog.live(stored)
    if "download" in request.GET:
        name = content_disposition_header(True, f"{stored.slug}.xlsx") or ""
        return HttpResponse(sync.download(form), XLSX, headers={"Content-Disposition": name})
    errors, tested, unread = {}, False, ""
    if (action := request.POST.get("action", "")) in _ACTIONS:
        try:
            messages.success(request, _ACTIONS[action](request, form))
            if not (tested := action in _TESTS):  # after a test the address stays in its box, ready to be used
                return redirect(request.path)
        except ValidationError as error:
            errors[_TESTS.get(action, action)] = " ".join(error.messages)
            unread = action if isinstance(error, moving.Unread) else ""
    shown = _shown(request, form) | {"unread": unread}
    return show(request, "admin/tables/page.html", _("Table"), stored, errors=errors, tested=tested, **shown)


def _shown(request: HttpRequest, form: LiveForm) -> dict[str, Any]:
    table, health = Table.objects.filter(pk=form.id).first() or Table(), sync.health(form.id)
    return {
        "health": health,
        "kind": table.kind,
        "written": table.form_version == form.version,
        "default_path": places.default_path(form.spec.slug),
        "archive_path": archive.volume_path(places.path_of(form.spec.slug, table), 1),
        "share_with": google.address(),
        "path": request.POST.get("path", table.path),
        "address": request.POST.get("address", health.location if table.kind == places.GOOGLE else ""),
        "feishu": following.connections().first(),
        "bitable": request.POST.get("bitable", health.location if table.kind == BITABLE else ""),
        "hearing": setup.hearing(table),
        "spending": (spending := budget.spending()),
        "calls": request.POST.get("calls", str(spending.budget)),
        "days": request.POST.get("days", table.archive_days or ""),
    }


def _move(request: HttpRequest, form: LiveForm, **place: Any) -> str:
    if moving.move(form, must_read="unread" not in request.POST, **place):
        return _("All tickets are being written to the new place. The old table is no longer read or updated.")
    return _("The table is already there.")


def _use_workbook(request: HttpRequest, form: LiveForm) -> str:
    return _move(request, form, path=moving.check_path(form, request.POST.get("path", "")))


def _upload_key(request: HttpRequest, form: LiveForm) -> str:
    file = request.FILES.get("key")
    key = parse_key(file.read(MAX_KEY)) if file else None
    if key is None:
        raise ValidationError(
            _("That is not a service account's key. Choose the .json file that Google Cloud gave you.")
        )
    google.set_key(key)
    moving.try_now(form)
    return _("The key was saved. Now share the spreadsheet with %s.") % key["client_email"]


def _test(request: HttpRequest, form: LiveForm) -> str:
    title = moving.check_spreadsheet(form, request.POST.get("address", ""))[2]
    moving.try_now(form)
    return _("Connected. Slotsheet can read and write “%s”.") % title


def _use_google(request: HttpRequest, form: LiveForm) -> str:
    spreadsheet, tab, _title = moving.check_spreadsheet(form, request.POST.get("address", ""))
    return _move(request, form, spreadsheet=spreadsheet, tab=tab)


def _checked_bitable(request: HttpRequest, form: LiveForm) -> setup.Checked:
    checked = setup.check(form, request.POST.get("bitable", ""))
    if checked.warning:
        messages.warning(request, checked.warning)
    return checked


def _test_bitable(request: HttpRequest, form: LiveForm) -> str:
    name = _checked_bitable(request, form).name
    moving.try_now(form)
    return _("Connected. Slotsheet can read and write “%s”.") % name


def _use_bitable(request: HttpRequest, form: LiveForm) -> str:
    place = _checked_bitable(request, form).place
    return _move(request, form, kind=BITABLE, spreadsheet=place.spreadsheet, tab=place.tab)


def _budget(request: HttpRequest, form: LiveForm) -> str:
    budget.set_calls(_CALLS.clean(re.sub(r"[\s,，]", "", request.POST.get("calls", ""))))
    return _("The budget was saved.")


def _archive(request: HttpRequest, form: LiveForm) -> str:
    moving.archive_after(form, _DAYS.clean(request.POST.get("days")))
    return _("The archive setting was saved.")


_TESTS = {"test": "google", "test_bitable": "bitable"}  # each with the action that it tries out
_ACTIONS = {
    "workbook": _use_workbook,
    "key": _upload_key,
    "test": _test,
    "google": _use_google,
    "test_bitable": _test_bitable,
    "bitable": _use_bitable,
    "budget": _budget,
    "archive": _archive,
}
