"""Sample answers to a form: within its bounds, understood by the reader, and clear of its handoff rules."""

import datetime as dt
from collections.abc import Iterator, Mapping
from contextlib import suppress
from graphlib import TopologicalSorter
from itertools import islice

from django.utils.translation import gettext as _

from conversations.engine.ticket import applies
from conversations.trials.checking.speech import likely_texts, spoken
from slots.bounds import fault_of, resolve
from slots.denylist import Denylist
from slots.fieldtypes import kind_of
from slots.spec import FieldSpec, FormSpec
from understanding import offline
from understanding.changes import Context, Human, Keyword, Set

MOST_STEPS = 20_000  # of the search, which a form with many tangled conditions could keep busy for ever
Values = dict[str, str]


class Unfillable(Exception):
    """No answers take a user to the end of the form. Its text says why, for the form's author."""


def _landmarks(form: FormSpec, field: FieldSpec) -> list[str]:
    """The values of this field at which something changes elsewhere in the form."""
    tests = [*(each.ask_if for each in form.fields), *(rule.condition for rule in form.handoff)]
    tested = [value for test in tests if test and test.field == field.key for value in test.values]
    maps = [each.derive.pairs for each in form.fields if each.derive and each.derive.source == field.key]
    return [*(source for pairs in maps for source, _result in pairs), *tested]


def _candidates(form: FormSpec, field: FieldSpec, now: dt.datetime) -> list[str]:
    place, marks = form.fields.index(field), _landmarks(form, field)
    edges = [*(resolve(bound, now) for bound in (field.min, field.max) if bound is not None), *marks]
    found = [*likely_texts(form, field), *kind_of(field).samples(field, edges, place, form.language, now)]
    return [value for value in dict.fromkeys(found) if fault_of(field, value, now) is None]


class Sampler:
    def __init__(self, form: FormSpec, denylist: Denylist, now: dt.datetime) -> None:
        self.form, self.denylist, self.now = form, denylist, now
        asked = [field for field in form.fields if not field.derive and not field.staff]
        self._candidates = {field.key: _candidates(form, field, now) for field in asked}
        self._objections: dict[tuple[str, str], str] = {}
        sources = {
            field.key: ([field.ask_if.field] if field.ask_if else []) + ([field.derive.source] if field.derive else [])
            for field in form.fields
        }
        self._order = [form.by_key[key] for key in TopologicalSorter(sources).static_order()]
        self._steps, self._cause = 0, ""

    def plan(self, fixed: Mapping[str, str] | None = None) -> Values:
        """A value for every field that applies, derived ones too, keeping those `fixed`. Raises `Unfillable`."""
        for field in self.form.fields:  # in any branch, since some user will take it
            if field.required and not (field.derive or field.staff) and not self._candidates[field.key]:
                message = _("No answer to “%(label)s” is within its limits. Check its minimum and maximum.")
                raise Unfillable(message % {"label": field.label})
        self._steps = 0
        values = self._search(0, {}, fixed or {})
        if values is None:
            raise Unfillable(self._cause)
        return {field.key: values[field.key] for field in self.form.fields if field.key in values}

    def alternatives(self, plan: Values) -> Iterator[tuple[str, Values]]:
        """Fields whose answer can be another, each with a plan in which it is, and the answers before it are not."""
        given = self.given(plan)
        for place, key in enumerate(given):
            earlier = dict(islice(given.items(), place))
            for value in self._candidates[key]:
                with suppress(Unfillable):
                    if value != plan[key] and (other := self.plan(earlier | {key: value})).get(key) == value:
                        yield key, other
                        break

    def given(self, plan: Values) -> Values:
        return {key: value for key, value in plan.items() if not self.form.by_key[key].derive}

    def _search(self, place: int, values: Values, fixed: Mapping[str, str]) -> Values | None:
        if place == len(self._order):
            return values
        field = self._order[place]
        for value in self._choices(field, values, fixed):
            self._steps += 1
            if self._steps > MOST_STEPS:
                return None
            more = values if value is None else values | {field.key: value}
            if value is not None and (cause := self._objection(field, more)):
                self._cause = cause
            elif (found := self._search(place + 1, more, fixed)) is not None:
                return found
            elif not _landmarks(self.form, field):  # nothing depends on this field, so another value cannot help
                return None
        return None

    def _choices(self, field: FieldSpec, values: Values, fixed: Mapping[str, str]) -> list[str | None]:
        if not applies(self.form, field, values) or (field.staff and not field.derive):
            return [None]
        if field.derive:
            return [dict(field.derive.pairs).get(values.get(field.derive.source, ""))]
        if field.key in fixed:
            return [fixed[field.key]]

        def opened(value: str) -> int:
            tests = [each.ask_if for each in self.form.fields if each.ask_if]
            return sum(self.form.holds(test, {field.key: value}) for test in tests)

        widest_first = sorted(self._candidates[field.key], key=opened, reverse=True)
        return [*widest_first, *([] if field.required else [None])]

    def _objection(self, field: FieldSpec, values: Values) -> str:
        for rule in self.form.handoff:
            if rule.condition and rule.condition.field == field.key and self.form.holds(rule.condition, values):
                return self._handed_over(field, rule.reason)
        answer = field.key, values[field.key]
        if answer not in self._objections:
            self._objections[answer] = "" if field.derive else self._misheard(field, values[field.key])
        return self._objections[answer]

    def _handed_over(self, field: FieldSpec, reason: str) -> str:
        message = _(
            "Whatever “%(label)s” is, a handoff rule fires (%(reason)s), so nobody can finish. Narrow the rule."
        )
        return message % {"label": field.label, "reason": reason or "-"}

    def _misheard(self, field: FieldSpec, value: str) -> str:
        text = self.denylist.redact(spoken(self.form, field, value, self.now), self.form).text
        changes = offline.read(self.form, text, Context(self.now, asked=(field.key,))).changes
        for change in changes:
            if isinstance(change, Keyword | Human):
                return self._handed_over(field, change.words)
        if Set(field.key, value) in changes:
            return ""
        message = _("The bot does not understand “%(text)s” as an answer to “%(label)s”, nor any other that was tried.")
        return message % {"text": text, "label": field.label}
