"""A homework as plain JSON: all that grading, the report and the workbook read. Stored copies must stay readable."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from conversations.engine.wording import shown
from slots.document import Document, from_document
from slots.spec import FormSpec
from slots.vocabulary import STATE_NAMES, State

TRIALS = ("all_at_once", "three_parts", "correction", "resume", "handoff")
ABSENCE = dt.timedelta(minutes=30)  # after this, a message is a return


class Prediction(TypedDict):
    """The row and the state that a student expects after their next message."""

    values: dict[str, str]
    state: str
    why: str  # their explanation of a difference, written afterwards


class Said(TypedDict):
    text: str
    reply: str
    at: str  # local time, in ISO form
    ticket: dict[str, Any] | None  # after the turn, as the API shows it
    withheld: bool
    missed: NotRequired[bool]  # it was not understood
    older: NotRequired[bool]  # the form has been changed since
    predicted: NotRequired[Prediction]


class Frozen(TypedDict):
    form: Document | None
    columns: list[list[str]]  # each a key and its heading
    rows: list[dict[str, str]]  # by column key
    talks: dict[str, list[Said]]  # by kind of trial, and `guest-1` and so on
    guests: dict[str, str]  # the user behind each guest's talk, by which forgetting finds it
    edits_after_guest: int
    diagram: list[str]
    stuck: str
    fixed: str
    essay: str


@dataclass(frozen=True)
class Step:
    """A turn, with the ticket before it and after it. Both are empty where there was none."""

    anchor: str  # its id on the report page
    said: Said
    before: dict[str, Any]
    after: dict[str, Any]
    returned: bool

    @property
    def old(self) -> dict[str, str]:
        return self.before.get("values", {})

    @property
    def new(self) -> dict[str, str]:
        return self.after.get("values", {})

    @property
    def predicted(self) -> Prediction | None:
        return self.said.get("predicted")

    @property
    def expected(self) -> dict[str, str]:
        return self.predicted["values"] if self.predicted else {}

    def entered(self, state: State) -> bool:
        return self.after.get("state") == state != self.before.get("state")


def form_of(frozen: Frozen) -> FormSpec | None:
    return from_document(frozen["form"]) if frozen["form"] else None


def guests(frozen: Frozen) -> list[str]:
    return sorted(name for name in frozen["talks"] if name not in TRIALS)


def steps(frozen: Frozen, name: str) -> Iterator[Step]:
    return steps_in(frozen["talks"].get(name, []), name)


def steps_in(talk: list[Said], name: str) -> Iterator[Step]:
    last: Said | None = None
    for number, said in enumerate(talk, 1):
        before, after = (last and last["ticket"]) or {}, said["ticket"] or {}
        gap = dt.datetime.fromisoformat(said["at"]) - dt.datetime.fromisoformat((last or said)["at"])
        yield Step(
            f"{name}-{number}", said, before if before.get("id") == after.get("id") else {}, after, gap >= ABSENCE
        )
        last = said


def label_of(form: FormSpec, key: str) -> str:
    """A field that was removed after the conversation is called by its key."""
    return form.by_key[key].label if key in form.by_key else key


def value_of(form: FormSpec, key: str, value: str | None) -> str:
    return shown(form.language, form.by_key[key], value) if value and key in form.by_key else value or ""


def changes(form: FormSpec, step: Step) -> list[tuple[str, str, str]]:
    """Each cell that the turn changed, as its label, old value and new value. The state's label is empty."""
    found = [
        (label_of(form, key), value_of(form, key, step.old.get(key)), value_of(form, key, step.new.get(key)))
        for key in step.old | step.new
        if step.old.get(key) != step.new.get(key)
    ]
    old, new = (STATE_NAMES[form.language].get(ticket.get("state", ""), "") for ticket in (step.before, step.after))
    return found + ([("", old, new)] if old != new else [])
