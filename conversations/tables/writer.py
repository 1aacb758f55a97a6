"""The table's one writer: read, merge, then write every row that is behind in one save.

A kill at any step loses nothing. A revision is kept before its row can show, and a ticket stops being behind only
after it does; whatever lies between is found again by the next read.
"""

import datetime as dt
import logging
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.db import connection
from django.db.models import F
from django.utils import timezone

from conversations.background import leases
from conversations.models import TicketRecord
from conversations.tables import adopting, archive, places
from conversations.tables.cache import cache_of
from conversations.tables.ledger import own, walk_ins
from conversations.tables.ledger.models import Ledger
from conversations.tables.models import Archived, KeptRevision, Table
from conversations.tables.rows import batches, rows_of
from sheets.backend import Backend, Cause, Trouble, TryAgain
from sheets.grid import ABSENT, Grid, empty_grid
from sheets.ledger import columns_in
from sheets.row import Row
from slots.catalog import LiveForm
from slots.platform.database import overtaking, writing

logger = logging.getLogger(__name__)
LEASE_SECONDS = 4
KEPT_HEADINGS = 20


def write_table(form: LiveForm) -> bool:
    """One round. True if another should follow soon: somebody else was writing, or there is more to do."""
    cache = cache_of(form.id)
    if not cache.writing.acquire(blocking=False):
        return True
    try:
        # Queued behind a busy server's turns, each transaction here would wait longer than the whole save takes.
        with overtaking(), _lease(f"table:{form.id}") as holder:
            return holder is None or _attempt(form, holder)
    finally:
        cache.writing.release()


@contextmanager
def _lease(name: str) -> Iterator[str | None]:
    """Short, so that a dead writer is soon replaced, and extended for as long as this one lives."""
    holder, done = uuid.uuid4().hex, threading.Event()

    def extend() -> None:
        try:
            with overtaking():
                while not done.wait(LEASE_SECONDS / 3) and leases.take(name, holder, LEASE_SECONDS):
                    pass
        finally:
            connection.close()

    if not leases.take(name, holder, LEASE_SECONDS):
        yield None
        return
    extending = threading.Thread(target=extend, name="table-lease", daemon=True)
    extending.start()
    try:
        yield holder
    finally:
        done.set()
        extending.join()  # or it could take the lease again just after its release
        leases.release(name, holder)


def _attempt(form: LiveForm, holder: str) -> bool:
    table, began, effort = places.load(form), time.monotonic(), time.thread_time()
    try:
        backend = places.backend_of(form, table)
        more = _Round(form, table, backend, holder).run()
        # A read that came with the write has used up quota, so it starts the next round.
        while backend.read_ahead:
            if time.monotonic() - began > LEASE_SECONDS:
                more = True
                break
            table = table.unmoved().first() or table
            more = _Round(form, table, backend, holder).run()
    except TryAgain:
        return True
    except Trouble as trouble:
        _report(form, table, trouble.cause, time.thread_time() - effort)
        return False
    except Exception:
        logger.exception("Writing the table of %s failed", form.spec.slug)
        _report(form, table, Cause.FAULT, time.thread_time() - effort)
        return False
    if table.trouble:
        with writing():
            Table.objects.filter(pk=table.pk).update(trouble="", trouble_since=None, retry_at=None)
    return more


def _report(form: LiveForm, table: Table, cause: Cause, wasted: float) -> None:
    now = timezone.now()
    since = min(table.trouble_since or now, now)  # the clock may have been set back
    if cause != table.trouble:
        logger.warning("The table of %s is falling behind: %s", form.spec.slug, cause)
    # A file that stays open all day has many rows behind, and making them again and again must not slow the turns.
    pause = dt.timedelta(seconds=1 + min(10 * wasted, 6))
    pause += min((now - since) / 2, dt.timedelta(seconds=places.freshness_of(table).backoff))
    with writing():
        table.unmoved().update(trouble=cause, trouble_since=since, retry_at=now + pause)


