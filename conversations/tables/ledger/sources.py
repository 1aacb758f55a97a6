"""Finding and reading the ledger that somebody names: an upload, a file on the server, or an online tab."""

import datetime as dt
import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from conversations.tables import moving, places
from conversations.tables.health import explain
from conversations.tables.models import Table
from sheets.backend import Backend, Cause, Trouble, TryAgain
from sheets.cells import Cell
from sheets.google.tab import Tab
from sheets.grid import Sheet
from sheets.layout import FIXED, Line, find_headings
from sheets.ledger import extent, is_serial
from sheets.row import heading_name
from slots.files import kept
from slots.files.kept import KeptTable
from slots.files.rows import MAX_COLUMNS, check_size, read_rows, refusal
from slots.text import clean

TEXT_ENDINGS = (".csv", ".tsv", ".txt")
_OWN_HEADINGS = 4  # of our fixed ones, such as Ticket and State, a ledger may have this many by chance
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,8})(?:\.\d{1,6})?")  # longer ones are phones and codes
_DAY = re.compile(r"(\d{4})[-/](\d{1,2})[-/](\d{1,2})")


@dataclass(frozen=True)
class Opened:
    """A ledger as it is now, before anything is written."""

    place: Table  # not stored
    backend: Backend
    sheet: Sheet
    table: KeptTable
    tabs: Sequence[str]  # the workbook's visible sheets
    rivals: Sequence[str] = ()  # others with much the same headings, which might be meant instead

    def values(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.table.rows]

    def is_formula(self, column: int) -> bool:
        """Whether most of the latest rows have a formula in this column."""
        latest = self.table.rows[-5:]
        return 2 * sum((row.number - 1, column) in self.sheet.formulas for row in latest) > len(latest)


@contextmanager
def explained() -> Iterator[None]:
    """Turns every way in which a table can fail into a FormError that says what to do."""
    try:
        yield
    except ValidationError as error:
        raise refusal(" ".join(error.messages)) from None
    except TryAgain:
        raise refusal(_("Somebody saved the ledger at that very moment. Try again.")) from None
    except Trouble as trouble:
        own = {
            Cause.LOCKED: _("The workbook is open in Excel or WPS, or is read-only. Close it and try again."),
            Cause.NO_KEY: _("There is no Google key yet. Upload one on any form's Table page, then try again."),
            Cause.TOO_LARGE: _(
                "The workbook has too many cells. Move old rows and other sheets to another file, and delete any stray "
                "cells far below or to the right."
            ),
            Cause.UNREADABLE: _(
                "The workbook is damaged, has a password, or is not an .xlsx file. Save it again as .xlsx."
            ),
        }
        raise refusal(own.get(trouble.cause) or explain(trouble.cause)) from None
    except OSError as error:
        raise refusal(_("The file cannot be opened: %s.") % error.strerror) from None


def open_ledger(place: Table, sheet: str = "", wanted: Collection[str] = ()) -> Opened:
    """Raises FormError. `sheet` chooses among a workbook's sheets, and without it the `wanted` headings do."""
    with explained():
        backend = places.KINDS[place.kind].connect("", place)
        sheets = {each.tab: each for each in backend.contents()}
        if isinstance(backend, Tab):
            backend.annotate(*sheets.values())
    names = list(sheets) if place.spreadsheet else kept.sheets_named(sheet, list(sheets))
    chosen = {"" if place.spreadsheet else name: sheets[name] for name in names}  # an online tab has only an id
    tables = kept.ranked_tables(((name, each.lines, each.merges) for name, each in chosen.items()), wanted)
    # Offices keep a sheet for each year or month. The one in use is ours already, or else was open when they saved.
    best = tables[0] if wanted else max(tables, key=lambda each: len(each.headings) * len(each.rows))  # not a summary
    alike = [each for each in tables if _is_like(each, best)]
    ours = [each for each in alike if find_headings(chosen[each.sheet].lines)[0] > _OWN_HEADINGS]
    table = max(ours or alike, key=lambda each: chosen[each.sheet].in_front)
    rivals = [each.sheet for each in ours or alike if each is not table]
    found = chosen[table.sheet]
    return Opened(place, backend, found, _typed(table, found), [] if place.spreadsheet else list(sheets), rivals)


def _is_like(table: KeptTable, best: KeptTable) -> bool:
    """Whether it has most of the best table's headings, leaving aside ours."""
    theirs = {name for name in map(heading_name, best.headings) if name not in FIXED}
    return table is best or 4 * len(theirs & set(map(heading_name, table.headings))) > 3 * len(theirs)


