"""What a chat service fills in, when Slotsheet dials it and holds the connection open."""

import datetime as dt
import hashlib
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.channels import interface
from conversations.channels.connections.incoming import Door, Incoming, Json
from conversations.channels.connections.models import Connection, serving
from conversations.channels.interface import Button
from conversations.models import Conversation, Delivery
from conversations.outgoing import outbox
from slots.platform import vault
from slots.spec import FormSpec

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    from conversations.channels.connections.link import Link

REPLY_TO_LIFE = dt.timedelta(days=1)


class Trouble(Exception):
    """Why the connection is not open, and what to do. A lazy `cause` is shown in each reader's language.

    It never quotes the service, whose words may hold a key. `after` is the least pause before the next try.
    """

    def __init__(self, cause: "StrOrPromise", after: float = 0) -> None:
        super().__init__()
        self.cause, self.after = cause, after


@dataclass(frozen=True)
class Outgoing:
    user: str
    text: str  # one of `parts`
    key: str  # the same on every try: 32 letters and digits
    buttons: Sequence[Button] = ()  # at most `most_buttons`. Their labels are plain text, not yet made inert.
    group: str = ""  # if set, it goes to this group and not to the user
    reply_to: Json = field(default_factory=dict)  # of that mention, or of the user's last private message within a day
    answers: str = ""  # the id of the message to which this is the first answer


@dataclass(frozen=True)
class Choice:
    """A further question on the set-up page. The first option is the default."""

    label: "StrOrPromise"
    options: Sequence[tuple[str, "StrOrPromise"]]


class Service(interface.Channel):
    """Register it with `interface.register`. Import libraries inside its methods, so that they load only when used."""

    title: "StrOrPromise"
    account_label: "StrOrPromise"  # what the service calls the two keys
    secret_label: "StrOrPromise"
    steps: Sequence["StrOrPromise"]  # in the service's console, up to copying the keys
    later_steps: Sequence["StrOrPromise"] = ()  # those that need the open connection
    caveat: "StrOrPromise" = ""  # such as what is lost while the connection is down
    choices: Mapping[str, Choice] = {}  # by their keys in `Connection.options`

    @abstractmethod
    def run(self, link: "Link") -> None:
        """Dials, calls `link.opened`, and hands each message to `link.take` until the socket ends.

        It raises `Trouble`, or returns if the service asked for a new connection. Either way it is called again.
        """

    @abstractmethod
    def post(self, connection: Connection, message: Outgoing) -> None:
        """Sends one message, or raises `outbox.TryLater` or `outbox.GiveUp`. It may be called again after a crash."""

    @abstractmethod
    def fetch(self, connection: Connection, file: Json) -> bytes:
        """One of `Incoming.files`, up to one byte over `files.judging.MOST_BYTES`. Raises `NotFetched`."""

    def check(self, connection: Connection) -> None:
        """What the test button tries once the connection is open, such as permissions. Raises `Trouble`."""

    def require_way(self, connection: Connection) -> None:
        """Raises `outbox.Paced` or `outbox.Elsewhere` unless this process can send now."""

    def door(self, connection: Connection) -> Door:
        return Door(self, connection.channel, connection.served(), partial(self.fetch, connection), _entered)

    def send(self, form: FormSpec, delivery: Delivery) -> None:
        talk, payload = delivery.conversation, delivery.payload
        connection = Connection.objects.filter(kind=self.kind, account=talk.channel.partition(":")[2]).first()
        if connection is None or not connection.enabled:
            raise outbox.GiveUp(
                _("The chat app is switched off or removed. An administrator finds it under Chat apps.")
            )
        self.require_way(connection)
        group = payload.get("group", "")
        reply_to = vault.unseal(payload["reply_to"]) if group else vault.get(_reply_name(talk.channel, talk.user))
        buttons = [Button(*each) for each in payload.get("buttons", ())]
        answers = payload.get("answers", "")
        self.post(
            connection, Outgoing(talk.user, payload["text"], delivery.key, buttons, group, reply_to or {}, answers)
        )

    def vouched_id(self, conversation: Conversation) -> str:
        return conversation.user

    def has_members(self, form: FormSpec) -> bool:
        return serving(slugs=[form.slug]).filter(kind=self.kind).exists()

    def require_way_to_members(self, form: FormSpec) -> None:
        self.require_way(self._of(form))

    def tell_member(self, form: FormSpec, member: str, text: str, tried_since: dt.datetime | None) -> None:
        self.notify(form, member, text, interface.new_key(), tried_since)

    def notify(self, form: FormSpec, member: str, text: str, key: str, tried_since: dt.datetime | None) -> None:
        connection = self._of(form)
        reply_to = vault.get(_reply_name(connection.channel, member)) or {}
        for place, part in enumerate(self.parts(text)):
            self.post(connection, Outgoing(member, part, _digest(f"{key} {place}"), reply_to=reply_to))

    def _of(self, form: FormSpec) -> Connection:
        return serving(slugs=[form.slug]).filter(kind=self.kind)[0]


def services() -> dict[str, Service]:
    return {channel.kind: channel for channel in interface.channels() if isinstance(channel, Service)}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _reply_name(channel: str, user: str) -> str:
    return "chat.reply_to:" + _digest(f"{channel}\n{user}")


def _entered(conversation: Conversation, message: Incoming) -> None:
    kind, _colon, account = conversation.channel.partition(":")
    Connection.objects.filter(kind=kind, account=account).update(heard_at=timezone.now())
    if message.reply_to and not message.group:
        name = _reply_name(conversation.channel, conversation.user)
        vault.put(name, message.reply_to, expires_at=timezone.now() + REPLY_TO_LIFE)
