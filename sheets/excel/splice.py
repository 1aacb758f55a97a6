"""Writing cells by swapping their XML, with every other byte of the worksheet left as it is."""

import datetime as dt
import re
from bisect import bisect_left
from collections.abc import Mapping
from xml.etree import ElementTree
from xml.sax.saxutils import escape, unescape

from sheets.cells import Cell, to_serial
from sheets.excel.package import STYLES, Package, attribute, column_of, letters, with_attribute, xml_text
from sheets.excel.styles import Styles
from slots.text import clean

_ROW = re.compile(rb'<row\b[^>]*?\sr="(\d+)"[^>]*>')
_CELL = re.compile(rb'<c\b[^>]*?\sr="([A-Z]+)\d+"[^>]*?(?:/>|>.*?</c>)', re.S)
_SHARED_FORMULA = re.compile(rb'<f\b(?=[^>]*\st="shared")[^>]*?\ssi="(\d+)"[^>]*?(?:/>|>([^<]*)</f>)')
_DAYS_TO_1904 = 1462


def write_cells(package: Package, part: str, cells: Mapping[int, Mapping[int, Cell]], top: int) -> None:
    """`cells` is by row, then column, both from 0. A new cell in the row `top` looks like the heading before it."""
    xml = package.parts[part]
    start, end = xml.index(b"<sheetData"), xml.rindex(b"</sheetData>")
    writer = _RowWriter(package, xml[:start], top)

    def row_from(offset: int) -> int:
        found = _ROW.search(xml, offset, end)
        return int(found[1]) - 1 if found else 2**31

    whole, done = memoryview(xml), 0
    pieces: list[bytes | memoryview] = []
    for index in sorted(cells):
        found = _ROW.search(xml, bisect_left(range(end), index, max(start, done), end, key=row_from), end)
        begin = stop = found.start() if found else end
        tag, body = b'<row r="%d">' % (index + 1), b""
        if found and int(found[1]) == index + 1:
            tag, stop = found[0], found.end()
            if not tag.endswith(b"/>"):
                stop = xml.index(b"</row>", stop) + len(b"</row>")
                body = xml[found.end() : stop - len(b"</row>")]
        pieces += [whole[done:begin], writer.row(index, tag, body, cells[index])]
        done = stop
    xml = b"".join([*pieces, whole[done:]])
    for origin, (group, formula) in writer.lost_formulas.items():
        xml = _unshare(xml, origin, group, formula)
    package.parts[part], package.parts[STYLES] = xml, writer.styles.xml()


class _RowWriter:
    def __init__(self, package: Package, head: bytes, top: int) -> None:
        self.package, self.top = package, top
        self.styles = Styles(package.parts[STYLES])
        self.offset = _DAYS_TO_1904 if package.counts_from_1904() else 0
        self.column_styles = [
            [int(attribute(tag, name) or 0) for name in (b"min", b"max", b"style")]
            for tag in re.findall(rb"<col\b[^>]*>", head)
        ]
        self.lost_formulas: dict[str, tuple[bytes, bytes]] = {}

    def row(self, index: int, tag: bytes, body: bytes, cells: Mapping[int, Cell]) -> bytes:
        held = {column_of(found[1]): found[0] for found in _CELL.finditer(body)}
        if len(held) != len(re.findall(rb"<c[\s/>]", body)):
            raise ValueError("cells without addresses")
        for column, cell in sorted(cells.items()):
            address, old = b"%b%d" % (letters(column), index + 1), held.get(column)
            if old and b"<f" in old:
                self.package.drop_calculation_chain()
                if (shared := _SHARED_FORMULA.search(old)) and shared[2]:
                    self.lost_formulas[address.decode()] = (shared[1], shared[2])
            model = old or (held.get(column - 1) if index == self.top else None)
            style = int(attribute(model, b"s") or 0) if model else self._column_style(column)
            held[column] = self._cell(address, self.styles.showing(style, cell), cell)
        tag = re.sub(rb'\sspans="[^"]*"|/(?=>$)', b"", tag)
        return b"".join([tag, *(held[column] for column in sorted(held)), b"</row>"])

    def _column_style(self, column: int) -> int:
        return next((style for first, last, style in self.column_styles if first <= column + 1 <= last), 0)

    def _cell(self, address: bytes, style: int, cell: Cell) -> bytes:
        start = b'<c r="%b" s="%d"' % (address, style) if style else b'<c r="%b"' % address
        if cell is None or cell == "":
            return start + b"/>"
        if isinstance(cell, bool):
            return b'%b t="b"><v>%d</v></c>' % (start, cell)
        if isinstance(cell, str):  # inline, so it is never a formula and leaves nothing behind when overwritten
            text = b'<t xml:space="preserve">%b</t>' % xml_text(clean(cell))
            ElementTree.fromstring(text)  # one bad character would ruin the whole file
            return b'%b t="inlineStr"><is>%b</is></c>' % (start, text)
        if isinstance(cell, dt.timedelta):
            cell = cell / dt.timedelta(days=1)
        elif isinstance(cell, dt.date | dt.time):
            cell = to_serial(cell) - (self.offset if isinstance(cell, dt.date) else 0)
        return b"%b><v>%b</v></c>" % (start, repr(cell).removesuffix(".0").encode())


def _unshare(xml: bytes, origin: str, group: bytes, formula: bytes) -> bytes:
    """A filled-down formula is stored only in its first cell. That one was overwritten, so the others get their own."""
    from openpyxl.formula.translate import Translator

    translator = Translator(f"={unescape(formula.decode(), {'&quot;': chr(34)})}", origin)

    def rewrite(cell: re.Match[bytes]) -> bytes:
        shared = _SHARED_FORMULA.search(cell[0])
        if shared is None or shared[1] != group:
            return cell[0]
        own = translator.translate_formula((attribute(cell[0], b"r") or b"").decode())
        return cell[0].replace(shared[0], b"<f>%b</f>" % escape(own[1:]).encode())

    return _CELL.sub(rewrite, xml)


def stretch(tag: bytes, rows: int, columns: int) -> bytes:
    """The tag with its `ref` grown to reach at least so many rows and columns."""
    first, _, last = (attribute(tag, b"ref") or b"A1").partition(b":")
    name, row = re.findall(rb"([A-Z]+)\$?(\d*)", last or first)[0]
    corner = letters(max(column_of(name), columns - 1)) + (b"%d" % max(int(row), rows) if row else b"")
    return with_attribute(tag, b"ref", b"%b:%b" % (first, corner))
