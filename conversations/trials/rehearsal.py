"""A conversation through the real turn that stores nothing: for previews, checks and tests."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from conversations.engine import Actor, Event, Outcome, Ticket, decide, snapshot
from conversations.engine.erasing import revealing, without
from conversations.engine.places import AmongTickets
from conversations.engine.reply import buttons, pairs
from conversations.engine.ticket import OPEN
from conversations.engine.wording import phrase
from conversations.turns import screening
from conversations.turns.pipeline import is_miss, take_turn
from conversations.turns.scene import Scene, StatedHabit, Wish
from slots.denylist import BUILT_IN, Denylist
from slots.spec import FormSpec
from understanding import offline
from understanding.changes import Change, Reader
from understanding.memory_talk import Request

__all__ = ["Exchange", "Rehearsal", "is_miss"]


@dataclass(frozen=True)
class Exchange:
    text: str  # redacted
    reply: str | None
    ticket: dict[str, Any] | None  # the one that the message was about, as the API shows it
    changes: tuple[Change, ...]
    events: tuple[Event, ...]


@dataclass
class Rehearsal:
    """It is the `Tickets` and the `Memory` of its own turns. It remembers stated habits, and learns none."""

    form: FormSpec
    denylist: Denylist = BUILT_IN
    ticket: Ticket | None = None  # the one in hand
    opened: int = 0  # how many tickets so far
    exchanges: list[Exchange] = field(default_factory=list)
    tickets: dict[str, Ticket] = field(default_factory=dict)  # all of them, by number
    pending: Mapping[str, Any] | None = None
    habits: dict[str, str] | None = field(default_factory=dict)  # None while memory is off
    read: Reader = offline.read
    user: str = ""  # an id that a channel would vouch for

    def say(self, text: str, now: dt.datetime, files: Sequence[str] = ()) -> Exchange:
        """One turn, at the local time `now`. `files` are ids, such as those of `attachments.sample_id`."""
        screened = screening.screen(self.form, self.denylist, text, now)
        result = take_turn(self.scene(now), screened.text, screened.withheld, files)
        for _, outcome in result.decisions:
            self._keep(outcome)
        self.ticket, self.pending = self.tickets.get(result.in_hand.number) if result.in_hand else None, result.pending
        for wish in result.wishes:
            self._grant(wish)
        about = result.about and self.tickets.get(result.about.number)
        events = tuple(event for _, outcome in result.decisions for event in outcome.events)
        shown = snapshot(self.form, about) if about else None
        self.exchanges.append(Exchange(screened.text, result.reply or None, shown, result.changes, events))
        return self.exchanges[-1]

    def scene(self, now: dt.datetime) -> Scene:
        self.tickets |= {self.ticket.number: self.ticket} if self.ticket else {}  # a caller may have set it
        return Scene(self.form, self.denylist, now, self.read, self, self, self.pending, self._places(), user=self.user)

    def apply(self, changes: tuple[Change, ...] | list[Change], now: dt.datetime, actor: Actor) -> Outcome:
        """Gives changes straight to the engine, for the ticket in hand."""
        outcome = decide(self.form, self.ticket, changes, now, actor, self.new_number(), self._places())
        self._keep(outcome)
        self.ticket = outcome.ticket and self.tickets[outcome.ticket.number]
        return outcome

    @property
    def buttons(self) -> list[str]:
        return buttons(self.form, self.ticket, self.pending)

    def _places(self) -> AmongTickets:
        """Only the rehearsal's own tickets hold places, so a second one shows a clash."""
        return AmongTickets(self.form, self.recent())

    def _keep(self, outcome: Outcome) -> None:
        for ticket in filter(None, (outcome.ended.ticket if outcome.ended else None, outcome.ticket)):
            self.opened += ticket.number == self.new_number()
            self.tickets[ticket.number] = Ticket.from_json(ticket.to_json())  # as a live turn loads it

    def _grant(self, wish: Wish) -> None:
        habits = self.habits or {}
        match wish:
            case StatedHabit(values):
                self.habits = habits | dict(values)
            case Request("forget", None):
                self.ticket, self.tickets, self.habits = None, {}, {}
            case Request(kind, str(key)):
                habits.pop(key, None)
                if kind == "forget":
                    gone = revealing(self.form, key)
                    self.tickets = {number: without(self.form, each, gone) for number, each in self.tickets.items()}
                    self.ticket = self.ticket and self.tickets[self.ticket.number]
            case Request(kind):
                self.habits = habits if kind == "on" else None

    @property
    def in_hand(self) -> Ticket | None:
        return self.ticket

    def recent(self) -> Sequence[Ticket]:
        return list(self.tickets.values())

    def numbered(self, number: str) -> Ticket | None:
        return self.tickets.get(number)

    def unfinished(self, besides: str = "") -> Ticket | None:
        return next((each for each in reversed(self.recent()) if each.state in OPEN and each.number != besides), None)

    def new_number(self) -> str:
        return f"T-TEST{self.opened + 1}"

    def is_on(self) -> bool:
        return self.habits is not None

    def usual(self, now: dt.datetime) -> Mapping[str, str]:
        return self.habits or {}

    def describe(self, now: dt.datetime) -> str:
        name = "recall" if self.habits else "recall_nothing" if self.is_on() else "recall_off"
        return phrase(self.form.language, name, pairs=pairs(self.form, self.habits or {}))

    def dump(self) -> dict[str, Any]:
        """The state as JSON, without the exchanges: no turn needs them."""
        in_hand = self.ticket and self.ticket.number
        others = [each.to_json() for each in self.tickets.values() if each.number != in_hand]
        state = {"opened": self.opened, "others": others, "pending": self.pending, "habits": self.habits}
        return {"ticket": self.ticket and self.ticket.to_json(), **state}

    @classmethod
    def load(cls, form: FormSpec, data: dict[str, Any], denylist: Denylist = BUILT_IN) -> "Rehearsal":
        ticket = Ticket.from_json(data["ticket"]) if data.get("ticket") else None
        every = [*map(Ticket.from_json, data.get("others", ())), *filter(None, [ticket])]
        tickets = {each.number: each for each in sorted(every, key=lambda each: (len(each.number), each.number))}
        return cls(
            form, denylist, ticket, data.get("opened", 0), [], tickets, data.get("pending"), data.get("habits", {})
        )
