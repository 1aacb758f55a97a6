"""What the rest of Slotsheet asks of the tables."""

import logging
import threading
import time

from django.db import connection
from django.db.models import Max
from django.utils import timezone

from conversations.models import JournalEntry, TicketRecord
from conversations.tables import adopting, places, writer
from conversations.tables.adopting import settle
from conversations.tables.cache import TableCache, cache_of
from conversations.tables.forgetting import forget, forget_field, lock
from conversations.tables.health import Health, Problem, dismiss, health, healths, ticket_problems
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
    "healths",
    "location",
    "lock",
    "read_edits",
    "settle",
    "ticket_problems",
]

logger = logging.getLogger(__name__)
SETTINGS_SECONDS = 5  # how long a move made in another process can go unseen by this one's turns
FLUSH_SECONDS = 8


def read_edits(form: LiveForm, *, confirming: bool, patience: float = 0) -> bool:
    """Adopts what staff changed in the table. True if a ticket changed. Call it outside any transaction.

    No trouble with the table makes it raise. It costs one look at the version while nobody else has touched the table.
    Where the back end is remote, only a `confirming` turn waits for a read: briefly, or for `patience` seconds.
    """
    cache = cache_of(form.id)
    if (table := cache.table) is None or time.monotonic() - cache.loaded_at > SETTINGS_SECONDS:
        table = places.load(form)
    if (backend := cache.watched) is None:
        seconds = patience or places.freshness_of(table).wait
        return confirming and _may_have_news(form, table) and _await_read(form, seconds)
    adoptions = cache.adoptions
    for _ in range(3):
        try:
            if (version := backend.version()) == ABSENT or version in cache.known:
                return False
            with cache.reading:
                _read_watched(form, cache)
            return cache.adoptions != adoptions  # perhaps by another thread, while this one waited
        except TryAgain:
            continue
        except Trouble:
            break
        except Exception as error:
            logger.error("Could not read the table of %s: %s", form.spec.slug, type(error).__name__)
            break
    wake(form.id)  # the writer reports the cause
    return False


def _may_have_news(form: LiveForm, table: Table) -> bool:
    if not places.freshness_of(table).announced:
        return True
    return not table.unmoved().filter(seen=places.backend_of(form, table).version()).exists()


def _read_watched(form: LiveForm, cache: TableCache) -> None:
    if cache.watched and cache.watched.version() in cache.known:  # another turn read it while this one waited
        return
    table = places.load(form)
    if (backend := cache.watched) is None:
        return
    version = backend.version() or ABSENT
    if version in (table.seen, table.coming):
        cache.known = frozenset({version})
        return
    try:
        adopting.look(form, table, backend)
    except Trouble as trouble:
        if trouble.cause in (Cause.UNREADABLE, Cause.NO_HEADINGS, Cause.TOO_LARGE):
            cache.known = frozenset({version})  # it will be no better until it changes
        raise
    wake(form.id)


def _await_read(form: LiveForm, seconds: float) -> bool:
    """Waits for a read that begins after now, which all the turns that are waiting share."""
    asked, deadline = timezone.now(), time.monotonic() + seconds
    last = JournalEntry.objects.aggregate(last=Max("pk"))["last"] or 0
    healthy = Table.objects.filter(pk=form.id, trouble="")
    cache, started = cache_of(form.id), 0.0
    while healthy.exclude(read_at__range=(asked, timezone.now())).exists() and time.monotonic() < deadline:
        # Not a task: every thread of the worker may be a turn that is waiting here.
        if not cache.writing.locked() and time.monotonic() - started > 0.5:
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
