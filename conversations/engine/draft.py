"""The working copy of a ticket during one decision."""

import datetime as dt
from dataclasses import dataclass, field, replace
from typing import Any

from conversations.engine.events import Actor, Event, EventKind
from conversations.engine.places import NO_PLACES, Places
from conversations.engine.ticket import Answer, Ticket
from conversations.engine.wording import phrase
from slots.spec import FormSpec
from understanding.changes import Change


@dataclass
class Draft:
    form: FormSpec
    ticket: Ticket
    now: dt.datetime
    actor: Actor
    events: list[Event] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # the reply's statements, before its one question
    rejected: list[tuple[Change, str]] = field(default_factory=list)  # each with its cause, in the form's language
    too_high: dict[str, str] = field(default_factory=dict)  # values that `max` rejected, which rules still see
    places: Places = NO_PLACES  # what other tickets hold
    choices: dict[str, str] = field(default_factory=dict)  # buttons for the reply's question, each with its message
    user: str = ""  # the user's id, if their channel vouches for it

    def update(self, **changes: Any) -> None:
        self.ticket = replace(self.ticket, **changes)

    def put(self, key: str, answer: Answer) -> None:
        self.update(answers={**self.ticket.answers, key: answer})

    def mark(self, key: str, **changes: Any) -> None:
        self.put(key, replace(self.ticket.answer(key), **changes))

    def record(self, kind: EventKind, key: str = "", *, actor: Actor | None = None, **details: Any) -> None:
        self.events.append(Event(kind, actor or self.actor, key, **details))

    def phrase(self, name: str, **parts: object) -> str:
        return phrase(self.form.language, name, **parts)

    def say(self, name: str, **parts: object) -> None:
        self.note(self.phrase(name, **parts))

    def note(self, sentence: str) -> None:
        if sentence and sentence not in self.notes:
            self.notes.append(sentence)

    def reject(self, change: Change, cause: str) -> None:
        self.rejected.append((change, cause))
        self.note(cause)
