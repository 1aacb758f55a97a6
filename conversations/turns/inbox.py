"""The door for every user's message. Raw text goes no further than `accept`."""

import datetime as dt
import time
import uuid
from collections.abc import Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.files import storing
from conversations.models import Conversation, Turn
from conversations.tasks import answer
from conversations.turns import screening, waiting
from slots.catalog import LiveForm
from slots.platform import sql
from slots.platform.database import after_commit, writing
from slots.platform.refusals import Refused
from slots.privacy import store
from slots.text import MAX_MESSAGE, clean

MAX_ID = 200
TURN_WAIT = 30.0


class BadMessage(ValueError):
    """Its text is for the sender."""

    status = 400  # for an HTTP answer


class BadFile(BadMessage):
    """A file of the message cannot be kept, so none of the message was."""

    def __init__(self, refusal: Refused) -> None:
        super().__init__(refusal.cause)
        self.status = refusal.status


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
    files: Sequence[bytes] = (),
) -> Turn:
    """Redacts and stores a message, and wakes a worker. A repeated `message_id` gives the first turn back.

    With `files`, the text may be empty, and the caller must not be in a transaction.
    """
    check_id("user", user)
    if message_id is not None:
        check_id("message_id", message_id)
    if len(text) > MAX_MESSAGE:
        raise BadMessage(
            _("The message has %(length)s characters, and the most is %(most)s.")
            % {"length": len(text), "most": MAX_MESSAGE}
        )
    redacted = screening.screen(form.spec, store.current(), text, sent_at or timezone.now())
    names = _taken_in(form, channel, user, message_id, files) if files else []
    with writing():
        conversation = _conversation(form.id, channel, user)
        turn = Turn(
            conversation=conversation,
            message_id=message_id or uuid.uuid4().hex,
            text=redacted.text,
            withheld=redacted.withheld,
            sent_at=sent_at or timezone.now(),
        )
        if (redacted.text or names) and sql.insert(turn):
            if names:
                storing.attach(names, turn)
        else:
            earlier = sql.first(Turn, conversation_id=conversation.pk, message_id=turn.message_id)
            if earlier is None:
                raise BadMessage(_("The message is empty."))
            if names:  # a twin of this message was stored meanwhile
                storing.let_go(names)
            turn = earlier
    if turn.status == Turn.Status.PENDING:
        after_commit(lambda: answer.delay(conversation.pk))
    return turn


def _taken_in(form: LiveForm, channel: str, user: str, message_id: str | None, files: Sequence[bytes]) -> list[str]:
    """The stored files' ids. A repeated message stores none."""
    whose = {"conversation__form": form.id, "conversation__channel": channel, "conversation__user": user}
    if message_id and Turn.objects.filter(message_id=message_id, **whose).exists():
        return []
    try:
        return storing.take_in(channel, user, files)
    except Refused as refusal:
        raise BadFile(refusal) from None


def _conversation(form_id: int, channel: str, user: str) -> Conversation:
    while True:  # on PostgreSQL a twin of this message may be making it at this moment
        found = sql.first(Conversation, form_id=form_id, channel=channel, user=user)
        conversation = found or Conversation(form_id=form_id, channel=channel, user=user)
        if found or sql.insert(conversation):
            return conversation


def wait_for(turn: Turn, seconds: float = TURN_WAIT) -> Turn | None:
    """The turn once a worker has stored its result, or None if that takes longer or the user is forgotten meanwhile."""
    deadline = time.monotonic() + seconds
    with waiting.listen(turn) as listener:
        pauses = waiting.pauses()
        while turn.status == Turn.Status.PENDING:
            if time.monotonic() > deadline:
                return None
            found = listener.wait(next(pauses)) or sql.first(Turn, id=turn.pk)
            if found is None:
                return None
            turn = found
    return turn
