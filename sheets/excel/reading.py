"""The cells of the sheet that has our headings."""

import io
import re

from sheets.backend import Cause, Trouble
from sheets.cells import UNREADABLE
from sheets.excel.package import Package, attribute, column_of
from sheets.grid import TITLE_ROWS, Line, cell_at, find_headings

MAX_CELLS = 5_000_000  # from A1 to the furthest value. The reader holds them all, the empty ones too.
_WIDE = re.compile(rb' r="([A-Z]{2,3})\d+"[^>]*[^/]>')
_ADDRESS = re.compile(rb"([A-Z]+)(\d+)")
# An error, and a formula without a result. The reader gives both as empty, which would clear a field.
_NO_VALUE = (re.compile(rb' t="e"'), re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>"))


def read_lines(content: bytes, preferred: str) -> tuple[str, list[Line]]:
    from python_calamine import CalamineWorkbook

    package, book = Package(content), CalamineWorkbook.from_filelike(io.BytesIO(content))
    parts = {name: package.parts[part] for name, part in package.sheets().items()}
    small = [name for name, xml in parts.items() if _area(xml) <= MAX_CELLS]
    best, chosen = 0, None
    # A copy of our sheet has the same headings, so the one that we wrote last is tried first.
    for name in sorted(small, key=lambda name: name != preferred):
        sheet = book.get_sheet_by_name(name)
        score = find_headings(list(map(list, sheet.to_python(skip_empty_area=False, nrows=TITLE_ROWS))))[0]
        if score > best:
            best, chosen = score, sheet
        if score and name == preferred:
            break
    if chosen is None or (preferred in parts and preferred not in small):
        raise Trouble(Cause.NO_HEADINGS if len(small) == len(parts) else Cause.TOO_LARGE)
    lines: list[Line] = chosen.to_python(skip_empty_area=False)  # type: ignore[assignment]
    _mark_unreadable(parts[chosen.name], lines)
    return chosen.name, lines


def _cell_around(xml: bytes, offset: int) -> tuple[bytes, int, int]:
    start = max(xml.rfind(b"<c ", 0, offset + 1), 0)
    tag = xml[start : xml.find(b">", start) + 1]
    found = _ADDRESS.fullmatch(attribute(tag, b"r") or b"")
    return (tag, int(found[2]) - 1, column_of(found[1])) if found else (tag, 0, 0)


def _area(xml: bytes) -> int:
    columns = max(map(column_of, set(_WIDE.findall(xml))), default=25) + 1
    return columns * (_cell_around(xml, max(xml.rfind(b"</c>"), 0))[1] + 1)


def _mark_unreadable(xml: bytes, lines: list[Line]) -> None:
    for pattern in _NO_VALUE:
        for found in pattern.finditer(xml):
            tag, row, column = _cell_around(xml, found.start())
            # Below the last ticket these are formulas filled down ahead, and must not make the row look taken.
            taken = row < len(lines) and column < len(lines[row]) and any(lines[row])
            if taken and cell_at(lines[row], column) == "" and attribute(tag, b"t") != b"str":
                lines[row][column] = UNREADABLE
