"""A form as a workbook that its author can edit, and the empty one to start from."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from django.utils import translation
from django.utils.translation import gettext as _

from slots.authoring import cells
from slots.files import layout
from slots.spec import NO, NUMERIC, YES, Condition, FieldSpec, FieldType, FormSpec, Language, Option
from slots.vocabulary import BOOLEAN_NAMES, LOCALES

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

Record = dict[str, str | int]

_CELL = 8000  # characters before a list goes on in the next row; a cell holds 32,767
_WIDTHS = {"question": 36, "options": 30, "synonyms": 32, "ask_if": 22, "map": 18, "label": 18, "aliases": 16}
_SPARE_ROWS = 40


def write_workbook(spec: FormSpec) -> bytes:
    """The whole form but its secrets, with headings in the form's language."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for kind, records in _records(spec).items():
        _fill(book.create_sheet(layout.written(layout.SHEETS[kind], spec.language)), kind, records, spec.language)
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
            FieldSpec("", _("Time of day"), FieldType.CHOICE, _("Morning or afternoon?"), options=sessions),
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
        _("Short name: importing replaces the form of that name. Left empty, it is the file's name."),
        _("Only an administrator's import sets the webhook, WeCom and denylist exceptions. Secrets are never here."),
    ]


def _records(form: FormSpec) -> dict[str, list[Record]]:
    joiner = layout.JOINERS[form.language]
    settings = {
        "title": form.title,
        "slug": form.slug,
        "language": layout.written(layout.LANGUAGES[form.language], form.language),
        "triggers": cells.join_list(form.triggers, joiner),
        "url": form.action.url,
        "corp_id": form.wecom.corp_id if form.wecom else "",
        "agent_id": form.wecom.agent_id if form.wecom else "",
    }
    return {
        "fields": [record for field in form.fields for record in _field_records(form, field)],
        "settings": [
            {"setting": layout.written(layout.SETTINGS[key], form.language), "value": value}
            for key, value in settings.items()
        ],
        "handoff": [
            {
                "condition": condition_text(form, rule.condition, form.language),
                "keywords": cells.join_list(rule.keywords, joiner),
                "reason": rule.reason,
            }
            for rule in form.handoff
        ],
        "faqs": [{"questions": "\n".join(faq.questions), "answer": faq.answer} for faq in form.faqs],
        "allow": [{"kind": allowance.kind, "reason": allowance.reason} for allowance in form.allow],
    }


def _said(field: FieldSpec, value: str, language: Language) -> str:
    return BOOLEAN_NAMES[language][value] if field.type is FieldType.BOOLEAN else value


def condition_text(form: FormSpec, condition: Condition | None, language: Language) -> str:
    if condition is None:
        return ""
    tested = form.by_key[condition.field]
    values = [_said(tested, value, language) for value in condition.values]
    return cells.join_condition(tested.label, condition.op, values, layout.JOINERS[language])


def _batches(items: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for item in items:
        if batch and size + len(item) > _CELL:
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += len(item) + 2
    yield batch


def _field_records(form: FormSpec, field: FieldSpec) -> list[Record]:
    language, joiner = form.language, layout.JOINERS[form.language]
    values = [_said(field, option.value, language) for option in field.options]
    synonyms = [
        cells.join_pair(value, "=", option.synonyms, joiner)
        for value, option in zip(values, field.options, strict=True)
        if option.synonyms
    ]
    source = form.by_key[field.derive.source] if field.derive else field
    pairs = [
        cells.join_pair(_said(source, cause, language), "→", [_said(field, effect, language)])
        for cause, effect in (field.derive.pairs if field.derive else ())
    ]
    batches = list(_batches(values))
    records: list[Record] = [
        {
            "options": cells.join_list(options, joiner, options=len(batches) == 1),
            "synonyms": "\n".join(phrases),
            "map": "\n".join(mapped),
        }
        for options, phrases, mapped in zip_longest(batches, _batches(synonyms), _batches(pairs), fillvalue=())
    ]
    for column, bound in (("min", field.min), ("max", field.max)):
        native = bound and field.type in NUMERIC and re.fullmatch(r"-?\d{1,11}", bound)
        records[0][column] = int(native[0]) if native else bound or ""
    records[0] |= {
        "label": field.label,
        "type": layout.written(layout.TYPES[field.type], language),
        "question": field.question,
        "required": BOOLEAN_NAMES[language][YES if field.required else NO],
        "aliases": cells.join_list(field.aliases, joiner),
        "unit": field.unit,
        "ask_if": condition_text(form, field.ask_if, language),
        "derive": source.label if field.derive else "",
        "expires_after_days": field.expires_after_days or "",
        "remember": BOOLEAN_NAMES[language][YES] if field.remember else "",
        "key": field.key,
    }
    return records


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


def _fill(sheet: "Worksheet", kind: str, records: list[Record], language: Language) -> None:
    from openpyxl.styles import Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    yes_or_no = list(BOOLEAN_NAMES[language].values())
    types = [layout.written(names, language) for names in layout.TYPES.values()]
    lists = {"type": types, "required": yes_or_no, "remember": yes_or_no}
    spare: list[Record] = [{}] * (_SPARE_ROWS if kind == "fields" else 0)
    for position, (column, names) in enumerate(layout.COLUMNS[kind].items(), 1):
        letter, heading = get_column_letter(position), layout.written(names, language)
        top = sheet.cell(1, position, heading)
        top.font = Font(bold=True, color="FFFFFF")
        top.fill = PatternFill("solid", fgColor="1F4E79" if position <= 5 else "66717E")  # the usual five stand out
        width = _WIDTHS.get(column, max(12, len(heading) + 3)) if kind == "fields" else 30 if position == 1 else 50
        sheet.column_dimensions[letter].width = width
        for row, record in enumerate(records + spare, 2):
            _put(sheet, row, position, record.get(column, ""))
        if column in lists:
            choices = DataValidation(type="list", formula1=f'"{",".join(lists[column])}"', allow_blank=True)
            choices.add(f"{letter}2:{letter}{len(records) + 200}")
            sheet.add_data_validation(choices)
    sheet.freeze_panes = "B2" if kind == "fields" else "A2"
