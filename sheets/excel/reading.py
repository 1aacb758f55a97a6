"""The cells of the sheet that has our headings."""

import contextlib
import io
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from sheets.backend import Cause, Trouble
from sheets.cells import UNREADABLE, spell
from sheets.excel import ranges
from sheets.excel.drop_downs import their_drop_downs
from sheets.excel.package import MAX_CELLS, STYLES, WORKBOOK, Package
from sheets.excel.styles import Styles
from sheets.excel.tags import attribute, column_of
from sheets.grid import Sheet
from sheets.layout import TITLE_ROWS, Line, cell_at, find_headings
from slots.merges import merges_in

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_VALUED = rb'<c r="%b"[^>]*(?<!/)>'
_FAR_COLUMN, _FAR_ROW = re.compile(_VALUED % rb"([A-Z]{2,})\d+"), re.compile(_VALUED % rb"[A-Z]+(\d{3,})")
_ADDRESS = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*>')
_ACTIVE = re.compile(rb'<workbookView\b[^>]*\sactiveTab="(\d{1,4})"')
_FORMULA = re.compile(rb"<f[\s/>]")
# Of a stretch of one column, or of a column of an Excel Table.
_SUM = re.compile(rb"<f\b[^>]*>(?:SUM\(|SUBTOTAL\(10?9,)(?:\$?([A-Z]+)\$?\d+:\$?\1\$?\d+|[^()<\[]*\[[^][#@<]+\])\)</f>")
# An error, and a formula without a result. The reader gives both as empty, which would clear a field.
_NO_VALUE = (re.compile(rb' t="e"'), re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>"))


def opened(content: bytes) -> "CalamineWorkbook":
    from python_calamine import CalamineWorkbook

    return CalamineWorkbook.from_filelike(io.BytesIO(content))


@contextlib.contextmanager
def _damage() -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except CalamineError as error:
        raise Trouble(Cause.UNREADABLE) from error


def read_sheet(content: bytes, version: str, preferred: str) -> Sheet:
    package = Package(content)
    parts = {name: package.parts[part] for name, part in package.sheets().items()}
    small = [name for name, xml in parts.items() if _area(xml) <= MAX_CELLS]
    if preferred in parts and preferred not in small:
        raise Trouble(Cause.TOO_LARGE)
    best, chosen, respelled = (0, 0), None, bool(package.changed())
    with _damage():
        book = opened(package.pack() if respelled else content)
        # A copy of our sheet has the same headings, so the one that we wrote last is tried first.
        for name in sorted(small, key=lambda name: name != preferred):
            tab = book.get_sheet_by_name(name)
            found = find_headings(list(map(list, tab.to_python(skip_empty_area=False, nrows=TITLE_ROWS))))
            if found[0] > best[0]:
                best, chosen = found, tab
            if found[0] and name == preferred:
                break
        if chosen is None:
            raise Trouble(Cause.NO_HEADINGS if len(small) == len(parts) else Cause.TOO_LARGE)
        sheet = _sheet(package, chosen, version)
    sheet.author = package.take_author()
    sheet.needs_write = respelled or ranges.filter_is_narrow(parts[sheet.tab], sheet.lines, best[1])
    return sheet


def read_all(content: bytes, version: str) -> list[Sheet]:
    """Every visible sheet."""
    from python_calamine import SheetVisibleEnum

    package = Package(content)
    respelled, parts = bool(package.changed()), package.sheets()
    with _damage():
        book = opened(package.pack() if respelled else content)
        names = [
            each.name
            for each in book.sheets_metadata
            if each.visible == SheetVisibleEnum.Visible and each.name in parts
        ]
        if sum(_area(package.parts[parts[name]]) for name in names) > MAX_CELLS:
            raise Trouble(Cause.TOO_LARGE)
        sheets = [_sheet(package, book.get_sheet_by_name(name), version) for name in names]

        @cache
        def lines_of(name: str) -> list[Line]:
            """Options are often kept on a hidden sheet."""
            if known := [each.lines for each in sheets if each.tab == name]:
                return known[0]
            small = name in parts and _area(package.parts[parts[name]]) <= MAX_CELLS
            return book.get_sheet_by_name(name).to_python(skip_empty_area=False) if small else []  # type: ignore[return-value]

        for sheet in sheets:
            sheet.drop_downs = their_drop_downs(package, sheet.tab, lines_of)
        active = _ACTIVE.search(package.parts[WORKBOOK])
        front = book.sheet_names[int(active[1]) :][:1] if active else []
    return [replace(sheet, needs_write=respelled, in_front=sheet.tab in front) for sheet in sheets]


def _sheet(package: Package, tab: "CalamineSheet", version: str) -> Sheet:
    lines: list[Line] = tab.to_python(skip_empty_area=False)  # type: ignore[assignment]
    xml = package.parts[package.sheets()[tab.name]]
    _mark_unreadable(xml, lines)
    _keep_zeros(xml, lines, Styles(package.parts[STYLES]).padding())
    formulas = {(row, column) for _, row, column in _cells_with(_FORMULA, xml)}
    return Sheet(
        version,
        tab.name,
        lines,
        typed_end=_typed_end(lines, formulas),
        merges=merges_in(xml[max(xml.rfind(b"</sheetData>"), 0) :]),
        formulas=formulas,
        sums=_sums(xml, lines, formulas),
    )


def _area(xml: bytes) -> int:
    """At least the cells from A1 to the furthest value, wherever in the file that is."""
    columns = max(map(column_of, set(_FAR_COLUMN.findall(xml))), default=25) + 1
    return columns * max(map(int, set(_FAR_ROW.findall(xml))), default=99)


def _cells_with(pattern: re.Pattern[bytes], xml: bytes) -> Iterator[tuple[bytes, int, int]]:
    """The opening tag, row and column of each cell in which `pattern` is found."""
    for found in pattern.finditer(xml, 0, max(xml.rfind(b"</sheetData>"), 0)):
        if cell := _ADDRESS.match(xml, max(xml.rfind(b"<c ", 0, found.start()), 0)):
            yield cell[0], int(cell[2]) - 1, column_of(cell[1])


def _mark_unreadable(xml: bytes, lines: list[Line]) -> None:
    for pattern in _NO_VALUE:
        for tag, row, column in _cells_with(pattern, xml):
            lines.extend([] for _ in range(row + 1 - len(lines)))
            if cell_at(lines[row], column) in (None, "") and attribute(tag, b"t") != b"str":
                lines[row].extend([""] * (column + 1 - len(lines[row])))
                lines[row][column] = UNREADABLE


def _keep_zeros(xml: bytes, lines: list[Line], padding: Mapping[int, int]) -> None:
    """A staff number such as 007 may be the number 7 in the format 000."""
    styled = re.compile(rb' s="(?:%b)"' % b"|".join(b"%d" % style for style in padding))
    for tag, row, column in _cells_with(styled, xml) if padding else ():
        cell = cell_at(lines[row], column) if row < len(lines) else None
        digits = padding.get(int(attribute(tag, b"s") or 0), 0)
        if isinstance(cell, int | float) and (text := spell(cell)).isdecimal() and len(text) < digits:
            lines[row][column] = text.zfill(digits)


def _sums(xml: bytes, lines: list[Line], formulas: Collection[tuple[int, int]]) -> set[int]:
    """A running total is in every row, so the formula must be the first of its kind, with none right under it.

    A row with more typed in it than a label and a remark is data, with a sum noted beside it.
    """
    found = {(row, column) for _, row, column in _cells_with(_SUM, xml)} if formulas else set()
    rows = {row for row, column in found if (row - 1, column) not in found and (row + 1, column) not in formulas}

    def typed(row: int) -> int:
        return sum(bool(cell) and (row, column) not in formulas for column, cell in enumerate(lines[row]))

    return {row for row in rows if row >= len(lines) or typed(row) <= 2}


def _typed_end(lines: list[Line], formulas: Collection[tuple[int, int]]) -> int:
    for row in reversed(range(len(lines))):
        if any(cell and (row, column) not in formulas for column, cell in enumerate(lines[row])):
            return row + 1
    return 0
