"""Deleting or inserting any number of rows in one pass. The rows below move, and whatever refers to them follows."""

import re
from collections.abc import Collection
from html import unescape

from sheets.excel.package import WORKBOOK, Package, split_sheet
from sheets.excel.references import Deletion, Insertion, bridged, unshared
from sheets.excel.splice import row_at
from sheets.excel.tags import LAST_ROW, attribute, element, with_attribute, without_empty_lists

_ROW = re.compile(rb'<row r="(\d+)"([^>]*?(?:/>|>.*?</row>))', re.S)
_ADDRESS = re.compile(rb'(<c r="[A-Z]+)\d+')
_REF = re.compile(rb'(\sref=")([^"]*)')
_ARRAY = re.compile(rb'(<f\b[^>]*?\sref=")([^"]*)')
_RESULT = re.compile(rb"</f><v>[^<]*</v>")
_RULES = rb"(?:x14:)?(?:conditionalFormatting|dataValidation)"
# What belongs to certain cells, and goes when they all do.
_ON_CELLS = element(_RULES + rb"|mergeCell|hyperlink|ignoredError|protectedRange|x14:sparkline|comment|threadedComment")
_CELLS = re.compile(rb'(\s(?:sq)?ref="|<xm:sqref>)([^"<]*)')
_EXTENT = re.compile(rb'(<(?:dimension|autoFilter|sortState|sortCondition)\b[^>]*?\sref=")([^"]*)')
_ANCHORED = element(rb"(?:xdr:)?(?:two|one)CellAnchor|anchor|\w+:shape")
_CORNER_ROW = re.compile(rb"(<(?:xdr:)?row>|<\w+:Row>)(\d+)")
_BOX = re.compile(rb"(<\w+:Anchor>)([^<]*)")


def delete_rows(package: Package, tab: str, indexes: Collection[int]) -> None:
    """`indexes` count from 0."""
    part, parts = package.sheets()[tab], package.parts
    tables = list(package.related(part, "table").values())
    whole = Deletion(tab, [index + 1 for index in indexes])
    deletion = Deletion(tab, whole.gone, [row for table in tables for row in _last_row_of(parts[table], whole)])

    head, rows, tail = split_sheet(unshared(parts[part], lambda *_: True))
    _follow(package, part, head, _rows(rows, deletion), tail, deletion)


def make_room(package: Package, tab: str, top: int, added: range, foot: int | None) -> None:
    """For new rows in a ledger, above any totals. Its sums and rules grow to take them in. Rows count from 0."""
    below = added.stop if foot is None else foot
    part, insertion = package.sheets()[tab], Insertion(tab, range(added.start + 1, added.stop + 1), below + 1, top + 2)
    xml = unshared(package.parts[part], lambda *_: True)
    head, rows, tail = split_sheet(xml)
    start, end = (row_at(xml, index)[0] - len(head) for index in (top, below))
    titles, data, totals = rows[:start], rows[start:end], rows[end:]
    titles = insertion.summing.formulas(titles, on_tab=True)
    if foot is not None:
        data, totals = insertion.formulas(data, on_tab=True), _RESULT.sub(b"</f>", _rows(totals, insertion.growing))
    _follow(package, part, head, titles + data + totals, tail, insertion)


def _follow(package: Package, part: str, head: bytes, rows: bytes, tail: bytes, deletion: Deletion) -> None:
    """Stores the worksheet with its moved `rows`, and moves everything else along."""
    parts, tables = package.parts, list(package.related(part, "table").values())
    parts[part] = _around_rows(head, deletion) + rows + _around_rows(tail, deletion)
    for table in tables:
        parts[table] = deletion.formulas(_moved(_REF, parts[table], deletion.growing), on_tab=True)
    for kind in ("comments", "threadedComment", "drawing", "vmlDrawing"):
        for name in package.related(part, kind).values():
            parts[name] = _shapes(_on_cells(parts[name], deletion), deletion)
    for name, xml in parts.items():
        if name.startswith("xl/pivotCache/pivotCacheDefinition"):
            parts[name] = element(b"worksheetSource").sub(lambda found: _pivot_source(found[0], deletion), xml)
        elif name not in (part, *tables) and name.startswith((WORKBOOK, "xl/worksheets/", "xl/charts/", "xl/tables/")):
            parts[name] = deletion.summing.formulas(unshared(xml, lambda _, formula: b"!" in formula), on_tab=False)
    package.drop_calculation_chain()
    package.drop_unused_links(part)


