"""Settings that stand alone: text, a list of phrases, a flag, a number of days, one of a few values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from slots.authoring import cells, phrases
from slots.document import Document
from slots.schema.inputs import Inputs, Reading, Row, Showing
from slots.schema.parts import MAX_NAME, Part, Path, did_you_mean, page_language, shown
from slots.schema.setting import Facts, Scope, Setting
from slots.schema.sheet import Cells, Entry, Pen, index, plain_heading
from slots.spec import NO, YES, Language
from slots.text import fold
from slots.vocabulary import BOOLEAN_NAMES, Names, named

MAX_DAYS = 36_500
TICKED = "on"  # what a browser sends for a ticked box

_TICKS = {"√", "✓", "✔", "☑", "✅", "*", "●"}
_YES = {"是", "必填", "必须", "必选", "要", "需要", "对", "yes", "y", "true", "t", "1", "required", *_TICKS}
_NO = {"否", "不", "不是", "选填", "可选", "非必填", "不必填", "no", "n", "false", "f", "0", "optional", "×", "✗", "✘"}


@dataclass(frozen=True, kw_only=True)
class Text(Setting):
    limit: int = MAX_NAME
    rows: int = 0  # with any, it may hold line breaks
    pattern: tuple[str, Any] | None = None  # what it must match, and the message if it does not
    attrs: Mapping[str, Any] = field(default_factory=dict)  # of its input

    def check(self, part: Part, record: Any, scope: Scope) -> str:
        text = part.text(self.key, self.limit, required=self.required, lines=bool(self.rows))
        if self.pattern and (text or not self.required) and not re.fullmatch(self.pattern[0], text):
            part.complain(self.key, str(self.pattern[1]).replace("%s", shown(text)))
        return text

    def inputs(self) -> dict[str, forms.Field]:
        widget = forms.Textarea({"rows": self.rows, **self.attrs}) if self.rows else forms.TextInput(dict(self.attrs))
        return {self.name: self.control(widget)}


@dataclass(frozen=True)
class Secret(Text):
    """It is never shown, and an empty input keeps the stored one. Its attribute is declared with `repr=False`."""

    def facts(self, record: Any, pen: Pen) -> Facts:
        return {}

    def to_inputs(self, record: Any, showing: Showing) -> Inputs:
        return {}


@dataclass(frozen=True, kw_only=True)
class Phrases(Setting):
    one_a_line: bool = False  # for phrases that hold commas
    attrs: Mapping[str, Any] = field(default_factory=dict)

    def check(self, part: Part, record: Any, scope: Scope) -> tuple[str, ...]:
        return part.phrases(self.key, required=self.required)

    def to_cells(self, record: Any, pen: Pen) -> Cells:
        texts = self.of(record)
        return {self.key: "\n".join(texts) if self.one_a_line else cells.join_list(texts, pen.joiner)}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        text = entry.text(self.key)
        return {self.key: text.split("\n") if self.one_a_line else cells.split_list(text)}

    def facts(self, record: Any, pen: Pen) -> Facts:
        return {self.title(pen.language): list(self.of(record))}

    def inputs(self) -> dict[str, forms.Field]:
        widget = forms.Textarea({"rows": 2}) if self.one_a_line else forms.TextInput(dict(self.attrs))
        return {self.name: self.control(widget)}

    def to_inputs(self, record: Any, showing: Showing) -> Inputs:
        return {self.name: ("\n".join if self.one_a_line else phrases.join)(self.of(record))}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        return {self.key: row.text(self.name).split("\n") if self.one_a_line else row.phrases(self.name)}


@dataclass(frozen=True, kw_only=True)
class Flag(Setting):
    """In the editor a tick always means the opposite of the default."""

    default: bool = False

    def check(self, part: Part, record: Any, scope: Scope) -> bool:
        return part.flag(self.key, default=self.default)

    def drop_down(self, language: Language) -> list[str]:
        return list(BOOLEAN_NAMES[language].values())

    def to_cells(self, record: Any, pen: Pen) -> Cells:
        said = BOOLEAN_NAMES[pen.language][YES if self.of(record) else NO]
        return {self.key: said if self.of(record) or self.default else ""}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        if not (text := entry.given(self.key)):
            marks = self.default and {line.cells[self.key] for line in entry.table} - {""}
            return {self.key: self.default and not (marks and marks <= _TICKS)}  # among ticks, no tick means no
        if fold(text) not in _YES | _NO:
            entry.complain(_("“%s” is neither yes nor no. Write 是 or 否 (Yes or No).") % shown(text))
        return {self.key: fold(text) in _YES}

    def facts(self, record: Any, pen: Pen) -> Facts:
        return {self.title(pen.language): BOOLEAN_NAMES[pen.language][YES if self.of(record) else NO]}

    def inputs(self) -> dict[str, forms.Field]:
        return {self.name: self.control(forms.CheckboxInput())}

    def to_inputs(self, record: Any, showing: Showing) -> Inputs:
        return {self.name: TICKED if self.of(record) != self.default else ""}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        return {self.key: row[self.name].data != self.default}


@dataclass(frozen=True)
class Days(Setting):
    def check(self, part: Part, record: Any, scope: Scope) -> int | None:
        days = part.data.get(self.key)
        if isinstance(days, int | float) and not isinstance(days, bool) and 1 <= days <= MAX_DAYS and days == int(days):
            return int(days)
        if part.has(self.key):
            message = _("The days until an answer expires must be a whole number from 1 to %d, or left empty.")
            part.complain(self.key, message % MAX_DAYS)
        return None

    def _number(self, text: str) -> Document:
        whole = re.fullmatch(r"(\d{1,9})(?:\.0+)? *(?:天|days?)?", fold(text))
        return {self.key: int(whole[1]) if whole else text}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        return self._number(entry.given(self.key))

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        return self._number(row.text(self.name))


@dataclass(frozen=True, kw_only=True)
class OneOf(Setting):
    """`values` has the names of each value. The first value is the default, unless one is `required`."""

    values: Mapping[Any, Names] = field(default_factory=dict)

    def choices(self) -> Mapping[Any, Names]:
        return self.values

    def check(self, part: Part, record: Any, scope: Scope) -> Any:
        text, spellings = part.text(self.key, required=self.required), self._spellings()
        if text and plain_heading(text) not in spellings:
            offered = self.drop_down("en" if text.isascii() else "zh")
            hint = did_you_mean(text, offered) or " " + _("These are allowed: %s.") % ", ".join(offered)
            names = {"name": part.names[self.key], "text": shown(text)}
            part.complain(self.key, _("“%(name)s” cannot be “%(text)s”.") % names + hint)
        return spellings.get(plain_heading(text), None if self.required else next(iter(self.choices())))

    def _spellings(self) -> dict[str, Any]:
        return index({value: (*names, value) for value, names in self.choices().items()})

    def drop_down(self, language: Language) -> list[str]:
        return [named(names, language) for names in self.choices().values()]

    def to_cells(self, record: Any, pen: Pen) -> Cells:
        return {self.key: named(self.choices()[self.of(record)], pen.language)}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        text = entry.given(self.key)
        return {self.key: self._spellings().get(plain_heading(text), text)} if text else {}

    def offered(self) -> list[tuple[str, Any]]:
        return [(value, named(names, page_language())) for value, names in self.choices().items()]

    def inputs(self) -> dict[str, forms.Field]:
        return {self.name: self.control(forms.Select(choices=self.offered()))}
