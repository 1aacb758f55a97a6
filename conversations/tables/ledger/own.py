"""Staff's own rows and columns in a table: what they hold of the limits, and a copy of them for the board."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache

from django.db.models import F
from django.utils import timezone

from conversations.limits import booking
from conversations.models import TicketRecord
from conversations.tables.ledger.models import OwnColumns, OwnRow
from conversations.tables.rows import batches
from sheets import merge
from sheets.cells import UNREADABLE, spell
from sheets.grid import Grid
from sheets.layout import Line, cell_at
from sheets.ledger import year_first
from sheets.row import STAGE, STATE, SUBMITTED, TICKET, USER, state_named
from slots import tabular
from slots.authoring.ledgers import denied_kind
from slots.bounds import well_formed
from slots.catalog import LiveForm
from slots.platform.database import writing
from slots.privacy import store
from slots.text import fold
from slots.vocabulary import State

MOST_ROWS, MOST_COLUMNS, LONGEST = 50_000, 30, 300  # on the board; the last is a cell's characters
_SAMPLE = 200  # cells that show whether a whole column is of a denied kind


def own_lines(grid: Grid, known: Collection[str]) -> Iterator[tuple[int, Line]]:
    """The rows whose number is not `known`, but for totals, notes, subheadings and rows that are only made ready.

    A cell that is merged down a column is given to each of its rows.
    """
    lines, merged = grid.sheet.lines, defaultdict(list)
    across = {each.top for each in grid.sheet.merges if each.left == 0 < each.right}
    for each in grid.sheet.merges:
        for index in range(each.top + 1, min(each.bottom + 1, grid.end)) if each.top > grid.top else ():
            merged[index].append(each)
    for index in range(grid.top + 1, min(grid.end, len(lines))):
        line = lines[index]
        if grid.number(index) in known or line == lines[grid.top]:
            continue
        if all(not cell or cell in tabular.BLANKS for cell in line[index in across :]):
            continue
        words = [cell for cell in line if cell and isinstance(cell, str)]
        if index in grid.sheet.sums or tabular.is_total(words) or tabular.is_note(words):
            continue
        if index in merged:
            above = {each.left: cell_at(lines[each.top], each.left) for each in merged[index]}
            line = [cell or above.get(place) for place, cell in enumerate(line)]
        yield index, line


def hold_places(form: LiveForm, grid: Grid, known: Collection[str]) -> None:
    """Gives the own rows their places in the limits. Most saves change none of those cells, and then it is quick."""
    limits = form.spec.limits
    keys = {key for each in limits for key in (*each.same, each.start, each.end, each.count)} & form.spec.by_key.keys()
    places = sorted(grid.places[key] for key in (*keys, STAGE, STATE) if key in grid.places)
    lines = dict(own_lines(grid, known))
    cells = [[index, *(cell_at(line, place) for place in places)] for index, line in lines.items()]
    # A cell such as 周五, or a name that a list has gained, may be read differently on another day.
    held = merge.digest(repr((cells, sorted(grid.places.items()), timezone.localdate())), size=16)
    stored = OwnColumns.objects.filter(pk=form.id)
    if booking.wants_rows(form) or not stored.filter(held=held).exists():
        with writing():  # first, since a crash may come between the next two steps
            OwnColumns.objects.update_or_create(form_id=form.id, defaults={"held": ""})
        rows = _held_values(form, grid, lines, keys)
        booking.follow_rows(form, ({key: value for key, value in row.items() if value} for row in rows.values()))
        unread = [index + 1 for index, row in rows.items() if not all(row.values())]
        with writing():
            stored.update(held=held, unread=unread, changes=F("changes") + 1)


def _held_values(form: LiveForm, grid: Grid, lines: Mapping[int, Line], keys: set[str]) -> dict[int, dict[str, str]]:
    """For each row that holds places, its values of these fields. One that cannot be read is empty."""
    spec, now = form.spec, timezone.localtime()

    @cache
    def parsed(key: str, text: str) -> str:
        value = merge.parse(grid.columns[key], text, now)
        return value if value and well_formed(spec.by_key[key], value) else ""

    rows = {}
    for index, line in lines.items():
        cells = _our_cells(grid, line, (*keys, STAGE, STATE))
        stage = spec.stage(cells.get(STAGE))
        if not (stage and stage.frees) and state_named(cells.get(STATE, "")) is not State.FAILED:
            rows[index] = {key: cells[key] for key in keys & cells.keys()}
    days = {
        key: year_first({row[key] for row in rows.values() if key in row}) if grid.columns[key].temporal else {}
        for key in keys
    }
    return {
        index: {key: parsed(key, days[key].get(text, text)) for key, text in row.items()} for index, row in rows.items()
    }


def _our_cells(grid: Grid, line: Line, keys: Collection[str]) -> dict[str, str]:
    texts = ((key, grid.columns[key].spell(cell_at(line, grid.places[key]))) for key in keys if key in grid.places)
    return {key: text for key, text in texts if text not in ("", UNREADABLE)}


def _shown_columns(form: LiveForm, grid: Grid) -> dict[str, int]:
    """A column of ID numbers or the like stays in the table alone."""
    recent = grid.sheet.lines[max(grid.top + 1, grid.end - _SAMPLE) : grid.end]
    shown = {
        heading: place
        for heading, place in grid.own_columns().items()
        if place != grid.serial
        and not denied_kind(heading, [spell(cell_at(line, place)) for line in recent], store.current(), form.spec)
    }
    return dict(list(shown.items())[:MOST_COLUMNS])


def mirror(form: LiveForm, grid: Grid, forgotten: Collection[str]) -> None:
    """Brings the board's copy up to date. Only rows that changed are redacted and stored again."""
    denylist, columns = store.current(), _shown_columns(form, grid)
    ids = dict(TicketRecord.objects.filter(form=form.id).values_list("number", "pk")) if grid.rows else {}
    lines = grid.sheet.lines
    found: list[tuple[int | None, int, Line]] = [
        *((None, *each) for each in list(own_lines(grid, {*ids, *forgotten}))[-MOST_ROWS:]),
        *((ids[number], at[0], lines[at[0]]) for number, at in grid.rows.items() if columns and number in ids),
    ]
    keys = (TICKET, USER, STAGE, SUBMITTED, *form.spec.by_key)
    rules = repr(([(each.kind, each.words, each.cues, each.active) for each in denylist.entries], form.spec.allow))
    wanted = {}
    for ticket, index, line in found:
        values = {} if ticket else _our_cells(grid, line, keys)
        cells = {name: spell(cell_at(line, place)) for name, place in columns.items()}
        cells = {name: text for name, text in cells.items() if text not in ("", UNREADABLE)}
        if values or cells:
            number = 0 if ticket else index + 1  # a ticket's cells need no storing again when its row moves
            wanted[merge.digest(repr((ticket, number, values, cells)), rules, size=16)] = ticket, number, values, cells

    @cache
    def screened(text: str) -> str:
        return denylist.redact(text[: 2 * LONGEST], form.spec).text[:LONGEST]

    def row(digest: str) -> OwnRow:
        ticket, number, *texts = wanted[digest]
        values, cells = ({name: screened(text) for name, text in each.items()} for each in texts)
        search = "" if ticket else fold("\n".join([*values.values(), *cells.values()]))
        return OwnRow(
            form_id=form.id, ticket_id=ticket, line=number, digest=digest, values=values, cells=cells, search=search
        )

    stored = dict(OwnRow.objects.filter(form=form.id).values_list("digest", "pk"))
    gone, new = [pk for digest, pk in stored.items() if digest not in wanted], list(wanted.keys() - stored.keys())
    for batch in batches(gone):
        with writing():
            OwnRow.objects.filter(pk__in=batch).delete()
    for digests in batches(new):
        _add([row(digest) for digest in digests])
    _note(form, columns, _passed_totals(grid), changed=bool(gone or new))


def _add(rows: list[OwnRow]) -> None:
    with writing():  # a ticket may have been forgotten meanwhile
        living = set(TicketRecord.objects.filter(pk__in=[row.ticket_id for row in rows]).values_list("pk", flat=True))
        OwnRow.objects.bulk_create([row for row in rows if row.ticket_id is None or row.ticket_id in living])


def _passed_totals(grid: Grid) -> int:
    """The number of a ledger's row of totals, if somebody has typed a row under it. Else 0."""
    lines = grid.sheet.lines
    index = tabular.grand_total(lambda at: list(map(spell, lines[at])), grid.end - 1, grid.sheet.sums)
    return index + 1 if grid.match and index is not None and index > grid.top else 0


def _note(form: LiveForm, columns: Mapping[str, int], passed: int, *, changed: bool) -> None:
    stored = OwnColumns.objects.filter(pk=form.id)
    if changed or (stored.values_list("headings", "passed").first() or ([], 0)) != (list(columns), passed):
        with writing():
            OwnColumns.objects.get_or_create(form_id=form.id)
            stored.update(headings=list(columns), passed=passed, changes=F("changes") + 1)
