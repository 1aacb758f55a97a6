"""What the admin's pages about forms share."""

import hashlib
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from conversations.tickets.revising import effects
from slots.authoring.renames import Renames
from slots.catalog import live, save_form
from slots.files import prepare
from slots.lists.uses import reach_of
from slots.models import Form
from slots.platform.access import editable_forms, is_administrator, may_author
from slots.platform.database import writing
from slots.spec import FormSpec

NEW = "0"  # the version of a form that is not stored yet


class Overtaken(Exception):
    """Someone else saved the form since its page was opened."""


def require_author(request: HttpRequest) -> None:
    if not may_author(request.user):
        raise PermissionDenied


def editable(request: HttpRequest, object_id: str) -> Form:
    if not object_id.isdecimal():
        raise Http404
    return get_object_or_404(editable_forms(request.user), pk=object_id)


def may_delete(request: HttpRequest, form: Form) -> bool:
    """Deleting a form deletes its tickets, so an author may delete only an unused form of their own."""
    return is_administrator(request.user) or (form.owner_id == request.user.pk and not form.tickets.exists())


def slug_taken(slug: str) -> bool:
    """On Windows and macOS, slugs that differ only in case would share one table file."""
    return slug.casefold() in map(str.casefold, Form.objects.values_list("slug", flat=True))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode("utf-8", "replace")).hexdigest()


def _request_digest(request: HttpRequest) -> str:
    """It holds the page's own CSRF token, so only a repeat from the same page has the same one."""
    return _digest((request.user.pk, request.path, list(request.POST.lists())))


def prepared(request: HttpRequest, spec: FormSpec) -> FormSpec:
    """`slots.files.prepare`, with the user's rights."""
    return prepare(spec, trusted=is_administrator(request.user), lists=reach_of(request.user))


def saved_already(request: HttpRequest) -> Form | None:
    """The form that this very request has just saved, if it is the second of a double click. Call it in `writing`."""
    if "csrfmiddlewaretoken" not in request.POST:
        return None
    return Form.objects.filter(saved_by_request=_request_digest(request)).first()


def unaccepted(request: HttpRequest, form: Form | None, spec: FormSpec, renames: Renames) -> dict[str, object]:
    """For a page that asks first: the `effects` on tickets, and the value of `accepted` that says yes to them.

    Empty if there are none, or the request has that yes.
    """
    found = effects(live(form), spec, renames) if form else []
    accepted = _digest(sorted(effect for _count, effect in found))
    return {"effects": found, "accepted": accepted} if found and request.POST.get("accepted") != accepted else {}


def store(
    request: HttpRequest, spec: FormSpec, seen_version: str, renames: Renames | None = None, **settings: object
) -> Form:
    """Saves over exactly the version that the user saw, or raises Overtaken. A new form becomes the user's own."""
    with writing():
        stored = Form.objects.select_for_update().filter(slug=spec.slug).first()
        if (str(stored.version) if stored else NEW) != seen_version:
            raise Overtaken
        form = save_form(spec, request.user.get_username(), renames=renames)
        if stored is None:
            settings["owner"] = request.user
        Form.objects.filter(pk=form.pk).update(saved_by_request=_request_digest(request), **settings)
    return form


def page(request: HttpRequest, name: str, title: str, form: Form | None = None, **context: Any) -> TemplateResponse:
    context |= {"title": title, "original": form}
    return TemplateResponse(request, f"admin/slots/form/{name}.html", admin.site.each_context(request) | context)
