"""A message as it arrives from any chat app, and the door that it came through."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from conversations.channels.interface import Channel
from conversations.models import Conversation
from slots.catalog import LiveForm

Json = dict[str, Any]


@dataclass(frozen=True)
class Incoming:
    """With no text, file or click it is of a kind that the bot cannot read, and the user is told so."""

    user: str  # the member's id in the organisation, where the service gives one
    message_id: str  # the same when the service delivers it again
    text: str = ""  # typed, or the transcript of a voice message, without the mention of the bot
    files: Sequence[Json] = ()  # for each picture or file, what `fetch` needs to get it
    click: str = ""  # the `Button.key` that was pressed
    group: str = ""  # the group's id, if the bot was mentioned in one
    reply_to: Json = field(default_factory=dict)  # comes back as `Outgoing.reply_to`, and is stored encrypted
    sent_at: dt.datetime = field(default_factory=timezone.now)


class NotFetched(Exception):
    """The service did not give the file. The user is asked to send it again."""


class TooLarge(NotFetched):
    """Sending it again would not help."""


@dataclass(frozen=True)
class Door:
    """One bot or app, with the forms behind it."""

    channel: Channel
    name: str  # `Conversation.channel` of its users
    forms: Sequence[LiveForm]
    fetch: Callable[[Json], bytes]  # raises `NotFetched`
    # Called in the transaction that stores a message, before anything is put in the outbox for it.
    entered: Callable[[Conversation, Incoming], None]
    comes_late: bool = False  # whether a message that was missed can arrive after newer ones
    types_clicks: bool = False  # whether a press comes as text: see `typed_clicks`
