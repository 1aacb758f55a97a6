"""The settings that follow from SLOTSHEET_URL, the address at which other people reach this server."""

from typing import Any
from urllib.parse import urlsplit

YEAR = 365 * 24 * 3600


def settings_for(url: str, hosts: list[str]) -> dict[str, Any]:
    """An https address means that a proxy stands in front, ends TLS and sets X-Forwarded-Proto."""
    if not url:
        return {}
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(url)
    except ValueError:
        raise SystemExit("SLOTSHEET_URL must be a whole address, such as https://forms.example.com.") from None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    reachable = {"ALLOWED_HOSTS": [*hosts, host], "CSRF_TRUSTED_ORIGINS": [f"{parts.scheme}://{parts.netloc}"]}
    if parts.scheme == "http":
        return reachable
    return reachable | {
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https"),
        "SECURE_SSL_REDIRECT": True,
        "SECURE_SSL_HOST": parts.netloc,
        "SECURE_REDIRECT_EXEMPT": [r"^healthz$"],  # a monitor asks the server itself, not the proxy
        "SECURE_HSTS_SECONDS": YEAR,
        "SECURE_HSTS_INCLUDE_SUBDOMAINS": True,
        "SESSION_COOKIE_SECURE": True,
        "CSRF_COOKIE_SECURE": True,
        "LANGUAGE_COOKIE_SECURE": True,
        # Asking browsers to preload HSTS is hard to take back, and is up to the domain's owner.
        "SILENCED_SYSTEM_CHECKS": ["security.W021"],
    }
