"""A plan applied to a workbook's bytes, and the check that the result still opens."""

from xml.parsers import expat

from sheets.cells import spell
from sheets.excel import ranges
from sheets.excel.deleting import delete_rows, make_room
from sheets.excel.filling import fill_down
from sheets.excel.links import add_links
from sheets.excel.package import Package, split_sheet
from sheets.excel.reading import opened
from sheets.excel.scrubbing import scrub, scrub_filters
from sheets.excel.splice import write_cells
from sheets.grid import Plan, Sheet


def patched(content: bytes, sheet: Sheet, plan: Plan) -> bytes:
    package = Package(content, respell=sheet.needs_write)
    parts = package.sheets()
    sheet.tab = sheet.tab or next(iter(parts))
    part = parts[sheet.tab]
    if plan.models or plan.foot is not None:
        make_room(package, sheet.tab, plan.top, plan.added, plan.foot)
    if plan.models:
        fill_down(package, part, plan.models, plan.added, plan.places)
    write_cells(package, part, plan.cells, plan.top)
    add_links(package, part, plan.cells)
    ranges.follow(package, part, plan, sheet)
    if plan.removed:
        delete_rows(package, sheet.tab, plan.removed)
    if plan.scrub:
        scrub(package)
    if plan.forgetting:
        scrub_filters(package, part, _texts_after(sheet, plan))
    package.take_author()
    package.recalculate_on_load()
    # Unless rows moved, most are the very bytes that were read, and `write_cells` has checked the others.
    _check_xml(package, but_rows_of="" if plan.removed or plan.foot else part)
    content = package.pack()
    opened(content).close()
    return content


def _texts_after(sheet: Sheet, plan: Plan) -> set[str]:
    """What the sheet will show or offer once the plan is written."""
    removed = set(plan.removed)
    kept = (dict(enumerate(line)) | plan.cells.get(at, {}) for at, line in enumerate(sheet.lines) if at not in removed)
    cells = {cell for line in (*kept, *(plan.cells[at] for at in plan.added)) for cell in line.values()}
    return {*map(spell, cells), *(choice for column in plan.places.values() for choice in column.choices)}


def _check_xml(package: Package, *, but_rows_of: str) -> None:
    for name in package.changed():
        if name.endswith((".xml", ".rels")):
            xml = package.parts[name]
            expat.ParserCreate().Parse(b"".join(split_sheet(xml)[::2]) if name == but_rows_of else xml, True)
