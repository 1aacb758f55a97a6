"""What must follow the cells: the sheet's extent and filter, an Excel Table laid over ours, and our drop-downs."""

import re
from xml.sax.saxutils import escape

from sheets.cells import spell
from sheets.excel.package import Package
from sheets.excel.tags import LAST_ROW, attribute, column_of, element, letters, with_attribute, xml_text
from sheets.grid import Plan, Sheet
from sheets.layout import Line, cell_at
from sheets.row import Column

_FILTER = element(b"autoFilter")
MAX_LIST = 255  # characters in a drop-down that is spelled out in its rule
OURS = b'errorTitle="Slotsheet"'  # never shown, since a drop-down here refuses nothing
_RULES = re.compile(rb"<dataValidations\b[^>]*/>|<dataValidations\b[^>]*>(.*?)</dataValidations>", re.S)
_RULE = element(b"dataValidation")
# The format fixes the order of a worksheet's elements. These come after the rules.
_AFTER_RULES = re.compile(
    rb"<(?:hyperlinks|printOptions|pageMargins|pageSetup|headerFooter|rowBreaks|colBreaks|customProperties|cellWatches"
    rb"|ignoredErrors|smartTags|drawing|legacyDrawing|legacyDrawingHF|picture|oleObjects|controls|mc:AlternateContent"
    rb"|webPublishItems|tableParts|extLst|/worksheet)\b"
)
_BEFORE_RULES = re.compile(rb".*</(?:sheetData|autoFilter|customSheetViews|conditionalFormatting)>", re.S)


def follow(package: Package, part: str, plan: Plan, sheet: Sheet) -> None:
    """`sheet` is as it was before the write."""
    xml = package.parts[part]
    start, end = xml.index(b"<sheetData"), xml.rindex(b"</sheetData>")
    rows, columns = plan.added.stop, plan.new_columns.stop

    def grow_filter(found: re.Match[bytes]) -> bytes:
        if not _covers(found[0], plan):
            return found[0]
        old = _span(found[0])[1]
        new = range(min(old.start, *plan.places), max(old.stop, max(plan.places) + 1))
        new = _block(sheet.lines, plan.top, new) if sheet.needs_write else new
        grown = re.sub(rb'(?<=\sref=")\$?[A-Z]+', letters(new.start), stretch(found[0], rows, new.stop), count=1)
        return re.sub(rb'(?<=colId=")\d+', lambda place: b"%d" % (int(place[0]) + old.start - new.start), grown)

    head = re.sub(rb"<dimension\b[^>]*>", lambda found: stretch(found[0], rows, columns), xml[:start])
    tail = _FILTER.sub(grow_filter, xml[end:], count=1)
    if plan.redress:
        head, tail = _widths(head, plan), _drop_downs(tail, plan)
    package.parts[part] = b"".join([head, memoryview(xml)[start:end], tail])
    for table in package.related(part, "table").values():
        _follow_table(package, table, plan, sheet.lines[plan.top])


def filter_is_narrow(xml: bytes, lines: list[Line], top: int) -> bool:
    """Whether the filter leaves out a column beside it. Sorting would then put that column's notes on other tickets."""
    found = _FILTER.search(xml, max(xml.rfind(b"</sheetData>"), 0))
    first, columns = _span(found[0]) if found else (None, range(0))
    return first == top and _block(lines, top, columns) != columns


def _block(lines: list[Line], top: int, columns: range) -> range:
    """The columns, with their neighbours on both sides as far as an empty one."""

    def used(column: int) -> bool:
        return column >= 0 and any(line[column] not in (None, "") for line in lines[top:] if column < len(line))

    start, stop = columns.start, columns.stop
    while used(start - 1):
        start -= 1
    while used(stop):
        stop += 1
    return range(start, stop)


def stretch(tag: bytes, rows: int, columns: int) -> bytes:
    """The tag with its `ref` grown to reach at least so many rows and columns."""
    first, _, last = (attribute(tag, b"ref") or b"A1").partition(b":")
    name, row = re.findall(rb"([A-Z]+)\$?(\d*)", last or first)[0]
    corner = letters(max(column_of(name), columns - 1)) + (b"%d" % max(int(row), rows) if row else b"")
    return with_attribute(tag, b"ref", b"%b:%b" % (first, corner))


def _span(tag: bytes) -> tuple[int, range]:
    """The first row, and the columns, of a tag's `ref`."""
    corners = re.findall(rb"([A-Z]+)\$?(\d*)", attribute(tag, b"ref") or b"A1")
    return int(corners[0][1] or 1) - 1, range(column_of(corners[0][0]), column_of(corners[-1][0]) + 1)


def _covers(tag: bytes, plan: Plan) -> bool:
    top, columns = _span(tag)
    return top == plan.top and any(place in columns for place in plan.places)


