"""Settings whose value is other fields: one, several, or those that a number is computed from."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from slots.authoring import cells
from slots.computing import LENGTHS
from slots.document import Document
from slots.schema.inputs import Inputs, Reading, Row, Showing, field_picker, value_inputs
from slots.schema.parts import Part, Path, type_title
from slots.schema.setting import Facts, Group, Scope, Setting
from slots.schema.shapes.links import field_named
from slots.schema.shapes.plain import OneOf
from slots.schema.sheet import Cells, Entry, Pen
from slots.spec import NUMERIC, Computation, FieldSpec, FieldType, Language
from slots.vocabulary import Names

_CHOOSE = gettext_lazy("Choose…")


@dataclass(frozen=True, kw_only=True)
class FieldName(Setting):
    """One field's key. People see its label, and the editor follows its row."""

    required: bool = False
    nothing: Any = _CHOOSE  # what the editor offers in place of a field
    among: Collection[str] = ()  # the types that the editor offers, if not all

    def check(self, part: Part, record: Any, scope: Scope) -> str:
        field = field_named(part, self.key, part.text(self.key, required=self.required), scope)
        return field.key if field else ""

    def to_cells(self, record: Any, pen: Pen) -> Cells:
        return {self.key: pen.form.by_key[key].label if (key := self.of(record)) else ""}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        return {self.key: entry.book.key_of(entry.text(self.key), entry.given(self.key))}

    def inputs(self) -> dict[str, forms.Field]:
        picker = field_picker(self.label, self.nothing)
        picker.widget.attrs["data-among"] = " ".join(sorted(self.among))
        return {self.name: picker}

    def to_inputs(self, record: Any, showing: Showing) -> Inputs:
        return {self.name: showing.fields.get(self.of(record))}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        picked = reading.picked(row, self.name)
        return {self.key: reading.keys[picked.id] if picked else ""}


@dataclass(frozen=True, kw_only=True)
class FieldNames(Setting):
    """The keys of several fields, in order. The editor has a drop-down for each, and one to add another."""

    nothing: Any = _CHOOSE

    template = "editor/_field_names.html"

    def check(self, part: Part, record: Any, scope: Scope) -> tuple[str, ...]:
        fields = [field_named(part, self.key, name, scope) for name in part.phrases(self.key)]
        return tuple(field.key for field in fields if field)

    def to_cells(self, record: Any, pen: Pen) -> Cells:
        return {self.key: cells.join_list([pen.form.by_key[key].label for key in self.of(record)], pen.joiner)}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        whole = entry.book.key_of(entry.text(self.key), "")  # a label may hold a comma
        return {self.key: [whole] if whole else list(map(entry.book.key_of, cells.split_list(entry.given(self.key))))}

    def inputs(self) -> dict[str, forms.Field]:
        return value_inputs(self.name, self.label)

    def to_inputs(self, record: Any, showing: Showing) -> Inputs:
        return {f"{self.name}_picks": [showing.fields[key] for key in self.of(record)]}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        picks = row.picks(self.name)
        if not reading.fields.keys() >= set(picks):
            reading.slip(row, self.name, _("The field picked here is removed or has no name. Pick another."))
        return {self.key: [reading.keys[pick] for pick in picks if pick in reading.fields]}


_WAY = OneOf(
    "op",
    ("计算方式", "Computed as", "计算"),
    gettext_lazy("Never ask, but compute"),
    input="compute",
    values={
        "days": ("天数（含首尾）", "the days (both ends count)", "days"),
        "workdays": ("工作日数（含首尾）", "the working days (both ends count)", "工作日", "working days"),
        "hours": ("小时数", "the hours", "小时"),
        "sum": ("总和", "the sum", "求和", "合计"),
        "product": ("乘积", "the product", "相乘"),
    },
    required=True,
)
_OF = FieldNames("of", ("计算依据", "Computed from"), gettext_lazy("Computed from"))
_COMPUTATION = Group(Computation("days", ()), [_WAY, _OF])
_DATED = (FieldType.DATE, FieldType.DATETIME)
_OPERANDS: dict[str, Collection[str]] = {
    "days": _DATED,
    "workdays": _DATED,
    "hours": (FieldType.TIME, FieldType.DATETIME),
    "sum": NUMERIC | {FieldType.ITEMS},
    "product": NUMERIC,
}


