"""A form as a workbook that its author can edit, and the empty one to start from."""

import io
import re
from typing import TYPE_CHECKING

from django.utils import translation
from django.utils.translation import gettext as _

from slots.files.tables import SETTINGS, layout
from slots.schema.form import FORM, tables
from slots.schema.setting import Group
from slots.schema.sheet import Cells, Pen
from slots.spec import FieldSpec, FieldType, FormSpec, Language, Option
from slots.vocabulary import LOCALES, Names, named

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

Record = dict[str, str | int]

_SPARE_ROWS = 40


def write_workbook(spec: FormSpec) -> bytes:
    """The whole form but its secrets, with headings in the form's language."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    pen, lists = Pen(spec, spec.language), {table.key: table for table in tables()}
    for kind, (names, columns) in layout().items():
        sheet = book.create_sheet(named(names, spec.language))
        if kind == SETTINGS:
            headings = {key: named(names, spec.language) for key, names in FORM.columns().items()}
            rows = [{"setting": headings[key], "value": value} for key, value in FORM.to_cells(spec, pen).items()]
            _fill(sheet, columns, Group(None, []), [row for cells in rows for row in _rows(cells)], spec.language)
        else:
            group = lists[kind].group
            records = [row for each in lists[kind].of(spec) for row in _rows(group.to_cells(each, pen))]
            _fill(sheet, columns, group, records + [{}] * (_SPARE_ROWS if kind == "fields" else 0), spec.language)
    with translation.override(LOCALES[spec.language]):
        notes = book.create_sheet(_("How to fill in"))
        notes.column_dimensions["A"].width = 120
        for number, note in enumerate(_notes(), 1):
            _put(notes, number, 1, note)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def template(language: Language) -> bytes:
    """A workbook with three sample fields and no slug or title, so that the file's name gives both."""
    with translation.override(LOCALES[language]):
        sessions = (Option(_("Morning"), (_("before noon"),)), Option(_("Afternoon")))
        fields = (
            FieldSpec("", _("Full name"), FieldType.TEXT, _("What is your name?")),
            FieldSpec("", _("Session"), FieldType.CHOICE, _("Morning or afternoon?"), options=sessions),
            FieldSpec("", _("Guests"), FieldType.INTEGER, _("How many are coming?"), min="1", max="50", required=False),
        )
    return write_workbook(FormSpec("", "", fields, language))


def _notes() -> list[str]:
    return [
        _("Write one field a row on the first sheet, in the order of asking. Only the first column is needed."),
        _("Type: left empty, it is text, or a choice if there are options. Required: left empty, it is yes."),
        _('Options and aliases: part them with commas or new lines. Put one that holds a comma in "double quotes".'),
        _("Synonyms: one option a line, such as: Laptop = notebook, portable"),
        _("Minimum and maximum: for numbers, money, dates and times. For a date, also: today"),
        _("Conditions: a field, one of = != > >= < <= in, and a value, such as: Guests > 30"),
        _("Derived from: the field that decides this one, which is then never asked. Mapping: Everyone → High"),
        _("Key: leave it as it is, and empty for a new field. It lets a renamed field keep its answers."),
        _("Handoff: a condition or keywords in each row. FAQs: each way of asking on its own line of the cell."),
        _("Stages: one a row; a submitted ticket enters the first. {Full name} in a message stands for that answer."),
        _("Notices: When lists stages, or: on submission, on a change, on cancelling, on handoff."),
        _("To: an address, or the name of the field that holds one. Leave a hidden address (****) as it is."),
        _("Short name: importing replaces the form of that name. Left empty, it is the file's name."),
        _("Only an administrator's import sets outside addresses and denylist exceptions. Secrets are never here."),
    ]


def _rows(cells: Cells) -> list[Record]:
    """One record's row, and the rows that its long lists run on into."""
    down = {column: cell if isinstance(cell, list) else [cell] for column, cell in cells.items()}
    height = max(map(len, down.values()))
    return [{column: texts[row] for column, texts in down.items() if row < len(texts)} for row in range(height)]


def _put(sheet: "Worksheet", row: int, column: int, value: str | int) -> None:
    from openpyxl.styles import Alignment

    cell = sheet.cell(row, column)
    cell.alignment = Alignment(wrap_text=True, vertical="top")
    if isinstance(value, int):
        cell.value = value
        return
    # Excel shows a long cell of the text format as ###. In a short one that format keeps 1-2 from becoming a date.
    cell.number_format = "@" if len(value) < 256 else "General"
    if value:
        cell.value = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", value)  # or it would be read as an escape
        cell.data_type = "s"  # never a formula


def _fill(
    sheet: "Worksheet", columns: dict[str, Names], group: Group, records: list[Record], language: Language
) -> None:
    from openpyxl.styles import Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    settings = {column: setting for setting in group.settings for column in setting.columns()}
    for position, (column, names) in enumerate(columns.items(), 1):
        letter, heading, setting = get_column_letter(position), named(names, language), settings.get(column)
        top = sheet.cell(1, position, heading)
        top.font = Font(bold=True, color="FFFFFF")
        top.fill = PatternFill("solid", fgColor="1F4E79" if position <= 5 else "66717E")  # the usual five stand out
        least = 16 if group.first else 30
        sheet.column_dimensions[letter].width = (setting and setting.column_width) or max(least, len(heading) + 3)
        for row, record in enumerate(records, 2):
            _put(sheet, row, position, record.get(column, ""))
        if setting and (offered := setting.drop_down(language)):
            choices = DataValidation(type="list", formula1=f'"{",".join(offered)}"', allow_blank=True)
            choices.add(f"{letter}2:{letter}{len(records) + 200}")
            sheet.add_data_validation(choices)
    sheet.freeze_panes = "B2" if group.first else "A2"
