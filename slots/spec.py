"""A form as plain, immutable data. Everything that reads, asks or writes a field works from these types.

Values are canonical strings everywhere: `YYYY-MM-DD`, `HH:MM`, `YYYY-MM-DD HH:MM`, plain digits, `yes` or `no`,
an option's value, or several options joined by `JOINER` in the form's order.
"""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import Literal

from slots.lines import EQUALS, TIMES, among, lines_in, written
from slots.lists.directory import MOST_NAMED, Directory, asks_who

Language = Literal["zh", "en"]
JOINER = "、"
YES, NO = "yes", "no"
TODAY = "today"  # a date's bound that moves with the clock
WAITLISTED: dict[Language, str] = {"zh": "候补", "en": "Waitlisted"}  # the stage of a ticket that waits for a place
RANGE = re.compile(r"([<>]=?)(.+)")  # such as <=3, in a derivation's map
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")  # {key}, which stands for that field's value


class FieldType(StrEnum):
    """The types that code elsewhere may single out. What each one does is in `slots.fieldtypes`."""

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
    FILE = "file"
    ITEMS = "items"


def type_named(name: str) -> str:
    """The member of FieldType if there is one, so that types can be compared with `is`."""
    return FieldType(name) if name in list(FieldType) else name


NUMERIC = frozenset({FieldType.INTEGER, FieldType.NUMBER, FieldType.MONEY})
TEMPORAL = frozenset({FieldType.DATE, FieldType.TIME, FieldType.DATETIME})
LISTED = frozenset({FieldType.CHOICE, FieldType.MULTICHOICE})
WITH_OPTIONS = LISTED | {FieldType.ITEMS}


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
    """`pairs` maps a value of the field `source`, or a `RANGE` of its values, to this field's value."""

    source: str
    pairs: tuple[tuple[str, str], ...]
    column: str = ""  # instead of `pairs`: that column of the row chosen in the list field `source`


@dataclass(frozen=True)
class ListSource:
    """A column of a named list, whose cells are a field's options."""

    name: str
    column: str
    id_column: str = ""  # holds the ids by which a channel knows its users
    # Only a form that may reach the list is given this, by `slots.lists.store.attached`. It is never stored.
    look_up: "Callable[[ListSource, bool, bool], Directory | None] | None" = field(
        default=None, metadata={"stored": False}
    )


@dataclass(frozen=True)
class Computation:
    """A length is `of` a start and an end. A sum or a product is of any numbers."""

    op: Literal["days", "workdays", "hours", "sum", "product"]
    of: tuple[str, ...]


@dataclass(frozen=True)
class FieldSpec:
    key: str
    label: str
    type: str  # a FieldType, or the name of another type in slots.fieldtypes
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
    staff: bool = False  # staff fill it in, and the bot never asks for it
    shown: bool = False  # the user may see this staff field
    compute: Computation | None = None
    weekdays: tuple[int, ...] = ()  # the days that a date may be on, Monday being 1
    hours: tuple[str, ...] = ()  # the first and last time of day that is allowed
    amounts: Literal["", "money"] = ""  # each line of an items field has a sum of money, and not a quantity
    list: ListSource | None = None  # `options` then holds only those that the matter in hand needs, if any

    @property
    def directory(self) -> Directory | None:
        """All the options of a list field. None for any other, and while the list cannot be reached."""
        if self.list is None or self.list.look_up is None:
            return None
        return self.list.look_up(self.list, self.type is not FieldType.CHOICE, asks_who(self.label))

    @property
    def private(self) -> bool:
        """Whether its options are those of a list that no visitor may browse."""
        return self.list is not None and ((directory := self.directory) is None or directory.private)

    @property
    def offered(self) -> tuple[Option, ...]:
        """The options that the bot may name unprompted."""
        if self.list is None:
            return self.options
        return () if self.private else tuple(map(Option, islice(self.directory or (), MOST_NAMED)))

    @property
    def sources(self) -> tuple[str, ...]:
        """The keys of the fields that this one is derived or computed from."""
        return (self.derive.source,) if self.derive else self.compute.of if self.compute else ()

    @property
    def asked(self) -> bool:
        """Whether its value comes from the user."""
        return not (self.staff or self.derive or self.compute)


@dataclass(frozen=True)
class Rule:
    """`field` must stand so to `other`. It is always `field` that gives way."""

    field: str
    op: Op
    other: str
    message: str = ""


@dataclass(frozen=True)
class Maximum:
    """One number for every value, or one for each option of the limit's first field. Other options have no limit."""

    every: int | None = None
    by_option: tuple[tuple[str, int], ...] = ()
    column: str = ""  # instead of either: the column of that field's list that has each option's number


@dataclass(frozen=True)
class Limit:
    """What holds among the tickets that agree on the fields `same`."""

    type: Literal["overlap", "capacity", "unique"]
    same: tuple[str, ...] = ()
    start: str = ""  # of an overlap, the keys of its two ends
    end: str = ""
    max: Maximum | None = None  # the rest are of a capacity, but for `per_user`
    count: str = ""  # the key of the field that says how many places a ticket takes
    waitlist: bool = False
    per_user: bool = False


@dataclass(frozen=True)
class HandoffRule:
    """Has either a condition or keywords."""

    reason: str
    condition: Condition | None = None
    keywords: tuple[str, ...] = ()
    when: Literal["", "complete"] = ""  # "complete" waits until nothing is missing
    message: str = ""  # replaces the stock sentence


