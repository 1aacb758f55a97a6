"""What the rest of Slotsheet asks of the tables."""

import logging
import time

from conversations.models import TicketRecord
from conversations.tables import adopting, places, writer
from conversations.tables.forgetting import forget, forget_field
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
    "read_edits",
]

logger = logging.getLogger(__name__)
SETTINGS_SECONDS = 5  # how long a move made in another process can go unseen by this one's turns
FLUSH_SECONDS = 8


def read_edits(form: LiveForm, *, confirming: bool) -> bool:
    """Adopts what staff changed in the table. True if a ticket changed. Call it outside any transaction.

    It costs one `stat` while nobody else has touched the workbook, and no trouble with the table makes it raise.
    """
    memory = places.memory_of(form.id)
    if memory.table is None or time.monotonic() - memory.loaded_at > SETTINGS_SECONDS:
        places.load(form)
    if (workbook := memory.workbook) is None:
        return False
    for _ in range(3):
        try:
            if (version := workbook.version()) == ABSENT or version in memory.known:
                return False
            with memory.reading:
                return _read_workbook(form, memory)
        except TryAgain:
            continue
        except Trouble:
            break
        except Exception as error:
            logger.error("Could not read the table of %s: %s", form.spec.slug, type(error).__name__)
            break
    wake(form.id)  # the writer reports the cause
    return False


def _read_workbook(form: LiveForm, memory: places.Memory) -> bool:
    if memory.workbook and memory.workbook.version() in memory.known:  # another turn read it while this one waited
        return False
    table = places.load(form)
    backend = places.backend_of(form, table)
    if (version := backend.version()) is None:
        return False
    if version in (table.seen, table.coming):
        memory.known = frozenset({version})
        return False
    try:
        changed = adopting.look(form, table, backend)[1]
    except Trouble as trouble:
        if trouble.cause in (Cause.UNREADABLE, Cause.NO_HEADINGS, Cause.TOO_LARGE):
            memory.known = frozenset({version})  # it will be no better until it changes
        raise
    wake(form.id)
    return changed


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
