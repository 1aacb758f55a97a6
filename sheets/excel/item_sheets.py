"""For a download: a sheet for each items field, with one line an item, ready for a pivot table."""

import io
import re
from collections.abc import Sequence

from sheets.cells import Cell
from sheets.row import STAGE, STATE, SUBMITTED, TICKET, USER, Row, columns_of
from slots.lines import lines_in
from slots.spec import FieldSpec, FieldType, FormSpec
from slots.text import clean

_NUMBER = {"": {"zh": "数量", "en": "Quantity"}, "money": {"zh": "金额", "en": "Amount"}}
_TITLE = {"zh": "{}（逐项）", "en": "{} by item"}


def with_item_sheets(content: bytes, form: FormSpec, rows: Sequence[Row]) -> bytes:
    """`content` is a workbook that has no rows yet."""
    from openpyxl import load_workbook
    from openpyxl.styles import Font

    book, columns = load_workbook(io.BytesIO(content)), columns_of(form)
    beside = [key for key in (TICKET, USER, STATE, STAGE, SUBMITTED) if key in columns]
    beside += [field.key for field in form.fields if _is_true_of_each_line(form, field)]
    for field in (each for each in form.fields if each.type is FieldType.ITEMS):
        name = re.sub(r"[][\\/*?:'\x00-\x1f]", " ", field.label)[:20].strip()
        sheet = book.create_sheet(_TITLE[form.language].format(name))
        lines: list[list[Cell]] = [[*(columns[key].heading for key in beside), field.label]]
        lines[0].append(_NUMBER[field.amounts][form.language])
        for row in rows:
            shared = [row.cells.get(key) for key in beside]
            lines += [
                [*shared, option, float(number)] for option, number in lines_in(row.texts.get(field.key, "")).items()
            ]
        for down, line in enumerate(lines, 1):
            for across, value in enumerate(line, 1):
                cell = sheet.cell(down, across, clean(value) if isinstance(value, str) else value)
                if isinstance(value, str):
                    cell.data_type = "s"  # never a formula
        for cell, width in zip(sheet[1], [*(columns[key].width for key in beside), 20, 12], strict=True):
            cell.font, sheet.column_dimensions[cell.column_letter].width = Font(bold=True), width
        sheet.freeze_panes, sheet.auto_filter.ref = "B2", sheet.dimensions
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def _is_true_of_each_line(form: FormSpec, field: FieldSpec) -> bool:
    """A total of the lines would be counted once for each of them."""
    types = {form.by_key[key].type for key in field.sources}
    return field.type not in (FieldType.ITEMS, FieldType.FILE) and FieldType.ITEMS not in types
