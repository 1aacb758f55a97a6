"""A ticket laid out for a page, in its form's language. `chat/_ticket.html` shows it."""

from dataclasses import dataclass

from conversations.engine import Ticket, snapshot
from conversations.engine.ticket import applies
from conversations.engine.wording import shown
from slots.spec import FormSpec
from slots.vocabulary import STATE_NAMES, STATUS_NAMES, State, Status


@dataclass(frozen=True)
class Line:
    key: str
    label: str
    value: str
    status: Status
    status_name: str
    missing: bool
    asking: bool
    required: bool


@dataclass(frozen=True)
class Card:
    number: str  # empty before the user has a ticket
    state: State
    state_name: str
    reason: str
    lines: list[Line]

    @property
    def missing(self) -> list[Line]:
        return [line for line in self.lines if line.missing]

    @property
    def filled(self) -> int:
        return sum(bool(line.value) for line in self.lines)

    @property
    def total(self) -> int:
        return self.filled + len(self.missing)


def card(form: FormSpec, ticket: Ticket | None) -> Card:
    ticket = ticket or Ticket()
    now, language, fitting = snapshot(form, ticket), form.language, ticket.fitting(form)
    lines = [
        Line(
            spec.key,
            spec.label,
            shown(language, spec, now["values"][spec.key]) if spec.key in now["values"] else "",
            status := Status(now["statuses"][spec.key]),
            STATUS_NAMES[language][status],
            spec.key in now["missing"],
            spec.key == now["asking"],
            spec.required and spec.derive is None,
        )
        for spec in form.fields
        if spec.key in now["values"] or applies(form, spec, fitting)
    ]
    return Card(ticket.number, ticket.state, STATE_NAMES[language][ticket.state], ticket.reason, lines)
