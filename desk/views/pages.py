"""What every page of the desk shares: who may open it, what they may reach, and refreshing."""

import hashlib
import time
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db import OperationalError
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _
from django_htmx.middleware import HtmxDetails

from conversations.files import storing
from conversations.models import TicketRecord
from desk import health
from slots import catalog
from slots.catalog import LiveForm
from slots.platform import disk
from slots.platform.access import Role, editable_forms, role_of, watched_forms

FRESH_SECONDS = 60
View = Callable[..., HttpResponseBase]
M = TypeVar("M", bound=Model)


class Request(HttpRequest):
    user: User
    htmx: HtmxDetails


def logged_in(view: View) -> View:
    @wraps(view)
    def guarded(request: Request, **parts: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            if request.htmx:  # following a redirect would throw away what is being typed
                return plain(_("You are logged out. Log in in another tab, then try again."), 403)
            return redirect_to_login(request.get_full_path())
        if any("\0" in text for text in (request.path, *request.GET.values())):  # PostgreSQL cannot look for it
            raise Http404
        try:
            response = view(request, **parts)
        except OperationalError:
            if not disk.trouble():
                raise
            response = plain(_("That was not saved. %s") % disk.trouble(), 503)
        add_never_cache_headers(response)
        return response

    return guarded


def plain(text: str, status: int) -> HttpResponse:
    return HttpResponse(text, "text/plain; charset=utf-8", status)


def my_forms(request: Request) -> list[int]:
    """The ids of the forms that the user watches. Staff who were given none yet still get a page that says so."""
    ids = list(watched_forms(request.user).values_list("pk", flat=True))
    if not ids and role_of(request.user) in (Role.TEACHER, Role.MEMBER):
        raise PermissionDenied
    return ids


def form_at(request: Request, slug: str) -> LiveForm:
    return catalog.live(get_object_or_404(watched_forms(request.user), slug=slug))


def ticket_at(request: Request, number: str) -> tuple[LiveForm, TicketRecord]:
    reached = TicketRecord.objects.filter(form__in=watched_forms(request.user)).select_related("conversation")
    record = get_object_or_404(reached, number=number)
    return catalog.required(record.form_id), record


def picked(among: QuerySet[M], pk: str | None) -> M:
    """The row whose id a page sent back."""
    if not (pk and pk.isascii() and pk.isdigit() and len(pk) < 18):
        raise Http404
    return get_object_or_404(among, pk=pk)


def may_edit(request: Request, form: LiveForm) -> bool:
    return editable_forms(request.user).filter(pk=form.id).exists()


def page(
    request: Request, name: str, form: LiveForm | None = None, folder: str = "desk", **context: Any
) -> HttpResponse:
    forms = list(watched_forms(request.user).values_list("pk", "slug", "title"))
    shared = {
        "page_name": name,
        "desk_forms": [(slug, title) for _pk, slug, title in forms],
        "full_disk": disk.trouble() or storing.trouble(),
        "troubles": health.count([pk for pk, _slug, _title in forms]),
    }
    if form:
        context |= {"form": form.spec, "form_id": form.id, "may_edit": may_edit(request, form)}
    return render(request, f"{folder}/{name}.html", shared | context)


def stamp_of(*facts: object) -> str:
    """Names what a page shows. It also changes each minute, for waiting times and commits that came out of order."""
    return hashlib.sha256(repr((facts, disk.trouble(), time.time() // FRESH_SECONDS)).encode()).hexdigest()[:16]


def unchanged(request: Request, stamp: str) -> HttpResponse | None:
    """The answer to a poll from a page that is up to date."""
    return HttpResponse(status=204) if request.headers.get("X-Seen") == stamp else None


def after_acting(request: Request, back: str, refusal: str = "") -> HttpResponse:
    """With htmx the page stays, with anything typed in it, and refreshes itself."""
    if request.htmx:
        response = plain(refusal, 409) if refusal else HttpResponse(status=204)
        response["HX-Trigger"] = "changed"
        return response
    if refusal:
        messages.error(request, refusal)
    return redirect(back)
