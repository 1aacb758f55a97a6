"""Keeping things small: old finished tickets move to archive workbooks, and old revisions and notices go."""

import datetime as dt
import glob
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from itertools import count
from pathlib import Path

from django.db.models import Count, Exists, Max, OuterRef
from django.utils import timezone

from conversations.engine.ticket import CLOSED
from conversations.models import TicketRecord
from conversations.tables import adopting, places
from conversations.tables.ledger import upload_stem
from conversations.tables.ledger.models import Ledger
from conversations.tables.models import TIDY_PERIOD, Archived, KeptRevision, Notice, Table, Tombstone
from conversations.tables.rows import batches, rows_of
from sheets.backend import Cause, Trouble, TryAgain
from sheets.deadline import within
from sheets.excel import Workbook
from sheets.grid import ABSENT, Grid, Plan, empty_grid
from sheets.layout import cell_at
from sheets.row import Column, columns_of
from slots.catalog import LiveForm
from slots.platform.database import writing

VOLUME_ROWS = 10_000  # an archive is read whole, so it must not grow for ever either
KEPT_A_TICKET = 50
KEPT_FOR = dt.timedelta(days=30)


def volume_path(table_path: Path, volume: int) -> Path:
    return table_path.with_name(f"{table_path.stem}.archive-{volume}.xlsx")


