"""Proposed changes into a ticket's answers: validation, overwriting, adding and undo."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import TypeGuard

from conversations.engine import listed
from conversations.engine.draft import Draft
from conversations.engine.events import Actor, EventKind
from conversations.engine.lines import change_lines, name_of, not_on_offer
from conversations.engine.settling import enforce, settle
from conversations.engine.ticket import BLANK, Answer, Ticket, applies
from conversations.engine.wording import complaint, is_date, period_in
from slots.bounds import Fault, fault_of, outside_opening, well_formed
from slots.computing import LENGTHS, end_after
from slots.lines import UNSAID, lines_in, open_line
from slots.spec import NUMERIC, FieldSpec, FieldType, FormSpec, join_lines, join_options, split_options
from slots.text import fold
from slots.vocabulary import Status
from understanding.changes import (
    Add,
    Change,
    Clear,
    Correcting,
    Decline,
    Invalid,
    Refuse,
    RefuseContact,
    Remove,
    Set,
    Undo,
    Unknown,
)

UNDO_DEPTH = 10  # bounds a ticket's size, so that turn 500 costs what turn 5 does
_ANY_NUMBER = FieldSpec("", "", FieldType.NUMBER)
FieldChange = Set | Add | Remove | Clear | Invalid | Unknown | Refuse | Decline


def merge(form: FormSpec, ticket: Ticket, changes: Iterable[Change], now: dt.datetime) -> Ticket:
    """The ticket with a user's changes to its answers, and no move of state."""
    draft = Draft(form, ticket, now, Actor.USER)
    apply_changes(draft, list(changes))
    return draft.ticket


def apply_changes(draft: Draft, changes: list[Change]) -> None:
    changes = listed.vetted(draft, changes)
    for change in changes:
        if isinstance(change, Undo):
            _undo(draft, change)
    before = draft.ticket
    for change in changes:
        if isinstance(change, FieldChange):
            _change_field(draft, change, correcting=Correcting() in changes)
    for change in changes:
        if isinstance(change, RefuseContact):
            refuse_contact(draft, change)
    _fill_ends(draft, before)
    listed.tell_apart(draft, before, changes)
    enforce(draft, before)
    step = {
        key: before.answer(key)
        for key, answer in draft.ticket.answers.items()
        if (answer.value, answer.held) != (before.answer(key).value, before.answer(key).held)
    }
    if step and draft.actor is Actor.USER and any(isinstance(change, FieldChange) for change in changes):
        draft.update(steps=(*draft.ticket.steps, step)[-UNDO_DEPTH:])


def _fill_ends(draft: Draft, before: Ticket) -> None:
    """A stated length (请三天) waits in its computed field until the start is known, and then gives the end."""
    for spec in draft.form.fields:
        length = draft.ticket.answer(spec.key).held if spec.compute else ""
        if not length or spec.compute is None:
            continue
        start, end = (draft.ticket.answer(key).value for key in spec.compute.of)
        last = draft.form.by_key[spec.compute.of[1]]
        if end != before.answer(last.key).value and end is not None:  # the end was given too
            draft.mark(spec.key, held="")
        elif start is not None:
            draft.mark(spec.key, held="")
            if value := end_after(draft.form, spec, start, length):
                _set(draft, last, value, Set(last.key, value, words=length))


def _change_field(draft: Draft, change: FieldChange, *, correcting: bool) -> None:
    spec = draft.form.by_key.get(change.field)
    if spec is None:
        draft.reject(change, draft.phrase("no_such_field"))
    elif spec.staff and draft.actor is Actor.USER:
        return  # without a word: the user may not even know of the field
    elif _is_length(change, spec) and draft.actor is Actor.USER:
        _hold_length(draft, spec, change)
    elif spec.sources and not spec.staff:
        from_list = spec.derive is not None and spec.derive.column and draft.actor is Actor.USER
        draft.reject(change, draft.phrase("is_listed" if from_list else "is_derived", label=spec.label))
    elif spec.type is FieldType.ITEMS and isinstance(change, Set | Add | Remove) and draft.actor is Actor.USER:
        change_lines(draft, spec, change, correcting=correcting)
    elif isinstance(change, Set):
        _set(draft, spec, change.value, change)
    elif isinstance(change, Add | Remove):
        _adjust(draft, spec, change)
    elif isinstance(change, Clear):
        _clear(draft, spec, change.words)
    elif isinstance(change, Invalid):
        draft.note(not_on_offer(draft.form.language, change.words) if spec.type is FieldType.ITEMS else "")
        _reject(draft, spec, None, Fault.MALFORMED, change)
    else:
        _pass(draft, spec, change)


