"""The settings of a rule between two fields, and the rules that no ticket could keep."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slots.authoring import cells
from slots.computing import LENGTHS
from slots.document import Document
from slots.schema.literals import order
from slots.schema.parts import MAX_PHRASE, Part
from slots.schema.setting import Scope
from slots.schema.shapes.naming import FieldName, check_alike
from slots.schema.shapes.plain import OneOf, Text
from slots.schema.shapes.sentences import Worded
from slots.schema.shapes.typed import takes
from slots.schema.sheet import Entry, index
from slots.spec import TODAY, FieldSpec, FieldType, Op, Rule

MAX_RULES = 50
Step = tuple[str, str, bool]  # a field, one that is no less, and whether that one is strictly more


@dataclass(frozen=True)
class _Comparison(OneOf):
    """A sign will do in place of its name."""

    def check(self, part: Part, record: Any, scope: Scope) -> Op | None:
        return cells.op_of(part.text(self.key)) or super().check(part, record, scope)

    def _spellings(self) -> dict[str, Any]:
        return index(self.choices())

    def from_cells(self, entry: Entry, document: Document) -> Document:
        return {self.key: entry.given(self.key)}


def _steps(rule: Rule) -> Iterator[Step]:
    if rule.op in (Op.LT, Op.LE, Op.EQ):
        yield rule.field, rule.other, rule.op is Op.LT
    if rule.op in (Op.GT, Op.GE, Op.EQ):
        yield rule.other, rule.field, rule.op is Op.GT


def _ends(field: FieldSpec) -> tuple[list[str], list[str]]:
    """Its fixed lower and upper bounds."""
    lower, upper = ([bound] if bound and bound != TODAY else [] for bound in (field.min, field.max))
    if field.type is FieldType.TIME and field.hours and field.hours[0] < field.hours[1]:
        return [*lower, field.hours[0]], [*upper, field.hours[1]]
    return lower, upper


def _is_possible(rules: list[Rule], scope: Scope) -> bool:
    """Whether some values keep all the rules, as far as their order and the fields' bounds tell."""
    steps = {step for rule in rules for step in _steps(rule)}
    for _part, field in scope.fields:  # a time of day may run past midnight, but a date's length has its order
        ends = scope.named(field.sources) if field.compute and field.compute.op in LENGTHS else []
        if len(ends) == 2 and ends[0].type == ends[1].type != FieldType.TIME:
            steps.add((ends[0].key, ends[1].key, False))
    for middle in {step[0] for step in steps}:
        into, onward = [step for step in steps if step[1] == middle], [step for step in steps if step[0] == middle]
        steps |= {(one[0], other[1], one[2] or other[2]) for one in into for other in onward}
    for low, high, strictly in steps:
        lesser, greater = scope.named((low, high))
        orders = [order(lesser, floor, ceiling) for floor in _ends(lesser)[0] for ceiling in _ends(greater)[1]]
        tight = strictly and lesser.type is not FieldType.DATETIME  # whose bound may be a whole day
        if (strictly and low == high) or 1 in orders or (tight and 0 in orders):
            return False
    unequal = ((rule.field, rule.other) for rule in rules if rule.op is Op.NE)
    return not any({(one, other, False), (other, one, False)} <= steps for one, other in unequal)


def _judge(part: Part, rule: Rule, scope: Scope) -> Rule:
    if not (rule.field and rule.other and rule.op):
        return rule
    field, other = scope.named((rule.field, rule.other))
    if field is other:
        part.complain("other", gettext("A field cannot be compared with itself. Pick another."))
    elif field.type in (FieldType.MULTICHOICE, FieldType.ITEMS):
        part.complain("field", gettext("“%s” may hold several options, so it cannot be compared.") % field.label)
    elif rule.op not in (Op.EQ, Op.NE) and not takes(field.type, "bounds"):
        message = gettext("“%s” is not a number, date or time, so it cannot be more or less. Compare it with = or !=.")
        part.complain("op", message % field.label)
    elif check_alike(part, "other", field, other):
        if _is_possible([*scope.rules, rule], scope):
            scope.rules.append(rule)
        else:
            message = gettext(
                "No “%(field)s” and “%(other)s” can keep this rule together with the rules above it and the fields' "
                "own settings, so nobody could submit. Change or remove it."
            )
            part.complain("op", message % {"field": field.label, "other": other.label})
    return rule


RULE = Worded(
    Rule("", None, ""),  # type: ignore[arg-type]  # there is no default comparison
    [
        FieldName("field", ("被检查的字段", "Checked field"), _("Checked field"), required=True, column_width=20),
        _Comparison(
            "op",
            ("必须", "Must be", "比较", "Comparison"),
            _("Comparison"),
            values={
                Op.GT: ("大于", "more than", "晚于", "after"),
                Op.GE: ("不小于", "at least", "不早于", "not before"),
                Op.LT: ("小于", "less than", "早于", "before"),
                Op.LE: ("不大于", "at most", "不晚于", "not after"),
                Op.EQ: ("等于", "the same as"),
                Op.NE: ("不同于", "different from"),
            },
            required=True,
            column_width=16,
        ),
        FieldName("other", ("另一字段", "Other field"), _("Other field"), required=True, column_width=20),
        Text(
            "message",
            ("不符合时说", "Message if not"),
            _("What the user is told otherwise"),
            help=_("Left empty, the bot words it from the rule."),
            limit=MAX_PHRASE,
            size="full",
            folded=True,
            column_width=40,
        ),
    ],
    _judge,
    sentences={"": _("{field} must be {op} {other}")},
)
