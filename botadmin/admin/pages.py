"""What the admin's pages about forms share."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from slots.catalog import save_form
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


def store(request: HttpRequest, spec: FormSpec, seen_version: str, **settings: object) -> Form:
    """Saves over exactly the version that the user saw, or raises Overtaken. A new form becomes the user's own."""
    with writing():
        stored = Form.objects.select_for_update().filter(slug=spec.slug).first()
        if (str(stored.version) if stored else NEW) != seen_version:
            raise Overtaken
        form = save_form(spec, request.user.get_username())
        if stored is None:
            settings["owner"] = request.user
        if settings:
            Form.objects.filter(pk=form.pk).update(**settings)
    return form


def page(request: HttpRequest, name: str, title: str, form: Form | None = None, **context: Any) -> TemplateResponse:
    context |= {"title": title, "original": form}
    return TemplateResponse(request, f"admin/slots/form/{name}.html", admin.site.each_context(request) | context)
