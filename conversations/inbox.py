"""The door for every user's message. Raw text goes no further than `accept`."""

import datetime as dt
import time
import uuid

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import waiting
from conversations.models import Conversation, Turn
from conversations.tasks import answer
from slots.catalog import LiveForm
from slots.database import after_commit, writing
from slots.privacy import store
from slots.text import MAX_MESSAGE, clean

MAX_ID = 200
TURN_WAIT = 30.0


class BadMessage(ValueError):
    """Its text is for the sender."""


def check_id(name: str, value: str) -> None:
    if not 0 < len(value) <= MAX_ID or clean(value) != value or not value.isprintable():
        raise BadMessage(
            _("“%(name)s” needs 1 to %(most)s printable characters, with no space at either end.")
            % {"name": name, "most": MAX_ID}
        )


def accept(
    form: LiveForm,
    channel: str,
    user: str,
    text: str,
    message_id: str | None = None,
    sent_at: dt.datetime | None = None,
) -> Turn:
    """Redacts and stores a message, and wakes a worker. A repeated `message_id` gives the first turn back."""
    check_id("user", user)
    if message_id is not None:
        check_id("message_id", message_id)
    if len(text) > MAX_MESSAGE:
        raise BadMessage(
            _("The message has %(length)s characters, and the most is %(most)s.")
            % {"length": len(text), "most": MAX_MESSAGE}
        )
    redacted = store.current().redact(clean(text), form.spec)
    with writing():
        conversation, new = Conversation.objects.get_or_create(form_id=form.id, channel=channel, user=user)
        turn = None if new or message_id is None else conversation.turns.filter(message_id=message_id).first()
        if turn is None:
            if not redacted.text:
                raise BadMessage(_("The message is empty."))
            details = {"text": redacted.text, "withheld": list(redacted.kinds), "sent_at": sent_at or timezone.now()}
            if message_id is None:
                turn = conversation.turns.create(message_id=uuid.uuid4().hex, **details)
            else:  # on PostgreSQL a twin may be arriving at this moment
                turn = conversation.turns.get_or_create(message_id=message_id, defaults=details)[0]
        if turn.status == Turn.Status.PENDING:
            after_commit(lambda: answer.delay(conversation.pk))
    return turn


def wait_for(turn: Turn, seconds: float = TURN_WAIT) -> Turn | None:
    """The turn once a worker has stored its result, or None if that takes longer or the user is forgotten meanwhile."""
    deadline = time.monotonic() + seconds
    with waiting.listen(turn.pk) as listener:
        pauses = waiting.pauses()
        while turn.status == Turn.Status.PENDING:
            if time.monotonic() > deadline:
                return None
            found = listener.wait(next(pauses)) or Turn.objects.filter(pk=turn.pk).first()
            if found is None:
                return None
            turn = found
    return turn