@dataclass(frozen=True)
class Stage:
    """A step of the work on a submitted ticket."""

    name: str
    tell: str = ""  # sent to the user on entering; may hold placeholders
    frees: bool = False  # the ticket holds no place in any limit
    locked: bool = False  # the user's change or cancel goes to a person


class Occasion(StrEnum):
    """What a notice can be sent on, beside entering a stage. No stage has one of these names."""

    SUBMITTED = "submitted"
    CHANGED = "changed"
    CANCELLED = "cancelled"
    HANDOFF = "handoff"


class Via(StrEnum):
    EMAIL = "email"
    WEBHOOK = "webhook"
    WECOM_GROUP = "wecom_group"
    FEISHU_GROUP = "feishu_group"
    DINGTALK_GROUP = "dingtalk_group"
    CHAT = "chat"


ROBOTS = frozenset(via for via in Via if via.endswith("_group"))
MASK = "****"  # begins what stands in for a notice's address where that is hidden, or not known yet


@dataclass(frozen=True)
class Notice:
    """Who is told of what. `on` holds occasions and names of stages; `to` is an address or one placeholder."""

    on: tuple[str, ...]
    via: Via
    to: str
    condition: Condition | None = None
    act: bool = False  # the notice links to a page where its reader can set the stage and the staff fields
    secret: str = field(default="", repr=False)  # signs what a webhook or a robot gets

    @property
    def to_field(self) -> str | None:
        """The key of the field that holds the address, or None if the address is fixed."""
        return found[1] if (found := PLACEHOLDER.fullmatch(self.to)) else None

    @property
    def waiting(self) -> bool:
        """Whether an administrator has yet to give the address. Nothing is sent meanwhile."""
        return self.to.startswith(MASK)

    def masked(self) -> "Notice":
        """With a digest in place of the address. An import finds the stored address by it."""
        return self if self.waiting else replace(self, to=MASK + hashlib.sha256(self.to.encode()).hexdigest()[:8])

    def __repr__(self) -> str:
        return f"Notice({self.on}, {self.via}, {self.masked().to}, {self.condition}, act={self.act})"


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
    stages: tuple[Stage, ...] = ()
    notify: tuple[Notice, ...] = ()
    rules: tuple[Rule, ...] = ()
    limits: tuple[Limit, ...] = ()
    opens: str = ""  # YYYY-MM-DD HH:MM
    closes: str = ""
    holidays: str = ""  # a country's code, for counting working days

    def __hash__(self) -> int:
        # Forms key the caches that every turn reads, so the hash stays shallow. A list's options vary by turn.
        return hash((self.slug, self.title, len(self.fields), *(each.options for each in self.list_fields)))

    @cached_property
    def by_key(self) -> Mapping[str, FieldSpec]:
        return {each.key: each for each in self.fields}

    @cached_property
    def list_fields(self) -> tuple[FieldSpec, ...]:
        return tuple(each for each in self.fields if each.list)

    @cached_property
    def all_stages(self) -> tuple[Stage, ...]:
        """The stages that a ticket can be in: the author's, and the waiting list's."""
        waits = any(limit.waitlist for limit in self.limits)
        own = any(stage.name in WAITLISTED.values() for stage in self.stages)
        return (*self.stages, Stage(WAITLISTED[self.language])) if waits and not own else self.stages

    def stage(self, name: str | None) -> Stage | None:
        return next((stage for stage in self.all_stages if stage.name == name), None)

    def holds(self, condition: Condition, values: Mapping[str, str]) -> bool:
        """Whether the condition is true. A field without a value meets no condition, not even `!=`."""
        value, tested = values.get(condition.field), self.by_key.get(condition.field)
        if value is None or tested is None:
            return False
        if condition.op in (Op.EQ, Op.NE, Op.IN):
            held = options_in(tested, value)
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
    if spec.list:  # no name in a list holds the joiner, and the list may have lost one since it was chosen
        return [name for name in value.split(JOINER) if name]
    found, rest = [], f"{JOINER}{value}{JOINER}"
    for option in sorted(spec.options, key=lambda each: -len(each.value)):
        if (whole := f"{JOINER}{option.value}{JOINER}") in rest:
            found.append(option.value)
            rest = rest.replace(whole, JOINER, 1)
    return [option.value for option in spec.options if option.value in found]


def amount_field(spec: FieldSpec) -> FieldSpec:
    """Of an items field, the number on each line as a field of its own, with the bounds. Any other field is itself."""
    if spec.type is not FieldType.ITEMS:
        return spec
    return replace(spec, type=FieldType.MONEY if spec.amounts else FieldType.NUMBER, options=(), list=None)


def options_in(spec: FieldSpec, value: str) -> list[str]:
    """Each option of a multichoice or items value. Any other value is itself the one."""
    if spec.type is FieldType.ITEMS:
        return [option for name in lines_in(value) for option in among(name) or [name]]
    return split_options(spec, value) if spec.type is FieldType.MULTICHOICE else [value]


def join_lines(spec: FieldSpec, lines: Mapping[str, str]) -> str:
    names = [*(each.value for each in spec.options if each.value in lines), *filter(among, lines)]
    return written({name: lines[name] for name in names}, EQUALS if spec.amounts else TIMES)


def join_options(spec: FieldSpec, chosen: set[str]) -> str:
    if spec.list:
        return JOINER.join(sorted(chosen, key=directory.rank if (directory := spec.directory) else str))
    return JOINER.join(option.value for option in spec.options if option.value in chosen)
