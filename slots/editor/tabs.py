"""Views of the tabs that `slots.editor.links` lists. Each is reached by an address that holds the form's `slug`."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from slots.models import Form
from slots.platform.access import editable_forms, is_administrator
from slots.text import clean

View = Callable[[HttpRequest, Form], HttpResponse]


def author_page(view: View, *, administrators_only: bool = False) -> Callable[..., HttpResponse]:
    """A tab for everybody who may edit the form."""

    def guarded(request: HttpRequest, slug: str) -> HttpResponse:
        if administrators_only and not is_administrator(request.user):
            raise PermissionDenied
        return view(request, get_object_or_404(editable_forms(request.user), slug=clean(slug)))

    return sensitive_post_parameters()(never_cache(login_required(guarded)))


def setup_page(view: View) -> Callable[..., HttpResponse]:
    """A tab for administrators only."""
    return author_page(view, administrators_only=True)


def show(request: HttpRequest, template: str, title: str, form: Form, **context: Any) -> HttpResponse:
    return render(request, template, admin.site.each_context(request) | {"title": title, "original": form} | context)
