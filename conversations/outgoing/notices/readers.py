"""Who gets a notice, and when."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from conversations.engine import Event, EventKind, Ticket
from slots.spec import FieldType, FormSpec, Notice, Occasion, Via
from slots.vocabulary import State

_OCCASIONS = {
    EventKind.SUBMITTED: Occasion.SUBMITTED,
    EventKind.AMENDED: Occasion.CHANGED,
    EventKind.CANCELLED: Occasion.CANCELLED,
}


@dataclass(frozen=True)
class Reader:
    notice: Notice
    address: str = field(repr=False)
    typed: bool = False  # a user gave the address, so it may be anybody's

    @property
    def may_act(self) -> bool:
        return self.notice.act and not self.typed


def mark(via: Via, address: str) -> str:
    """Names an address without giving it away: a robot's is its key."""
    return hashlib.sha256(f"{via} {address}".encode()).hexdigest()[:12]


def reader(form: FormSpec, notice: Notice, ticket: Ticket) -> Reader:
    """The address is empty if it is yet to be given, or comes from a field that has no value."""
    if notice.to_field is None:
        return Reader(notice, "" if notice.waiting else notice.to)
    source = form.by_key.get(notice.to_field)
    ours = source is not None and (source.staff or source.derive is not None or source.type is FieldType.CHOICE)
    return Reader(notice, ticket.values(form).get(notice.to_field, ""), typed=not ours)


def occasions(before: Ticket | None, after: Ticket, events: Iterable[Event]) -> list[str]:
    """What one change of a ticket amounts to, in the words of a notice's `on`. A stage comes last."""
    happened = list(events)
    found: list[str] = [_OCCASIONS[event.kind] for event in happened if event.kind in _OCCASIONS]
    if after.state is State.HANDOFF and (before is None or before.state is not State.HANDOFF):
        found.append(Occasion.HANDOFF)
    return found + [event.new for event in happened if event.kind is EventKind.STAGED and event.new]