def _is_length(change: FieldChange, spec: FieldSpec) -> TypeGuard[Set | Add | Remove]:
    measures = spec.compute is not None and spec.compute.op in LENGTHS
    return measures and isinstance(change, Set | Add | Remove) and well_formed(_ANY_NUMBER, change.value)


def _hold_length(draft: Draft, spec: FieldSpec, change: Set | Add | Remove) -> None:
    old = Decimal(0 if isinstance(change, Set) else draft.ticket.answer(spec.key).value or 0)
    draft.mark(spec.key, held=str(old + Decimal(change.value) * (-1 if isinstance(change, Remove) else 1)))


def _set(draft: Draft, spec: FieldSpec, value: str, change: Change) -> None:
    old = draft.ticket.answer(spec.key)
    if spec.type in (FieldType.DATE, FieldType.DATETIME) and period_in(value) and draft.actor is Actor.USER:
        if old.value is not None:
            draft.record(EventKind.CLEARED, spec.key, old=old.value, words=change.words)
        draft.put(spec.key, Answer(Status.ASKED, held=value))
        return
    if spec.type is FieldType.DATETIME and not well_formed(spec, value):
        value = _complete(value, old.value or ("" if period_in(old.held) else old.held) or _day_of_start(draft, spec))
        if not well_formed(spec, value):
            _hold_half(draft, spec, value, change)
            return
    if fault := fault_of(spec, value, draft.now):
        _reject(draft, spec, value, fault, change)
        return
    by_staff = draft.actor is Actor.STAFF and (value != old.value or old.by_staff)
    draft.put(spec.key, Answer(Status.FILLED, value, draft.now.isoformat(), by_staff=by_staff))
    if value != old.value:
        draft.record(EventKind.SET, spec.key, old=old.value, new=value, words=change.words)


def _day_of_start(draft: Draft, spec: FieldSpec) -> str:
    """An end that is given as only a time is on the day of the start that a rule compares it with."""
    starts = (draft.ticket.answer(rule.other).value for rule in draft.form.rules if rule.field == spec.key)
    return next((start[:10] for start in starts if start and is_date(start[:10])), "")


def _complete(half: str, known: str) -> str:
    """A date or a time, joined with the other half of what the field already has."""
    others = [part for part in known.split() if is_date(part) != is_date(half)]
    return " ".join(sorted([half, *others[:1]], key=is_date, reverse=True))


def _hold_half(draft: Draft, spec: FieldSpec, half: str, change: Change) -> None:
    fault: Fault | None
    if is_date(half):
        faults = {fault_of(replace(spec, hours=()), f"{half} {time}", draft.now) for time in ("00:00", "23:59")}
        fault = faults.pop() if len(faults) == 1 else None
    else:
        fault = outside_opening(spec, half) if well_formed(FieldSpec("", "", FieldType.TIME), half) else Fault.MALFORMED
    if fault or draft.actor is not Actor.USER:  # nobody is there to be asked for the other half of a cell
        _reject(draft, spec, half, fault or Fault.MALFORMED, change)
    else:
        draft.put(spec.key, Answer(Status.ASKED, held=half))


def _reject(draft: Draft, spec: FieldSpec, value: str | None, fault: Fault, change: Change) -> None:
    draft.reject(change, complaint(draft.form.language, spec, fault, draft.now))
    draft.record(EventKind.REJECTED, spec.key, new=value, words=change.words)
    if draft.actor is not Actor.USER:
        return
    if draft.ticket.answer(spec.key).value is None:
        draft.mark(spec.key, status=Status.INVALID)
    if fault is Fault.TOO_HIGH and value is not None:
        draft.too_high[spec.key] = value


