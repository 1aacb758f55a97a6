"""Settings that name a field: a condition, a derivation, and text that quotes answers."""

import itertools
import re
from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from slots.authoring import cells
from slots.document import Document
from slots.fieldtypes import kinds
from slots.schema.inputs import Inputs, Reading, Row, Showing, field_picker, value_inputs
from slots.schema.literals import in_bounds, literal, order
from slots.schema.parts import Part, Path, did_you_mean, page_language, same_name, shown
from slots.schema.setting import Facts, Group, Scope, Setting
from slots.schema.shapes.lists import column_named, column_picker
from slots.schema.shapes.plain import Text
from slots.schema.shapes.typed import MAX_OPTIONS, takes
from slots.schema.sheet import Cells, Entry, Pen, batches
from slots.spec import JOINER, PLACEHOLDER, RANGE, Condition, Derivation, FieldSpec, FieldType, FormSpec, Op
from slots.text import fold
from slots.vocabulary import Names, named

_MATCHING = (Op.EQ, Op.NE, Op.IN)
_MAPPING = ("对应关系", "Mapping")
_COLUMN = ("取名单的哪一列", "Filled from column", "取自列")
_TYPED_PLACEHOLDER = re.compile(r"[{｛]([^{}｛｝]+)[}｝]")  # a Chinese keyboard may give wide brackets
_OPS = {
    Op.EQ: gettext_lazy("is"),
    Op.NE: gettext_lazy("is not"),
    Op.IN: gettext_lazy("is one of"),
    Op.GT: gettext_lazy("is more than"),
    Op.GE: gettext_lazy("is at least"),
    Op.LT: gettext_lazy("is less than"),
    Op.LE: gettext_lazy("is at most"),
}


def field_named(part: Part, key: str, name: str, scope: Scope) -> FieldSpec | None:
    """The field with the key `name`, or None and a complaint at `key`."""
    if name and name not in scope.known:
        keys = {field.label: field.key for field in scope.known.values() if field}
        hint = did_you_mean(keys.get(name, name), [*keys, *scope.known]) or " " + _("Name one of this form's fields.")
        part.complain(key, _("There is no field “%s”.") % shown(name) + hint)
    return scope.known.get(name)


@dataclass(frozen=True, kw_only=True)
class Test(Setting):
    """A condition. A row of the editor has room for one."""

    nothing: Any = ""  # what the editor offers in place of a field
    inline: bool = False  # its keys stand among the record's own
    bounded: bool = True  # the field must be able to hold the value

    template = "editor/_condition.html"
    names_fields = True

    def json_keys(self) -> list[str]:
        return ["field", "op", "value"] if self.inline else [self.key]

    def check(self, part: Part, record: Any, scope: Scope) -> Condition | None:
        if self.inline:
            return self._condition(part, scope) if part.has("field") else None
        if test := part.part(self.key):
            test.only("field", "op", "value")
            return self._condition(test, scope)
        return None

    def _condition(self, part: Part, scope: Scope) -> Condition | None:
        tested = field_named(part, "field", part.text("field", required=True), scope)
        sign = part.text("op") or Op.EQ.value
        if sign not in list(Op):
            hint = _("These are allowed: %s.") % " ".join(Op)
            part.complain("op", _("“%s” is not a comparison.") % shown(sign) + " " + hint)
            return None
        if tested is None:
            return None
        op = Op(sign)
        if tested.type in (FieldType.MULTICHOICE, FieldType.ITEMS):
            tested = replace(tested, type=FieldType.CHOICE, min=None, max=None)  # it asks about each option chosen
        if op not in _MATCHING and not takes(tested.type, "bounds"):
            message = _("“%s” is not a number, date or time, so it cannot be more or less. Compare it with = or !=.")
            part.complain("op", message % tested.label)
            return None
        given = part.data.get("value")
        listed = (given or [None]) if isinstance(given, list) else [given]
        if len(listed) > (MAX_OPTIONS if op is Op.IN else 1):
            message = _("There are too many values. Only the comparison “in” takes several, up to %d.")
            part.complain("value", message % MAX_OPTIONS)
            return None
        if tested.type is FieldType.INTEGER and op not in _MATCHING:
            tested = replace(tested, type=FieldType.NUMBER)
        found = (literal(part, ("value",), each, tested, whole_day=True) for each in listed)
        values = tuple(dict.fromkeys(filter(None, found)))
        part.fits_a_cell("value", values)
        if self.bounded and op in (Op.EQ, Op.IN):
            for value in values:
                in_bounds(part, ("value",), value, tested)
        return Condition(tested.key, op, values)

    def _document(self, key: str, op: str, values: list[str]) -> Document:
        test = {"field": key, "op": op, "value": values}
        return test if self.inline else {self.key: test}

    def to_cells(self, record: Any, pen: Pen) -> Cells:
        return {self.key: pen.condition(self.of(record))}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        text = entry.given(self.key)
        if found := cells.split_condition(text):
            return self._document(entry.book.key_of(found[0]), found[1].value, list(map(entry.value, found[2])))
        if text:
            entry.complain(_("“%s” is not a condition. Write it like this: Guests > 30.") % shown(text))
        return {}

    def inputs(self) -> dict[str, forms.Field]:
        op = forms.Field(label=_("Comparison"), required=False, widget=forms.Select(choices=list(_OPS.items())))
        return {"on": field_picker(self.label, self.nothing), "op": op, **value_inputs("value", _("Compared with"))}

    def to_inputs(self, record: Any, showing: Showing) -> Inputs:
        if (test := self.of(record)) is None:
            return {}
        value = showing.value("value", showing.form.by_key[test.field], test.values, several=test.op is Op.IN)
        return {"on": showing.fields[test.field], "op": test.op.value, **value}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        if (tested := reading.picked(row, "on")) is None:
            return {}
        reading.places |= {(*path, *([] if self.inline else [self.key]), name): (row, name) for name in ("op", "value")}
        if values := reading.values(row, "value", tested, several=row.text("op") == Op.IN):
            return self._document(reading.keys[tested.id], row.text("op"), values)
        reading.slip(row, "value", _("Say what “%s” is compared with.") % tested.text("label"))
        return {}


