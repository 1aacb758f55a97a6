import time
from contextlib import suppress

from celery import shared_task

from conversations.background import timers
from conversations.tables.ledger.sources import waiting_folder

WAITS_SECONDS = 2 * 3600


@timers.every(600)
@shared_task
def drop_waiting_ledgers() -> None:
    """An upload that nobody went on with is deleted."""
    for path in waiting_folder().glob("*.xlsx"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > WAITS_SECONDS:
                path.unlink()