def _adjust(draft: Draft, spec: FieldSpec, change: Add | Remove) -> None:
    old, adding = draft.ticket.valid_values(draft.form).get(spec.key), isinstance(change, Add)
    if spec.type in NUMERIC:
        if not well_formed(spec, change.value):
            _reject(draft, spec, change.value, Fault.MALFORMED, change)
        elif old is None:
            draft.reject(change, draft.phrase("nothing_to_adjust", label=spec.label))
        else:
            total = Decimal(old) + Decimal(change.value) * (1 if adding else -1)
            _set(draft, spec, format(total.normalize(), "f"), change)
    elif spec.type is FieldType.MULTICHOICE:
        held, named = set(split_options(spec, old or "")), set(split_options(spec, change.value))
        chosen = held | named if adding else held - named
        if chosen or adding:
            _set(draft, spec, join_options(spec, chosen), change)
        else:
            _clear(draft, spec, change.words)
    elif adding:
        joined = old is not None and spec.type is FieldType.TEXT
        _set(draft, spec, f"{old}{draft.phrase('pairs')}{change.value}" if joined else change.value, change)
    elif old == change.value:
        _clear(draft, spec, change.words)


def _clear(draft: Draft, spec: FieldSpec, words: str) -> None:
    old = draft.ticket.answer(spec.key)
    if old.value is not None:
        # An optional field that somebody emptied on purpose is not asked for again.
        emptied = BLANK if spec.required or spec.staff else Answer(Status.ASKED, passes=1)
        draft.put(spec.key, replace(emptied, by_staff=draft.actor is Actor.STAFF))
        draft.record(EventKind.CLEARED, spec.key, old=old.value, words=words)
    elif old.held or old.shared:
        draft.mark(spec.key, held="", shared="", clues={})


def _pass(draft: Draft, spec: FieldSpec, change: Unknown | Refuse | Decline) -> None:
    old, unknown = draft.ticket.answer(spec.key), isinstance(change, Unknown)
    if spec.type is FieldType.ITEMS and (option := open_line(old.held)) and len(lines_in(old.held)) > 1:
        # Without its number the line cannot stay, and the others must not wait for it for ever.
        change_lines(draft, spec, Remove(spec.key, join_lines(spec, {option: UNSAID}), words=change.words))
        draft.say("line_left_out", option=name_of(draft.form.language, option))
        return
    if old.value is not None:
        return
    passes = old.passes + 1 if draft.ticket.asking == spec.key else max(old.passes, 1)
    draft.mark(spec.key, status=Status.UNKNOWN if unknown else Status.REFUSED, passes=passes)
    draft.record(EventKind.UNKNOWN if unknown else EventKind.REFUSED, spec.key, words=change.words)


def _undo(draft: Draft, change: Undo) -> None:
    steps = list(draft.ticket.steps)
    found = [number for number, step in enumerate(steps) if change.field is None or change.field in step]
    if not found:
        draft.reject(change, draft.phrase("nothing_to_undo"))
        return
    step = steps[found[-1]]
    restored = {key: answer for key, answer in step.items() if change.field in (None, key)}
    steps[found[-1]] = {key: answer for key, answer in step.items() if key not in restored}
    draft.update(steps=tuple(filter(None, steps)))
    for key, answer in restored.items():
        spec, old = draft.form.by_key.get(key), draft.ticket.answer(key).value
        if spec is None or not spec.asked:
            continue
        if draft.ticket.answer(key).by_staff:
            draft.reject(change, draft.phrase("staff_changed", label=spec.label))
            continue
        draft.put(key, answer)
        if old != answer.value:
            draft.record(EventKind.UNDONE, key, old=old, new=answer.value, words=change.words)


def refuse_contact(draft: Draft, change: RefuseContact) -> None:
    draft.update(constraints={**draft.ticket.constraints, change.way: change.words})
    draft.record(EventKind.CONSTRAINED, new=change.way, words=change.words)
    draft.say(f"no_{change.way}")


def reopen_contact_choice(draft: Draft, change: RefuseContact) -> None:
    """Where the user had picked the way of contact that they now refuse, that choice is emptied and asked again."""
    for spec in draft.form.fields:
        source = draft.form.by_key.get(spec.ask_if.field) if spec.type == change.way and spec.ask_if else None
        values = draft.ticket.valid_values(draft.form)
        if source is None or source.type is not FieldType.CHOICE or not applies(draft.form, spec, values):
            continue
        if fold(values[source.key]) in fold(f"{change.words} {spec.label}"):
            _clear(draft, source, change.words)
            settle(draft)
