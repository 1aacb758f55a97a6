"""Checks of a URL that the bot will call, and of the secret that signs the call. No message quotes either."""

import base64
import re
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from slots.schema.parts import Part

MAX_URL = 2000


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        return parts.scheme in ("http", "https") and bool(host) and parts.port != 0 and not re.search(r"[\s\\]", url)
    except ValueError:
        return False


def check_url(part: Part, key: str, url: str) -> None:
    if not is_address(url):
        part.complain(key, _("Give a whole address, such as https://example.com/hook."))
    elif "@" in urlsplit(url).netloc:
        part.complain(key, _("Take the user name and password out of the address: exports would show them."))


def _is_secret(secret: str) -> bool:
    try:
        return secret.startswith("whsec_") and bool(base64.b64decode(secret.removeprefix("whsec_"), validate=True))
    except ValueError:
        return False


def check_secret(part: Part, secret: str) -> None:
    if secret and not _is_secret(secret):
        part.complain("secret", _("The secret must be “whsec_” followed by base64. Copy it again, whole."))
