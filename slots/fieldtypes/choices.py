"""One option, several options, and yes or no."""

import datetime as dt
import re
from collections.abc import Sequence
from typing import ClassVar

from slots.fieldtypes import FieldKind
from slots.spec import NO, YES, FieldSpec, FieldType, Language, join_options, split_options
from slots.text import fold
from slots.values import parsing
from slots.vocabulary import BOOLEAN_NAMES, JOINERS, Names

_MARKS = re.compile(r"[\W_]")


def _is_option(field: FieldSpec, value: str) -> bool:
    return any(option.value == value for option in field.options)


def _namesake(field: FieldSpec, text: str) -> str | None:
    """A name of a list with another cell of its row, as in 周禾（销售部）, which says who of that name is meant."""
    directory, typed = field.directory, _MARKS.sub("", fold(text))
    for name in (option.value for option in field.options) if directory else ():
        others = (cell for row in directory.rows(name) for cell in row.values()) if directory else ()
        if any(typed in (_MARKS.sub("", fold(name + cell)), _MARKS.sub("", fold(cell + name))) for cell in others):
            return name
    return None


class Choice(FieldKind):
    type = FieldType.CHOICE
    names: ClassVar[Names] = ("单选", "choice", "单选题", "选择", "下拉", "single choice", "select", "dropdown")
    titles = ("单选", "One option")
    takes = frozenset({"options"})
    expects = {"zh": "{label}只能从这些里选：{options}。", "en": "{label} must be one of: {options}."}

    def well_formed(self, field: FieldSpec, value: str) -> bool:
        # A list may lose a name that a ticket has. The engine sees to it that none is newly taken.
        return bool(value) if field.list else _is_option(field, value)

    def parse(self, field: FieldSpec, text: str, now: dt.datetime) -> str | None:
        if _is_option(field, text):
            return text
        found = parsing.read_with(parsing.one_option, field, text, now)
        return found or _namesake(field, text)

    def samples(
        self, field: FieldSpec, near: Sequence[str], place: int, language: Language, now: dt.datetime
    ) -> list[str]:
        values, first = [option.value for option in field.options], place % len(field.options)
        return values[first:] + values[:first]  # From and To get different cities


class Multichoice(Choice):
    type = FieldType.MULTICHOICE
    names = ("多选", "multichoice", "多选题", "复选", "multiple choice", "multiselect")
    titles = ("多选", "Several options")
    column_width = 22

    def well_formed(self, field: FieldSpec, value: str) -> bool:
        if field.list:
            return bool(split_options(field, value))
        return bool(value) and join_options(field, set(split_options(field, value))) == value

    def parse(self, field: FieldSpec, text: str, now: dt.datetime) -> str | None:
        if not field.list and self.well_formed(field, text):
            return text
        return parsing.read_with(parsing.several_options, field, text, now)

    def show(self, field: FieldSpec, value: str, language: Language) -> str:
        return JOINERS[language].join(split_options(field, value)) if self.well_formed(field, value) else value


class Boolean(FieldKind):
    type = FieldType.BOOLEAN
    names = ("是否", "boolean", "布尔", "判断", "yes/no", "bool")
    titles = ("是否", "Yes or no")
    example = YES
    takes = frozenset({"phrases"})
    expects = {"zh": "{label}请回答“是”或“否”。", "en": "{label} needs a yes or a no."}

    def well_formed(self, field: FieldSpec, value: str) -> bool:
        return value in (YES, NO)

    def parse(self, field: FieldSpec, text: str, now: dt.datetime) -> str | None:
        return parsing.read_with(parsing.yes_or_no, field, text, now)

    def show(self, field: FieldSpec, value: str, language: Language) -> str:
        return BOOLEAN_NAMES[language].get(value, value)

    cell = show

    def samples(
        self, field: FieldSpec, near: Sequence[str], place: int, language: Language, now: dt.datetime
    ) -> list[str]:
        return [YES, NO]
