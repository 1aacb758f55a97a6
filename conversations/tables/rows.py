"""Stored tickets as rows."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from conversations.engine import Ticket
from conversations.models import TicketRecord
from conversations.outgoing.models import site_url
from sheets.excel import render
from sheets.row import FINISHED, OPENED, Row, make_row, to_minute, yielding_column
from slots.catalog import LiveForm
from slots.spec import FieldType
from slots.vocabulary import State

Item = TypeVar("Item")


def rows_of(form: LiveForm, tickets: QuerySet[TicketRecord], most: int | None = None) -> Iterator[tuple[int, Row]]:
    """Each ticket's id and row, oldest first."""
    found = tickets.order_by("id").values_list(
        "id", "revision", "conversation__user", "updated_at", "submitted_at", "data"
    )
    site = site_url() if any(field.type is FieldType.FILE for field in form.spec.fields) else ""
    for batch in batches(list(tickets.order_by("id").values_list("id", flat=True)[:most])):
        for ticket_id, revision, user, updated, submitted, data in found.filter(pk__in=batch):
            yield ticket_id, _row(form, revision, user, updated, submitted, data, site)


def _row(
    form: LiveForm,
    revision: int,
    user: str,
    updated: dt.datetime,
    submitted: dt.datetime | None,
    data: dict[str, Any],
    site: str,
) -> Row:
    """`site` is this server's address, if the row may have links."""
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
        stage=ticket.stage,
        submitted=_local(submitted),
        page=site and site + reverse("desk:ticket", args=[ticket.number]),
    )


def batches(items: Sequence[Item], size: int = 500) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def download(form: LiveForm, tickets: QuerySet[TicketRecord] | None = None) -> bytes:
    """A fresh workbook of these tickets, or of all, archived ones too. It has nothing that staff added to the table.

    It also says when each was opened and finished.
    """
    chosen = TicketRecord.objects.filter(form=form.id)
    chosen = chosen if tickets is None else chosen.filter(pk__in=tickets.values("pk"))
    dates = {
        pk: {OPENED: _local(opened), FINISHED: _local(finished)}
        for pk, opened, finished in chosen.values_list("pk", "created_at", "finished_at")
    }
    rows = (replace(row, cells={**row.cells, **dates.get(pk, {})}) for pk, row in rows_of(form, chosen))
    return render(form.spec, rows, [yielding_column(form.spec, key) for key in (OPENED, FINISHED)], itemised=True)


def _local(moment: dt.datetime | None) -> dt.datetime | None:
    return to_minute(moment and timezone.localtime(moment))
