"""What the rest of Slotsheet asks of the tables."""

import logging
import threading
import time

from django.db import connection
from django.db.models import Max
from django.utils import timezone

from conversations.models import JournalEntry, TicketRecord
from conversations.tables import adopting, places, writer
from conversations.tables.forgetting import forget, forget_field, lock
from conversations.tables.health import Health, Problem, dismiss, health
from conversations.tables.models import Table
from conversations.tables.places import location
from conversations.tables.rows import download
from conversations.tables.waking import wake
from sheets.backend import Cause, Trouble, TryAgain
from sheets.grid import ABSENT
from slots import catalog
from slots.catalog import LiveForm

__all__ = [
    "Health",
    "Problem",
    "dismiss",
    "download",
    "flush",
    "forget",
    "forget_field",
    "health",
    "location",
    "lock",
    "read_edits",
]

logger = logging.getLogger(__name__)
SETTINGS_SECONDS = 5  # how long a move made in another process can go unseen by this one's turns
GOOGLE_SECONDS = 3
FLUSH_SECONDS = 8


def read_edits(form: LiveForm, *, confirming: bool) -> bool:
    """Adopts what staff changed in the table. True if a ticket changed. Call it outside any transaction.

    It costs one `stat` while nobody else has touched the workbook, and no trouble with the table makes it raise.
    With Google Sheets only a `confirming` turn waits for a read.
    """
    memory = places.memory_of(form.id)
    if memory.table is None or time.monotonic() - memory.loaded_at > SETTINGS_SECONDS:
        places.load(form)
    if (workbook := memory.workbook) is None:
        return confirming and _await_google(form)
    adoptions = memory.adoptions
    for _ in range(3):
        try:
            if (version := workbook.version()) == ABSENT or version in memory.known:
                return False
            with memory.reading:
                _read_workbook(form, memory)
            return memory.adoptions != adoptions  # perhaps by another thread, while this one waited
        except TryAgain:
            continue
        except Trouble:
            break
        except Exception as error:
            logger.error("Could not read the table of %s: %s", form.spec.slug, type(error).__name__)
            break
    wake(form.id)  # the writer reports the cause
    return False


def _read_workbook(form: LiveForm, memory: places.Memory) -> None:
    if memory.workbook and memory.workbook.version() in memory.known:  # another turn read it while this one waited
        return
    table = places.load(form)
    if (workbook := memory.workbook) is None:
        return
    if (version := workbook.version()) in (table.seen, table.coming):
        memory.known = frozenset({version})
        return
    try:
        adopting.look(form, table, workbook)
    except Trouble as trouble:
        if trouble.cause in (Cause.UNREADABLE, Cause.NO_HEADINGS, Cause.TOO_LARGE):
            memory.known = frozenset({version})  # it will be no better until it changes
        raise
    wake(form.id)


def _await_google(form: LiveForm) -> bool:
    """Waits for a read that begins after now, which all the turns that are waiting share."""
    asked, deadline = timezone.now(), time.monotonic() + GOOGLE_SECONDS
    last = JournalEntry.objects.aggregate(last=Max("pk"))["last"] or 0
    waiting = Table.objects.filter(pk=form.id, trouble="").exclude(read_at__gte=asked)
    memory, started = places.memory_of(form.id), 0.0
    while waiting.exists() and time.monotonic() < deadline:
        # Not a task: every thread of the worker may be a turn that is waiting here.
        if not memory.writing.locked() and time.monotonic() - started > 0.5:
            started = time.monotonic()
            threading.Thread(target=_write_apart, args=[form], name="table-read", daemon=True).start()
        time.sleep(0.05)
    return JournalEntry.objects.filter(pk__gt=last, source=adopting.ORIGIN.source, ticket__form=form.id).exists()


def _write_apart(form: LiveForm) -> None:
    try:
        if writer.write_table(form):
            wake(form.id)
    finally:
        connection.close()


def flush() -> None:
    """Writes everything that is behind, now. A table in trouble stays behind, and is caught up after the next start."""
    deadline = time.monotonic() + FLUSH_SECONDS
    waiting = {
        *TicketRecord.objects.filter(behind=True).values_list("form", flat=True).distinct(),
        *Table.objects.filter(scrubs__gt=0).values_list("pk", flat=True),
    }
    forms = [form for form in map(catalog.by_id, waiting) if form]
    while (forms := [form for form in forms if writer.write_table(form)]) and time.monotonic() < deadline:
        time.sleep(0.05)
