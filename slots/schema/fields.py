"""The settings of a field, and what must hold between a form's fields."""

import graphlib
from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slots.document import Document
from slots.fieldtypes import kinds
from slots.schema.inputs import Inputs, Reading, Row, Showing
from slots.schema.literals import order
from slots.schema.parts import Part, Path, same_name, shown
from slots.schema.setting import Facts, Group, Scope
from slots.schema.shapes.links import Derived, Test
from slots.schema.shapes.lists import FromList
from slots.schema.shapes.naming import Computed
from slots.schema.shapes.nested import Records
from slots.schema.shapes.plain import TICKED, Days, Flag, Phrases, Text
from slots.schema.shapes.times import Hours, Weekdays
from slots.schema.shapes.typed import Amounts, Bound, Options, Type, takes
from slots.schema.sheet import Pen
from slots.spec import NUMERIC, TODAY, FieldSpec, FieldType
from slots.vocabulary import HEADINGS, RESERVED_HEADINGS

MAX_FIELDS = 200
_ASKED = {"staff": [""]}


@dataclass(frozen=True)
class _Key(Text):
    """Made from the field's first name, and then carried along unseen."""

    template = "editor/_hidden.html"

    def facts(self, record: Any, pen: Pen) -> Facts:
        return {}

    def inputs(self) -> dict[str, forms.Field]:
        return {self.name: self.control(forms.HiddenInput())}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        return {self.key: reading.keys[row.id]}


def _only_sent() -> str:
    return gettext("A photo or PDF always comes from the user, anew for each ticket. Switch this setting off.")


def _judge(part: Part, field: FieldSpec, scope: Scope) -> FieldSpec:
    if field.min and field.max and TODAY not in (field.min, field.max) and order(field, field.min, field.max) > 0:
        message = gettext("The minimum (%(min)s) is above the maximum (%(max)s). Swap them, or change one.")
        part.complain("min", message % {"min": field.min, "max": field.max})
        field = replace(field, min=None, max=None)
    if field.type is FieldType.FILE:
        for key in (key for key in ("staff", "remember") if getattr(field, key)):
            part.complain(key, _only_sent())
    if field.staff:  # these are about asking
        return replace(field, required=True, remember=False, expires_after_days=None)
    return replace(field, shown=False)


FIELD = Group(
    FieldSpec("", "", FieldType.TEXT),
    [
        Text(
            "label",
            ("字段", "Field", "字段名", "字段名称", "槽位", "槽位名称", "栏位", "Fields", "Field name", "Label"),
            _("Field name"),
            help=_("Also the column's heading in the table."),
            called=("名称", "Label"),
            required=True,
            size="wide",
            column_width=18,
        ),
        Type(
            "type", ("类型", "Type", "字段类型", "数据类型", "题型", "Field type"), _("Kind of answer"), required=True
        ),
        Text(
            "question",
            ("问题", "Question", "提问", "问法", "话术", "Questions", "Prompt"),
            _("Question"),
            help=_("Ask one thing. Left empty, the bot words it from the name."),
            limit=1000,
            rows=1,
            when=_ASKED | {"source": [""], "compute": [""]},
            size="full",
            column_width=36,
        ),
        Options(
            "options",
            ("选项", "Options", "可选项", "可选值", "Option", "Choices"),
            _("Options, each with other ways to say it"),
            column_width=30,
        ),
        Amounts(
            "amounts",
            ("每项填写", "Each item has"),
            _("Each item has"),
            values={"": ("数量", "A quantity", "quantity"), "money": ("金额", "An amount of money", "amount")},
            fits="amounts",
        ),
        Bound("min", ("最小值", "Minimum", "下限", "Min"), _("Lowest or earliest"), fits="bounds"),
        Bound("max", ("最大值", "Maximum", "上限", "Max"), _("Highest or latest"), fits="bounds"),
        Text(
            "unit",
            ("单位", "Unit"),
            _("Unit"),
            help=_("The word after the number, such as people."),
            limit=40,
            fits="unit",
        ),
        Flag(
            "required",
            ("必填", "Required", "是否必填", "必填项", "Mandatory"),
            _("Optional: ask once, and go on without an answer"),
            default=True,
            input="optional",
            when=_ASKED,
        ),
        Flag(
            "staff",
            ("运营人员填写", "Filled in by staff", "工作人员填写"),
            _("Staff fill this in: never ask the user"),
            folded=True,
        ),
        Flag(
            "shown",
            ("用户可见", "Shown to the user"),
            _("The user may see what staff fill in"),
            when={"staff": [TICKED]},
            folded=True,
        ),
        FromList(
            "list",
            ("名单", "List", "选项来自名单"),
            _("Take the options from a list"),
            fits="options",
            folded=True,
        ),
        Test(
            "ask_if",
            ("提问条件", "Ask only if", "条件", "Ask if", "Condition"),
            _("Ask only when"),
            nothing=_("(always ask)"),
            folded=True,
            column_width=22,
        ),
        Derived(
            "derive",
            ("推导自", "Derived from"),
            _("Never ask, but work it out from"),
            input="source",
            folded=True,
            column_width=18,
        ),
        Computed(
            "compute",
            ("计算方式", "Computed as"),
            _("Never ask, but compute"),
            when={"type": NUMERIC},
            folded=True,
            column_width=18,
        ),
        Weekdays(
            "weekdays",
            ("可选星期", "Days of the week"),
            _("Only on these days (with none ticked, any day)"),
            when={"type": (FieldType.DATE, FieldType.DATETIME)},
            folded=True,
        ),
        Hours(
            "hours",
            ("可选时段", "Hours of the day"),
            _("Each day, only from"),
            when={"type": (FieldType.TIME, FieldType.DATETIME)},
            folded=True,
        ),
        Phrases(
            "aliases",
            ("别名", "Aliases"),
            _("Other names for this field"),
            help=_("What users may call it. Put commas between them."),
            when=_ASKED,
            folded=True,
            column_width=16,
        ),
        Days(
            "expires_after_days",
            ("有效天数", "Expires after days"),
            _("Ask again after this many days"),
            help=_("Left empty, an answer never expires."),
            input="expires",
            when=_ASKED,
            folded=True,
        ),
        Flag(
            "remember",
            ("记住偏好", "Remember"),
            _("Offer a returning user their usual answer"),
            when=_ASKED,
            folded=True,
        ),
        _Key("key", ("标识", "Key"), "key", limit=80, required=True),
    ],
    _judge,
    template="editor/_field.html",
    movable=True,
    first=("label", "type", "question", "options", "required", "synonyms"),
)