def _typed(table: KeptTable, sheet: Sheet) -> KeptTable:
    """Without unlabelled totals, and rows that are only made ready with a serial number or formulas."""
    serial = next((place for place, name in enumerate(table.headings) if is_serial(name)), None)
    end = len(sheet.lines)
    if not sheet.ids:
        end, _foot = extent(sheet.lines, table.heading_rows.stop, sheet.formulas, sheet.sums, serial)
    return replace(
        table, rows=tuple(row for row in table.rows if row.number <= end and row.number - 1 not in sheet.sums)
    )


def on_server(text: str, form_id: int | None) -> Table:
    """The place of a workbook that stays where it is. Raises FormError."""
    text = text.strip().strip('"')
    if PurePath(text).suffix.lower() != ".xlsx":
        raise refusal(_("Name a file that ends in .xlsx. In Excel or WPS, save any other kind as .xlsx first."))
    with explained():
        path = moving.free_path(text, form_id)
        if not path.is_file():
            raise refusal(_("There is no such file: %s") % path)
        if path.stat().st_size > kept.MAX_BYTES:
            raise refusal(
                _("The file is larger than %d MB. Remove pictures and other sheets.") % (kept.MAX_BYTES >> 20)
            )
    return Table(path=str(path))


def named(text: str, form_id: int | None) -> Table:
    """The place of a workbook by its path, or of an online tab by its address. Raises FormError."""
    if not is_address(text):
        return on_server(text, form_id)
    with explained():
        place = places.at_address(text)
    if place is None:
        raise refusal(_("Open the spreadsheet in a browser, and paste the whole address from its address bar."))
    return unused(place, form_id)


def is_address(text: str) -> bool:
    return text.startswith(("https://", "http://"))


def unused(place: Table, form_id: int | None) -> Table:
    """Raises FormError if another form has this online tab."""
    same = Table.objects.filter(kind=place.kind, spreadsheet=place.spreadsheet, tab=place.tab)
    if other := same.exclude(pk=form_id or 0).select_related("form").first():
        raise refusal(_("The form “%s” already uses that tab.") % other.form.title)
    return place


def as_workbook(name: str, content: bytes) -> bytes:
    """An .xlsx file as it is, or a CSV file as one. Raises FormError."""
    check_size(content, kept.SIZE)
    if PurePath(name).suffix.lower() == ".xlsx":
        return content
    if PurePath(name).suffix.lower() not in TEXT_ENDINGS:
        raise refusal(_("This kind of file cannot be read. In Excel or WPS, save it as .xlsx or .csv."))
    [sheet] = read_rows(name, content, size=kept.SIZE)
    if any(len(row.cells) >= MAX_COLUMNS for row in sheet.rows):  # the reader drops any more
        raise refusal(_("The file has %d columns or more. In Excel or WPS, save it as .xlsx.") % MAX_COLUMNS)
    lines = [[_native(kept.cell_text(text), sheet.decimal_comma) for text in line] for line in kept.lines_of(sheet)]
    return workbook_of(lines)


def _native(text: str, decimal_comma: bool) -> Cell:
    """Only what can mean one thing becomes a number or a date."""
    if _NUMBER.fullmatch(text) and not (decimal_comma and "." in text):
        return float(text) if "." in text else int(text)
    try:
        return dt.date(*map(int, day.groups())) if (day := _DAY.fullmatch(text)) else text
    except ValueError:
        return text


def workbook_of(lines: Sequence[Line]) -> bytes:
    """Plain values, of which no text is taken for a formula."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    columns = sheet.column_dimensions["A"]
    columns.min, columns.max, columns.width = 1, max(map(len, lines), default=1) or 1, 14

    def cell(value: Cell) -> object:
        if not isinstance(value, str):
            return value
        made = WriteOnlyCell(sheet, clean(value))
        made.data_type = "s"
        return made if value else None

    for line in lines:
        sheet.append([cell(value) for value in line])
    book.save(content := io.BytesIO())
    return content.getvalue()


def waiting_folder() -> Path:
    """For uploads whose columns are being checked."""
    return Path(settings.SLOTSHEET_HOME, "waiting-ledgers")


def save_new(folder: Path, stem: str, content: bytes) -> Path:
    """Saves a workbook under this name, or with a number after it. It never replaces a file."""
    folder.mkdir(parents=True, exist_ok=True)
    number = 1
    while True:
        path = folder / (f"{stem}.xlsx" if number == 1 else f"{stem} {number}.xlsx")
        try:
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            number += 1
        else:
            return path
