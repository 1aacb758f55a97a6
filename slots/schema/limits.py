"""The settings of a limit across tickets."""

import re
from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slots.authoring import cells
from slots.document import Document
from slots.schema.inputs import Inputs, Reading, Row, Showing
from slots.schema.literals import literal
from slots.schema.parts import Part, Path, shown
from slots.schema.setting import Facts, Group, Scope, Setting
from slots.schema.shapes.lists import column_named, column_picker
from slots.schema.shapes.naming import FieldName, FieldNames, check_alike, check_type
from slots.schema.shapes.plain import TICKED, Flag, OneOf, Text
from slots.schema.shapes.sentences import Worded, belongs
from slots.schema.shapes.typed import MAX_OPTIONS, takes
from slots.schema.sheet import Cells, Entry, Pen
from slots.spec import NUMERIC, TEMPORAL, FieldSpec, FieldType, Limit, Maximum
from slots.text import fold
from slots.vocabulary import Names

MAX_LIMITS = 20
MAX_PLACES = 1_000_000
_OVERLAP, _CAPACITY, _UNIQUE = ({"kind": [kind]} for kind in ("overlap", "capacity", "unique"))
_COUNTED = NUMERIC | {FieldType.ITEMS}
_COLUMN = ("名额取自名单的哪一列", "Places from column", "名额列")
_PLACES = Group(
    None,
    [Text("option", label=_("Option")), Text("number", label=_("Places"), attrs={"placeholder": _("no limit")})],
    template="editor/_places.html",
)


def _whole(text: str) -> int | str:
    """The number in 30 or 30人. Anything else goes to the checks as it is."""
    found = re.fullmatch(r"(\d{1,9}|\d{1,3}(?:,\d{3})+)(?:\.0{1,2})? *(?:[人个位名]|places?|people)?", fold(text))
    return int(found[1].replace(",", "")) if found else text


@dataclass(frozen=True)
class _Maximum(Setting):
    """Comes after `same`. The editor has a row for each option, so a number follows one that is renamed."""

    def _number(self, part: Part, given: object) -> int:
        if isinstance(given, int | float) and not isinstance(given, bool) and given in range(MAX_PLACES + 1):
            return int(given)
        part.complain(self.key, gettext("The number of places must be a whole number from 0 to %d.") % MAX_PLACES)
        return 0

    def check(self, part: Part, record: Limit, scope: Scope) -> Maximum | None:
        if not part.has(self.key):
            return None
        if not isinstance(given := part.data[self.key], dict):
            return Maximum(self._number(part, given))
        first = scope.known[record.same[0]] if record.same else None
        if isinstance(given.get("column"), str):
            return self._of_column(part, first, scope)
        if first and first.list:
            part.complain(
                self.key,
                gettext("“%s” takes its options from a list, so name the column that has the numbers.") % first.label,
            )
            return Maximum(0)
        if first is None or not takes(first.type, "options") or len(given) > MAX_OPTIONS:
            part.complain(self.key, gettext("A number for each option needs a choice as the limit's first field."))
            return Maximum(0)
        numbers: dict[str, int] = {}
        for name, number in given.items():
            if (option := literal(part, (self.key,), name, replace(first, type=FieldType.CHOICE))) in numbers:
                part.complain(self.key, gettext("The option “%s” is there twice. Remove one.") % shown(option))
            elif option:
                numbers[option] = self._number(part, number)
        return Maximum(by_option=tuple(numbers.items()))

    def _of_column(self, part: Part, first: FieldSpec | None, scope: Scope) -> Maximum:
        if (inner := part.part(self.key)) is None or first is None or first.list is None:
            part.complain(
                self.key, gettext("A column can give the numbers only if the limit's first field has a list.")
            )
            return Maximum(0)
        inner.only("column")
        return Maximum(column=column_named(inner, "column", scope))

    def columns(self) -> dict[str, Names]:
        return {self.key: self.headings, "max_column": _COLUMN}

    def facts(self, record: Limit, pen: Pen) -> Facts:
        written = self.to_cells(record, pen)
        return {self.title(pen.language): str(written[self.key] or written["max_column"])}

    def to_cells(self, record: Limit, pen: Pen) -> Cells:
        return {**self._numbers(record, pen), "max_column": record.max.column if record.max else ""}

    def _numbers(self, record: Limit, pen: Pen) -> Cells:
        if record.max is None or record.max.every is not None:
            return {self.key: record.max.every or "0" if record.max else ""}
        numbers = dict(record.max.by_option)
        options = (each.value for each in pen.form.by_key[record.same[0]].options if each.value in numbers)
        return {self.key: "\n".join(cells.join_pair(option, "=", [str(numbers[option])]) for option in options)}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        if column := entry.given("max_column"):
            if entry.given(self.key):
                entry.complain(gettext("It has both a number of places and a column of a list. Keep one of the two."))
            return {self.key: {"column": column}}
        if not any(map(cells.split_pair, cells.pair_lines(text := entry.given(self.key)))):
            return {self.key: _whole(text)}
        pairs = [(option, _whole(cells.unquote(number))) for _line, option, number in entry.pairs(self.key)]
        if len(set(pairs)) > len(dict(pairs)):
            entry.complain(gettext("The mapping gives one value two results. Keep one."))
        return {self.key: dict(pairs)}

    def inputs(self) -> dict[str, forms.Field]:
        label = gettext("Each option has its own number")
        apart = forms.Field(label=label, required=False, widget=forms.CheckboxInput())
        column = column_picker(gettext("Take each option's number from the list's column"), gettext("(no column)"))
        number = self.control(forms.TextInput({"inputmode": "numeric", "size": 5}))
        return {self.name: number, "apart": apart, "max_column": column}

    def lists(self) -> dict[str, Group]:
        return {"places": _PLACES}

    def to_inputs(self, record: Limit, showing: Showing) -> Inputs:
        if record.max and record.max.column:
            return {"max_column": record.max.column}
        if record.max is None or record.max.every is not None:
            return {self.name: record.max and record.max.every}
        ids, numbers = showing.options(showing.form.by_key[record.same[0]]), dict(record.max.by_option)
        rows = ({"option": row_id, "number": numbers.get(option)} for option, row_id in ids.items())
        return {"apart": TICKED, "places": {f"p{at}": row for at, row in enumerate(rows)}}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        first = reading.fields.get(next(iter(row.picks("same")), ""))
        if first and first.text("list") and takes(first.type, "options"):
            column = row.text("max_column")
            return {self.key: {"column": column} if column else _whole(row.text(self.name))}
        if not (row["apart"].data and first and takes(first.type, "options")):
            return {self.key: _whole(row.text(self.name))}
        names = {option.id: option.text("value") for option in first.used("options")}
        given = {each.text("option"): each.text("number") for each in row.rows["places"]}
        return {self.key: {name: _whole(given[option]) for option, name in names.items() if given.get(option)}}


