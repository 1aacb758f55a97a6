"""Any uploaded workbook or CSV file as rows of text, within limits of size."""

import csv
import datetime as dt
import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import PurePath
from typing import Any

from django.utils.translation import gettext as _

from slots.checks import FormError, Problem
from slots.merges import merges_in
from slots.schema.parts import placed
from slots.schema.sheet import plain_heading
from slots.tabular import Merge

MIB = 1024 * 1024
MAX_BYTES = 5 * MIB
MAX_UNPACKED = 20 * MIB
MAX_ROWS = 10_000
MAX_COLUMNS = 100

_MAX_LINES = 1_200_000  # with the empty ones: formatting may reach a sheet's last row
# Of XML. Time and memory go by their number, and a few kilobytes can unpack to millions of empty cells.
_MAX_ELEMENTS = 600_000
_MAX_STYLE_ELEMENTS = 100_000
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument)/")  # Strict Open XML's namespaces
_SEPARATORS = ",;\t|，"
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


@dataclass(frozen=True)
class Size:
    """The most that one kind of file may hold."""

    bytes: int = MAX_BYTES
    unpacked: int = MAX_UNPACKED
    rows: int = MAX_ROWS
    elements: int = _MAX_ELEMENTS


@dataclass(frozen=True)
class Row:
    """`number` is the one that a spreadsheet shows. Cells are trimmed, and the last is not empty."""

    number: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Sheet:
    """A sheet without its empty rows. A CSV file is one sheet, with no name."""

    name: str
    rows: tuple[Row, ...]
    decimal_comma: bool = False  # Excel parts cells with semicolons where people write 2,5 for two and a half
    merges: tuple[Merge, ...] = ()

    def place(self, row: int) -> str:
        if self.name:
            return _("Sheet “%(sheet)s”, row %(row)d") % {"sheet": self.name, "row": row}
        return _("Row %d") % row


def refusal(message: str, place: str = "") -> FormError:
    return FormError([placed(place, Problem((), message))])


