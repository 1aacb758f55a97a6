"""What a setting works with when it is written to, or read from, the cells of a form's sheet."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from slots.authoring import cells
from slots.schema.parts import Problem, placed, same_name, shown
from slots.spec import Condition, FieldSpec, FieldType, FormSpec, Language
from slots.text import clean, fold
from slots.vocabulary import BOOLEAN_NAMES, JOINERS, Names

Cells = dict[str, str | int | list[str]]  # by column; a list runs on down the next rows

_NOTHING = {"-", "--", "—", "——", "/", "无", "n/a"}  # what people put in a cell that does not apply
_CELL = 8000  # characters before a list goes on in the next row; a cell holds 32,767


def plain_heading(text: str) -> str:
    """Equal for headings that differ only in case, spaces, marks or a note in brackets."""
    return re.sub(r"\([^()]*\)|[\W_]", "", fold(text[:200]))


def index(table: Mapping[str, Names]) -> dict[str, str]:
    """From each spelling, as `plain_heading` gives it, to its key."""
    return {plain_heading(name): key for key, names in table.items() for name in names}


def is_nothing(text: str) -> bool:
    return not text or fold(text) in _NOTHING


def batches(items: Sequence[str]) -> list[list[str]]:
    """The items, as many to a cell as it should hold."""
    found: list[list[str]] = [[]]
    size = 0
    for item in items:
        if found[-1] and size + len(item) > _CELL:
            found.append([])
            size = 0
        found[-1].append(item)
        size += len(item) + 2
    return found


@dataclass(frozen=True)
class Pen:
    """Writes parts of `form` for people who read `language`."""

    form: FormSpec
    language: Language

    @property
    def joiner(self) -> str:
        return JOINERS[self.language]

    def value(self, of: FieldSpec, value: str) -> str:
        return BOOLEAN_NAMES[self.language][value] if of.type is FieldType.BOOLEAN else value

    def condition(self, condition: Condition | None) -> str:
        if condition is None:
            return ""
        tested = self.form.by_key[condition.field]
        values = [self.value(tested, value) for value in condition.values]
        return cells.join_condition(tested.label, condition.op, values, self.joiner)


@dataclass(frozen=True)
class Line:
    """A row's cells by column. It has a key for each column that the table has."""

    place: str
    cells: dict[str, str]


@dataclass
class Book:
    """What all the entries of one file share."""

    keys: dict[str, str] = field(default_factory=dict)  # of the fields, by `same_name` of their labels
    problems: list[Problem] = field(default_factory=list)
    decimal_comma: bool = False  # 2.500 may mean 2500 here

    def key_of(self, label: str, otherwise: str | None = None) -> str:
        return self.keys.get(same_name(clean(label)), label if otherwise is None else otherwise)


@dataclass(frozen=True)
class Entry:
    """One record in a table: its line, and those that its lists run on into."""

    lines: Sequence[Line]
    table: Sequence[Line]
    book: Book

    def has(self, column: str) -> bool:
        return column in self.lines[0].cells

    def text(self, column: str) -> str:
        return self.lines[0].cells.get(column, "")

    def given(self, column: str) -> str:
        """Like `text`, where a dash or 无 counts as empty."""
        return "" if is_nothing(self.text(column)) else self.text(column)

    def complain(self, message: str, line: Line | None = None) -> None:
        self.book.problems.append(placed((line or self.lines[0]).place, Problem((), message)))

    def pairs(self, column: str) -> list[tuple[Line, str, str]]:
        pairs = []
        for line in self.lines:
            for text in cells.pair_lines(line.cells.get(column, "")):
                if pair := cells.split_pair(text):
                    pairs.append((line, *pair))
                elif not is_nothing(text):
                    message = _("“%s” is not a pair. Write one a line, like this: Laptop = notebook.")
                    self.complain(message % shown(text), line)
        return pairs

    def value(self, text: str) -> str:
        """A bound or a compared value. It is refused where its mark could part either thousands or decimals."""
        if self.book.decimal_comma and (found := re.fullmatch(r"(-?[1-9]\d{0,2})[.,](\d{3})", text)):
            message = _(
                "“%(text)s” can be read in two ways in a file with semicolons. Write %(whole)s, or %(fraction)s."
            )
            fraction = (
                f"{found[1]}.{found[2]}".rstrip("0").rstrip(".") if text[-1] == "0" else f"{found[1]}.{found[2]}0"
            )
            self.complain(message % {"text": text, "whole": found[1] + found[2], "fraction": fraction})
        return text
