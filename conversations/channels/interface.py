"""What Slotsheet asks of a chat service that it sends to. docs/channels.md has the recipe.

Messages come in through `inbox.accept`, whether the service calls us or we hold a connection to it. The API, the chat
page and the chat box need no `Channel`: their users fetch the replies.
"""

import datetime as dt
import uuid
from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from conversations import tickets
from conversations.channels import vouching
from conversations.engine.reply import buttons as buttons_for
from conversations.engine.ticket import CLOSED, Ticket
from conversations.models import Conversation, Delivery, TicketRecord, Turn
from conversations.outgoing import outbox
from conversations.turns import inbox
from slots import catalog
from slots.catalog import LiveForm
from slots.platform.database import writing
from slots.spec import FormSpec

CLICK = "turn"  # how the key of a reply's button begins
LONGEST_BUTTON = 100  # characters


class Button(NamedTuple):
    label: str
    key: str  # what the service gives back when it is pressed


class Reach(IntEnum):
    """How likely a notice is to arrive."""

    DOUBTFUL = 0
    POSSIBLE = 1
    LIKELY = 2


class Channel(ABC):
    """Its sending methods run in the form's language, and raise `outbox.TryLater` or `outbox.GiveUp` with a cause."""

    kind: str  # of its deliveries. Its conversations' `channel` is this, a colon and the account at the service.
    most_buttons = 0  # under one message

    @abstractmethod
    def parts(self, text: str) -> list[str]:
        """The text as messages that the service takes whole, and in which it sees no link or mention."""

    @abstractmethod
    def send(self, form: FormSpec, delivery: Delivery) -> None:
        """Sends `delivery.payload["text"]` to the conversation's user. It may be called again after a crash."""

    def queue(self, conversation: Conversation, turn: Turn) -> None:
        """Puts a reply, a staff reply or news of a ticket in the outbox, inside the transaction that stores it."""
        buttons = _buttons(conversation, turn) if self.most_buttons else []
        self.say(
            conversation,
            turn.reply,
            buttons if len(buttons) <= self.most_buttons else [],  # some of the options would look like all of them
            ticket=turn.ticket,
            staff=turn.speaker == Turn.Speaker.STAFF,
            answers=turn.message_id,
        )

    def say(
        self,
        conversation: Conversation,
        text: str,
        buttons: Sequence[Button] = (),
        *,
        ticket: TicketRecord | None = None,
        answers: str = "",
        **more: object,
    ) -> None:
        """Puts any words in the outbox. `answers` is a message's id, and `more` goes into each part's payload."""
        parts = self.parts(text)
        for place, part in enumerate(parts, 1):
            payload = {"text": part, "staff": False, **more}
            if place == 1 and answers:
                payload["answers"] = answers
            if place == len(parts) and buttons:
                payload["buttons"] = buttons
            outbox.enqueue(self.kind, new_key(), conversation, payload, ticket=ticket)

    def vouched_id(self, conversation: Conversation) -> str:
        """The user's id as a member of the organisation, if the service has checked it."""
        return ""

    def has_members(self, form: FormSpec) -> bool:
        """Whether the form is connected here to an organisation whose members can be written to first."""
        return False

    def reach(self, form: FormSpec, member: str) -> Reach:
        """Decides among several channels that have members. Of equals, the first that was registered wins."""
        return Reach.LIKELY

    def tell_member(self, form: FormSpec, member: str, text: str, tried_since: dt.datetime | None) -> None:
        """Sends a notice, inert and within 2,048 bytes. With `tried_since`, an earlier try may have arrived."""
        raise NotImplementedError

    def notify(self, form: FormSpec, member: str, text: str, key: str, tried_since: dt.datetime | None) -> None:
        """`tell_member`, for a service that knows a repeat by a key. `key` is the same on every try."""
        self.tell_member(form, member, text, tried_since)

    def require_way_to_member(self, form: FormSpec, member: str) -> None:  # noqa: B027 (most always have one)
        """Raises `outbox.Paced` or `outbox.Elsewhere` unless this process can send a notice now."""


def _buttons(conversation: Conversation, turn: Turn) -> list[Button]:
    data, pending = Conversation.objects.values_list("ticket__data", "pending").get(pk=conversation.pk)
    ticket = Ticket.from_json(data) if data else None
    if not pending and (ticket is None or ticket.state in CLOSED):
        return []  # nothing was asked
    labels = buttons_for(catalog.required(conversation.form_id).spec, ticket, pending)
    fit = all(len(label) <= LONGEST_BUTTON for label in labels)
    return [Button(label, f"{CLICK}:{turn.pk}:{label}") for label in dict.fromkeys(labels) if fit]


_channels: dict[str, Channel] = {}


def register(channel: Channel) -> None:
    """Call it in the `ready()` of the channel's app."""
    _channels[channel.kind] = channel
    vouching.by_service[channel.kind] = channel.vouched_id
    outbox.sender(channel.kind)(outbox.for_form(channel.send))
    tickets.replied.connect(_queue)


def _queue(conversation: Conversation, turn: Turn, **kwargs: Any) -> None:
    if channel := channel_of(conversation):
        channel.queue(conversation, turn)


def channel_of(conversation: Conversation) -> Channel | None:
    return _channels.get(conversation.channel.partition(":")[0])


def channels() -> list[Channel]:
    return list(_channels.values())


def with_members(form: FormSpec, member: str = "") -> Channel | None:
    """The channel for the form's notices, or for those to one member."""
    found = [channel for channel in _channels.values() if channel.has_members(form)]
    return max(found, key=lambda channel: channel.reach(form, member) if member else 0, default=None)


def new_key() -> str:
    """A delivery's key that services take as a message's id: 32 letters and digits."""
    return uuid.uuid4().hex


def ask_for_text(form: LiveForm, channel: str, user: str, message_id: str, sent_at: dt.datetime) -> None:
    """Answers a picture, a voice message or the like. Nothing of it is fetched or kept."""
    with outbox.in_language_of(form.spec):
        answer_directly(form, channel, user, message_id, sent_at, _("[not text]"), only_text())


def only_text() -> str:
    return _("Sorry, I can only read text. Please type your message.")


def answer_directly(
    form: LiveForm, channel: str, user: str, message_id: str, sent_at: dt.datetime, stand_in: str, reply: str
) -> None:
    """A turn that the engine never sees, once for each message id. Staff read `stand_in` as the message."""
    inbox.check_id("user", user)
    inbox.check_id("message_id", message_id)
    with writing():
        conversation = Conversation.objects.get_or_create(form_id=form.id, channel=channel, user=user)[0]
        details = {"text": stand_in, "reply": reply, "sent_at": sent_at, "ticket": conversation.ticket}
        turn, new = conversation.turns.get_or_create(
            message_id=message_id, defaults=details | {"status": Turn.Status.DONE}
        )
        if new and reply:
            tickets.replied.send(Turn, form=form, conversation=conversation, turn=turn)
