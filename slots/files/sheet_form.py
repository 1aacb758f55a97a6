"""A form from a workbook or a CSV file. What the file has no column or sheet for stays as it is stored."""

import re
import unicodedata
from pathlib import PureWindowsPath
from typing import Any

from django.utils.translation import gettext as _

from slots.authoring import cells
from slots.authoring.suggest import new_key
from slots.catalog import by_slug
from slots.checks import MAX_FIELDS, MAX_SLUG, FormError, Problem, checked
from slots.checks.fields import same_name
from slots.checks.literals import canonical
from slots.checks.parts import Path, did_you_mean, shown
from slots.denylist import Denylist
from slots.document import Document, to_document
from slots.files import layout
from slots.files.rows import Sheet, placed, plain_heading, read_rows, refusal
from slots.files.tables import Line, find_tables
from slots.spec import FieldSpec, FieldType, FormSpec
from slots.text import clean, fold

_TICKS = {"√", "✓", "✔", "☑", "✅", "*", "●"}
_YES = {"是", "必填", "必须", "必选", "要", "需要", "对", "yes", "y", "true", "t", "1", "required", *_TICKS}
_NO = {"否", "不", "不是", "选填", "可选", "非必填", "不必填", "no", "n", "false", "f", "0", "optional", "×", "✗", "✘"}
_NOTHING = {"-", "--", "—", "——", "/", "无", "n/a"}  # what people put in a cell that does not apply
_RUNNING_ON = ("options", "synonyms", "map")  # these may go on in rows without a field's name
_TYPES, _SETTINGS, _LANGUAGES = map(layout.index, (layout.TYPES, layout.SETTINGS, layout.LANGUAGES))


def read_sheet_form(name: str, content: bytes, denylist: Denylist) -> FormSpec:
    headings = [heading for names in layout.COLUMNS["fields"].values() for heading in names]
    draft = _Draft(PureWindowsPath(name).stem, read_rows(name, content, headings))
    while True:
        try:
            spec = checked(draft.document, denylist)
        except FormError as error:
            if draft.drop_outdated(error.problems):
                continue
            raise FormError([*draft.problems, *map(draft.with_place, error.problems)]) from None
        if draft.problems:
            raise FormError(draft.problems)
        return spec


