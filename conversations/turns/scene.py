"""What a turn is played against, and what its steps propose. Live turns, rehearsals and `evaluate` differ only here."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from conversations.engine import Outcome, Ticket, decide
from conversations.engine.places import NO_PLACES, Places
from conversations.engine.wording import phrase
from slots.denylist import Denylist
from slots.spec import FormSpec
from understanding.changes import Change, Reader
from understanding.memory_talk import Request


class Tickets(Protocol):
    """One user's tickets on the form. Only talk about earlier tickets needs more than the one in hand."""

    @property
    def in_hand(self) -> Ticket | None: ...

    def recent(self) -> Sequence[Ticket]:
        """The last few dozen, the oldest first."""

    def numbered(self, number: str) -> Ticket | None: ...

    def unfinished(self, besides: str = "") -> Ticket | None:
        """The newest that the bot is still collecting or confirming."""

    def new_number(self) -> str: ...


class Memory(Protocol):
    """The user's preferences."""

    def is_on(self) -> bool: ...

    def usual(self, now: dt.datetime) -> Mapping[str, str]: ...

    def describe(self, now: dt.datetime) -> str: ...


@dataclass(frozen=True)
class StatedHabit:
    values: Mapping[str, str]
    words: str = ""


Wish = Request | StatedHabit  # what the caller is to do to the user's memory, with the turn's other writes


@dataclass(frozen=True)
class Scene:
    form: FormSpec
    denylist: Denylist
    now: dt.datetime  # local time
    read: Reader
    tickets: Tickets
    memory: Memory
    pending: Mapping[str, Any] | None = None  # the question of the last reply, if it was no ticket's
    places: Places = NO_PLACES
    decide: Callable[..., Outcome] = decide
    user: str = ""  # the user's id, if their channel vouches for it
    digests: Mapping[str, str] = field(default_factory=dict)  # by file id; equal for files with the same content

    def phrase(self, name: str, **parts: object) -> str:
        return phrase(self.form.language, name, **parts)

    def question(self, kind: str, buttons: Sequence[str], **details: object) -> dict[str, Any]:
        """A value for `pending`."""
        return {"kind": kind, "at": self.now.isoformat(), "buttons": list(buttons), **details}

    def yes_or_no(self, kind: str, **details: object) -> dict[str, Any]:
        return self.question(kind, [self.phrase("button_yes"), self.phrase("button_no")], **details)


@dataclass(frozen=True)
class Plan:
    """What to do about a message. Nothing has happened yet."""

    ticket: Ticket | None = None  # the one that the message is about
    changes: Sequence[Change] | None = None  # for the engine to decide on that ticket, or None to leave it alone
    says: str = ""  # comes before the engine's reply
    pending: dict[str, Any] | None = None
    awaits: bool = False  # `says` asks a question, so the ticket in hand does not ask its own
    wishes: Sequence[Wish] = ()
