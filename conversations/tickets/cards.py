"""A ticket laid out for a page, in its form's language. `chat/_ticket.html` shows it."""

from dataclasses import dataclass

from conversations.engine import Ticket, snapshot
from conversations.engine.reply import is_cancelled, standing
from conversations.engine.stages import is_finished
from conversations.engine.ticket import applies
from conversations.engine.wording import shown
from slots.fieldtypes.attachments import ids_in
from slots.spec import FieldType, FormSpec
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
    staff: bool = False
    files: tuple[str, ...] = ()  # the ids in a file field


@dataclass(frozen=True)
class Card:
    number: str  # empty before the user has a ticket
    state: State
    state_name: str
    reason: str
    lines: list[Line]
    standing: str = ""  # in its owner's words: the stage, "submitted" or "cancelled"
    tone: str = ""  # the style of `standing`

    @property
    def missing(self) -> list[Line]:
        return [line for line in self.lines if line.missing]

    @property
    def filled(self) -> int:
        return sum(bool(line.value) for line in self.lines if not line.staff)

    @property
    def total(self) -> int:
        return self.filled + len(self.missing)


def state_tone(ticket: Ticket) -> str:
    """A cancelled ticket is plain grey, since nothing went wrong."""
    return "" if is_cancelled(ticket) else ticket.state.value


def stage_tone(form: FormSpec, ticket: Ticket) -> str:
    """Work under way is blue, finished work green, and a stage that frees, such as a rejection, grey."""
    stage = form.stage(ticket.stage)
    if stage is not None and stage.frees:
        return ""
    return "done" if is_finished(form, ticket) else "under-way"


def card(form: FormSpec, ticket: Ticket | None, *, for_staff: bool = False) -> Card:
    """A user sees a staff field only if it is `shown`, and only once it has a value."""
    ticket = ticket or Ticket()
    now, language, values = snapshot(form, ticket), form.language, ticket.valid_values(form)
    lines = [
        Line(
            spec.key,
            spec.label,
            shown(language, spec, now["values"][spec.key]) if spec.key in now["values"] else "",
            status := Status(now["statuses"][spec.key]),
            STATUS_NAMES[language][status],
            spec.key in now["missing"],
            spec.key == now["asking"],
            spec.required and spec.asked,
            spec.staff,
            tuple(ids_in(now["values"].get(spec.key))) if spec.type is FieldType.FILE else (),
        )
        for spec in form.fields
        if spec.key in now["values"] or applies(form, spec, values)
        if for_staff or not spec.staff or (spec.shown and spec.key in now["values"])
    ]
    return Card(
        ticket.number,
        ticket.state,
        STATE_NAMES[language][ticket.state],
        ticket.reason,
        lines,
        standing(form, ticket),
        stage_tone(form, ticket) if ticket.stage and ticket.state is State.DONE else state_tone(ticket),
    )
