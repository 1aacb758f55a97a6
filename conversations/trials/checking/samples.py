"""Sample answers to a form: within its bounds and rules, understood by the reader, and clear of its handoff rules."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from graphlib import TopologicalSorter
from itertools import islice

from django.utils.translation import gettext as _

from conversations.engine.places import claims_of, maximum_of
from conversations.engine.ticket import applies
from conversations.trials.checking.listed import with_sample_rows
from conversations.trials.checking.speech import likely_texts, spoken
from slots.bounds import fault_of, resolve
from slots.computing import LENGTHS, end_after, worked_out
from slots.denylist import Denylist
from slots.fieldtypes import kind_of
from slots.spec import NUMERIC, RANGE, Condition, FieldSpec, FieldType, FormSpec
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
    causes = (cause for pairs in maps for cause, _result in pairs)
    ranged = kind_of(field).ordered
    return [*(found[2] if ranged and (found := RANGE.fullmatch(cause)) else cause for cause in causes), *tested]


def _ties(form: FormSpec) -> list[tuple[str, ...]]:
    """The keys of fields whose values must fit each other."""
    computed = [(*each.compute.of, each.key) for each in form.fields if each.compute]
    limited = [(*limit.same, limit.count) for limit in form.limits if limit.max]
    return [*((rule.field, rule.other) for rule in form.rules), *computed, *limited]


def _openings(field: FieldSpec, now: dt.datetime) -> list[str]:
    """Values at the ends of the field's hours, on each day of two weeks, so that a single weekday comes twice."""
    if field.type is FieldType.TIME or not (field.weekdays or field.hours):
        return list(field.hours)
    first = max(now.date() + dt.timedelta(days=3), dt.date.fromisoformat(resolve(field.min or "today", now)[:10]))
    days = [str(first + dt.timedelta(days=count)) for count in range(14)]
    return [f"{day} {time}" for day in days for time in field.hours] or days


def _candidates(form: FormSpec, field: FieldSpec, now: dt.datetime, near: Sequence[str] = ()) -> list[str]:
    bounds = (resolve(bound, now) for bound in (field.min, field.max) if bound is not None)
    edges = [*near, *bounds, *_landmarks(form, field), *_openings(field, now)]
    found = likely_texts(form, field) if field.asked else []
    if field.list and not field.options:
        return []
    found += kind_of(field).samples(field, edges, form.fields.index(field), form.language, now)
    return [value for value in dict.fromkeys(found) if fault_of(field, value, now) is None]


class Sampler:
    def __init__(self, form: FormSpec, denylist: Denylist, now: dt.datetime) -> None:
        form = with_sample_rows(form, now)
        self.form, self.denylist, self.now = form, denylist, now
        self._candidates = {field.key: _candidates(form, field, now) for field in form.fields}
        self._tied = {key for tie in _ties(form) for key in tie}
        self._objections: dict[tuple[str, str], str] = {}
        sources = {
            field.key: [*([field.ask_if.field] if field.ask_if else []), *field.sources] for field in form.fields
        }
        self._order = [form.by_key[key] for key in TopologicalSorter(sources).static_order()]
        self._steps, self._cause = 0, ""

    def plan(self, fixed: Mapping[str, str] | None = None) -> Values:
        """A value for every field that applies, derived ones too, keeping those `fixed`. Raises `Unfillable`."""
        for field in self.form.fields:  # in any branch, since some user will take it
            if field.list and not field.directory:
                message = _("The list “%(list)s” of “%(label)s” is missing or empty, or you were not given it.")
                raise Unfillable(message % {"list": field.list.name, "label": field.label})
            if field.required and field.asked and not self._candidates[field.key]:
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
        for place, key in sorted(enumerate(given), key=lambda each: self.form.by_key[each[1]].type is FieldType.FILE):
            earlier = dict(islice(given.items(), place))
            for value in self._fitting(self.form.by_key[key], earlier):
                with suppress(Unfillable):
                    if value != plan[key] and (other := self.plan(earlier | {key: value})).get(key) == value:
                        yield key, other
                        break

    def given(self, plan: Values) -> Values:
        return {key: value for key, value in plan.items() if self.form.by_key[key].asked}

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
            elif field.key not in self._tied and not _landmarks(self.form, field):
                return None  # nothing depends on this field, so another value cannot help
        return None

    def _choices(self, field: FieldSpec, values: Values, fixed: Mapping[str, str]) -> list[str | None]:
        if not applies(self.form, field, values) or (field.staff and not field.sources):
            return [None]
        if field.sources:
            return [worked_out(self.form, field, values)]
        if field.key in fixed:
            return [fixed[field.key]]

        def opened(value: str) -> int:
            tests = [each.ask_if for each in self.form.fields if each.ask_if]
            return sum(self.form.holds(test, {field.key: value}) for test in tests)

        widest_first = sorted(self._fitting(field, values), key=opened, reverse=True)
        return [*widest_first, *([] if field.required else [None])]

    def _fitting(self, field: FieldSpec, values: Values) -> list[str]:
        """The field's candidates, with values near those that it is compared or computed with."""
        if field.key not in self._tied or "bounds" not in kind_of(field).takes:
            return self._candidates[field.key]
        form, near = self.form, ["1"] if field.type in NUMERIC else []
        for rule in form.rules:
            if field.key in (rule.field, rule.other):
                other = rule.other if rule.field == field.key else rule.field
                near += [values[other]] if other in values else self._candidates[other]
        for total in form.fields:
            if total.compute and total.compute.op not in LENGTHS and field.key in total.sources:
                near += filter(None, (total.min, total.max))
            elif total.compute and total.sources[1:] == (field.key,) and (start := values.get(total.sources[0])):
                ends = (end_after(form, total, start, length) for length in self._candidates[total.key])
                near += filter(None, ends)
        return _candidates(form, field, self.now, near)

    def _misfit(self, field: FieldSpec, values: Values) -> bool:
        """Whether the value breaks a rule or a computed field's bounds, or needs more places than there are."""
        rules = (rule for rule in self.form.rules if rule.field in values and rule.other in values)
        return (
            any(not self.form.holds(Condition(each.field, each.op, (values[each.other],)), values) for each in rules)
            or bool(field.compute and fault_of(field, values[field.key], self.now))
            or any(
                (most := maximum_of(claim)) is not None and claim.amount > most
                for claim in claims_of(self.form, values)
            )
        )

    def _objection(self, field: FieldSpec, values: Values) -> str:
        if self._misfit(field, values):
            return _("No answer to “%s” that was tried keeps the form's rules and limits.") % field.label
        for rule in self.form.handoff:
            if rule.condition and rule.condition.field == field.key and self.form.holds(rule.condition, values):
                return self._handed_over(field, rule.reason)
        answer = field.key, values[field.key]
        if answer not in self._objections:
            unspoken = field.sources or field.type is FieldType.FILE
            self._objections[answer] = "" if unspoken else self._misheard(field, values[field.key])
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
        if any(isinstance(each, Set) and (each.field, each.value) == (field.key, value) for each in changes):
            return ""
        message = _("The bot does not understand “%(text)s” as an answer to “%(label)s”, nor any other that was tried.")
        return message % {"text": text, "label": field.label}
