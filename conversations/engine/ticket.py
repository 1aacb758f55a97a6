"""A ticket as plain data, and what can be read off it."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from slots.bounds import well_formed
from slots.spec import FieldSpec, FormSpec
from slots.vocabulary import State, Status
from understanding.changes import Context

OPEN = frozenset({State.COLLECTING, State.CONFIRMING})  # the bot is leading
CLOSED = frozenset({State.DONE, State.FAILED})


@dataclass(frozen=True)
class Answer:
    status: Status = Status.UNASKED
    value: str | None = None
    at: str = ""  # when the value was given, in ISO form
    # Half a datetime, a week or month without its day, lines that wait, or a value given before its field applies.
    held: str = ""
    passes: int = 0  # how often the user didn't know or refused
    waived: bool = False  # staff handed the ticket back without it, and the bot may not ask
    by_staff: bool = False  # so neither the user's undo nor a derived default overwrites it
    clashed: str = ""  # a value that a limit refused, to be tried again when another field of that limit changes
    shared: str = ""  # a name that several rows of the field's list have, while the user has not said which
    clues: Mapping[str, str] = field(default_factory=dict)  # cells, by heading, that single out the row that is meant
    parts: str = ""  # the costs that lines of money were added up from, as lines themselves


BLANK = Answer()
Step = Mapping[str, Answer]  # what the fields held before one of the user's changes


@dataclass(frozen=True)
class Ticket:
    number: str = ""
    state: State = State.COLLECTING
    # Answers to fields that were taken off the form stay here, unseen, so that restoring the form restores them.
    answers: Mapping[str, Answer] = field(default_factory=dict)
    asking: str | None = None  # the last question that the user saw
    # Values that a yes would take: for `asking`, a likely typo; with no `asking`, the user's usual ones.
    offer: Mapping[str, str] = field(default_factory=dict)
    read_back: Mapping[str, str] | None = None  # the values that a yes would execute
    strikes: int = 0  # invalid answers in a row to `asking`
    paused_at: str = ""
    amending: bool = False  # the user said that a done ticket is wrong, but not yet how
    reason: str = ""  # why it was handed over, or why it failed
    fired: tuple[str, ...] = ()  # handoff rules that hold, and so cannot become true
    constraints: Mapping[str, str] = field(default_factory=dict)  # a refused way of contact, and the user's words
    steps: tuple[Step, ...] = ()
    submitted: Mapping[str, str] | None = None  # the values as last confirmed
    runs: int = 0  # how often an outside action was started
    result: str = ""  # of the last action: `done`, `failed`, or empty while none is known
    misses: int = 0  # messages in a row that were not understood
    deferred: tuple[str, ...] = ()  # keyword rules that were set off, and wait until nothing is missing
    submitted_at: str = ""  # when it first became done, in ISO form
    in_force: bool = False  # it has been done, and has not failed or been cancelled since
    stage: str = ""
    # The answers and the stage as last submitted, while the user's correction awaits its yes.
    kept: Mapping[str, Answer] | None = None
    kept_stage: str = ""
    waiting: bool = False  # it is on the waiting list

    def answer(self, key: str) -> Answer:
        return self.answers.get(key, BLANK)

    @property
    def stored(self) -> dict[str, str]:
        return {key: answer.value for key, answer in self.answers.items() if answer.value is not None}

    @staticmethod
    def stored_in(data: Mapping[str, Any]) -> dict[str, str]:
        """`from_json(data).stored`, without the cost of building the ticket."""
        return {key: answer["value"] for key, answer in data["answers"].items() if "value" in answer}

    def valid_values(self, form: FormSpec) -> dict[str, str]:
        """The values that the form, as it is now, can hold, in its order."""
        pairs = ((spec, self.answer(spec.key).value) for spec in form.fields)
        return {spec.key: value for spec, value in pairs if value is not None and well_formed(spec, value)}

    fitting = valid_values  # its released name

    def user_values(self, form: FormSpec) -> dict[str, str]:
        """The valid values less those of staff fields: what is read back, and what a yes confirms."""
        return {key: value for key, value in self.valid_values(form).items() if not form.by_key[key].staff}

    def values(self, form: FormSpec) -> dict[str, str]:
        """An open ticket follows the form as it is now; a closed one keeps what it had."""
        return self.stored if self.state in CLOSED else self.valid_values(form)

    def missing(self, form: FormSpec) -> list[FieldSpec]:
        if self.state in (State.DONE, State.EXECUTING):
            return []
        values = self.valid_values(form)
        return [
            spec
            for spec in form.fields
            if spec.key not in values
            and spec.asked
            and applies(form, spec, values)
            and not self.answer(spec.key).waived
            and (spec.required or not (self.answer(spec.key).passes or spec.type in self.constraints))
        ]

    def statuses(self, form: FormSpec) -> dict[str, Status]:
        values, statuses = self.values(form), {spec.key: self.answer(spec.key).status for spec in form.fields}
        outdated = {key for key, status in statuses.items() if status is Status.FILLED and key not in values}
        return statuses | dict.fromkeys(outdated, Status.INVALID)

    def to_json(self) -> dict[str, Any]:
        """Only what differs from a new ticket, so that a field added later needs no migration."""
        data = _differing(self, _NEW)
        data["answers"] = _answers_json(self.answers)
        data["steps"] = [_answers_json(step) for step in self.steps]
        if self.kept is not None:
            data["kept"] = _answers_json(self.kept)
        return data

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Ticket":
        typed = {
            "state": State(data.get("state", State.COLLECTING)),
            "answers": _answers(data.get("answers", {})),
            "steps": tuple(map(_answers, data.get("steps", ()))),
            "fired": tuple(data.get("fired", ())),
            "deferred": tuple(data.get("deferred", ())),
            "kept": _answers(data["kept"]) if data.get("kept") is not None else None,
            "in_force": data.get("in_force", data.get("state") == State.DONE),
        }
        return cls(**_known(data, _NEW) | typed)


_NEW = Ticket()


def _differing(instance: object, default: object) -> dict[str, Any]:
    return {name: value for name, value in vars(instance).items() if value != getattr(default, name)}


def _known(data: Mapping[str, Any], default: object) -> dict[str, Any]:
    """A newer release, such as a worker that was upgraded first, may have stored keys that this one lacks."""
    known = vars(default)
    return {name: value for name, value in data.items() if name in known}


def _answers_json(answers: Mapping[str, Answer]) -> dict[str, Any]:
    return {key: _differing(answer, BLANK) for key, answer in answers.items()}


def _answer(item: Mapping[str, Any]) -> Answer:
    known = _known(item, BLANK)
    known["status"] = Status(item.get("status", BLANK.status))
    return Answer(**known)


def _answers(data: Mapping[str, Any]) -> dict[str, Answer]:
    return {key: _answer(item) for key, item in data.items()}


def applies(form: FormSpec, spec: FieldSpec, values: Mapping[str, str]) -> bool:
    return spec.ask_if is None or form.holds(spec.ask_if, values)


def snapshot(form: FormSpec, ticket: Ticket) -> dict[str, Any]:
    """The ticket as the API shows it, but for `synced`."""
    missing = [spec.key for spec in ticket.missing(form)]
    asked = ticket.state is State.COLLECTING and not ticket.paused_at and ticket.asking in missing
    return {
        "id": ticket.number,
        "state": ticket.state.value,
        "asking": ticket.asking if asked else None,
        "missing": missing,
        "values": ticket.values(form),
        "statuses": {key: status.value for key, status in ticket.statuses(form).items()},
        "handoff_reason": ticket.reason if ticket.state is State.HANDOFF else None,
        "failure_reason": ticket.reason if ticket.state is State.FAILED else None,
        "stage": ticket.stage or None,
        "submitted_at": ticket.submitted_at or None,
    }


def context_of(form: FormSpec, ticket: Ticket | None, now: dt.datetime) -> Context:
    """What a reader is told about the ticket."""
    if ticket is None:
        return Context(now)
    leading = ticket.state in OPEN
    asked = (ticket.asking,) if leading and ticket.asking and ticket.asking in form.by_key else ()
    return Context(
        now,
        values=ticket.user_values(form),
        offered=ticket.offer if leading else {},
        asked=asked,
        held={key: answer.held for key, answer in ticket.answers.items() if answer.held and key in form.by_key},
        confirming=leading and (bool(ticket.offer) or (ticket.state is State.CONFIRMING and not asked)),
        finished=not leading,
        last_set=tuple(key for step in ticket.steps[-1:] for key in step if key in form.by_key),
    )
