"""Workbooks as bytes, for tests that need no database."""

import io
import zipfile

import openpyxl

from sheets.excel.patching import patched
from sheets.excel.reading import read_sheet
from sheets.grid import Grid
from sheets.row import Column

SHEET = "xl/worksheets/sheet1.xml"
COLUMNS = {key: Column(key, key.strip("#").title()) for key in ("#ticket", "#user", "people")}
_LINK = (
    '<Relationship Id="{}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}" Target="{}"/>'
)


def ledger(tickets=5, title="Log"):
    """T-2 is in row 2, and so on."""
    book = openpyxl.Workbook()
    book.active.title = title
    for line in [["Ticket", "User", "People"], *([f"T-{row}", f"user{row}", row] for row in range(2, tickets + 2))]:
        book.active.append(line)
    return book, book.active


def saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


def loaded(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode("latin-1") for name in archive.namelist()}


def packed(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in parts.items():
            archive.writestr(name, text.encode("latin-1"))
    return content.getvalue()


def links(*triples):
    inner = "".join(_LINK.format(*triple) for triple in triples)
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{inner}</Relationships>'
    )


def grid_of(content):
    return Grid(read_sheet(content, "1", ""), COLUMNS)


def written(content, *, delete=(), cells=None):
    """As when somebody is forgotten. `delete` has rows as Excel numbers them, and `cells` counts from 0."""
    grid = grid_of(content)
    plan = grid.plan([])
    plan.removed, plan.cells = [row - 1 for row in delete], cells or {}
    plan.scrub = plan.forgetting = True
    return patched(content, grid.sheet, plan)