@dataclass(frozen=True)
class _Value(Setting):
    def inputs(self) -> dict[str, forms.Field]:
        return value_inputs(self.name, self.label)


@dataclass(frozen=True)
class _Sign(Setting):
    def inputs(self) -> dict[str, forms.Field]:
        signs = [(op, _OPS[op]) for op in (Op.EQ, Op.LE, Op.LT, Op.GT, Op.GE)]
        return {self.name: self.control(forms.Select(choices=signs))}


def _sign_and_value(cause: str, source: FieldSpec) -> tuple[str, str]:
    """Only a number, a date or a time has ranges: an option may well be called "<18"."""
    found = kinds()[source.type].ordered and RANGE.fullmatch(fold(cause).replace("≤", "<=").replace("≥", ">="))
    return (found[1], found[2].strip()) if found else ("", cause)


def _check_ranges(link: Part, pairs: dict[str, str], source: FieldSpec) -> None:
    """Of several ranges on one side the narrowest counts. Between the two sides nothing would decide."""
    ranges = [(*parted, cause) for cause in pairs if (parted := _sign_and_value(cause, source))[0]]
    for (down, top, below), (up, bottom, above) in itertools.product(ranges, repeat=2):
        if "<" in down and ">" in up and order(source, top, bottom) >= (0 if "=" in down and "=" in up else 1):
            message = _("Some values are both “%(below)s” and “%(above)s”. Change one, so that they do not overlap.")
            link.complain("map", message % {"below": below, "above": above})
            return


_PAIR = Group(
    None,
    [
        _Sign("op", label=gettext_lazy("Comparison")),
        _Value("given", label=gettext_lazy("When that answer is")),
        _Value("result", label=gettext_lazy("this field becomes")),
    ],
    template="editor/_pair.html",
)


