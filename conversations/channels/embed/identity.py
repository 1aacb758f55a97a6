"""Who is in the chat box. The frame says so in a header, which no other site can add and no proxy logs."""

import hashlib
import hmac
import re
from urllib.parse import unquote

from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.channels.embed.models import Site
from conversations.turns import inbox

LONGEST_LIFE = 7 * 24 * 3600
_GUEST = re.compile(r"[0-9a-f]{64}")
_SIGNED = re.compile(r"(?P<signature>[0-9a-fA-F]{64}):(?P<claim>(?P<expires>[0-9]{1,16}):(?P<user>.+))")


class Unidentified(Exception):
    """Its text is for the person in the chat box."""


def user_of(request: HttpRequest, site: Site) -> str:
    if signed := request.headers.get("Slotsheet-User"):
        return _vouched_for(unquote(signed), site)
    guest = request.headers.get("Slotsheet-Guest", "")
    if not _GUEST.fullmatch(guest):
        raise Unidentified(_("Open this chat from the website that it belongs to."))
    # Staff see this id, so it is a hash that opens nothing.
    return "guest-" + hashlib.sha256(f"{site.origin} {guest}".encode()).hexdigest()[:20]


def _vouched_for(signed: str, site: Site) -> str:
    parts = _SIGNED.fullmatch(signed)
    if not (parts and site.secret and hmac.compare_digest(parts["signature"].lower(), _sign(parts["claim"], site))):
        raise Unidentified(_("This website's signature on your user id is wrong. Tell the people who run it."))
    left = int(parts["expires"]) - timezone.now().timestamp()
    if left <= 0:
        raise Unidentified(_("This page has been open for too long. Reload it to go on; your answers are kept."))
    if left > LONGEST_LIFE:
        raise Unidentified(_("This website signed your user id for more than 7 days. Tell the people who run it."))
    try:
        inbox.check_id("user", parts["user"])
    except inbox.BadMessage as error:
        raise Unidentified(str(error)) from None
    return parts["user"]


def _sign(claim: str, site: Site) -> str:
    return hmac.new(site.secret.encode(), claim.encode(), hashlib.sha256).hexdigest()
