"""A form as plain, immutable data. Everything that reads, asks or writes a field works from these types.

Values are canonical strings everywhere: `YYYY-MM-DD`, `HH:MM`, `YYYY-MM-DD HH:MM`, plain digits, `yes` or `no`,
an option's value, or several options joined by `JOINER` in the form's order.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Literal

Language = Literal["zh", "en"]
JOINER = "、"
YES, NO = "yes", "no"
TODAY = "today"  # a date's bound that moves with the clock


class FieldType(StrEnum):
    TEXT = "text"
    CHOICE = "choice"
    MULTICHOICE = "multichoice"
    BOOLEAN = "boolean"
    INTEGER = "integer"
    NUMBER = "number"
    MONEY = "money"
    DATE = "date"
    TIME = "time"
    DATETIME = "datetime"
    PHONE = "phone"
    EMAIL = "email"


NUMERIC = frozenset({FieldType.INTEGER, FieldType.NUMBER, FieldType.MONEY})
TEMPORAL = frozenset({FieldType.DATE, FieldType.TIME, FieldType.DATETIME})
LISTED = frozenset({FieldType.CHOICE, FieldType.MULTICHOICE})


class Op(StrEnum):
    EQ = "="
    NE = "!="
    GT = ">"
    GE = ">="
    LT = "<"
    LE = "<="
    IN = "in"


@dataclass(frozen=True)
class Option:
    value: str
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Condition:
    """A test of one field. `values` holds one canonical value, or several for `in`."""

    field: str
    op: Op
    values: tuple[str, ...]


@dataclass(frozen=True)
class Derivation:
    """`pairs` maps a value of the field `source` to this field's value."""

    source: str
    pairs: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class FieldSpec:
    key: str
    label: str
    type: FieldType
    question: str = ""
    aliases: tuple[str, ...] = ()
    unit: str = ""
    min: str | None = None
    max: str | None = None
    options: tuple[Option, ...] = ()
    required: bool = True
    ask_if: Condition | None = None
    derive: Derivation | None = None
    expires_after_days: int | None = None
    remember: bool = False


@dataclass(frozen=True)
class HandoffRule:
    """Has either a condition or keywords."""

    reason: str
    condition: Condition | None = None
    keywords: tuple[str, ...] = ()


@dataclass(frozen=True)
class Faq:
    questions: tuple[str, ...]
    answer: str


@dataclass(frozen=True)
class Allowance:
    """A denylist entry that the task really needs, and why."""

    kind: str
    reason: str


@dataclass(frozen=True)
class Action:
    type: Literal["record", "webhook"] = "record"
    url: str = ""
    secret: str = field(default="", repr=False)


@dataclass(frozen=True)
class WeCom:
    corp_id: str = ""
    agent_id: str = ""
    secret: str = field(default="", repr=False)
    token: str = field(default="", repr=False)
    aes_key: str = field(default="", repr=False)


@dataclass(frozen=True)
class FormSpec:
    slug: str
    title: str
    fields: tuple[FieldSpec, ...]
    language: Language = "zh"
    triggers: tuple[str, ...] = ()
    handoff: tuple[HandoffRule, ...] = ()
    faqs: tuple[Faq, ...] = ()
    allow: tuple[Allowance, ...] = ()
    action: Action = Action()
    wecom: WeCom | None = None

    def __hash__(self) -> int:
        # Forms key the caches that every turn reads, so the hash stays shallow.
        return hash((self.slug, self.title, len(self.fields)))

    @cached_property
    def by_key(self) -> Mapping[str, FieldSpec]:
        return {each.key: each for each in self.fields}

    def holds(self, condition: Condition, values: Mapping[str, str]) -> bool:
        """Whether the condition is true. A field without a value meets no condition, not even `!=`."""
        value, tested = values.get(condition.field), self.by_key.get(condition.field)
        if value is None or tested is None:
            return False
        if condition.op in (Op.EQ, Op.NE, Op.IN):
            held = split_options(tested, value) if tested.type is FieldType.MULTICHOICE else [value]
            found = any(compare(tested, one, wanted) == 0 for one in held for wanted in condition.values)
            return found != (condition.op is Op.NE)
        order = compare(tested, value, condition.values[0])
        return {Op.GT: order > 0, Op.GE: order >= 0, Op.LT: order < 0, Op.LE: order <= 0}[condition.op]


def compare(spec: FieldSpec, left: str, right: str) -> int:
    """-1, 0 or 1. Canonical dates and times sort as text; a date on the right stands for its whole day."""
    if spec.type in NUMERIC:
        return int(Decimal(left).compare(Decimal(right)))
    if spec.type is FieldType.DATETIME:
        left = left[: len(right)]
    return (left > right) - (left < right)


def split_options(spec: FieldSpec, value: str) -> list[str]:
    """The options in a multichoice value, in the form's order. An option may itself contain the joiner."""
    found, rest = [], f"{JOINER}{value}{JOINER}"
    for option in sorted(spec.options, key=lambda each: -len(each.value)):
        if (whole := f"{JOINER}{option.value}{JOINER}") in rest:
            found.append(option.value)
            rest = rest.replace(whole, JOINER, 1)
    return [option.value for option in spec.options if option.value in found]


def join_options(spec: FieldSpec, chosen: set[str]) -> str:
    return JOINER.join(option.value for option in spec.options if option.value in chosen)
