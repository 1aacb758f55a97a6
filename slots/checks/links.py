"""What names a field: conditions, derivations and handoff rules."""

import graphlib
from collections.abc import Mapping
from dataclasses import replace

from django.utils.translation import gettext as _

from slots.checks.fields import MAX_OPTIONS
from slots.checks.literals import in_bounds, literal
from slots.checks.parts import MAX_PHRASE, Part, did_you_mean, shown
from slots.spec import NUMERIC, TEMPORAL, Condition, Derivation, FieldSpec, FieldType, HandoffRule, Op

# By key. None stands for a field too broken to judge values by: its own problems are reported, and no echoes of them.
Known = Mapping[str, FieldSpec | None]

_MATCHING = (Op.EQ, Op.NE, Op.IN)


def _named(part: Part, key: str, known: Known) -> FieldSpec | None:
    name = part.text(key, required=True)
    if name and name not in known:
        keys = {field.label: field.key for field in known.values() if field}
        hint = did_you_mean(keys.get(name, name), [*keys, *known]) or " " + _("Name one of this form's fields.")
        part.complain(key, _("There is no field “%s”.") % shown(name) + hint)
    return known.get(name)


def _condition(part: Part, known: Known, *, bounded: bool) -> Condition | None:
    tested, sign = _named(part, "field", known), part.text("op") or Op.EQ.value
    if sign not in list(Op):
        hint = _("These are allowed: %s.") % " ".join(Op)
        part.complain("op", _("“%s” is not a comparison.") % shown(sign) + " " + hint)
        return None
    if tested is None:
        return None
    op = Op(sign)
    if op not in _MATCHING and tested.type not in NUMERIC | TEMPORAL:
        message = _("“%s” is not a number, date or time, so it cannot be more or less. Compare it with = or !=.")
        part.complain("op", message % tested.label)
        return None
    given = part.data.get("value")
    listed = (given or [None]) if isinstance(given, list) else [given]
    if len(listed) > (MAX_OPTIONS if op is Op.IN else 1):
        message = _("There are too many values. Only the comparison “in” takes several, up to %d.")
        part.complain("value", message % MAX_OPTIONS)
        return None
    if tested.type is FieldType.MULTICHOICE:
        tested = replace(tested, type=FieldType.CHOICE)  # a condition asks about each option chosen
    elif tested.type is FieldType.INTEGER and op not in _MATCHING:
        tested = replace(tested, type=FieldType.NUMBER)
    found = (literal(part, ("value",), each, tested, whole_day=True) for each in listed)
    values = tuple(dict.fromkeys(filter(None, found)))
    part.fits_a_cell("value", values)
    if bounded and op in (Op.EQ, Op.IN):
        for value in values:
            in_bounds(part, ("value",), value, tested)
    return Condition(tested.key, op, values)


def _derivation(part: Part, field: FieldSpec, known: Known) -> Derivation | None:
    part.only("from", "map")
    source, given = _named(part, "from", known), part.data.get("map")
    if not given:
        part.complain("map", _("Say what this field becomes for each answer that it is worked out from."))
        return None
    if not isinstance(given, dict) or len(given) > MAX_OPTIONS:
        part.complain("map", _("Say which value follows from which, in 1 to %d pairs.") % MAX_OPTIONS)
        return None
    if source is None or known.get(field.key) is None:
        return None
    pairs: dict[str, str] = {}
    for name, result in given.items():
        at = ("map", shown(name) if isinstance(name, str) else "?")
        cause, effect = literal(part, at, name, source), literal(part, at, result, field)
        if cause and effect:
            in_bounds(part, at, cause, source)
            in_bounds(part, at, effect, field)
            if pairs.setdefault(cause, effect) != effect:
                part.complain(at, _("“%s” leads to two different values. Keep one.") % shown(cause))
    return Derivation(source.key, tuple(pairs.items()))


def with_links(part: Part, field: FieldSpec, known: Known) -> FieldSpec:
    if test := part.part("ask_if"):
        test.only("field", "op", "value")
        field = replace(field, ask_if=_condition(test, known, bounded=True))
    if derive := part.part("derive"):
        field = replace(field, derive=_derivation(derive, field, known))
    return field


def check_cycles(fields: list[tuple[Part, FieldSpec]]) -> None:
    by_key = {field.key: (part, field) for part, field in fields}
    needs = {
        key: [name for name in (field.ask_if and field.ask_if.field, field.derive and field.derive.source) if name]
        for key, (_part, field) in by_key.items()
    }
    while True:
        try:
            return graphlib.TopologicalSorter(needs).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]  # each needs the next
        part, field = by_key[circle[0]]
        message = _("It depends on itself (%s), so it could never be filled. Remove one of these links.")
        link = "ask_if" if field.ask_if and field.ask_if.field == circle[1] else "derive"
        part.complain(link, message % " → ".join(by_key[key][1].label for key in circle))
        needs[circle[0]] = []


def read_rule(part: Part, known: Known) -> HandoffRule:
    rule = replace(_rule(part, known), message=part.text("message", MAX_PHRASE, lines=True))
    return replace(rule, when="complete") if part.text("when") == "complete" else rule


def _rule(part: Part, known: Known) -> HandoffRule:
    """A rule without a reason gets its own test as one, so that staff always see why a ticket came."""
    part.only("field", "op", "value", "keywords", "reason", "when", "message")
    reason = part.text("reason", MAX_PHRASE)
    if part.has("keywords") == part.has("field"):
        part.complain((), _("Give either a field with a value, or keywords. For both, make two rules."))
        return HandoffRule(reason)
    if part.has("keywords"):
        keywords = part.phrases("keywords", required=True)
        return HandoffRule(reason or shown(", ".join(keywords)), keywords=keywords)
    condition = _condition(part, known, bounded=False)  # rules also see a value that the bounds reject
    if not reason and condition and (tested := known[condition.field]):
        reason = shown(f"{tested.label} {condition.op} {', '.join(condition.values)}")
    return HandoffRule(reason, condition)