def take_in(
    form: LiveForm, table: Table, grid: Grid, skipping: Collection[int], most: int
) -> tuple[list[Archived], list[int], bool]:
    """Copies rows that are due to the archive. Gives their marks, their places and whether more are due."""
    _note(table, "")
    if table.archive_days is None:
        return [], [], False
    tickets = TicketRecord.objects.filter(form=form.id)
    before = timezone.now() - dt.timedelta(days=table.archive_days)
    old = tickets.filter(state__in=CLOSED, updated_at__lt=before, behind=False)
    due = sorted(
        (grid.rows[number][0], pk, volume)
        for pk, number, volume in old.values_list("id", "number", "archived__volume")
        if len(grid.rows.get(number, ())) == 1 and pk not in skipping
    )
    if not due:
        return [], [], False
    marks = Archived.objects.filter(ticket__form=form.id)
    last = marks.aggregate(last=Max("volume"))["last"] or 1
    places_taken = count(min(marks.filter(volume=last).count(), VOLUME_ROWS))
    volumes = defaultdict(list)
    for _, pk, volume in due[:most]:
        # A ticket has a volume already if its row could not be deleted last time, or an old copy brought it back.
        volumes[volume or last + next(places_taken) // VOLUME_ROWS].append(pk)
    try:
        for volume, ids in volumes.items():
            _copy(form, table, grid, ids, volume)
    except Trouble as trouble:
        _note(table, trouble.cause)
        return [], [], False
    archived = [Archived(ticket_id=pk, volume=volume) for volume, ids in volumes.items() for pk in ids]
    return archived, [index for index, _, _ in due[:most]], len(due) > most


def _copy(form: LiveForm, table: Table, live: Grid, ids: list[int], volume: int) -> None:
    """Staff's own columns go with the row, as values."""
    own = live.own_columns()
    columns = {**live.columns, **{f"+{heading}": Column(f"+{heading}", heading) for heading in own}}
    rows = []
    for batch in batches(ids):
        for _, row in rows_of(form, TicketRecord.objects.filter(pk__in=batch)):
            line = live.sheet.lines[live.rows[row.number][0]]
            notes = {
                f"+{heading}": cell for heading, at in own.items() if (cell := cell_at(line, at)) not in (None, "")
            }
            rows.append(replace(row, cells={**live.as_kept(row, line), **notes}))
    path = volume_path(places.path_of(form.spec.slug, table), volume)
    book = places.workbook_at(path)
    grid = Grid(sheet, columns, table.headings) if (sheet := book.read()) else empty_grid(form.spec, columns)
    if (plan := grid.plan(rows)) or grid.sheet.version == ABSENT:
        plan.scrub = True
        book.write(form.spec, grid.sheet, plan, lambda _: None)


def _note(table: Table, cause: Cause | str) -> None:
    if table.archive_trouble != cause:
        table.archive_trouble = cause
        with writing():
            Table.objects.filter(pk=table.pk).update(archive_trouble=cause)


def tidy(form: LiveForm, table: Table, *, hourly: bool) -> bool:
    """Cleans the archives of what was forgotten, and does the hour's housekeeping. True if there is more to do."""
    stones = Tombstone.objects.filter(form=form.id)
    pending = list(stones.filter(pending=True))
    more = False
    if pending or (hourly and stones.exists()):
        cause = ""
        for path in _side_books(form, table):
            try:
                more |= _clean(form, table, Workbook(path), pending)
            except Trouble as trouble:
                cause = trouble.cause
        if pending or cause:
            _note(table, cause)
        if pending and not more and not cause:
            with writing():
                for batch in batches([stone.pk for stone in pending]):
                    stones.filter(pk__in=batch).update(pending=False)
                stones.filter(pending=False).exclude(key="").delete()
    if hourly:
        more |= _recall(form, table)
        _prune(form)
        if not more:
            pause = dt.timedelta(minutes=1) if table.archive_trouble else TIDY_PERIOD
            with writing():
                Table.objects.filter(pk=table.pk, tidy_at=table.tidy_at).update(tidy_at=timezone.now() + pause)
    return more


def _volumes(table_path: Path) -> list[Path]:
    """The archives that lie beside this workbook."""
    pattern = f"{glob.escape(table_path.stem)}.archive-*.xlsx"
    return within(table_path.parent, lambda: sorted(table_path.parent.glob(pattern)))


def _side_books(form: LiveForm, table: Table) -> list[Path]:
    """The archives, and the workbooks that a move left in the data folder."""
    here, default = places.path_of(form.spec.slug, table), places.default_path(form.spec.slug)
    moved = places.KINDS[table.kind].location(form.spec.slug, table) != str(default)
    uploads = sorted(default.parent.glob(f"{glob.escape(upload_stem(form.spec.slug))}*.xlsx"))
    found = [path for place in {here, default} for path in _volumes(place)] + ([default] if moved else [])
    return found + [path for path in uploads if path != here and path not in found]


def _clean(form: LiveForm, table: Table, book: Workbook, pending: list[Tombstone]) -> bool:
    """True if somebody saved the book meanwhile, so that it must be done again."""
    if (sheet := book.read()) is None:
        return False
    grid = Grid(sheet, columns_of(form.spec), table.headings, match=Ledger.match_of(form.id))
    leaving = [index for number in adopting.forgotten(form) & grid.rows.keys() for index in grid.rows[number]]
    plan = Plan(grid.top, {}, range(grid.end, grid.end), range(0), removed=leaving)
    for stone in pending:
        for index in grid.rows.get(stone.number, ()) if stone.key in grid.places else ():
            plan.cells.setdefault(index, {})[grid.places[stone.key]] = None
    if plan:
        plan.scrub = plan.forgetting = True
        try:
            book.write(form.spec, sheet, plan, lambda _: None)
        except TryAgain:
            return True
    return False


def _recall(form: LiveForm, table: Table) -> bool:
    """The tickets of a missing archive come back to the table, from where they are archived again."""
    marks, path = Archived.objects.filter(ticket__form=form.id), places.path_of(form.spec.slug, table)
    present = _volumes(path)
    lost = [v for v in marks.values_list("volume", flat=True).distinct() if volume_path(path, v) not in present]
    if lost:
        with writing():
            TicketRecord.objects.filter(form=form.id, archived__volume__in=lost).update(behind=True)
    return bool(lost)


def _prune(form: LiveForm) -> None:
    """A ticket that is behind keeps everything: the table may still show any of its revisions."""
    before = timezone.now() - KEPT_FOR
    kept = KeptRevision.objects.filter(ticket__form=form.id, ticket__behind=False)
    newer = KeptRevision.objects.filter(ticket=OuterRef("ticket"), pk__gt=OuterRef("pk"))
    doomed = list(kept.filter(Exists(newer), ticket__updated_at__lt=before).values_list("pk", flat=True))
    for ticket in kept.values("ticket").annotate(n=Count("pk")).filter(n__gt=KEPT_A_TICKET):
        doomed += kept.filter(ticket=ticket["ticket"]).order_by("-pk").values_list("pk", flat=True)[KEPT_A_TICKET:]
    for batch in batches(doomed):
        with writing():
            KeptRevision.objects.filter(pk__in=batch).delete()
    with writing():
        Notice.objects.filter(ticket__form=form.id, at__lt=before).exclude(
            kind=Notice.Kind.DOUBT, dismissed=False
        ).delete()
