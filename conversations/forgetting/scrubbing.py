"""Deleted rows' bytes. `secure_delete` zeroes them in SQLite's file, but its write-ahead log keeps older pages."""

from celery import shared_task
from django.db import connection

from conversations.files import storing
from conversations.forgetting.models import Forgetting
from conversations.tables import sync
from conversations.tables.models import Table
from slots.platform.database import writing

_BUSY_MS = 500  # a checkpoint holds up writers while it waits for readers, so it gives up soon and is tried again


def wake() -> None:
    scrub.delay()


@shared_task
def scrub() -> None:
    """Writes the tables, erases files, then empties the log. What cannot be done now is done by the next sweep."""
    waiting = list(Forgetting.objects.filter(scrubbed=False).values_list("pk", "form"))
    if not waiting:
        return
    sync.flush()
    unwritten = set(Table.objects.filter(scrubs__gt=0).values_list("pk", flat=True))
    erased = storing.erase_unused()
    if _empty_log() and erased:
        with writing():
            Forgetting.objects.filter(pk__in=[pk for pk, form in waiting if form not in unwritten]).update(
                scrubbed=True
            )


def _empty_log() -> bool:
    if connection.vendor != "sqlite":
        return True
    with connection.cursor() as cursor:
        usual = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        cursor.execute(f"PRAGMA busy_timeout={_BUSY_MS}")
        try:
            busy = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            cursor.execute(f"PRAGMA busy_timeout={int(usual)}")
    return not busy