class _Draft:
    """The JSON document that the tables stand for, and the row that each part of it came from."""

    def __init__(self, stem: str, sheets: list[Sheet]) -> None:
        self.problems: list[Problem] = []
        self._places: dict[Path, str] = {}
        self._inherited: set[Path] = set()
        self._keys: dict[str, str] = {}

        tables = find_tables(sheets)
        settings = self._settings(tables.get("settings", []))
        stem = unicodedata.normalize("NFC", clean(stem))
        slug = settings.get("slug") or re.sub(r"[^\w-]+", " ", stem).strip().replace(" ", "-")[:MAX_SLUG]
        stored = by_slug(clean(slug))
        self.document: Document = to_document(stored.spec) if stored else {"slug": slug, "title": stem[:200]}
        self.document["fields"] = self._fields(tables["fields"], self.document.get("fields", []))
        if not stored:
            wording = "".join(cell for sheet in sheets for row in sheet.rows for cell in row.cells)
            self.document["language"] = "zh" if re.search("[\u3400-\u9fff]", wording) else "en"
        self._apply(settings)
        for kind, read in (("handoff", self._rule), ("faqs", _faq), ("allow", _allowance)):
            if kind in tables:
                self._places |= {(kind, number): line.place for number, line in enumerate(tables[kind])}
                self.document[kind] = [read(line) for line in tables[kind]]
            elif kind in self.document:
                self._inherited.add((kind,))

    def with_place(self, problem: Problem) -> Problem:
        return placed(self._places.get(problem.path[:2]) or self._places.get(problem.path[:1], ""), problem)

    def drop_outdated(self, problems: list[Problem]) -> bool:
        """Drops stored settings that no longer fit the file's fields, such as a rule on a removed one."""
        outdated: set[Any] = {problem.path[:2] for problem in problems if problem.path[:1] in self._inherited}
        outdated |= {problem.path[:3] for problem in problems} & self._inherited
        for *parents, last in sorted((path for path in outdated if len(path) > 1), reverse=True):
            holder = self.document
            for step in parents:
                holder = holder[step]
            del holder[last]
        self._inherited -= outdated
        return bool(outdated)

    def _complain(self, line: Line, message: str) -> None:
        self.problems.append(placed(line.place, Problem((), message)))

    def _settings(self, lines: list[Line]) -> dict[str, str]:
        settings: dict[str, str] = {}
        for line in lines:
            name, value = line.cells["setting"], line.cells["value"]
            if key := _SETTINGS.get(plain_heading(name)):
                settings[key] = value
                self._places[("action",) if key == "url" else ("wecom", key) if "_id" in key else (key,)] = line.place
            elif value:
                hint = did_you_mean(name, (each for names in layout.SETTINGS.values() for each in names))
                self._complain(line, _("There is no setting called “%s”.") % shown(name) + hint)
        return settings

    def _apply(self, settings: dict[str, str]) -> None:
        if title := settings.get("title"):
            self.document["title"] = title
        if language := settings.get("language"):
            self.document["language"] = _LANGUAGES.get(plain_heading(language), language)
        if "triggers" in settings:
            self.document["triggers"] = cells.split_list(settings["triggers"])
        if "url" in settings:
            self.document["action"] = settings["url"] and {"type": "webhook", "url": settings["url"]}
        if "corp_id" in settings:
            self.document["wecom"] = {key: settings[key] for key in ("corp_id", "agent_id") if settings.get(key)}

    def _fields(self, lines: list[Line], stored: list[Document]) -> list[Document]:
        groups: list[list[Line]] = []
        for line in lines:
            if groups and all(column in _RUNNING_ON for column, text in line.cells.items() if text):
                groups[-1].append(line)
            else:
                groups.append([line])
        if len(groups) > MAX_FIELDS:
            raise refusal(_("A form has at most %d fields.") % MAX_FIELDS, groups[MAX_FIELDS][0].place)

        # A field keeps its key, so that open tickets keep their values; and no new field gets a removed one's.
        by_key, old_keys = {old["key"]: old for old in stored}, {same_name(old["label"]): old["key"] for old in stored}
        keys = [group[0].cells.get("key", "") for group in groups]
        for number, (line, *_rest) in enumerate(groups):
            label = clean(line.cells["label"])
            old_key = old_keys.get(same_name(label))
            if not keys[number]:
                keys[number] = old_key if old_key and old_key not in keys else new_key(label, {*keys, *by_key})
            self._keys.setdefault(same_name(label), keys[number])
            self._places["fields", number] = line.place
        # A condition may still use the old name of a renamed field.
        self._keys = {label: key for label, key in old_keys.items() if key in keys} | self._keys

        marks = {line.cells.get("required", "") for line in lines} - {""}
        ticked = bool(marks) and marks <= _TICKS  # then a row without a tick is optional
        fields = [self._field(group, key, ticked) for group, key in zip(groups, keys, strict=True)]
        for number, (field, group) in enumerate(zip(fields, groups, strict=True)):
            if field["key"] in by_key:
                self._inherit(number, field, by_key[field["key"]], set(group[0].cells))
        return fields

    def _field(self, group: list[Line], key: str, ticked: bool) -> Document:
        line = group[0]
        given = {column: text for column, text in line.cells.items() if text}
        field: Document = {"key": key, "label": line.cells["label"]}
        field |= {column: given[column] for column in ("question", "unit") if column in given}
        given = {column: text for column, text in given.items() if fold(text) not in _NOTHING or column == "derive"}
        field |= {column: given[column] for column in ("min", "max") if column in given}
        field["aliases"] = cells.split_list(line.cells.get("aliases", ""))
        field["required"] = self._flag(line, given.get("required"), default=not ticked)
        field["remember"] = self._flag(line, given.get("remember"), default=False)
        if days := given.get("expires_after_days"):
            whole = re.fullmatch(r"(\d{1,9})(?:\.0+)? *(?:天|days?)?", fold(days))
            field["expires_after_days"] = int(whole[1]) if whole else days
        if "ask_if" in given:
            field["ask_if"] = self._condition(line, given["ask_if"])
        pairs = [(name, cells.unquote(value)) for _line, name, value in self._pairs(group, "map")]
        if len(set(pairs)) > len(dict(pairs)):
            self._complain(line, _("The mapping gives one value two results. Keep one."))
        if pairs or fold(given.get("derive", "-")) not in _NOTHING:
            field["derive"] = {"from": self._key(given.get("derive", "")), "map": dict(pairs)}
        kind = _TYPES.get(plain_heading(given["type"]), given["type"]) if "type" in given else None
        field["options"] = self._options(group, kind)
        field["type"] = kind or (FieldType.CHOICE if field["options"] else FieldType.TEXT)
        if kind and kind not in layout.TYPES:
            names = [layout.written(names, "en" if kind.isascii() else "zh") for names in layout.TYPES.values()]
            hint = " " + _("These are allowed: %s.") % ", ".join(names)
            self._complain(line, _("There is no type called “%s”.") % shown(kind) + hint)
            field["type"] = FieldType.CHOICE if field["options"] else FieldType.TEXT
        return field

    def _options(self, group: list[Line], kind: str | None) -> list[Document]:
        texts = [text for line in group if (text := line.cells.get("options"))]
        if len(texts) == 1 and fold(texts[0]) in _NOTHING and kind not in (FieldType.CHOICE, FieldType.MULTICHOICE):
            texts = []
        split = cells.split_options if len(texts) == 1 else cells.split_list
        options: list[Document] = [{"value": value, "synonyms": []} for text in texts for value in split(text)]
        boolean = FieldSpec("", "", FieldType.BOOLEAN) if kind == FieldType.BOOLEAN else None

        def same(value: str) -> str:
            return (boolean and canonical(boolean, value)) or fold(value)

        by_value = {same(option["value"]): option for option in options}
        for line, value, synonyms in self._pairs(group, "synonyms"):
            if boolean and same(value) not in by_value:
                options.append(by_value.setdefault(same(value), {"value": value, "synonyms": []}))
            if same(value) in by_value:
                by_value[same(value)]["synonyms"] += cells.split_list(synonyms)
            else:
                message = _("“%s” has synonyms but is not one of the options. Add it, or remove its synonyms.")
                self._complain(line, message % shown(value))
        return options

    def _inherit(self, number: int, field: Document, old: Document, columns: set[str]) -> None:
        for setting in old.keys() - columns - {"type"}:
            field[setting] = old[setting]
            self._inherited.add(("fields", number, setting))
        listed = old["type"] in (FieldType.CHOICE, FieldType.MULTICHOICE)
        if "type" not in columns and (old["type"] == FieldType.BOOLEAN or listed == bool(field["options"])):
            field["type"] = old["type"]
        if "synonyms" not in columns:
            known = {option["value"]: option["synonyms"] for option in old.get("options", [])}
            if field["type"] == old["type"] == FieldType.BOOLEAN and known:
                field["options"] = old["options"]
            for option in field["options"]:
                option["synonyms"] = known.get(option["value"], [])

    def _key(self, name: str) -> str:
        return self._keys.get(same_name(clean(name)), name)

    def _flag(self, line: Line, text: str | None, *, default: bool) -> bool:
        if text and fold(text) not in _YES | _NO:
            self._complain(line, _("“%s” is neither yes nor no. Write 是 or 否 (Yes or No).") % shown(text))
        return fold(text) in _YES if text else default

    def _pairs(self, group: list[Line], column: str) -> list[tuple[Line, str, str]]:
        pairs = []
        for line in group:
            for text in cells.pair_lines(line.cells.get(column, "")):
                if pair := cells.split_pair(text):
                    pairs.append((line, *pair))
                elif fold(text) not in _NOTHING:
                    message = _("“%s” is not a pair. Write one a line, like this: Laptop = notebook.")
                    self._complain(line, message % shown(text))
        return pairs

    def _condition(self, line: Line, text: str) -> Document | None:
        if found := cells.split_condition(text):
            return {"field": self._key(found[0]), "op": found[1].value, "value": found[2]}
        self._complain(line, _("“%s” is not a condition. Write it like this: Guests > 30.") % shown(text))
        return None

    def _rule(self, line: Line) -> Document:
        rule = {"keywords": cells.split_list(line.cells.get("keywords", "")), "reason": line.cells.get("reason")}
        if text := line.cells.get("condition"):
            return rule | (self._condition(line, text) or {"keywords": [text[:100]]})  # complained of once is enough
        return rule


def _faq(line: Line) -> Document:
    """Questions hold commas, so only a new line parts them."""
    return {"questions": line.cells["questions"].split("\n"), "answer": line.cells["answer"]}


def _allowance(line: Line) -> Document:
    return dict(line.cells)