@dataclass(frozen=True)
class Derived(Setting):
    template = "editor/_derivation.html"
    names_fields = True

    def check(self, part: Part, record: FieldSpec, scope: Scope) -> Derivation | None:
        if (link := part.part(self.key)) is None:
            return None
        link.only("from", "map", "column")
        source, given = field_named(link, "from", link.text("from", required=True), scope), link.data.get("map")
        if link.has("column") or (source and source.list and not given):
            return self._of_column(link, source, scope)
        if not given:
            link.complain("map", _("Say what this field becomes for each answer that it is worked out from."))
            return None
        if not isinstance(given, dict) or len(given) > MAX_OPTIONS:
            link.complain("map", _("Say which value follows from which, in 1 to %d pairs.") % MAX_OPTIONS)
            return None
        if source is None or scope.known.get(record.key) is None:
            return None
        pairs: dict[str, str] = {}
        for name, result in given.items():
            at = ("map", shown(name) if isinstance(name, str) else "?")
            sign, name = _sign_and_value(name, source) if isinstance(name, str) else ("", name)
            cause = literal(link, at, name, source, whole_day=bool(sign))
            if (effect := literal(link, at, result, record)) and cause:
                if not sign:
                    in_bounds(link, at, cause, source)
                in_bounds(link, at, effect, record)
                if pairs.setdefault(sign + cause, effect) != effect:
                    link.complain(at, _("“%s” leads to two different values. Keep one.") % shown(sign + cause))
        _check_ranges(link, pairs, source)
        return Derivation(source.key, tuple(pairs.items()))

    def _of_column(self, link: Part, source: FieldSpec | None, scope: Scope) -> Derivation | None:
        link.names = {"column": named(_COLUMN, page_language())}
        if link.has("map"):
            link.complain("map", _("It has both a mapping and a column of a list. Keep one of the two."))
        elif source and not (source.list and source.type is FieldType.CHOICE):
            message = _("To fill this from a column, “%s” must be a choice of one option from a list.")
            link.complain("column", message % source.label)
        elif (column := column_named(link, "column", scope)) and source:
            return Derivation(source.key, (), column)
        return None

    def columns(self) -> dict[str, Names]:
        return {self.key: self.headings, "map": _MAPPING, "derive_column": _COLUMN}

    def _written(self, record: FieldSpec, pen: Pen) -> tuple[str, list[str]]:
        if record.derive is None:
            return "", []
        source = pen.form.by_key[record.derive.source]
        said = ((pen.value(source, cause), pen.value(record, effect)) for cause, effect in record.derive.pairs)
        return source.label, [cells.join_pair(cause, "→", [effect]) for cause, effect in said]

    def to_cells(self, record: FieldSpec, pen: Pen) -> Cells:
        source, pairs = self._written(record, pen)
        mapping, column = ["\n".join(lines) for lines in batches(pairs)], record.derive and record.derive.column
        return {self.key: source, "map": mapping, "derive_column": column or ""}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        pairs = [(name, entry.value(cells.unquote(value))) for _line, name, value in entry.pairs("map")]
        if len(set(pairs)) > len(dict(pairs)):
            entry.complain(_("The mapping gives one value two results. Keep one."))
        derivation = {"from": entry.book.key_of(entry.text(self.key)), "map": dict(pairs)}
        if column := entry.given("derive_column"):
            derivation["column"] = column
        return {self.key: derivation} if pairs or column or entry.given(self.key) else {}

    def facts(self, record: FieldSpec, pen: Pen) -> Facts:
        source, pairs = self._written(record, pen)
        column = {named(_COLUMN, pen.language): record.derive.column if record.derive else ""}
        return {self.title(pen.language): source, named(_MAPPING, pen.language): pairs, **column}

    def inputs(self) -> dict[str, forms.Field]:
        column = column_picker(_("Take it from the list's column"), _("(use the lines below)"))
        return {self.name: field_picker(self.label, _("(ask the user)")), "derive_column": column}

    def lists(self) -> dict[str, Group]:
        return {"pairs": _PAIR}

    def to_inputs(self, record: FieldSpec, showing: Showing) -> Inputs:
        if record.derive is None:
            return {}
        source = showing.form.by_key[record.derive.source]
        pairs = {}
        for number, (cause, effect) in enumerate(record.derive.pairs):
            sign, given = _sign_and_value(cause, source)
            values = showing.value("given", source, (given,)) | showing.value("result", record, (effect,))
            pairs[f"p{number}"] = {"op": sign or Op.EQ.value, **values}
        return {self.name: showing.fields[source.key], "pairs": pairs, "derive_column": record.derive.column}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        def value(pair: Row, name: str, of: Row) -> str:
            values = reading.values(pair, name, of, several=of.type is FieldType.MULTICHOICE)
            order = [option.text("value") for option in of.rows["options"]]
            return JOINER.join(sorted(values, key=order.index) if len(values) > 1 and not of.text("list") else values)

        if (source := reading.picked(row, self.name)) is None:
            return {}
        if source.text("list") and (column := row.text("derive_column")):
            return {self.key: {"from": reading.keys[source.id], "column": column}}
        pairs: dict[str, str] = {}
        for pair in row.rows["pairs"]:
            given, result = value(pair, "given", source), value(pair, "result", row)
            if given and kinds()[source.type].ordered and pair.text("op") != Op.EQ:
                given = pair.text("op") + given
            if given and result and pairs.setdefault(given, result) != result:
                reading.slip(pair, "given", _("“%s” leads to two different values. Keep one.") % given)
        return {self.key: {"from": reading.keys[source.id], "map": pairs}}


def with_labels(text: str, form: FormSpec) -> str:
    """People see {Label} where the form has {key}."""

    def labelled(found: re.Match[str]) -> str:
        quoted = f"{{{form.by_key[found[1]].label}}}" if found[1] in form.by_key else ""
        return quoted if _TYPED_PLACEHOLDER.fullmatch(quoted) else found[0]

    return PLACEHOLDER.sub(labelled, text)


def with_keys(text: str, keys: dict[str, str]) -> str:
    """The reverse of `with_labels`. `keys` is by `same_name` of the labels."""
    return _TYPED_PLACEHOLDER.sub(lambda found: f"{{{keys.get(same_name(found[1]), found[1])}}}", text)


@dataclass(frozen=True)
class Quoting(Text):
    """Text in which a placeholder stands for a field's value."""

    template = "editor/_quoting.html"
    names_fields = True

    def check(self, part: Part, record: Any, scope: Scope) -> str:
        text = super().check(part, record, scope)
        for name in PLACEHOLDER.findall(text):
            field_named(part, self.key, name, scope)
        return text

    def to_cells(self, record: Any, pen: Pen) -> Cells:
        return {self.key: with_labels(self.of(record), pen.form)}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        return {self.key: with_keys(entry.given(self.key), entry.book.keys)}

    def to_inputs(self, record: Any, showing: Showing) -> Inputs:
        return {self.name: with_labels(self.of(record), showing.form)}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        keys = {same_name(field.label): field.key for field in reading.stored.fields}  # it may quote a former name
        keys |= {same_name(reading.fields[row_id].text("label")): key for row_id, key in reading.keys.items()}
        return {self.key: with_keys(row.text(self.name), keys)}
