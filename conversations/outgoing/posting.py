"""One POST to a receiver, with each failure worded for staff. No cause quotes the address, which may hold a key."""

from collections.abc import Mapping

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.outgoing.outbox import GiveUp, TryLater
from slots.platform import outbound, vault
from slots.platform.outbound import Failure

DEADLINE = outbound.DEADLINE


def require_secrets(form_id: int, secret: str) -> None:
    """With the server's key lost a secret reads as empty, and nothing may then go out unsigned."""
    if not secret and vault.unreadable(form_id):
        raise TryLater(_("The server's key cannot open this form's secrets. The admin's first page says what to do."))


def post(url: str, secret: str, key: str, payload: object) -> None:
    """A call with the headers of Standard Webhooks. Raises as `send` does."""
    from standardwebhooks import Webhook

    body, now = outbound.encode(payload), timezone.now()
    headers = {"webhook-id": key, "webhook-timestamp": str(int(now.timestamp()))}
    if secret:
        headers["webhook-signature"] = Webhook(secret).sign(key, now, body.decode())
    send(url, body, headers)


def send(url: str, body: bytes, headers: Mapping[str, str] | None = None, most_bytes: int = 0) -> outbound.Answer:
    """Raises `TryLater` or `GiveUp` unless the answer is 2xx."""
    try:
        answer = outbound.call("POST", url, body, headers=headers, deadline=DEADLINE, most_bytes=most_bytes)
    except outbound.NoAnswer as error:
        if error.failure is Failure.BAD_ADDRESS:
            raise GiveUp(_("The receiver's address is not valid.")) from None
        if error.failure is Failure.TIMEOUT:
            raise TryLater(_("The receiver did not answer in %(seconds)d seconds.") % {"seconds": DEADLINE}) from None
        raise TryLater(_("Could not connect to the receiver. Check its address and its certificate.")) from None
    if 200 <= answer.status < 300:
        return answer
    if 300 <= answer.status < 400:
        raise GiveUp(_("The receiver redirects (HTTP %(status)s). Use its final address.") % {"status": answer.status})
    cause = _("The receiver answered HTTP %(status)s.") % {"status": answer.status}
    raise TryLater(cause, answer.retry_after) if outbound.is_passing(answer.status) else GiveUp(cause)
