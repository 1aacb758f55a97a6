"""A roster, a price list or a ledger, as people keep it, read as headings and rows of text."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from slots import tabular
from slots.checks import FormError
from slots.files.rows import MAX_COLUMNS, MIB, Row, Sheet, Size, as_text, read_rows, refusal
from slots.schema.parts import shown
from slots.schema.sheet import plain_heading
from slots.tabular import Merge, squeezed

Sheets = Iterable[tuple[str, Sequence[Sequence[object]], Sequence[Merge]]]  # each as its name, lines and merges

MAX_BYTES = 20 * MIB
MAX_ROWS = 50_000
SIZE = Size(MAX_BYTES, unpacked=100 * MIB, rows=MAX_ROWS, elements=2_500_000)
_AS_TEXT = re.compile(r'="([^"]*)"|\'(\d+)')  # how a CSV file keeps a spreadsheet from dropping leading zeros


@dataclass(frozen=True)
class KeptTable:
    """Every row has one cell for each heading. Blank rows, totals, notes and repeated headings are left out."""

    sheet: str  # empty for a CSV file
    title: str  # the first text above the headings, if any
    heading_rows: range  # counted from 0
    headings: tuple[str, ...]  # no two are alike, but a column without one has ""
    paths: tuple[tuple[str, ...], ...]  # each column's headings from the top down, where they take several rows
    rows: tuple[Row, ...]

    def column(self, heading: str, *, exactly: bool = False) -> int | None:
        """The place of this heading. Case and spaces may differ. So may marks and a note, unless `exactly`."""
        for plain in (squeezed,) if exactly else (squeezed, plain_heading):
            for names in (self.headings, [tabular.joined(path) for path in self.paths]):
                found = [place for place, name in enumerate(names) if name and plain(name) == plain(heading)]
                if len(found) == 1:
                    return found[0]
        return None

    def required(self, heading: str) -> int:
        """Like `column`, but raises FormError with the headings that there are."""
        if (place := self.column(heading)) is None:
            names = {"heading": shown(heading), "others": ", ".join(map(shown, filter(None, self.headings)))}
            raise refusal(_("There is no column “%(heading)s”. The headings are: %(others)s.") % names)
        return place

    def place(self, row: Row) -> str:
        """Such as “Sheet “Staff”, row 14”, for a message."""
        return Sheet(self.sheet, ()).place(row.number)


def read_table(name: str, content: bytes, sheet: str = "", wanted: Collection[str] = ()) -> KeptTable:
    """The table in an .xlsx or .csv file. Raises FormError with the cause.

    Without a `sheet`, it is the first visible one of those that have the most of the `wanted` headings.
    """
    tabs = read_rows(name, content, wanted, size=SIZE)
    chosen = [tab for tab in tabs if not tab.name or tab.name in sheets_named(sheet, [each.name for each in tabs])]
    return best_table(((tab.name, lines_of(tab), tab.merges) for tab in chosen), wanted)


def lines_of(sheet: Sheet) -> list[Sequence[str]]:
    """With its blank rows, so that each row is in its place."""
    lines: list[Sequence[str]] = [()] * (sheet.rows[-1].number if sheet.rows else 0)
    for row in sheet.rows:
        lines[row.number - 1] = row.cells
    return lines


def sheets_named(sheet: str, names: Sequence[str]) -> list[str]:
    """The one that is asked for, or all if none is. Raises FormError if there is no such sheet."""
    found = [name for name in names if name == sheet] or [
        name for name in names if not sheet or squeezed(name) == squeezed(sheet)
    ]
    if not found:
        message = _("There is no sheet “%(sheet)s”. The sheets are: %(others)s.")
        raise refusal(message % {"sheet": shown(sheet), "others": ", ".join(names)})
    return found


def best_table(sheets: Sheets, wanted: Collection[str] = ()) -> KeptTable:
    return ranked_tables(sheets, wanted)[0]


def ranked_tables(sheets: Sheets, wanted: Collection[str] = ()) -> list[KeptTable]:
    """The sheets' tables, those with the most `wanted` headings first. Raises FormError if there is none."""
    tables, errors = [], []
    for name, lines, merges in sheets:
        try:
            tables.append(table_of(lines, wanted, sheet=name, merges=merges))
        except FormError as error:
            errors += [error] if any(map(any, lines)) else []
    if not tables:
        raise errors[0] if errors else refusal(_("The file is empty."))

    def fit(table: KeptTable) -> tuple[int, bool, bool]:
        hits = sum(table.column(heading) is not None for heading in wanted)
        return hits, len(table.headings) > 1, bool(table.rows)  # a cover sheet has one column

    return sorted(tables, key=fit, reverse=True)


def table_of(
    lines: Sequence[Sequence[object]], wanted: Collection[str] = (), *, sheet: str = "", merges: Sequence[Merge] = ()
) -> KeptTable:
    """The table in a back end's cells, which begin at A1. Raises FormError with the cause."""
    if len(lines) > MAX_ROWS and sum(map(any, lines)) > MAX_ROWS:
        raise refusal(_("The file has more than %d rows. Remove those that are not needed.") % MAX_ROWS)
    texts = [[cell_text(cell) for cell in line[:MAX_COLUMNS]] if any(line) else [] for line in lines]
    start = next((at for at, line in enumerate(texts) if line), 0)
    moved = [Merge(each.top - start, each.left, each.bottom - start, each.right) for each in merges]
    found = tabular.heading_rows(texts[start:], moved, wanted)
    if not found:
        message = _("No row of headings was found. Put a name above each column, within the first %d rows.")
        raise refusal(message % tabular.MOST_ABOVE, Sheet(sheet, ()).place(start + 1))
    top = range(found.start + start, found.stop + start)
    paths = tabular.heading_paths(texts[top.start : top.stop])
    while not paths[-1]:
        paths.pop()
    title = next((cell for line in texts[: top.start] for cell in line if cell and not cell.startswith("sep=")), "")
    headings = tabular.numbered(tabular.heading_names(paths))
    return KeptTable(sheet, title, top, tuple(headings), tuple(paths), tuple(_rows(texts, top, len(paths), merges)))


def cell_text(cell: object) -> str:
    text = as_text(cell)
    found = _AS_TEXT.fullmatch(text) if text[:1] in "='" else None
    return found[1] or found[2] or "" if found else text


def _rows(texts: list[list[str]], top: range, width: int, merges: Sequence[Merge]) -> Iterable[Row]:
    def padded(line: Sequence[str]) -> list[str]:
        return [*line[:width], *[""] * (width - len(line))]

    above = [padded(line) for line in texts[: top.stop] if line]  # these may come again on each printed page
    data = texts[top.stop :]
    # In a list of one column, any name under a note would look like more of the note.
    foot = top.stop + tabular.foot_of(data.__getitem__, len(data)) if width > 1 else len(texts)
    banners = {each.top for each in merges if each.left == 0 and each.right >= max(width - 1, 1)}
    down = defaultdict(list)  # a cell that is merged down a column, such as a department, is each row's value
    for each in merges:
        for at in range(each.top + 1, min(each.bottom + 1, foot)) if each.top >= top.stop else ():
            down[at].append(each)
    for at in range(top.stop, foot):
        cells = padded(texts[at])
        if (
            tabular.BLANKS.issuperset(cells)
            or at in banners
            or cells in above
            or tabular.is_total(cells)
            or tabular.is_note(cells)
        ):
            continue
        for each in down.get(at, ()):
            if each.left < width:
                cells[each.left] = cells[each.left] or padded(texts[each.top])[each.left]
        yield Row(at + 1, tuple(cells))