def check_type(part: Part, at: str, field: FieldSpec, among: Collection[str]) -> None:
    if field.type not in among:
        message = _("“%(label)s” is of type “%(type)s”. Here it must be one of these: %(allowed)s.")
        allowed = ", ".join(map(type_title, sorted(among)))
        part.complain(at, message % {"label": field.label, "type": type_title(field.type), "allowed": allowed})


def check_alike(part: Part, at: str, one: FieldSpec, other: FieldSpec) -> bool:
    """Whether values of the two can be compared. Complains if not."""
    alike = one.type == other.type or {one.type, other.type} <= NUMERIC
    if not alike:
        message = _("“%(one)s” (%(type)s) and “%(other)s” (%(other_type)s) must be of the same type.")
        types = {"type": type_title(one.type), "other_type": type_title(other.type)}
        part.complain(at, message % {"one": one.label, "other": other.label, **types})
    return alike


@dataclass(frozen=True)
class Computed(Setting):
    """Comes after the field's derivation."""

    template = "editor/_computation.html"
    names_fields = True

    def check(self, part: Part, record: FieldSpec, scope: Scope) -> Computation | None:
        before = len(part.problems)
        if (inner := part.part(self.key)) is None or scope.known.get(record.key) is None:
            return None
        found: Computation = _COMPUTATION.check(inner, scope)
        if len(part.problems) > before or len(found.of) < len(inner.phrases("of")):
            return None
        fields = scope.named(found.of)
        if record.derive:
            part.complain(self.key, _("A field is either worked out from one answer or computed. Remove one of them."))
        check_type(part, self.key, record, NUMERIC)
        for field in fields:
            check_type(inner, "of", field, _OPERANDS[found.op])
        if found.op in LENGTHS and len(fields) != 2:
            inner.complain("of", _("A length needs two different fields: the start, then the end."))
        elif found.op in LENGTHS:
            check_alike(inner, "of", *fields)
        elif not fields:
            inner.complain("of", _("Say which fields it is computed from."))
        return found

    def columns(self) -> dict[str, Names]:
        return {self.key: _WAY.headings, "of": _OF.headings}

    def drop_down(self, language: Language) -> list[str]:
        return _WAY.drop_down(language)

    def to_cells(self, record: FieldSpec, pen: Pen) -> Cells:
        written = _COMPUTATION.to_cells(record.compute, pen) if record.compute else {}
        return {self.key: written.get("op", ""), "of": written.get("of", "")}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        found = {"op": entry.given(self.key), **_OF.from_cells(entry, document)}
        return {self.key: found} if any(found.values()) else {}

    def facts(self, record: FieldSpec, pen: Pen) -> Facts:
        written = self.to_cells(record, pen)
        return {_WAY.title(pen.language): str(written[self.key]), _OF.title(pen.language): str(written["of"])}

    def inputs(self) -> dict[str, forms.Field]:
        way = forms.Select(choices=[("", _("(not computed)")), *_WAY.offered()])
        return {self.name: self.control(way), **_OF.inputs()}

    def ways_json(self) -> str:
        """For the page's script: the types that each way computes from, and whether it is a length."""
        return json.dumps({op: {"among": sorted(types), "length": op in LENGTHS} for op, types in _OPERANDS.items()})

    def to_inputs(self, record: FieldSpec, showing: Showing) -> Inputs:
        return _COMPUTATION.to_inputs(record.compute, showing) if record.compute else {}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        if row.type not in NUMERIC or not row.text(self.name):
            return {}
        reading.places[*path, self.key, "of"] = row, "of"
        return {self.key: {"op": row.text(self.name), **_OF.from_inputs(row, reading, path)}}
