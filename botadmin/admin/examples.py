"""The one button that takes the example forms out of users' sight, and brings them back."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from slots.examples import untouched_examples
from slots.platform.access import is_administrator
from slots.platform.database import writing


def button(request: HttpRequest) -> dict[str, bool]:
    listed = list(untouched_examples().values_list("listed", flat=True)) if is_administrator(request.user) else []
    return {"has_examples": bool(listed), "examples_listed": any(listed)}


@require_POST
def show_or_hide(request: HttpRequest) -> HttpResponse:
    if not is_administrator(request.user):
        raise PermissionDenied
    listed = "show" in request.POST
    with writing():
        count = untouched_examples().update(listed=listed)
    hidden = _("%d examples are hidden from the home page and the shared chat. Those that you have edited stay.")
    messages.success(request, (_("%d examples are shown again.") if listed else hidden) % count)
    return redirect("admin:slots_form_changelist")
