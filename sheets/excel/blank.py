"""A new workbook: the headings and their look, with no rows."""

import io
import re

from sheets.excel.tags import LAST_ROW, letters
from sheets.row import STATE, STATE_COLOURS, columns_of
from slots.spec import FieldType, FormSpec
from slots.vocabulary import STATE_NAMES


def blank(form: FormSpec) -> bytes:
    from openpyxl import Workbook
    from openpyxl.formatting.rule import FormulaRule
    from openpyxl.styles import Alignment, Font, PatternFill

    book, columns = Workbook(), columns_of(form)
    sheet = book.worksheets[0]
    sheet.title = re.sub(r"[][\\/*?:'\x00-\x1f]", " ", form.title)[:30].strip() or "Slotsheet"
    for place, column in enumerate(columns.values()):
        cell = sheet.cell(1, place + 1, column.heading)
        cell.data_type = "s"
        cell.font, cell.fill = Font(bold=True, color="FFFFFF"), PatternFill("solid", fgColor="2F4B66")
        cell.alignment = Alignment(vertical="center")
        dimension = sheet.column_dimensions[cell.column_letter]
        dimension.width, dimension.number_format = column.width, column.format
        if column.field and column.field.type is FieldType.FILE:  # its cells are links
            dimension.font = Font(name="Calibri", size=11, color="0563C1", underline="single")
    sheet.row_dimensions[1].height = 22
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = sheet.dimensions
    name = letters(list(columns).index(STATE)).decode()
    for state, colour in STATE_COLOURS.items():
        test = ",".join(f'{name}2="{names[state]}"' for names in STATE_NAMES.values())
        rule = FormulaRule(formula=[f"OR({test})"], fill=PatternFill("solid", bgColor=colour))
        sheet.conditional_formatting.add(f"{name}2:{name}{LAST_ROW}", rule)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
