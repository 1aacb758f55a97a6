"""Rules within a ticket: one field against another, computed values in bounds, and the form's opening time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from conversations.engine.draft import Draft
from conversations.engine.events import Actor, EventKind
from conversations.engine.ticket import BLANK, Ticket
from conversations.engine.wording import complaint, shown
from slots.bounds import Fault, fault_of
from slots.computing import is_year_known
from slots.spec import NUMERIC, Condition, FormSpec, Op, Rule
from slots.vocabulary import Status
from understanding.changes import Set

_SIGNS = {Op.EQ: "eq", Op.NE: "ne", Op.GT: "gt", Op.GE: "ge", Op.LT: "lt", Op.LE: "le"}


@dataclass(frozen=True)
class Breach:
    key: str  # the field that gives way
    involved: tuple[str, ...]  # every field whose value has a part in it
    message: str


def inputs_of(form: FormSpec, key: str) -> list[str]:
    """The field, or the fields that it is worked out from."""
    sources = form.by_key[key].sources
    return [each for source in sources for each in inputs_of(form, source)] if sources else [key]


def _message(draft: Draft, rule: Rule, other_value: str) -> str:
    form = draft.form
    field, other = form.by_key[rule.field], form.by_key[rule.other]
    if rule.message:
        ended = rule.message[-1] in "。.!！"
        return rule.message + ("" if ended else draft.phrase("full_stop"))
    name = f"rule_{_SIGNS[rule.op]}" + ("" if field.type in NUMERIC or rule.op in (Op.EQ, Op.NE) else "_time")
    return draft.phrase(name, label=field.label, other=other.label, value=shown(form.language, other, other_value))


def breaches(draft: Draft) -> Iterator[Breach]:
    form = draft.form
    values = draft.ticket.valid_values(form)
    for rule in form.rules:
        if rule.field in values and rule.other in values:
            test = Condition(rule.field, rule.op, (values[rule.other],))
            if not form.holds(test, values):
                own = inputs_of(form, rule.field)
                yield Breach(own[-1], (*own, *inputs_of(form, rule.other)), _message(draft, rule, values[rule.other]))
    for spec in form.fields:
        if spec.compute and spec.key in values and (fault := fault_of(spec, values[spec.key], draft.now)):
            if fault is Fault.TOO_HIGH and draft.actor is Actor.USER:
                draft.too_high[spec.key] = values[spec.key]
            given = [key for key in inputs_of(form, spec.key) if key in values]
            yield Breach(given[-1], tuple(given), complaint(form.language, spec, fault, draft.now))


def give_way(draft: Draft, breach: Breach, before: Ticket) -> bool:
    """Undoes or empties what breaks a rule. False if this change has no part in the breach and must leave it."""
    changed = [key for key in breach.involved if draft.ticket.answer(key).value != before.answer(key).value]
    by_user = draft.actor is Actor.USER
    if breach.key in changed:
        _refuse(draft, breach.key, breach.message, before)
    elif by_user or (changed and not draft.ticket.in_force):
        draft.record(EventKind.DROPPED, breach.key, actor=Actor.SYSTEM, old=draft.ticket.answer(breach.key).value)
        draft.put(breach.key, BLANK)
        draft.note(breach.message)
    elif changed:  # nobody would be asked again for a submitted ticket's emptied field
        _refuse(draft, changed[0], breach.message, before)
    else:
        return False
    return True


def _refuse(draft: Draft, key: str, message: str, before: Ticket) -> None:
    value, old = draft.ticket.answer(key).value or "", before.answer(key)
    words = next((event.words for event in draft.events if event.field == key), "")
    earlier = (EventKind.UNDONE, EventKind.EXPIRED)  # `before` has these in it already
    draft.events = [event for event in draft.events if event.field != key or event.kind in earlier]
    draft.record(EventKind.REJECTED, key, new=value, words=words)
    invalid = old.value is None and draft.actor is Actor.USER
    draft.put(key, replace(old, status=Status.INVALID, held="") if invalid else old)
    draft.reject(Set(key, value, words=words), message)


def note_unknown_holidays(draft: Draft) -> None:
    for event in draft.events:
        compute = draft.form.by_key[event.field].compute if event.kind is EventKind.DERIVED and event.new else None
        end = draft.ticket.answer(compute.of[-1]).value if compute and compute.op == "workdays" else None
        if end and not is_year_known(draft.form, int(end[:4])):
            draft.say("holidays_unknown", year=end[:4])


def why_closed(draft: Draft) -> str:
    """The sentence for a time at which the form takes no tickets, else nothing."""
    form = draft.form
    now = f"{draft.now:%Y-%m-%d %H:%M}" if form.opens or form.closes else ""
    if form.opens and now < form.opens:
        return draft.phrase("not_open_yet", title=form.title, time=form.opens)
    return (
        draft.phrase("closed_since", title=form.title, time=form.closes) if form.closes and now >= form.closes else ""
    )
