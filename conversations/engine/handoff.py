"""When the bot gives a ticket to a person."""

from dataclasses import dataclass

from conversations.engine.draft import Draft
from conversations.engine.lines import keep_finished_lines
from conversations.engine.states import HANDOFF, move
from conversations.engine.wording import listing
from slots.spec import FieldType, HandoffRule
from slots.vocabulary import Status
from understanding.changes import Change, Human, Keyword

MOST_STRIKES = 3
MOST_MISSES = 5


@dataclass(frozen=True)
class Cause:
    reason: str  # for staff
    message: str = ""  # for the user, in place of the stock sentence


def hand_over(draft: Draft, cause: Cause) -> None:
    reason = cause.reason
    if unsettled := keep_finished_lines(draft):
        reason = draft.phrase("reason_open_line", reason=reason, options=listing(draft.form.language, unsettled))
    move(draft, HANDOFF, reason)
    draft.note(cause.message or draft.phrase("handed_over", number=draft.ticket.number))


def _signature(rule: HandoffRule) -> str:
    """Names a rule by its test, since an author may reorder or reword the rules under an open ticket."""
    test = rule.condition
    return "\t".join([test.field, test.op, *test.values] if test else ["", *rule.keywords])


def _cause(draft: Draft, rule: HandoffRule) -> Cause:
    return Cause(rule.reason or draft.phrase("reason_rule"), rule.message)


def _said(draft: Draft, changes: list[Change]) -> list[HandoffRule]:
    """The rules whose keywords are in the message."""
    rules = draft.form.handoff
    return [rules[change.rule] for change in changes if isinstance(change, Keyword) and change.rule < len(rules)]


def fired_rule(draft: Draft, changes: list[Change]) -> Cause | None:
    """The first rule that has just become true. Notes every rule that holds, so that none fires twice."""
    form, ticket = draft.form, draft.ticket
    if not form.handoff:
        return None
    values, complete = ticket.valid_values(form), not ticket.missing(form)
    deferred = {*ticket.deferred, *(_signature(rule) for rule in _said(draft, changes) if rule.when)}
    fired, newly = [], []
    for rule in form.handoff:
        name, due = _signature(rule), complete or not rule.when
        if rule.condition is None:
            newly += [rule] if due and name in deferred else []
            continue
        holds = form.holds(rule.condition, values)
        if holds and (due or name in ticket.fired):
            fired.append(name)
        if due and name not in ticket.fired and (holds or form.holds(rule.condition, values | draft.too_high)):
            newly.append(rule)
    noted = tuple(fired), () if complete else tuple(sorted(deferred))
    if noted != (ticket.fired, ticket.deferred):
        draft.update(fired=noted[0], deferred=noted[1])
    return _cause(draft, newly[0]) if newly else None


def called_for(draft: Draft, changes: list[Change]) -> Cause | None:
    """Why the message itself calls for a person."""
    for rule in _said(draft, changes):
        if not rule.when or not draft.ticket.missing(draft.form):
            return _cause(draft, rule)
    return Cause(draft.phrase("reason_asked")) if any(isinstance(change, Human) for change in changes) else None


def dead_end(draft: Draft) -> Cause | None:
    """Why asking again would be pointless."""
    ticket, missing = draft.ticket, draft.ticket.missing(draft.form)
    if ticket.misses >= MOST_MISSES:
        return Cause(draft.phrase("reason_misses"))
    for spec in missing:
        answer = ticket.answer(spec.key)
        if spec.key == ticket.asking and ticket.strikes >= MOST_STRIKES:
            return Cause(draft.phrase("reason_strikes", label=spec.label))
        if answer.passes > 1:
            unknown = "reason_no_file" if spec.type is FieldType.FILE else "reason_unknown"
            name = unknown if answer.status is Status.UNKNOWN else "reason_refused"
            return Cause(draft.phrase(name, label=spec.label))
    if missing and all(spec.type in ticket.constraints for spec in missing):
        return Cause(draft.phrase("reason_refused", label=missing[0].label))
    return None