def _judge(part: Part, limit: Limit, scope: Scope) -> Limit:
    if not limit.type:
        return limit
    for setting in LIMIT.settings:
        if setting.of(limit) and not belongs(setting, limit.type):
            message = gettext("This kind of limit has no “%s”. Remove it.")
            part.complain(setting.key, message % part.names[setting.key])
    if sum(field.type in (FieldType.MULTICHOICE, FieldType.ITEMS) for field in scope.named(limit.same)) > 1:
        part.complain("same", gettext("Only one of a limit's fields may hold several options."))
    if limit.type == "overlap":
        _check_span(part, limit, scope)
    elif limit.type == "capacity" and limit.max is None:
        part.complain("max", gettext("Say how many places there are."))
    elif limit.type == "unique" and not part.has("same") and not limit.per_user:
        part.complain("same", gettext("Say which field must not be repeated."))
    for field in scope.named([limit.count]):
        check_type(part, "count", field, _COUNTED)
    # Two such limits would count each other's places.
    plain = replace(limit, same=tuple(sorted(limit.same)), max=None, waitlist=False)
    if plain in scope.limits:
        part.complain("type", gettext("A limit above is of the same kind and the same fields. Keep one."))
    scope.limits.append(plain)
    return limit


def _check_span(part: Part, limit: Limit, scope: Scope) -> None:
    for key, name in (("from", limit.start), ("to", limit.end)):
        if not part.has(key):
            part.complain(key, gettext("Say which fields hold the start and the end."))
        for field in scope.named([name]):
            check_type(part, key, field, TEMPORAL)
    if len(ends := scope.named((limit.start, limit.end))) == 2:
        check_alike(part, "to", *ends)


_END: dict[str, Any] = {"among": TEMPORAL, "when": _OVERLAP, "column_width": 16}
LIMIT = Worded(
    Limit(None),  # type: ignore[arg-type]  # there is no default kind
    [
        OneOf(
            "type",
            ("限制", "Limit", "限制类型"),
            _("Kind of limit"),
            values={
                "overlap": ("时间不重叠", "No overlap", "不重叠"),
                "capacity": ("名额有限", "Limited places", "名额", "限额"),
                "unique": ("不重复", "No duplicates", "唯一"),
            },
            input="kind",  # a row's "type" is that of a field
            required=True,
            column_width=16,
        ),
        FieldNames("same", ("同一", "For the same"), _("For the same"), nothing=_("(whole form)"), column_width=24),
        FieldName("from", ("从", "From"), _("Start"), attribute="start", **_END),
        FieldName("to", ("到", "Until"), _("End"), attribute="end", **_END),
        _Maximum("max", ("名额", "Places", "名额数"), _("Places"), when=_CAPACITY, column_width=20),
        FieldName(
            "count",
            ("每单占用", "Each takes"),
            _("Each request takes"),
            nothing=_("one place"),
            among=_COUNTED,
            when=_CAPACITY,
            column_width=16,
        ),
        Flag("waitlist", ("可候补", "Waiting list"), _("When it is full, keep a waiting list"), when=_CAPACITY),
        Flag("per_user", ("按用户", "Per user"), _("Count only the same user's requests"), when=_UNIQUE),
    ],
    _judge,
    template="editor/_limit.html",
    sentences={
        "overlap": _("No two requests for the same {same} may overlap from {from} to {to}"),
        "capacity": _("Each {same} has at most {max} places, and a request takes {count}"),
        "unique": _("Only one request is allowed for the same {same}"),
    },
)
