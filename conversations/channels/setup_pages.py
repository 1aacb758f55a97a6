"""What the channels' set-up pages share. Each is a tab of one form in the admin, for administrators only."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.debug import sensitive_post_parameters

from slots.access import is_administrator
from slots.models import Form
from slots.text import clean


def setup_page(view: Callable[[HttpRequest, Form], HttpResponse]) -> Callable[..., HttpResponse]:
    """Makes a view for a URL that holds the form's `slug`."""

    def guarded(request: HttpRequest, slug: str) -> HttpResponse:
        if not is_administrator(request.user):
            raise PermissionDenied
        return view(request, get_object_or_404(Form, slug=clean(slug)))

    return sensitive_post_parameters()(admin.site.admin_view(guarded))


def show(request: HttpRequest, template: str, title: str, form: Form, **context: Any) -> HttpResponse:
    return render(request, template, admin.site.each_context(request) | {"title": title, "original": form} | context)
