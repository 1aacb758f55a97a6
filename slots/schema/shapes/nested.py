"""Settings that hold further settings: a list of records, and one connection to another system."""

from dataclasses import dataclass
from typing import Any

from django import forms

from slots.document import Document
from slots.schema.inputs import Inputs, Reading, Row, Showing
from slots.schema.parts import Part, Path
from slots.schema.setting import Facts, Group, Scope, Setting
from slots.schema.shapes.plain import Flag
from slots.schema.sheet import Cells, Entry, Pen
from slots.vocabulary import Names


@dataclass(frozen=True, kw_only=True)
class Records(Setting):
    """A list of rows in the editor, and a sheet of its own, which `headings` names."""

    group: Group
    each: Any  # names one record in messages, with %d for its number
    add: Any  # on the button
    limit: int = 200
    letter: str = ""  # in the ids of its rows, if another list of the form has the key's first
    above: str = ""  # a template to include above the list

    template = "editor/_list.html"

    def check(self, part: Part, record: Any, scope: Scope) -> tuple[Any, ...]:
        return tuple(self.group.check(inner, scope) for inner in part.parts(self.key, self.limit, self.each))

    def columns(self) -> dict[str, Names]:
        return {}

    def _summary(self, record: Any, pen: Pen) -> str:
        """One line that says all that differs from a blank record."""
        said = []
        for setting in self.group.settings:
            if setting.of(record) != setting.of(self.group.blank):
                for name, fact in setting.facts(record, pen).items():
                    said.append(
                        name if isinstance(setting, Flag) else pen.joiner.join(fact) if isinstance(fact, list) else fact
                    )
        return " → ".join(said)

    def facts(self, record: Any, pen: Pen) -> Facts:
        return {self.title(pen.language): [self._summary(each, pen) for each in self.of(record)]}

    def inputs(self) -> dict[str, forms.Field]:
        return {}

    def lists(self) -> dict[str, Group]:
        return {self.name: self.group}

    def to_inputs(self, record: Any, showing: Showing) -> Inputs:
        rows = (self.group.to_inputs(each, showing) for each in self.of(record))
        return {self.name: {f"{self.letter or self.key[0]}{number}": row for number, row in enumerate(rows)}}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        rows = enumerate(row.used(self.name))
        return {self.key: [self.from_row(inner, reading, (*path, self.key, number)) for number, inner in rows]}

    def from_row(self, row: Row, reading: Reading, path: Path) -> Document:
        reading.about = self.each % (int(path[-1]) + 1)
        return reading.read(row, path)


@dataclass(frozen=True, kw_only=True)
class Connection(Setting):
    """The form's way to another system. Its settings stand among the form's own, in the sheet and in the editor.

    Only administrators see or set it. Its secrets may be absent, as in an export.
    """

    group: Group
    incomplete: Any  # the advice while a secret is not set
    administrators: bool = True

    def check(self, part: Part, record: Any, scope: Scope) -> Any:
        if (inner := part.part(self.key)) is None:
            return self.of(record)
        inner.about = part.names[self.key]
        return self.group.check(inner, scope)

    def columns(self) -> dict[str, Names]:
        return self.group.columns()

    def to_cells(self, record: Any, pen: Pen) -> Cells:
        return self.group.to_cells(self.of(record) or self.group.blank, pen)

    def from_cells(self, entry: Entry, document: Document) -> Document:
        return {self.key: {key: value for key, value in self.group.from_cells(entry).items() if value}}

    def facts(self, record: Any, pen: Pen) -> Facts:
        return {self.title(pen.language): " ".join(map(str, self.to_cells(record, pen).values())).strip()}

    def inputs(self) -> dict[str, forms.Field]:
        return {name: control for each in self.group.edited() for name, control in each.inputs().items()}

    def to_inputs(self, record: Any, showing: Showing) -> Inputs:
        return self.group.to_inputs(self.of(record) or self.group.blank, showing)

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        document: Document = {}
        for setting in self.group.edited():
            reading.places[*path, self.key, setting.key] = row, setting.name
            document |= setting.from_inputs(row, reading, path)
        return {self.key: document}
