"""A form from a workbook or a CSV file. What the file has no column or sheet for stays as it is stored."""

import re
import unicodedata
from pathlib import PureWindowsPath
from typing import Any

from django.utils.translation import gettext as _

from slots.authoring.keys import Keys
from slots.catalog import by_slug, former_fields
from slots.checks import MAX_FIELDS, FormError, Problem, checked
from slots.denylist import Denylist
from slots.document import Document, to_document
from slots.files.rows import Sheet, read_rows, refusal
from slots.files.tables import SETTINGS, find_tables
from slots.schema.fields import FIELD
from slots.schema.form import FORM, MAX_SLUG, tables
from slots.schema.parts import Path, did_you_mean, placed, same_name, shown
from slots.schema.shapes.typed import takes
from slots.schema.sheet import Book, Entry, Line, index, plain_heading
from slots.spec import FieldType, FormSpec
from slots.text import clean

_RUNNING_ON = ("options", "synonyms", "map")  # these may go on in rows without a field's name
_NEVER_DROPPED = (("rules",), ("limits",))  # the form would quietly take what it used to refuse


def read_sheet_form(name: str, content: bytes, denylist: Denylist, slug: str, alone: bool) -> FormSpec:
    headings = [heading for names in FIELD.columns().values() for heading in names]
    draft = _Draft(PureWindowsPath(name).stem, read_rows(name, content, headings), slug, alone)
    while True:
        try:
            spec = checked(draft.document, denylist)
        except FormError as error:
            if draft.drop_outdated(error.problems):
                continue
            raise FormError([*draft.book.problems, *map(draft.with_place, error.problems)]) from None
        if draft.book.problems:
            raise FormError(draft.book.problems)
        return spec


class _Draft:
    """The JSON document that the tables stand for, and the row that each part of it came from."""

    def __init__(self, stem: str, sheets: list[Sheet], slug: str, alone: bool) -> None:
        self.book = Book(decimal_comma=any(sheet.decimal_comma for sheet in sheets))
        self._places: dict[Path, str] = {}
        self._inherited: set[Path] = set()

        found = find_tables(sheets)
        settings = self._settings(found.get(SETTINGS, []))
        stem = unicodedata.normalize("NFC", clean(stem))
        slug = (
            slug or clean(settings.text("slug")) or re.sub(r"[^\w-]+", " ", stem).strip().replace(" ", "-")[:MAX_SLUG]
        )
        if stored := None if alone else by_slug(slug):
            self.document = to_document(stored.spec)
        else:
            wording = "".join(cell for sheet in sheets for row in sheet.rows for cell in row.cells)
            self.document = {"title": stem[:200], "language": "zh" if re.search("[\u3400-\u9fff]", wording) else "en"}
        self.document["fields"] = self._fields(found["fields"], stored.spec if stored else FORM.blank)
        title = settings.text("title") or self.document["title"]
        self.document |= FORM.from_cells(settings) | {"slug": slug, "title": title}
        for table in tables():
            if table.key not in found:
                self._inherited.add((table.key,))
            elif table.key != "fields":
                lines = found[table.key]
                self._places |= {(table.key, number): line.place for number, line in enumerate(lines)}
                self.document[table.key] = [table.group.from_cells(Entry([line], lines, self.book)) for line in lines]

    def with_place(self, problem: Problem) -> Problem:
        if problem.path[:1] in self._inherited:
            hint = _("It is saved with the form, and this file has no sheet for it. Change it in the editor first.")
            return Problem(problem.path, f"{problem.message} {hint}")
        return placed(self._places.get(problem.path[:2]) or self._places.get(problem.path[:1], ""), problem)

    def drop_outdated(self, problems: list[Problem]) -> bool:
        """Drops stored settings that no longer fit the file's fields, such as a handoff rule on a removed one."""
        paths = [problem.path for problem in problems if problem.path[:1] not in _NEVER_DROPPED]
        outdated: set[Any] = {path[:3] for path in paths} & self._inherited
        # A stage stays when only its message is outdated, since tickets are in it.
        outdated |= {path[: 3 if path[0] == "stages" else 2] for path in paths if path[:1] in self._inherited}
        for *parents, last in sorted((path for path in outdated if len(path) > 1), reverse=True):
            holder = self.document
            for step in parents:
                holder = holder[step]
            del holder[last]
        self._inherited -= outdated
        return bool(outdated)

    def _settings(self, lines: list[Line]) -> Entry:
        """The settings sheet, turned on its side."""
        known, cells = index(FORM.columns()), dict[str, str]()
        entry = Entry([Line("", cells)], [], self.book)
        for line in lines:
            name, value = line.cells["setting"], line.cells["value"]
            if column := known.get(plain_heading(name)):
                cells[column] = value
                key = next(setting.key for setting in FORM.settings if column in setting.columns())
                self._places |= {(key,): line.place, (key, column): line.place}
            elif value:
                hint = did_you_mean(name, (each for names in FORM.columns().values() for each in names))
                entry.complain(_("There is no setting called “%s”.") % shown(name) + hint, line)
        return entry

    def _fields(self, lines: list[Line], stored: FormSpec) -> list[Document]:
        groups: list[list[Line]] = []
        for line in lines:
            if groups and all(column in _RUNNING_ON for column, text in line.cells.items() if text):
                groups[-1].append(line)
            else:
                groups.append([line])
        if len(groups) > MAX_FIELDS:
            raise refusal(_("A form has at most %d fields.") % MAX_FIELDS, groups[MAX_FIELDS][0].place)
        entries = [Entry(group, lines, self.book) for group in groups]
        given = Keys(stored, [entry.text("key") for entry in entries], lambda: former_fields(stored.slug))
        keys = [entry.text("key") or given.for_label(clean(entry.text("label"))) for entry in entries]
        # A condition may still use the old name of a renamed field.
        self.book.keys = {same_name(old.label): old.key for old in stored.fields if old.key in keys}
        self.book.keys |= {same_name(clean(entry.text("label"))): key for entry, key in zip(entries, keys, strict=True)}

        before, fields = {old["key"]: old for old in self.document.get("fields", [])}, []
        for number, (entry, key) in enumerate(zip(entries, keys, strict=True)):
            self._places["fields", number] = entry.lines[0].place
            field = FIELD.from_cells(entry) | {"key": key}
            listed = field.setdefault("options", []) or field.get("list")
            field.setdefault("type", FieldType.CHOICE if listed else FieldType.TEXT)
            if key in before:
                self._inherit(number, field, before[key], entry)
            fields.append(field)
        return fields

    def _inherit(self, number: int, field: Document, old: Document, entry: Entry) -> None:
        for setting in old.keys() - {"type"}:
            if not entry.has(setting):
                field[setting] = old[setting]
                self._inherited.add(("fields", number, setting))
        boolean, listed = takes(old["type"], "phrases"), takes(old["type"], "options")
        if not entry.has("type") and (boolean or listed == bool(field["options"] or field.get("list"))):
            field["type"] = old["type"]
        if not entry.has("synonyms"):
            known = {option["value"]: option["synonyms"] for option in old.get("options", [])}
            if boolean and field["type"] == old["type"] and known:
                field["options"] = old["options"]
            for option in field["options"]:
                option["synonyms"] = known.get(option["value"], [])
