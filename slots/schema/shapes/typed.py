"""A field's type, and the settings that depend on it: options and bounds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from slots.authoring import cells, phrases
from slots.document import Document
from slots.fieldtypes import kinds
from slots.schema.inputs import Inputs, Reading, Row, Showing
from slots.schema.literals import canonical, literal
from slots.schema.parts import Part, Path, shown, type_title
from slots.schema.setting import Facts, Group, Scope, Setting
from slots.schema.shapes.plain import OneOf, Phrases, Text
from slots.schema.sheet import Cells, Entry, Pen, batches, is_nothing
from slots.spec import NO, NUMERIC, TODAY, YES, FieldSpec, FieldType, Option, amount_field
from slots.text import fold
from slots.vocabulary import Names, named

MAX_OPTIONS = 1000
_TODAY = (TODAY, "今天", "今日", "当天")
_SYNONYMS = ("同义词", "Synonyms")


def takes(kind: str | None, setting: str) -> bool:
    return kind in kinds() and setting in kinds()[str(kind)].takes


@dataclass(frozen=True)
class Type(OneOf):
    """An unknown type is None in the field that is being checked."""

    def choices(self) -> Mapping[Any, Names]:
        return {kind.type: (*kind.names, *kind.titles) for kind in kinds().values()}

    def offered(self) -> list[tuple[str, Any]]:
        return [(name, type_title(name)) for name in kinds()]

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        return {self.key: row.type}


@dataclass(frozen=True)
class Amounts(OneOf):
    """Whether the lines of an items field have quantities or sums of money."""

    def check(self, part: Part, record: FieldSpec, scope: Scope) -> str:
        amounts: str = super().check(part, record, scope)
        if amounts and record.type in kinds() and not takes(record.type, "amounts"):
            message = _("A field of type “%s” has no items, so none can have an amount. Change its type.")
            part.complain(self.key, message % type_title(record.type))
        return amounts

    def to_cells(self, record: FieldSpec, pen: Pen) -> Cells:
        return super().to_cells(record, pen) if record.amounts else {self.key: ""}


@dataclass(frozen=True)
class Bound(Setting):
    def check(self, part: Part, record: FieldSpec, scope: Scope) -> str | None:
        if not part.has(self.key) or record.type not in kinds():
            return None
        if not takes(record.type, "bounds"):
            message = _("A field of type “%s” has no minimum or maximum. Only numbers, money, dates and times do.")
            part.complain(self.key, message % type_title(record.type))
            return None
        given, dated = part.data[self.key], record.type in (FieldType.DATE, FieldType.DATETIME)
        if dated and isinstance(given, str) and fold(given).strip() in _TODAY:
            return TODAY
        return literal(part, (self.key,), given, amount_field(record), whole_day=True)

    def to_cells(self, record: FieldSpec, pen: Pen) -> Cells:
        bound = self.of(record) or ""
        return {
            self.key: int(bound)
            if amount_field(record).type in NUMERIC and re.fullmatch(r"-?\d{1,11}", bound)
            else bound
        }

    def from_cells(self, entry: Entry, document: Document) -> Document:
        text = entry.value(entry.given(self.key))
        return {self.key: re.sub(r"^(-?\d+),(\d+)$", r"\1.\2", text) if entry.book.decimal_comma else text}

    def to_inputs(self, record: FieldSpec, showing: Showing) -> Inputs:
        return {self.name: _("today") if self.of(record) == TODAY else self.of(record)}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        text = row.text(self.name)
        return {self.key: text if fold(text) in _TODAY else reading.typed(row.type, text)}


_OPTION = Group(
    Option(""),
    [
        Text("value", label=gettext_lazy("Option"), attrs={"placeholder": gettext_lazy("Option")}),
        Phrases(
            "synonyms",
            label=gettext_lazy("Other ways to say it"),
            attrs={"placeholder": gettext_lazy("Other ways to say it, with commas between")},
        ),
    ],
    template="editor/_option.html",
    movable=True,
)


def _words(field: FieldSpec, answer: str) -> list[str]:
    """The phrases that mean `answer` to a yes-or-no field."""
    return [word for option in field.options if option.value == answer for word in option.synonyms]


@dataclass(frozen=True)
class Options(Setting):
    """A choice's options with their synonyms. On a yes-or-no field they carry the phrases for each answer."""

    template = "editor/_options.html"

    def check(self, part: Part, record: FieldSpec, scope: Scope) -> tuple[Option, ...]:
        listed, boolean = takes(record.type, "options"), takes(record.type, "phrases")
        if not listed and not boolean:
            if part.has(self.key) and record.type in kinds():
                message = _("A field of type “%s” has no options. Remove them, or make it a choice.")
                part.complain(self.key, message % type_title(record.type))
            return ()
        if listed and not part.has(self.key) and not part.has("list"):
            part.complain(self.key, _("There are no options to choose from. Add some, or make it a text field."))
        options: dict[str, Option] = {}
        for number, item in enumerate(part.items(self.key, MAX_OPTIONS)):
            entry = part.part_at((self.key, number), {"value": item} if isinstance(item, str | int | float) else item)
            if entry is None:
                continue
            entry.only("value", "synonyms")
            given = entry.data.get("value")
            value = literal(entry, ("value",), given, record) if boolean else entry.text("value", required=True)
            synonyms = entry.phrases("synonyms")
            if value and fold(value) in options:
                entry.complain("value", _("The option “%s” is there twice. Remove one.") % shown(value))
            elif value:
                options[fold(value)] = Option(value, synonyms)
        return tuple(options.values())

    def columns(self) -> dict[str, Names]:
        return {self.key: self.headings, "synonyms": _SYNONYMS}

    def to_cells(self, record: FieldSpec, pen: Pen) -> Cells:
        said = {pen.value(record, option.value): option.synonyms for option in record.options}
        synonyms = [cells.join_pair(value, "=", words, pen.joiner) for value, words in said.items() if words]
        lists = batches(list(said))
        return {
            self.key: [cells.join_list(values, pen.joiner, options=len(lists) == 1) for values in lists],
            "synonyms": ["\n".join(lines) for lines in batches(synonyms)],
        }

    def from_cells(self, entry: Entry, document: Document) -> Document:
        kind = document.get("type")
        texts = [text for line in entry.lines if (text := line.cells.get(self.key))]
        if len(texts) == 1 and is_nothing(texts[0]) and not takes(kind, "options"):
            texts = []
        split = cells.split_options if len(texts) == 1 else cells.split_list
        options: list[Document] = [{"value": value, "synonyms": []} for text in texts for value in split(text)]
        boolean = FieldSpec("", "", FieldType.BOOLEAN) if takes(kind, "phrases") else None

        def same(value: str) -> str:
            return (boolean and canonical(boolean, value)) or fold(value)

        by_value = {same(option["value"]): option for option in options}
        for line, value, synonyms in entry.pairs("synonyms"):
            if boolean and same(value) not in by_value:
                options.append(by_value.setdefault(same(value), {"value": value, "synonyms": []}))
            if same(value) in by_value:
                by_value[same(value)]["synonyms"] += cells.split_list(synonyms)
            else:
                message = _("“%s” has synonyms but is not one of the options. Add it, or remove its synonyms.")
                entry.complain(message % shown(value), line)
        return {self.key: options}

    def facts(self, record: FieldSpec, pen: Pen) -> Facts:
        synonyms = [f"{pen.value(record, each.value)} = {word}" for each in record.options for word in each.synonyms]
        values = [each.value for each in record.options if takes(record.type, "options")]
        return {self.title(pen.language): values, named(_SYNONYMS, pen.language): synonyms}

    def inputs(self) -> dict[str, forms.Field]:
        hint = _("Besides a plain yes or no. Put commas between them.")
        return {
            "yes_words": forms.Field(label=_("Phrases that mean yes"), help_text=hint, required=False),
            "no_words": forms.Field(label=_("Phrases that mean no"), required=False),
        }

    def lists(self) -> dict[str, Group]:
        return {self.name: _OPTION}

    def to_inputs(self, record: FieldSpec, showing: Showing) -> Inputs:
        if takes(record.type, "phrases"):
            return {f"{answer}_words": phrases.join(_words(record, answer)) for answer in (YES, NO)}
        return {self.name: {f"o{n}": _OPTION.to_inputs(option, showing) for n, option in enumerate(record.options)}}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        if takes(row.type, "options") and row.text("list"):  # its own options are hidden once a list is picked
            return {self.key: []}
        if takes(row.type, "options"):
            reading.places[*path, self.key] = row, "type"
            rows = enumerate(row.used(self.name))
            return {self.key: [reading.read(option, (*path, self.key, number)) for number, option in rows]}
        if not takes(row.type, "phrases"):
            return {}
        words, before = {answer: row.phrases(f"{answer}_words") for answer in (YES, NO)}, reading.before(row)
        listed = [answer for answer in words if words[answer]]
        if before and all(words[answer] == _words(before, answer) for answer in words):
            listed = [option.value for option in before.options]
        return {self.key: [{"value": answer, "synonyms": words[answer]} for answer in listed]}