class _Round:
    def __init__(self, form: LiveForm, table: Table, backend: Backend, holder: str) -> None:
        self.form, self.table, self.backend, self.holder = form, table, backend, holder
        self.cache = cache_of(form.id)
        self.tickets = TicketRecord.objects.filter(form=form.id)
        self.rows: dict[int, Row] = {}
        self.archived: list[Archived] = []

    def run(self) -> bool:
        table, grid = self.table, self._look()
        self._mirror(grid)
        reshaped = grid.sheet.version == ABSENT or table.form_version != self.form.version
        tidying = not table.tidied
        if reshaped:
            with writing():
                self.tickets.filter(archived=None, behind=False).update(behind=True)
        self.rows = dict(rows_of(self.form, self.tickets.filter(behind=True), self.backend.most_rows))
        adopting.lapse_doubts(self.form, self.rows)
        rows, capped = list(self.rows.values()), len(self.rows) == self.backend.most_rows
        plan = grid.plan(rows, adopting.homes(grid, rows))
        plan.redress |= reshaped
        plan.scrub = bool(table.scrubs) or self.cache.scrubbed != grid.sheet.version
        plan.forgetting = bool(table.scrubs)
        doomed = adopting.forgotten(self.form) & grid.rows.keys() if table.scrubs else ()
        leaving = [index for number in doomed for index in grid.rows[number]]
        plan.removed = leaving[: self.backend.most_removed]
        more = len(plan.removed) < len(leaving)
        if tidying and not leaving:
            self.archived, plan.removed, more = archive.take_in(
                self.form, table, grid, skipping=self.rows.keys(), most=self.backend.most_removed
            )
        version = grid.sheet.version
        if writes := plan or table.scrubs or grid.sheet.needs_write:
            version = self.backend.write(self.form.spec, grid.sheet, plan, partial(self._ready, grid))
            with self.cache.reading:
                grid.follow(plan, version)
                self.cache.grid = None if plan.removed or plan.inserted else grid
                current = self.cache.mirrored and not plan.removed  # our cells are no part of the mirror
                self.cache.mirrored = (version, self.form.version) if current else None
                self.cache.known, self.cache.scrubbed = frozenset({version}), version
        if writes or self.rows or grid.sheet.tab != table.tab:
            self._finish(grid, version, scrubbed=not (leaving and more))
        capped |= bool(walk_ins.marked(grid))
        return archive.tidy(self.form, table, hourly=tidying and not more and not leaving) or more or capped

    def _mirror(self, grid: Grid) -> None:
        if self.cache.mirrored != (shown := (grid.sheet.version, self.form.version)):
            own.mirror(self.form, grid, adopting.forgotten(self.form))
            self.cache.mirrored = shown

    def _look(self) -> Grid:
        began, freshness = timezone.now(), places.freshness_of(self.table)
        with self.cache.reading:
            self.table.refresh_from_db(fields=["seen", "scrubs", "form_version"])
            grid = adopting.look(self.form, self.table, self.backend)
        if freshness.remote:
            began = dt.datetime.fromtimestamp(grid.sheet.asked_at, dt.UTC) if grid and freshness.poll else began
            with writing():
                Table.objects.filter(pk=self.table.pk).update(read_at=began)
        if grid is None and self.table.seen:
            time.sleep(freshness.absence)
        return grid or empty_grid(self.form.spec, columns_in(self.form.spec, Ledger.match_of(self.form.id)))

    def _ready(self, grid: Grid, version: str) -> None:
        """The last step before the rows show."""
        ids = list(self.rows)
        with writing():
            adopting.lock_if_current(self.table)
            # Somebody may have been forgotten since these rows were made.
            unchanged = Table.objects.filter(pk=self.table.pk, scrubs=self.table.scrubs)
            current = unchanged.update(coming=version, headings=self._headings(grid))
            if not current or not leases.take(f"table:{self.form.id}", self.holder, LEASE_SECONDS):
                raise TryAgain
            for batch in batches(ids):
                KeptRevision.objects.bulk_create(
                    [
                        KeptRevision(ticket_id=pk, stamp=self.rows[pk].stamp, written=self.rows[pk].texts)
                        for pk in batch
                    ],
                    ignore_conflicts=True,
                )
            Archived.objects.bulk_create(
                self.archived, update_conflicts=True, update_fields=["volume"], unique_fields=["ticket"]
            )
        self.cache.known |= {version}

    def _headings(self, grid: Grid) -> list[dict[str, str]]:
        return [grid.headings, *(old for old in self.table.headings if old != grid.headings)][:KEPT_HEADINGS]

    def _finish(self, grid: Grid, version: str, *, scrubbed: bool) -> None:
        by_revision = defaultdict(list)
        for pk, row in self.rows.items():
            by_revision[row.revision].append(pk)
        with writing():
            stayed = self.table.unmoved().update(
                seen=version,
                coming="",
                tab=grid.sheet.tab,
                form_version=self.form.version,
                headings=self._headings(grid),
                scrubs=F("scrubs") - (self.table.scrubs if scrubbed else 0),
            )
            if not stayed:
                raise TryAgain
            for revision, ids in by_revision.items():
                for batch in batches(ids):
                    TicketRecord.objects.filter(pk__in=batch, revision=revision).update(behind=False)
            for batch in batches(list(self.rows)):
                Archived.objects.filter(ticket__in=batch).delete()
