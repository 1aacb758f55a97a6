"""Web links on the cells that we write."""

import re
from collections.abc import Mapping

from sheets.cells import Cell, Link
from sheets.excel.package import Package
from sheets.excel.ranges import after_rules
from sheets.excel.tags import letters, without_empty_lists

MOST_LINKS = 65_530  # Excel calls a sheet with more damaged
_LINK = b'<hyperlink ref="%b" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" r:id="%b"/>'
_OPENING = re.compile(rb"<hyperlinks\b[^>]*(?<!/)>")


def add_links(package: Package, part: str, cells: Mapping[int, Mapping[int, Cell]]) -> None:
    """Call it after `write_cells`, which takes the old links off these cells."""
    targets = {
        b"%b%d" % (letters(column), index + 1): cell.url
        for index, line in cells.items()
        for column, cell in line.items()
        if isinstance(cell, Link)
    }
    if not targets:
        return
    xml = package.parts[part]
    end = xml.rindex(b"</sheetData>")
    tail = xml[end:]
    places = list(targets)[: max(MOST_LINKS - tail.count(b"<hyperlink "), 0)]
    names = package.add_web_targets(part, [targets[place] for place in places])
    links = b"".join(_LINK % pair for pair in zip(places, names, strict=True))
    if found := _OPENING.search(tail):
        tail = tail[: found.end()] + links + tail[found.end() :]
    else:
        at = after_rules(tail)
        tail = b"%b<hyperlinks>%b</hyperlinks>%b" % (tail[:at], links, tail[at:].removeprefix(b"<hyperlinks/>"))
    package.parts[part] = xml[:end] + without_empty_lists(tail)
