"""New rows of a ledger take after the rows above them: their look, and the formulas in staff's own columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from html import unescape
from typing import TypeVar
from xml.sax.saxutils import escape

from sheets.excel.package import Package
from sheets.excel.references import unshared
from sheets.excel.splice import cells_in, row_at, swap_rows
from sheets.excel.tags import attribute, letters

Item = TypeVar("Item")
_FORMULA = re.compile(rb"<f(?![^>]*\st=\"(?:array|dataTable))[^>]*>([^<]+)</f>")
_REFERS = re.compile(rb"[A-Z]\$?\d|ROW\(|\[")  # unlike a sum typed by hand, such as =120+35
_HEIGHT = re.compile(rb'\s(?:ht|customHeight)="[^"]*"')


def fill_down(package: Package, part: str, models: range, rows: range, written: Collection[int]) -> None:
    """Cells that the new `rows` have already stay as they are. No formula goes in the columns that are `written`.

    What most of the `models` have is followed, so that one highlighted row does not colour all later ones.
    """
    xml = unshared(package.parts[part], lambda *_: True)
    found = [(index, *row_at(xml, index)[2:]) for index in models]
    height = _commonest(b"".join(_HEIGHT.findall(tag)) for _, tag, _ in found)[0]
    columns: dict[int, dict[int, bytes]] = defaultdict(dict)
    for index, _, body in found:
        for column, cell in cells_in(body).items():
            columns[column][index] = cell
    styles = {at: _commonest(attribute(cell, b"s") for cell in cells.values())[0] for at, cells in columns.items()}
    formulas = {at: _formula(at, cells, rows.start, len(models)) for at, cells in columns.items() if at not in written}

    def row(index: int, tag: bytes, body: bytes) -> bytes:
        held = cells_in(body)
        for column, usual in styles.items():
            old, formula = held.get(column), formulas.get(column)
            if old is None or (formula and not re.search(rb"<(?:v|f|is)\b", old)):
                style = attribute(old, b"s") if old else usual
                start = b'<c r="%b%d"%b' % (letters(column), index + 1, b' s="%b"' % style if style else b"")
                inside = b"<f>%b</f>" % _moved(formula, column, rows.start, index) if formula else b""
                held[column] = b"%b>%b</c>" % (start, inside) if inside else start + b"/>"
        opening = re.sub(rb'\sspans="[^"]*"|/?>$', b"", tag) + (b"" if _HEIGHT.search(tag) else height)
        return b"%b>%b</row>" % (opening, b"".join(held[column] for column in sorted(held)))

    package.parts[part] = swap_rows(xml, rows, row)


def _commonest(items: Iterable[Item]) -> tuple[Item, int]:
    """The later one wins a tie."""
    return Counter(reversed(list(items))).most_common(1)[0]


def _formula(column: int, cells: dict[int, bytes], row: int, models: int) -> bytes:
    """The column's formula as it would be in `row`, if most of the models have it."""
    found = ((index, _FORMULA.search(cell)) for index, cell in cells.items())
    moved = [
        _moved(formula[1], column, index, row)
        for index, formula in found
        if formula and _REFERS.search(formula[1]) and b"DISPIMG" not in formula[1]  # which is a picture in WPS
    ]
    formula, count = _commonest(moved) if moved else (b"", 0)
    return formula if 2 * count >= models else b""


def _moved(formula: bytes, column: int, origin: int, row: int) -> bytes:
    from openpyxl.formula.tokenizer import TokenizerError
    from openpyxl.formula.translate import Translator

    name = letters(column).decode()
    try:
        moved = Translator(f"={unescape(formula.decode())}", f"{name}{origin + 1}").translate_formula(
            f"{name}{row + 1}"
        )
    except TokenizerError:  # newer than the library knows, such as A1#
        return b""
    return escape(moved[1:]).encode()
