"""Making a ledger a form's table: a copy is kept, our columns are added at its right, and the form moves there."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from conversations.models import TicketRecord
from conversations.tables import moving, places, sync
from conversations.tables.ledger import matching
from conversations.tables.ledger.models import Ledger
from conversations.tables.ledger.sources import Opened, explained, save_new, workbook_of
from conversations.tables.models import KeptRevision, Table
from conversations.tables.rows import batches
from sheets.cells import spell
from sheets.deadline import within
from sheets.grid import Grid
from sheets.ledger import Match, columns_in
from sheets.row import YIELDING, heading_name
from slots.catalog import LiveForm
from slots.platform.database import writing
from slots.spec import FormSpec


@dataclass(frozen=True)
class Prepared:
    """A ledger that has our columns."""

    place: Table
    grid: Grid
    match: Match
    added: list[str]  # headings
    original: Path | None  # none is kept of a table that was ours already


def originals() -> Path:
    return Path(settings.SLOTSHEET_HOME, "tables", "originals")


def prepare(form: FormSpec, opened: Opened, choice: matching.Choice) -> Prepared:
    """The first write, which only adds headings. Raises FormError, and then the ledger is as it was."""
    table, sheet = opened.table, opened.sheet
    match, ours_before = matching.match_for(form, table, choice), matching.has_our_columns(form, table)
    columns = columns_in(form, match)
    known = {key: each.heading for key, each in columns.items() if each.theirs or ours_before or key not in YIELDING}
    # Where two columns have a chosen heading, the first is meant: the second would be called "… (2)".
    names = [heading_name(name) for name in Grid(sheet, columns, match=match, top=table.heading_rows[-1]).names]
    twins = {key: [0, names.count(heading_name(heading))] for key, heading in match.theirs.items()}
    grid = Grid(sheet, columns, [known], twins, match=match, top=table.heading_rows[-1])
    plan = grid.plan([])
    with explained():
        original = None if ours_before else _keep_original(form, opened)
        try:
            if plan:
                opened.backend.write(form, sheet, plan, lambda _: None)
        except Exception as error:
            if original and not getattr(error, "maybe_written", False):
                original.unlink()
            raise
    return Prepared(opened.place, grid, match, [plan.places[place].heading for place in plan.new_columns], original)


def _keep_original(form: FormSpec, opened: Opened) -> Path:
    """Of a workbook, the very bytes. Of an online tab, its values."""
    path = Path(opened.place.path)
    if opened.place.spreadsheet:
        content = workbook_of(opened.sheet.lines)
    else:
        content = within(path, path.read_bytes, size=path.stat().st_size)
    return save_new(originals(), f"{form.slug} {timezone.localtime():%Y%m%d-%H%M%S}", content)


def attach(form: LiveForm, prepared: Prepared, *, request: str = "", author_id: int | None = None) -> None:
    """From now on the ledger is the form's table, and all its tickets are written there. Joins a transaction."""
    place, grid, match = prepared.place, prepared.grid, prepared.match
    ledger = {
        "levels": match.levels,
        "theirs": match.theirs,
        "apart": match.apart,
        "request": request,
        "author_id": author_id,
    }
    ledger |= {"original": prepared.original.name} if prepared.original else {}
    # In the data folder its name is enough, and stays right when a backup is restored elsewhere.
    at_home = Path(place.path).parent == places.default_path(form.spec.slug).parent
    path = Path(place.path).name if at_home else place.path
    with writing():
        sync.lock(form.id)
        _spare_emptied(form, grid)
        Ledger.objects.update_or_create(form_id=form.id, defaults=ledger)
        moving.point_at(
            form,
            Table(kind=place.kind, path=path, spreadsheet=place.spreadsheet, tab=grid.sheet.tab),
            headings=[grid.headings],
            twins=grid.twins,
        )


def _spare_emptied(form: LiveForm, grid: Grid) -> None:
    """The ledger may have tickets' rows already. An empty cell in a column that is new to them clears nothing."""
    before = Table.objects.filter(pk=form.id).values_list("headings__0", flat=True).first() or {}
    keys = [
        key
        for key, each in grid.columns.items()
        if each.watched and (key not in grid.places or before.get(key) != each.heading)
    ]
    empty = {number: {key for key in keys if not spell(grid.cell(at[0], key))} for number, at in grid.rows.items()}
    shown = TicketRecord.objects.filter(form=form.id).values_list("pk", "number")
    spared = {pk: empty[number] for pk, number in shown if empty.get(number)}
    for batch in batches(list(spared)):
        for record in KeptRevision.objects.filter(ticket__in=batch):
            record.keep(replace(record.kept, written={**record.written, **dict.fromkeys(spared[record.ticket_id])}))
        # With a new revision the cells are watched again.
        TicketRecord.objects.filter(pk__in=batch).update(revision=F("revision") + 1, behind=True)


def use(form: LiveForm, opened: Opened, choice: matching.Choice, **by: Any) -> Prepared:
    """Raises FormError, and then the form's table is where it was. `by` is for `attach`."""
    prepared = prepare(form.spec, opened, choice)
    sync.read_edits(form, confirming=True)  # the last ones at the old place
    attach(form, prepared, **by)
    return prepared
