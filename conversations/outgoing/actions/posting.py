"""The one door to a webhook's receiver: one signed POST, within a deadline."""

import asyncio
import json
import ssl
from contextlib import AbstractContextManager

from django.utils import timezone, translation
from django.utils.translation import gettext as _

from conversations.outgoing.outbox import GiveUp, TryLater
from slots.spec import FormSpec
from slots.vocabulary import LOCALES

DEADLINE = 10.0  # seconds for the whole call


def in_language_of(form: FormSpec) -> AbstractContextManager[None]:
    return translation.override(LOCALES[form.language])


def post(url: str, secret: str, key: str, payload: object) -> None:
    """Raises `TryLater` or `GiveUp` unless the answer is 2xx. No cause quotes the address, which may hold a key."""
    import httpx2
    from standardwebhooks import Webhook

    body, now = json.dumps(payload, ensure_ascii=False), timezone.now()
    headers = {"Content-Type": "application/json", "User-Agent": "Slotsheet"}
    headers |= {"webhook-id": key, "webhook-timestamp": str(int(now.timestamp()))}
    if secret:
        headers["webhook-signature"] = Webhook(secret).sign(key, now, body)

    async def call() -> int:
        # The library's time-outs are for each read, and a receiver that trickles bytes would never meet them.
        async with (
            httpx2.AsyncClient(follow_redirects=False, timeout=None) as client,
            asyncio.timeout(DEADLINE),
            client.stream("POST", url, content=body.encode(), headers=headers) as response,
        ):
            return response.status_code  # its body is never read

    try:
        status = asyncio.run(call())
    except TimeoutError:
        raise TryLater(_("The receiver did not answer in %(seconds)d seconds.") % {"seconds": DEADLINE}) from None
    except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
        raise GiveUp(_("The receiver's address is not valid.")) from None
    except (httpx2.HTTPError, ssl.SSLError):
        raise TryLater(_("Could not connect to the receiver. Check its address and its certificate.")) from None
    if 300 <= status < 400:
        raise GiveUp(_("The receiver redirects (HTTP %(status)s). Use its final address.") % {"status": status})
    if not 200 <= status < 300:
        passing = status in (408, 429) or status >= 500
        raise (TryLater if passing else GiveUp)(_("The receiver answered HTTP %(status)s.") % {"status": status})
