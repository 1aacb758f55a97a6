"""The one login, for every role."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from slots.platform import throttle
from slots.platform.access import Role, Visitor, role_of, watched_forms

# Only failures count, so a class behind one address can all log in at once, and mistype a few times each.
RATE_FOR_NAME_AT_ADDRESS = "10/15 minutes"
RATE_FOR_NAME = "100/15 minutes"
RATE_FOR_ADDRESS = "500/15 minutes"


def landing_page(user: Visitor) -> str:
    if user.is_staff:
        return reverse("admin:index")
    return "/desk/" if role_of(user) is Role.STAFF or watched_forms(user).exists() else "/classroom/"


class LoginForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        name, address = self.cleaned_data.get("username", "").lower(), throttle.address(self.request)
        own = ("login", f"{address} {name}", RATE_FOR_NAME_AT_ADDRESS)
        shared = [("login name", name, RATE_FOR_NAME), ("login address", address, RATE_FOR_ADDRESS)]
        # The first limit counts before the password is tried, so tries made at the same moment cannot slip past it.
        if any(throttle.exhausted(*limit) for limit in shared) or not throttle.allow(*own):
            raise ValidationError(_("Too many wrong passwords. Wait 15 minutes, then try again."), code="throttled")
        try:
            cleaned = super().clean()
        except ValidationError:
            for limit in shared:
                throttle.allow(*limit)
            raise
        if self.get_user() is not None:
            throttle.forgive(*own)
        return cleaned


class Login(LoginView):
    template_name = "admin/login.html"
    authentication_form = LoginForm

    def get_success_url(self) -> str:
        wanted = self.get_redirect_url()
        closed = not self.request.user.is_staff and urlsplit(wanted).path.startswith(reverse("admin:index"))
        return landing_page(self.request.user) if closed or not wanted else wanted

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, "throttled"):
            response.status_code = 429
        return response