def check_size(content: bytes, size: Size = Size()) -> None:
    if len(content) > size.bytes:
        raise refusal(_("The file is larger than %d MB. Remove pictures and other sheets.") % (size.bytes // MIB))
    if not content.strip():
        raise refusal(_("The file is empty."))


def decoded(content: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    if not matches:
        raise refusal(_("The file is not text that can be read. Save it again as UTF-8."))
    return str(min(matches, key=lambda match: match.encoding != "utf_8"))  # the best, unless it is valid UTF-8


def read_rows(name: str, content: bytes, headings: Collection[str] = (), *, size: Size = Size()) -> list[Sheet]:
    """The visible sheets of an .xlsx or .csv file. Raises FormError for a broken or oversized one.

    `headings` are those that the caller will look for. They settle which separator a CSV file uses.
    """
    check_size(content, size)
    ending = PurePath(name).suffix.lower()
    if ending in (".xlsx", ".xlsm"):
        return _workbook(content, size)
    if ending in (".csv", ".tsv", ".txt"):
        return [_csv(decoded(content), set(map(plain_heading, headings)), size)]
    raise refusal(_("This kind of file cannot be read. In Excel or WPS, save it as .xlsx or .csv."))


def as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case float():
            return format(Decimal(f"{value:.15g}"), "f")
        case dt.datetime():
            return value.isoformat(" ", "minutes").removesuffix(" 00:00")
        case dt.time():
            return value.isoformat("minutes")
    return str(value).strip()


def _shown(cell: Any) -> str:
    """A whole number keeps the leading zeros that a format such as 000000 gives it."""
    text = as_text(cell.value)
    padded = cell.data_type == "n" and text.isdecimal() and re.fullmatch(r"(0+)(?:_.|;.*)*", cell.number_format or "")
    return text.zfill(len(padded[1])) if padded else text


def _rows(lines: Iterable[Iterable[str]], room: int, size: Size) -> tuple[Row, ...]:
    rows = []
    for number, line in enumerate(lines, 1):
        cells = [cell.strip() for cell in line][:MAX_COLUMNS]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, tuple(cells)))
        if len(rows) > room:
            raise _too_many_rows(size)
    return tuple(rows)


def _too_many_rows(size: Size) -> FormError:
    return refusal(_("The file has more than %d rows. Remove those that are not needed.") % size.rows)


def _repacked(content: bytes, size: Size) -> bytes:
    """The workbook as openpyxl knows them, once it is clear that reading it will be quick."""
    buffer, elements = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(buffer, "w") as repacked:
        if sum(member.file_size for member in archive.infolist()) > size.unpacked:
            message = _("The workbook unpacks to more than %d MB. Copy the rows into a new one.")
            raise refusal(message % (size.unpacked // MIB))
        for name in set(archive.namelist()):
            part = archive.read(name)
            elements += (count := part.count(b"<") - part.count(b"</"))
            if elements > size.elements or (name == "xl/styles.xml" and count > _MAX_STYLE_ELEMENTS):
                raise refusal(_("The workbook has too many cells or formats. Copy the rows into a new one."))
            repacked.writestr(name, _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", part))
    return buffer.getvalue()


def _workbook(content: bytes, size: Size) -> list[Sheet]:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about features that we don't read
            return list(_sheets(_repacked(content, size), size))
    except FormError:
        raise
    except Exception as error:  # a damaged workbook fails in openpyxl with an exception of any type
        message = _("The workbook is damaged, has a password, or is not an .xlsx file. Save it again as .xlsx.")
        raise refusal(message) from error


def _sheets(content: bytes, size: Size) -> Iterator[Sheet]:
    import openpyxl
    from openpyxl.cell.read_only import EMPTY_CELL, ReadOnlyCell
    from openpyxl.utils.escape import unescape

    room, lines_left = size.rows, _MAX_LINES

    def texts(lines: Iterable[tuple]) -> Iterator[list[str]]:
        nonlocal lines_left
        blank = None  # openpyxl gives one and the same tuple for every row that the file leaves out
        for line in lines:
            lines_left -= 1
            if lines_left < 0:
                raise _too_many_rows(size)
            if line is blank or ReadOnlyCell not in map(type, line):
                blank = line
            yield [] if line is blank else ["" if cell is EMPTY_CELL else unescape(_shown(cell)) for cell in line]

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs state a wrong size
            rows = _rows(texts(sheet.iter_rows(max_col=MAX_COLUMNS)), room, size)
            room -= len(rows)
            with zipfile.ZipFile(io.BytesIO(content)) as archive:  # a read-only sheet does not give its merges
                merges = merges_in(archive.read(sheet._worksheet_path))  # type: ignore[attr-defined]
            yield Sheet(sheet.title, rows, merges=merges)


def _csv(text: str, headings: set[str], size: Size) -> Sheet:
    if "\0" in text:
        raise refusal(_("The file is not text that can be read. Save it again as UTF-8."))
    top = [line[:2000] for line in text[:100_000].splitlines()[:100]]

    def fit(separator: str) -> tuple[int, int]:
        lines = list(csv.reader(top, delimiter=separator)) if top else []
        found = max((sum(plain_heading(cell) in headings for cell in line) for line in lines), default=0)
        # Under one heading alone there is one column, whatever marks its cells hold.
        return found, sum(len(line) > 1 for line in lines) if found != 1 or separator in ",;\t" else 0

    separator = max(_SEPARATORS, key=fit)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    done = 0

    def lines() -> Iterator[list[str]]:
        nonlocal done
        for line in reader:
            done += 1
            if done > _MAX_LINES:
                raise _too_many_rows(size)
            yield line

    try:
        return Sheet("", _rows(lines(), size.rows, size), separator == ";")
    except csv.Error as error:
        message = _('A quotation mark (") is not closed, or a cell is far too long. Correct it and save again.')
        raise refusal(message, _("Row %d") % (done + 1)) from error
