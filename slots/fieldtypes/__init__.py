"""The types of field. Each is a subclass of `FieldKind` in a module of this folder, and needs no other entry.

docs/extending-forms.md has the recipe.
"""

import datetime as dt
import importlib
import pkgutil
from collections.abc import Mapping, Sequence
from functools import cache
from typing import ClassVar

from slots.spec import FieldSpec, FieldType, Language
from slots.vocabulary import Names

__all__ = ["FieldKind", "kind_of", "kinds"]

Native = str | float | dt.date | dt.time


class FieldKind:
    """All that depends on a field's type. A value is a canonical string, and `now` is local time."""

    type: ClassVar[str]  # in JSON
    names: ClassVar[Names]  # in a form's sheet
    titles: ClassVar[Names]  # in the editor
    example: ClassVar[str] = ""  # a value, shown to authors
    # The settings that only some types have: options, bounds, unit, and phrases that mean yes and no.
    takes: ClassVar[frozenset[str]] = frozenset()
    expects: ClassVar[Mapping[Language, str]]  # said after a bad answer; may hold {label} and {options}
    column_format: ClassVar[str] = "General"
    column_width: ClassVar[int] = 13  # in characters

    @property
    def ordered(self) -> bool:
        """Whether one value can be more than another. The bounds of items are those of each line."""
        return "bounds" in self.takes and "options" not in self.takes

    def well_formed(self, field: FieldSpec, value: str) -> bool:
        """Whether the value is a canonical one, whatever the field's bounds."""
        raise NotImplementedError

    def parse(self, field: FieldSpec, text: str, now: dt.datetime) -> str | None:
        """The value that the whole text stands for, or None. Callers use `slots.values.parse_value`."""
        raise NotImplementedError

    def show(self, field: FieldSpec, value: str, language: Language) -> str:
        """The value in a sentence. It may be one that was given before the field's type was changed."""
        return value

    def cell(self, field: FieldSpec, value: str, language: Language) -> Native:
        """A well-formed value in the table."""
        return value

    def samples(
        self, field: FieldSpec, near: Sequence[str], place: int, language: Language, now: dt.datetime
    ) -> list[str]:
        """Two or more answers for the self-test, the most usual first. Those out of bounds are dropped afterwards.

        `near` holds the values that bounds and conditions name. `place` is the field's position in its form, so that
        two fields of one type can get different answers.
        """
        raise NotImplementedError


@cache
def kinds() -> Mapping[str, FieldKind]:
    """Every type by its name in JSON, in the order in which the editor offers them."""
    modules = [importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    classes = [each for module in modules for each in vars(module).values() if isinstance(each, type)]
    found = {each.type: each() for each in classes if issubclass(each, FieldKind) and "type" in vars(each)}
    return {name: found[name] for name in (*FieldType, *found)}


def kind_of(field: FieldSpec) -> FieldKind:
    return kinds()[field.type]
