"""A conversation through the real denylist, reader and engine that stores nothing: for previews, checks and tests."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Any

from conversations.engine import Actor, Event, Outcome, Ticket, context_of, decide, snapshot
from conversations.turns import screening
from slots.denylist import BUILT_IN, Denylist
from slots.spec import FormSpec
from understanding import offline
from understanding.changes import Change, Question, Unclear


def is_miss(changes: list[Change]) -> bool:
    """Whether the message was not understood, or asked something that no FAQ answers."""
    return any(change in (Unclear(), Question(None)) for change in changes)


@dataclass(frozen=True)
class Exchange:
    text: str  # redacted
    reply: str | None
    ticket: dict[str, Any] | None  # as the API shows it
    changes: tuple[Change, ...]
    events: tuple[Event, ...]


@dataclass
class Rehearsal:
    form: FormSpec
    denylist: Denylist = BUILT_IN
    ticket: Ticket | None = None
    opened: int = 0  # how many tickets so far
    exchanges: list[Exchange] = field(default_factory=list)

    def say(self, text: str, now: dt.datetime) -> Exchange:
        """One turn, at the local time `now`."""
        redacted = screening.screen(self.form, self.denylist, text, now)
        reading = offline.read(self.form, redacted.text, context_of(self.form, self.ticket, now))
        changes = (*reading.changes, *screening.changes_of(self.form, self.denylist, redacted.withheld))
        outcome = self.apply(changes, now, Actor.USER)
        shown = snapshot(self.form, self.ticket) if self.ticket else None
        self.exchanges.append(Exchange(redacted.text, outcome.reply, shown, changes, outcome.events))
        return self.exchanges[-1]

    def apply(self, changes: tuple[Change, ...] | list[Change], now: dt.datetime, actor: Actor) -> Outcome:
        number = f"T-TEST{self.opened + 1}"
        outcome = decide(self.form, self.ticket, changes, now, actor, number)
        if outcome.ticket is not None:
            self.opened += outcome.ticket.number == number
            self.ticket = Ticket.from_json(outcome.ticket.to_json())  # as a live turn loads it
        return outcome

    def dump(self) -> dict[str, Any]:
        """The state as JSON, without the exchanges: no turn needs them."""
        return {"ticket": self.ticket and self.ticket.to_json(), "opened": self.opened}

    @classmethod
    def load(cls, form: FormSpec, data: dict[str, Any], denylist: Denylist = BUILT_IN) -> "Rehearsal":
        ticket = Ticket.from_json(data["ticket"]) if data.get("ticket") else None
        return cls(form, denylist, ticket, data.get("opened", 0))