@dataclass(frozen=True)
class Fields(Records):
    """Fields name each other, so they are checked in two rounds. They must come before what else names them."""

    def check(self, part: Part, record: Any, scope: Scope) -> tuple[FieldSpec, ...]:
        if not part.has(self.key):
            part.complain(self.key, gettext("The form has no fields. Add at least one."))
        alone = [setting for setting in self.group.settings if not setting.names_fields]
        linked = [setting for setting in self.group.settings if setting.names_fields]
        read = []
        for inner in part.parts(self.key, self.limit, self.each):
            if isinstance(label := inner.data.get("label"), str) and shown(label):
                inner.about = gettext("Field “%s”") % shown(label)
            self.group.open(inner)
            field = self.group.judged(inner, self.group.fill(inner, self.group.blank, scope, alone), scope)
            sound = field.type in kinds() and (field.options or field.list or not takes(field.type, "options"))
            scope.known |= {field.key: field if sound else None} if field.key else {}
            read.append((inner, field if sound else replace(field, type=FieldType.TEXT)))
        scope.fields = [(inner, self.group.fill(inner, field, scope, linked)) for inner, field in read]
        _check_names(scope.fields)
        _check_links(scope.fields)
        if read and all(field.staff for _inner, field in read):
            read[0][0].complain("staff", gettext("Staff fill in every field. Leave at least one for the user."))
        return tuple(field for _inner, field in scope.fields)

    def facts(self, record: Any, pen: Pen) -> Facts:
        return {}  # the list of changes goes through them one by one

    def to_inputs(self, record: Any, showing: Showing) -> Inputs:
        return super().to_inputs(record, showing) if record.fields else {self.name: {"f0": {}}}

    def from_row(self, row: Row, reading: Reading, path: Path) -> Document:
        reading.about, before = gettext("Field “%s”") % row.text("label"), reading.before(row)
        return {"unit": before and before.unit} | reading.read(row, path)  # a file can give any field a unit


def _check_names(fields: list[tuple[Part, FieldSpec]]) -> None:
    fixed = {same_name(headings[each]) for headings in HEADINGS.values() for each in RESERVED_HEADINGS}
    keys, labels = set(), set()
    for part, field in fields:
        label = same_name(field.label)
        if label in fixed:
            message = gettext("The table already has a column of this name. Give the field a longer name.")
            part.complain("label", message)
        elif label and label in labels:
            part.complain("label", gettext("Another field has the same name. Rename or remove one of them."))
        if field.key and field.key in keys:
            part.complain("key", gettext("Another field has the key “%s”. Give each field its own.") % field.key)
        keys.add(field.key)
        labels.add(label)


def _links(field: FieldSpec) -> dict[str, str]:
    """From the key of each field that this one depends on, to the setting that names it."""
    named = dict.fromkeys(field.sources, "derive" if field.derive else "compute")
    return named | ({field.ask_if.field: "ask_if"} if field.ask_if else {})


def _check_links(fields: list[tuple[Part, FieldSpec]]) -> None:
    by_key = {field.key: (part, field) for part, field in fields}
    needs = {key: _links(field) for key, (_part, field) in by_key.items()}
    for key, (part, field) in by_key.items():
        if field.type is FieldType.FILE and field.derive:
            part.complain("derive", _only_sent())
        for source, setting in needs[key].items():
            if by_key[source][1].staff and not field.staff:
                message = gettext("Staff fill in “%s” later, so only another staff field can depend on it.")
                part.complain(setting, message % by_key[source][1].label)
    while True:
        try:
            return graphlib.TopologicalSorter(needs).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]  # each needs the next
        message = gettext("It depends on itself (%s), so it could never be filled. Remove one of these links.")
        labels = " → ".join(by_key[key][1].label for key in circle)
        by_key[circle[0]][0].complain(needs[circle[0]][circle[1]], message % labels)
        needs[circle[0]] = {}
