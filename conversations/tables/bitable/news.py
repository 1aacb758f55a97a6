"""Learning of edits: from events, in whichever process they arrive, and from a slow poll behind them."""

import datetime as dt
from typing import Any

from django.db.models import Max
from django.utils import timezone

from conversations.tables import waking
from conversations.tables.bitable import budget
from conversations.tables.bitable.following import Stored, tables_at
from conversations.tables.bitable.models import Followed
from slots.platform.database import writing
from slots.platform.feishu import Json

RECORDS, FIELDS = "drive.file.bitable_record_changed_v1", "drive.file.bitable_field_changed_v1"
UNUSED = dt.timedelta(days=90)


def on_event(kind: str, event: Json, **_: Any) -> None:
    """Only the records' ids are kept. Events may repeat or overtake each other, so the values are read afresh."""
    if kind not in (RECORDS, FIELDS):
        return
    stored = Stored(str(event.get("file_token")), str(event.get("table_id")))
    if not stored.rows.exists():
        return
    records = [action["record_id"] for action in event.get("action_list") or () if action.get("record_id")]
    with stored.changing() as shared:
        if records:
            shared.note(records)
        else:
            shared.doubt()
        stored.rows.update(heard_at=timezone.now())
    _wake(stored)


def poll() -> None:
    """Has the table that has waited longest read afresh, once the last such read has been paid for."""
    now, oldest = timezone.now(), Followed.objects.order_by("polled_at").first()
    if oldest is None:
        return
    # A longer rest than any read earns means that the clock was set back.
    longest = budget.poll_pause(Followed.objects.aggregate(most=Max("cost"))["most"])
    if dt.timedelta() < budget.current().next_poll - now <= longest:
        return
    stored = Stored(oldest.base, oldest.table)
    if oldest.read_at < now - UNUSED and not tables_at(oldest.base).filter(tab=oldest.table).exists():
        with writing():
            stored.rows.delete()
        return
    with stored.changing() as shared:
        shared.doubt()
        stored.rows.update(polled_at=now)
        budget.rest_poll(0)
    _wake(stored)


def _wake(stored: Stored) -> None:
    for form_id in tables_at(stored.base).filter(tab=stored.table).values_list("pk", flat=True):
        waking.wake(form_id)