def _last_row_of(table: bytes, deletion: Deletion) -> list[int]:
    """An Excel Table must have a row between its headings and its totals. If all would go, this one is emptied."""
    opening = re.findall(rb"<table\b[^>]*>", table)[0]
    rows = [int(row) for row in re.findall(rb"\d+", attribute(opening, b"ref") or b"0")]
    first = rows[0] + int(attribute(opening, b"headerRowCount") or 1)
    last = rows[-1] - int(attribute(opening, b"totalsRowCount") or 0)
    return [first] if deletion.takes(first, last) else []


def _moved(pattern: re.Pattern[bytes], xml: bytes, deletion: Deletion) -> bytes:
    return pattern.sub(lambda found: found[1] + deletion.area(found[2]), xml)


def _rows(xml: bytes, deletion: Deletion) -> bytes:
    def close_up(row: re.Match[bytes]) -> bytes:
        # Formats may reach the sheet's last row, and there is none below it to move to.
        if int(row[1]) in deletion.gone or deletion.row(int(row[1]) - 1) == LAST_ROW:
            return b""
        number, body, before = b"%d" % deletion.row(int(row[1])), row[2], int(row[1]) - 1
        if before in deletion.gone and (above := next(n for n in range(before, -1, -1) if n not in deletion.gone)):
            body = bridged(body, before, above)
        return b'<row r="%b"%b' % (number, _ADDRESS.sub(lambda cell: cell[1] + number, body))

    return deletion.formulas(_moved(_ARRAY, _ROW.sub(close_up, xml), deletion), on_tab=True)


def _around_rows(xml: bytes, deletion: Deletion) -> bytes:
    xml = _shapes(_on_cells(_moved(_EXTENT, xml, deletion.growing), deletion), deletion)
    groups = element(b"x14:sparklineGroup")
    return without_empty_lists(groups.sub(lambda found: found[0] if b"<xm:sqref" in found[0] else b"", xml))


def _on_cells(xml: bytes, deletion: Deletion) -> bytes:
    def follow(found: re.Match[bytes]) -> bytes:
        cells = _CELLS.search(found[0])
        if cells is None:
            return found[0]
        rule = re.fullmatch(_RULES, found[1])
        if not (left := (deletion.growing if rule else deletion).remaining(cells[2])):
            return b""
        slide = _top(left) - _top(cells[2]) if rule else None
        return deletion.formulas(found[0].replace(cells[0], cells[1] + left, 1), on_tab=True, slide=slide)

    return _ON_CELLS.sub(follow, xml)


def _top(refs: bytes) -> int:
    return min(map(int, re.findall(rb"\d+", refs)), default=1)


def _shapes(xml: bytes, deletion: Deletion) -> bytes:
    """A row's picture and a comment's box go with their row. Charts and other shapes move up and keep their size."""

    def follow(found: re.Match[bytes]) -> bytes:
        shape, box = found[0], _BOX.search(found[0])
        corners = [int(number) for number in re.findall(rb"\d+", box[2])] if box else []
        rows = [int(row) + 1 for _, row in _CORNER_ROW.findall(shape)] or [row + 1 for row in corners[2::4]]
        if not rows:
            return shape
        # A picture that fills its row ends on the edge of the next.
        if re.search(rb'<(?:xdr:)?pic\b|"Note"', shape) and deletion.takes(rows[0], max(rows[0], rows[-1] - 1)):
            return b""
        up = rows[0] - deletion.row(rows[0])
        if box:
            corners[2::4] = [max(row - up, 0) for row in corners[2::4]]
            shape = shape.replace(box[0], box[1] + b", ".join(b"%d" % number for number in corners))
        return _CORNER_ROW.sub(lambda row: b"%b%d" % (row[1], int(row[2]) - up), shape)

    return _ANCHORED.sub(follow, xml)


def _pivot_source(tag: bytes, deletion: Deletion) -> bytes:
    ref, sheet = attribute(tag, b"ref"), unescape((attribute(tag, b"sheet") or b"").decode())
    return with_attribute(tag, b"ref", deletion.area(ref)) if ref and sheet == deletion.tab else tag
