"""Addresses to give to other people."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def public_url(request: HttpRequest | None, path: str) -> str:
    """The server's own public address where it has one: the administrator's `127.0.0.1` is of no use on a phone."""
    if settings.SLOTSHEET_URL or request is None:
        return f"{settings.SLOTSHEET_URL}{path}"
    return request.build_absolute_uri(path)


def is_only_here(address: str) -> bool:
    return urlsplit(address).hostname in ("127.0.0.1", "localhost", "::1", None)
