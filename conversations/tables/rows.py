"""Stored tickets as rows."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.utils import timezone

from conversations.engine import Ticket
from conversations.models import TicketRecord
from sheets.excel import render
from sheets.row import Row, make_row
from slots.catalog import LiveForm
from slots.vocabulary import State

Item = TypeVar("Item")


def rows_of(form: LiveForm, tickets: QuerySet[TicketRecord], most: int | None = None) -> Iterator[tuple[int, Row]]:
    """Each ticket's id and row, oldest first."""
    found = tickets.order_by("id").values_list("id", "revision", "conversation__user", "updated_at", "data")
    for batch in batches(list(tickets.order_by("id").values_list("id", flat=True)[:most])):
        for ticket_id, revision, user, updated, data in found.filter(pk__in=batch):
            yield ticket_id, _row(form, revision, user, updated, data)


def _row(form: LiveForm, revision: int, user: str, updated: dt.datetime, data: dict[str, Any]) -> Row:
    ticket = Ticket.from_json(data | {"steps": ()})  # the undo history is most of a ticket, and no part of its row
    missing = ticket.missing(form.spec)
    statuses = ticket.statuses(form.spec) if missing else {}
    return make_row(
        form.spec,
        number=ticket.number,
        revision=revision,
        user=user,
        state=ticket.state,
        values=ticket.values(form.spec),
        missing={field.key: statuses[field.key] for field in missing},
        reason=ticket.reason if ticket.state is State.HANDOFF else "",
        updated=timezone.localtime(updated),
    )


def batches(items: Sequence[Item], size: int = 500) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def download(form: LiveForm) -> bytes:
    """A fresh workbook of all the form's tickets, archived ones too. It has nothing that staff added to the table."""
    return render(form.spec, (row for _, row in rows_of(form, TicketRecord.objects.filter(form=form.id))))
