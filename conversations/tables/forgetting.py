"""The tables' part in forgetting. Call these inside the transaction that deletes the tickets or the value."""

from collections.abc import Iterable
from dataclasses import replace

from django.db.models import F

from conversations.models import TicketRecord
from conversations.tables.models import KeptRevision, Notice, Table, Tombstone
from conversations.tables.waking import wake
from slots.platform.database import after_commit, writing


def lock(form_id: int) -> None:
    """Comes before any lock on a ticket or a conversation. The writer locks in that order, and another deadlocks."""
    Table.objects.select_for_update().get_or_create(form_id=form_id)


def forget(form_id: int, ticket_numbers: Iterable[str]) -> None:
    """The rows leave the table and its archives, and leave again whenever an old copy brings them back."""
    _add_tombstones(form_id, [Tombstone(form_id=form_id, number=number) for number in ticket_numbers])


def forget_field(ticket_id: int, key: str) -> None:
    """Drops what the tables' records and archives hold of one field. Clearing the ticket's value is the caller's."""
    with writing():
        form_id, number = TicketRecord.objects.values_list("form", "number").get(pk=ticket_id)
        _add_tombstones(form_id, [Tombstone(form_id=form_id, number=number, key=key)])
        for record in KeptRevision.objects.filter(ticket=ticket_id):
            kept = record.kept
            if kept.written.get(key) or key in kept.seen:
                seen = {other: texts for other, texts in kept.seen.items() if other != key}
                record.keep(replace(kept, written={**kept.written, key: None}, seen=seen))
        Notice.objects.filter(ticket=ticket_id, key=key).delete()


def _add_tombstones(form_id: int, stones: list[Tombstone]) -> None:
    if stones:
        with writing():
            lock(form_id)
            Table.objects.filter(pk=form_id).update(scrubs=F("scrubs") + 1)
            Tombstone.objects.bulk_create(stones, batch_size=500)
            after_commit(lambda: wake(form_id))
