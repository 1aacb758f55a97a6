"""Which of a student's handoff rules are their own work."""

import datetime as dt
from dataclasses import replace

from classroom.grading.effort import is_placeholder
from slots.spec import FieldType, FormSpec, HandoffRule
from understanding import offline
from understanding.changes import Context, Human

_ANY_TIME = dt.datetime(2000, 1, 1, tzinfo=dt.UTC)


def fault_of(form: FormSpec, keyword: str) -> str:
    """The code of what makes a keyword no rule, if anything does. Any bot hands over when asked for a person."""
    if is_placeholder(keyword) or keyword.isdecimal():
        return "rule_nonsense"
    changes = offline.read(replace(form, handoff=()), keyword, Context(_ANY_TIME)).changes
    return "rule_plain" if any(isinstance(change, Human) for change in changes) else ""


def faults(form: FormSpec, rule: HandoffRule) -> dict[str, str]:
    """By each keyword or tested value of the rule, its fault or nothing."""
    if rule.condition is None:
        return {keyword: fault_of(form, keyword) for keyword in rule.keywords}
    free = form.by_key[rule.condition.field].type is FieldType.TEXT
    return {value: "rule_nonsense" if free and is_placeholder(value) else "" for value in rule.condition.values}
