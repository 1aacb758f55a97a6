"""The admin's pages for chat apps: the list, and one set-up page that suits every service."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from conversations.channels.connections import standing
from conversations.channels.connections.forms import ConnectionForm
from conversations.channels.connections.models import Connection
from conversations.channels.connections.service import services
from slots.platform.access import is_administrator
from slots.platform.database import writing
from slots.platform.refusals import Refused

View = Callable[..., HttpResponse]


def _for_administrators(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **parts: Any) -> HttpResponse:
        if not is_administrator(request.user):
            raise PermissionDenied
        return view(request, **parts)

    return sensitive_post_parameters()(never_cache(login_required(guarded)))


def _show(request: HttpRequest, name: str, title: str, **context: Any) -> HttpResponse:
    return render(request, f"connections/{name}.html", admin.site.each_context(request) | {"title": title} | context)


@_for_administrators
def overview(request: HttpRequest) -> HttpResponse:
    return _show(request, "overview", _("Chat apps"), standings=standing.of_all(), services=services().values())


@_for_administrators
def add(request: HttpRequest, kind: str) -> HttpResponse:
    if kind not in services():
        raise Http404
    return _setup(request, Connection(kind=kind))


@_for_administrators
def change(request: HttpRequest, pk: int) -> HttpResponse:
    connection = get_object_or_404(Connection, pk=pk, kind__in=list(services()))
    action = request.POST.get("action")
    if action == "remove":
        with writing():
            connection.delete()
        messages.success(request, _("The connection and its keys are deleted. The tickets are kept."))
        return redirect("chat_apps")
    if action in ("on", "off"):
        with writing():
            Connection.objects.filter(pk=pk).update(enabled=action == "on", is_open=False, since=timezone.now())
        if action == "on":
            _test(request, get_object_or_404(Connection, pk=pk))
    elif action == "test" and not _has_entries(request, connection):
        _test(request, connection)
    else:
        return _setup(request, connection)
    return redirect(request.path)


def _has_entries(request: HttpRequest, connection: Connection) -> bool:
    """Whether something was changed on the page. It is saved first, or the test would be of the old keys."""
    entries = ConnectionForm(services()[connection.kind], connection, request.POST)
    return "serves" in request.POST and entries.has_changed()


def _setup(request: HttpRequest, connection: Connection) -> HttpResponse:
    service = services()[connection.kind]
    entries = ConnectionForm(service, connection, request.POST or None)
    if entries.is_valid():
        try:
            saved = entries.save()
        except IntegrityError:  # the twin of a double click has made it
            return redirect("chat_apps")
        messages.success(request, _("The connection is saved."))
        if saved.enabled:
            _test(request, saved)
        return redirect("chat_app", saved.pk)
    now = standing.of(connection) if connection.pk else None
    served = [form.spec.title for form in connection.served()] if connection.pk else []
    return _show(request, "setup", str(service.title), service=service, entries=entries, standing=now, served=served)


def _test(request: HttpRequest, connection: Connection) -> None:
    try:
        next_step = standing.test(connection)
    except Refused as refused:
        messages.error(request, _("The test failed. %(cause)s") % {"cause": refused.cause})
        return
    if next_step:
        messages.warning(request, next_step)
        return
    messages.success(request, _("Connected. Send the bot a message to try the rest."))
    if not connection.served():
        messages.warning(request, _("It serves no form, so the bot answers nobody."))
