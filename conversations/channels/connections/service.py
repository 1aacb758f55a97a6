"""What a chat service fills in, when Slotsheet dials it and holds the connection open."""

import datetime as dt
import hashlib
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from django.conf import settings
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from conversations.background import rates
from conversations.channels import interface
from conversations.channels.connections.incoming import Door, Incoming, Json
from conversations.channels.connections.models import Connection, serving
from conversations.channels.interface import Button, Reach
from conversations.models import Conversation, Delivery
from conversations.outgoing import outbox
from slots.platform import vault
from slots.platform.database import writing
from slots.spec import FormSpec

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    from conversations.channels.connections.link import Link

REPLY_TO_LIFE = dt.timedelta(days=1)
NOBODY = "slotsheet0test0nobody"  # whom `check` writes to, so that no member gets a message


class Trouble(Exception):
    """Why the connection is not open, and what to do. A lazy `cause` is shown in each reader's language.

    It never quotes the service, whose words may hold a key. `after` is the least pause before the next try.
    """

    def __init__(self, cause: "StrOrPromise", after: float = 0) -> None:
        super().__init__()
        self.cause, self.after = cause, after

    def by_language(self) -> dict[str, str]:
        """The cause, as it is stored."""
        causes = {}
        for language, _name in settings.LANGUAGES:
            with translation.override(language):
                causes[language] = str(self.cause)
        return causes


class NextStep(Trouble):
    """From `check`: nothing is wrong, but the bot works only after `later_steps`. The cause says what to do next."""


class Unreached(outbox.GiveUp):
    """The bot may not write to this person now. The message gets one more try when they next write to it."""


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


class Rate(NamedTuple):
    """So many messages to one chat in so many seconds."""

    most: int
    seconds: float
    only_groups: bool = False


class Service(interface.Channel):
    """Register it with `interface.register`. Import libraries inside its methods, so that they load only when used."""

    title: "StrOrPromise"
    account_label: "StrOrPromise"  # what the service calls the two keys
    secret_label: "StrOrPromise"
    account_prefix = ""  # how the first key begins, which shows when the two are swapped
    consoles: Sequence[str] = ()  # the addresses at which a bot is made
    steps: Sequence["StrOrPromise"]  # in the service's console, up to copying the keys
    permissions: Sequence[str] = ()  # which the steps ask for. The page has a button to copy each.
    later_steps: Sequence["StrOrPromise"] = ()  # those that need the open connection
    caveat: "StrOrPromise" = ""  # such as what is lost while the connection is down
    choices: Mapping[str, Choice] = {}  # by their keys in `Connection.options`
    rates: Sequence[Rate] = ()  # what goes past them waits in the outbox
    writes_first = True  # whether it reaches a member who has never written to the bot
    comes_late = False  # whether a missed message can follow newer ones. Every `sent_at` must then be the service's.
    types_clicks = False  # whether a button can only send text. It must then send `typed_clicks.words`.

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
        fetch = partial(self.fetch, connection)
        return Door(self, connection.channel, connection.served(), fetch, _entered, self.comes_late, self.types_clicks)

    def book(self, connection: Connection, message: Outgoing) -> float:
        """Counts one message to its chat and returns 0, or else the seconds until `rates` allow it."""
        chat = f"{connection.channel} {message.group or message.user}"
        kept = (rate for rate in self.rates if message.group or not rate.only_groups)
        return next(filter(None, (rates.book(f"{chat} {rate.seconds}", rate.most, rate.seconds) for rate in kept)), 0)

    def _post_in_pace(self, connection: Connection, message: Outgoing) -> None:
        if wait := self.book(connection, message):
            raise outbox.Paced(_("The chat app takes only so many messages for one chat. This one is next."), wait)
        self.post(connection, message)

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
        message = Outgoing(talk.user, payload["text"], delivery.key, buttons, group, reply_to or {}, answers)
        try:
            self._post_in_pace(connection, message)
        except Unreached:
            with writing():
                Delivery.objects.filter(pk=delivery.pk).update(payload={"unreached": not group} | payload)
            raise

    def vouched_id(self, conversation: Conversation) -> str:
        return conversation.user

    def has_members(self, form: FormSpec) -> bool:
        return serving(slugs=[form.slug]).filter(kind=self.kind).exists()

    def reach(self, form: FormSpec, member: str) -> Reach:
        if _knows(self._for(form, member), member):
            return Reach.LIKELY
        return Reach.POSSIBLE if self.writes_first else Reach.DOUBTFUL

    def require_way_to_member(self, form: FormSpec, member: str) -> None:
        self.require_way(self._for(form, member))

    def tell_member(self, form: FormSpec, member: str, text: str, tried_since: dt.datetime | None) -> None:
        self.notify(form, member, text, interface.new_key(), tried_since)

    def notify(self, form: FormSpec, member: str, text: str, key: str, tried_since: dt.datetime | None) -> None:
        connection = self._for(form, member)
        reply_to = vault.get(_reply_name(connection.channel, member)) or {}
        for place, part in enumerate(self.parts(text)):
            self._post_in_pace(connection, Outgoing(member, part, _digest(f"{key} {place}"), reply_to=reply_to))

    def _for(self, form: FormSpec, member: str) -> Connection:
        """Of this service's bots that serve the form, the first that the member has written to, if any."""
        return max(serving(slugs=[form.slug]).filter(kind=self.kind), key=lambda each: _knows(each, member))


def _knows(connection: Connection, member: str) -> bool:
    return Conversation.objects.filter(channel=connection.channel, user=member).exists()


def services() -> dict[str, Service]:
    return {channel.kind: channel for channel in interface.channels() if isinstance(channel, Service)}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _reply_name(channel: str, user: str) -> str:
    return "chat.reply_to:" + _digest(f"{channel}\n{user}")


def _entered(conversation: Conversation, message: Incoming) -> None:
    kind, _colon, account = conversation.channel.partition(":")
    Connection.objects.filter(kind=kind, account=account).update(heard_at=timezone.now(), next_step={})
    if message.reply_to and not message.group:
        name = _reply_name(conversation.channel, conversation.user)
        vault.put(name, message.reply_to, expires_at=timezone.now() + REPLY_TO_LIFE)
        _send_what_was_missed(conversation)


def _send_what_was_missed(conversation: Conversation) -> None:
    theirs = Delivery.objects.filter(conversation__channel=conversation.channel, conversation__user=conversation.user)
    for delivery in theirs.filter(status=Delivery.Status.FAILED, payload__unreached=True).order_by("pk"):
        Delivery.objects.filter(pk=delivery.pk).update(payload=delivery.payload | {"unreached": False})
        outbox.retry(delivery)
