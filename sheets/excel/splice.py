"""Writing cells by swapping their XML, with every other byte of the worksheet left as it is."""

import datetime as dt
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from xml.parsers import expat

from sheets.cells import Cell, to_serial
from sheets.excel.package import STYLES, Package
from sheets.excel.references import unshared
from sheets.excel.styles import Styles
from sheets.excel.tags import attribute, column_of, element, letters, without_empty_lists, xml_text
from slots.text import clean

_ROW = re.compile(rb'<row r="(\d+)"[^>]*>')
_CELL = re.compile(rb'<c r="([A-Z]+)\d+"[^>]*?(?:/>|>.*?</c>)', re.S)
_DAYS_TO_1904 = 1462
_LAST_COLUMN = 16_384


def row_at(xml: bytes, index: int, start: int = 0, end: int = 0) -> tuple[int, int, bytes, bytes]:
    """Where a worksheet's row begins and stops, its opening tag and its cells. A missing one is empty, in its place."""
    start, end = start or xml.index(b"<sheetData"), end or xml.rindex(b"</sheetData>")

    def row_from(offset: int) -> int:
        found = _ROW.search(xml, offset, end)
        return int(found[1]) - 1 if found else 2**31

    found = _ROW.search(xml, bisect_left(range(end), index, start, end, key=row_from), end)
    if not found or int(found[1]) != index + 1:
        begin = found.start() if found else end
        return begin, begin, b'<row r="%d">' % (index + 1), b""
    if found[0].endswith(b"/>"):
        return found.start(), found.end(), found[0], b""
    close = xml.index(b"</row>", found.end())
    return found.start(), close + len(b"</row>"), found[0], xml[found.end() : close]


def cells_in(row: bytes) -> dict[int, bytes]:
    return {column_of(found[1]): found[0] for found in _CELL.finditer(row)}


def swap_rows(xml: bytes, indexes: Iterable[int], make: Callable[[int, bytes, bytes], bytes]) -> bytes:
    """`make` gives each of these rows, which are in order, from its index, opening tag and cells."""
    whole, done, end = memoryview(xml), 0, xml.rindex(b"</sheetData>")
    pieces: list[bytes | memoryview] = []
    for index in indexes:
        begin, stop, tag, body = row_at(xml, index, done, end)
        pieces += [whole[done:begin], make(index, tag, body)]
        done = stop
    return b"".join([*pieces, whole[done:]])


def write_cells(package: Package, part: str, cells: Mapping[int, Mapping[int, Cell]], top: int) -> None:
    """`cells` is by row, then column, both from 0. A new cell in the row `top` looks like the heading before it."""
    addresses = {b"%b%d" % (letters(column), index + 1) for index, line in cells.items() for column in line}
    xml = unshared(package.parts[part], lambda first, _: first in addresses)
    writer = _RowWriter(package, xml[: xml.index(b"<sheetData")], top)
    xml = swap_rows(xml, sorted(cells), lambda index, tag, body: writer.row(index, tag, body, cells[index]))
    end = xml.rindex(b"</sheetData>")
    # A link was made for the old value, and may spell it out, as in mailto:.
    tail = element(b"hyperlink").sub(
        lambda link: b"" if attribute(link[0], b"ref") in addresses else link[0], xml[end:]
    )
    unlinked = len(tail) < len(xml) - end
    package.parts[part] = xml[:end] + without_empty_lists(tail) if unlinked else xml
    package.parts[STYLES] = writer.styles.xml()
    if unlinked:
        package.drop_unused_links(part)


class _RowWriter:
    def __init__(self, package: Package, head: bytes, top: int) -> None:
        self.package, self.top = package, top
        self.styles = Styles(package.parts[STYLES])
        self.offset = _DAYS_TO_1904 if package.counts_from_1904() else 0
        self.column_styles: dict[int, int] = {}
        for tag in re.findall(rb"<col\b[^>]*>", head):
            first, last, style = (int(attribute(tag, name) or 0) for name in (b"min", b"max", b"style"))
            self.column_styles |= dict.fromkeys(range(first - 1, min(last, _LAST_COLUMN)), style)

    def row(self, index: int, tag: bytes, body: bytes, cells: Mapping[int, Cell]) -> bytes:
        held = cells_in(body)
        for column, cell in sorted(cells.items()):
            address, old = b"%b%d" % (letters(column), index + 1), held.get(column)
            if old and b"<f" in old:
                self.package.drop_calculation_chain()
            model = old or (held.get(column - 1) if index == self.top else None)
            style = int(attribute(model, b"s") or 0) if model else self.column_styles.get(column, 0)
            held[column] = self._cell(address, self.styles.showing(style, cell), cell)
        tag = re.sub(rb'\sspans="[^"]*"|/(?=>$)', b"", tag)
        row = b"".join([tag, *(held[column] for column in sorted(held)), b"</row>"])
        expat.ParserCreate().Parse(row, True)  # one bad character would ruin the whole file
        return row

    def _cell(self, address: bytes, style: int, cell: Cell) -> bytes:
        start = b'<c r="%b" s="%d"' % (address, style) if style else b'<c r="%b"' % address
        if cell is None or cell == "":
            return start + b"/>"
        if isinstance(cell, bool):
            return b'%b t="b"><v>%d</v></c>' % (start, cell)
        if isinstance(cell, str):  # inline, so it is never a formula and leaves nothing behind when overwritten
            return b'%b t="inlineStr"><is><t xml:space="preserve">%b</t></is></c>' % (start, xml_text(clean(cell)))
        if isinstance(cell, dt.timedelta):
            cell = cell / dt.timedelta(days=1)
        elif isinstance(cell, dt.date | dt.time):
            cell = to_serial(cell) - (self.offset if isinstance(cell, dt.date) else 0)
        return b"%b><v>%b</v></c>" % (start, repr(cell).removesuffix(".0").encode())