def _follow_table(package: Package, part: str, plan: Plan, old_headings: Line) -> None:
    """A Table does not grow by itself, and Excel calls the file damaged if it disagrees with the heading cells."""
    xml = package.parts[part]
    opening = re.findall(rb"<table\b[^>]*>", xml)[0]
    if not _covers(opening, plan):
        return
    columns, headings = _span(opening)[1], plan.cells.get(plan.top, {})
    tags = re.findall(rb"<tableColumn\b[^>]*>", xml)
    renamed = {}
    for place, tag in zip(columns, tags, strict=True):
        if place in headings:
            xml = xml.replace(tag, with_attribute(tag, b"name", xml_text(spell(headings[place]))))
            renamed[escape(spell(cell_at(old_headings, place))).encode()] = escape(spell(headings[place])).encode()
    joining = plan.new_columns if plan.new_columns.start == columns.stop else range(0)
    last_id = max(int(attribute(tag, b"id") or 0) for tag in tags)
    added = b"".join(
        b'<tableColumn id="%d" name="%b"/>' % (number, xml_text(plan.places[place].heading))
        for number, place in enumerate(joining, last_id + 1)
    )
    xml = xml.replace(b"</tableColumns>", added + b"</tableColumns>")
    xml = re.sub(rb"<tableColumns\b[^>]*>", b'<tableColumns count="%d">' % (len(tags) + len(joining)), xml)
    rows = 0 if int(attribute(opening, b"totalsRowCount") or 0) else plan.added.stop  # totals must stay its last row
    package.parts[part] = re.sub(
        rb"<(?:table|autoFilter)\b[^>]*>", lambda found: stretch(found[0], rows, joining.stop), xml
    )
    if renamed:
        _rename_in_formulas(package, attribute(opening, b"displayName") or b"", renamed)


def _rename_in_formulas(package: Package, table: bytes, renamed: dict[bytes, bytes]) -> None:
    reference = re.compile(rb"(?<![\w.])%b\[(?:[^][<]|\[[^][<]*\])*\]" % re.escape(table))
    column = re.compile(rb"(?<=\[)[^][]+(?=\])")
    for name, xml in package.parts.items():
        if name.startswith(("xl/worksheets/", "xl/tables/", "xl/workbook")):
            package.parts[name] = reference.sub(
                lambda found: column.sub(lambda old: renamed.get(old[0], old[0]), found[0]), xml
            )


def _widths(head: bytes, plan: Plan) -> bytes:
    """LibreOffice and WPS give one width to a whole stretch of unused columns, so ours are cut out of it."""
    new = plan.new_columns
    if not new:
        return head
    tags = {}
    for tag in re.findall(rb"<col\b[^>]*>", head):
        first, last = (int(attribute(tag, name) or 0) for name in (b"min", b"max"))
        for low, high in ((first, min(last, new.start)), (max(first, new.stop + 1), last)):
            if low <= high:
                part = with_attribute(with_attribute(tag, b"min", b"%d" % low), b"max", b"%d" % high)
                tags[low] = part.removesuffix(b">").removesuffix(b"/") + b"/>"
    for place in new:
        tag = b'<col min="%d" max="%d" width="%d" customWidth="1"/>'
        tags[place + 1] = tag % (place + 1, place + 1, plan.places[place].width)
    return element(b"cols").sub(b"", head) + b"<cols>%b</cols>" % b"".join(tags[low] for low in sorted(tags))


def _drop_downs(tail: bytes, plan: Plan) -> bytes:
    old = _RULES.search(tail)
    rules = [rule[0] for rule in _RULE.finditer(old[1] or b"") if OURS not in rule[0]] if old else []
    taken = {name for rule in rules for name in re.findall(rb"[A-Z]+", attribute(rule, b"sqref") or b"")}
    rules += [
        _drop_down(letters(place), plan.top, column)
        for place, column in plan.places.items()
        if _can_list(column) and not column.theirs and letters(place) not in taken
    ]
    block = b'<dataValidations count="%d">%b</dataValidations>' % (len(rules), b"".join(rules)) if rules else b""
    if old:
        return tail[: old.start()] + block + tail[old.end() :]
    at = after_rules(tail)
    return tail[:at] + block + tail[at:]


def after_rules(tail: bytes) -> int:
    """Where the elements that must follow the drop-downs begin, in what comes after a worksheet's rows."""
    before = _BEFORE_RULES.match(tail[: tail.rfind(b"<extLst") if tail.endswith(b"</extLst></worksheet>") else None])
    return next(_AFTER_RULES.finditer(tail, before.end() if before else 0)).start()


def _can_list(column: Column) -> bool:
    return 0 < len(",".join(column.choices)) <= MAX_LIST and not any("," in choice for choice in column.choices)


def _drop_down(name: bytes, top: int, column: Column) -> bytes:
    choices = xml_text(",".join(column.choices).replace('"', '""'))
    cells = b"%b%d:%b%d" % (name, top + 2, name, LAST_ROW)
    rule = b'<dataValidation type="list" allowBlank="1" %b sqref="%b"><formula1>"%b"</formula1></dataValidation>'
    return rule % (OURS, cells, choices)
