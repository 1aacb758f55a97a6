"""Who is on the chat page. A visitor is a random cookie; the user id that staff see is its hash, and opens nothing."""

import hashlib
import re
import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase

from conversations.channels.vouching import LOGIN, is_listed

CHANNEL = "web"
COOKIE = "slotsheet_visitor"
_LIFETIME = 400 * 24 * 3600  # the most that browsers allow; each visit renews it
_SECRET = re.compile(r"[\w-]{43}", re.ASCII)


def user_of(secret: str) -> str:
    return "web-" + hashlib.sha256(secret.encode()).hexdigest()[:20]


def with_visitor(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Passes the visitor's user id after the request. Somebody logged in whom a list knows goes by their login."""

    @wraps(view)
    def identified(request: HttpRequest, **parts: Any) -> HttpResponseBase:
        secret = request.COOKIES.get(COOKIE, "")
        if not _SECRET.fullmatch(secret):
            secret = secrets.token_urlsafe(32)
        name = request.user.get_username() if request.user.is_authenticated else ""
        response = view(request, LOGIN + name if name and is_listed(name) else user_of(secret), **parts)
        response.set_cookie(COOKIE, secret, _LIFETIME, httponly=True, samesite="Lax", secure=request.is_secure())
        return response

    return identified
