"""What follows by itself: answers expire, conditional and worked-out fields follow others, and rules are kept."""

import datetime as dt
from dataclasses import replace

from conversations.engine import listed
from conversations.engine.draft import Draft
from conversations.engine.events import Actor, EventKind
from conversations.engine.rules import breaches, give_way, note_unknown_holidays
from conversations.engine.ticket import BLANK, CLOSED, OPEN, Answer, Ticket, applies
from slots.bounds import Fault, fault_of, well_formed
from slots.computing import worked_out
from slots.spec import TODAY, FieldSpec
from slots.vocabulary import Status
from understanding.changes import (
    Set,
)


def enforce(draft: Draft, before: Ticket) -> None:
    """Settles the ticket, and makes the fields that break a rule give way. `before` is the ticket before the change."""
    settle(draft)
    while any(give_way(draft, breach, before) for breach in breaches(draft)):
        settle(draft)
    note_unknown_holidays(draft)


def expire(draft: Draft) -> None:
    """Ends answers that are older than their field allows, or whose day has gone by."""
    for key, value in draft.ticket.user_values(draft.form).items():
        spec, given = draft.form.by_key[key], draft.ticket.answer(key).at
        if not spec.asked:
            continue
        days = spec.expires_after_days
        aged = days is not None and draft.now - dt.datetime.fromisoformat(given) > dt.timedelta(days=days)
        if aged or (spec.min == TODAY and fault_of(spec, value, draft.now) is Fault.TOO_LOW):
            draft.put(key, Answer(Status.EXPIRED))
            draft.record(EventKind.EXPIRED, key, actor=Actor.SYSTEM, old=value)
            draft.say("expired", label=spec.label)


def settle(draft: Draft) -> None:
    """Makes conditional and derived fields follow the others, and an open ticket follow a changed form."""
    for spec in draft.form.fields if draft.ticket.state not in CLOSED else ():
        value = draft.ticket.answer(spec.key).value
        if value is not None and not spec.staff and _outdated(draft, spec, value):
            draft.put(spec.key, Answer(Status.INVALID))
            draft.record(EventKind.DROPPED, spec.key, actor=Actor.SYSTEM, old=value)
            if spec.asked:
                draft.say("left_the_list" if spec.list else "outdated", label=spec.label)
    followers = [spec for spec in draft.form.fields if spec.ask_if or spec.sources]
    for _ in range(len(followers) + 1):  # a chain of followers is no longer than their number
        before = draft.ticket
        listed.fill_own(draft)
        for spec in followers:
            _follow(draft, spec)
        if draft.ticket is before:
            break


def _outdated(draft: Draft, spec: FieldSpec, value: str) -> bool:
    """A tightened bound counts until the ticket is submitted. `expire` sees to a bound that moves with the clock."""
    if spec.directory is not None and not listed.was_submitted(draft.ticket) and listed.unlisted(spec, value):
        return True
    fault = fault_of(spec, value, draft.now)
    if fault is None or fault is Fault.MALFORMED:
        return fault is not None
    bound = {Fault.TOO_LOW: spec.min, Fault.TOO_HIGH: spec.max}.get(fault)
    return bound != TODAY and spec.asked and draft.ticket.state in OPEN


def _follow(draft: Draft, spec: FieldSpec) -> None:
    old, values = draft.ticket.answer(spec.key), draft.ticket.valid_values(draft.form)
    if spec.ask_if is not None and not applies(draft.form, spec, values):
        _set_aside(draft, spec, old, undecided=spec.ask_if.field not in values and not spec.sources)
    elif spec.staff and old.by_staff and old.value is not None:
        return  # staff have overwritten the default
    elif spec.sources:
        if spec.derive and spec.derive.column:
            value = listed.from_row(draft, spec, spec.derive.source, spec.derive.column)
        else:
            value = worked_out(draft.form, spec, values)
        value = value if value is not None and well_formed(spec, value) else None
        if value != old.value:
            draft.put(
                spec.key,
                Answer(held=old.held) if value is None else Answer(Status.FILLED, value, draft.now.isoformat()),
            )
            draft.record(EventKind.DERIVED, spec.key, actor=Actor.SYSTEM, old=old.value, new=value)
    elif old.held and fault_of(spec, old.held, draft.now) is None:
        draft.put(spec.key, replace(old, status=Status.FILLED, value=old.held, held=""))
        draft.record(EventKind.SET, spec.key, new=old.held, words=old.held)


def _set_aside(draft: Draft, spec: FieldSpec, old: Answer, *, undecided: bool) -> None:
    """A field that does not apply has no value. While its condition is undecided, one that was given waits."""
    waiting = (old.value or old.held) if undecided else ""
    wanted = Answer(at=old.at, held=waiting) if waiting else BLANK
    if old == wanted:
        return
    draft.put(spec.key, wanted)
    if old.value is not None:
        just_given = any(event.kind is EventKind.SET and event.field == spec.key for event in draft.events)
        draft.record(EventKind.DROPPED, spec.key, actor=Actor.SYSTEM, old=old.value)
        if just_given and (draft.actor is not Actor.USER or not undecided):
            draft.reject(Set(spec.key, old.value), draft.phrase("not_applicable", label=spec.label))
