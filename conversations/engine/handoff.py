"""When the bot gives a ticket to a person."""

from conversations.engine.draft import Draft
from slots.spec import Condition
from slots.vocabulary import Status
from understanding.changes import Change, Human, Keyword

MOST_STRIKES = 3


def _signature(condition: Condition) -> str:
    """Names a rule by its test, since an author may reorder or reword the rules under an open ticket."""
    return "\t".join([condition.field, condition.op, *condition.values])


def rule_reason(draft: Draft) -> str | None:
    """The reason of the first rule that has just become true. Notes every rule that holds, so that none fires twice."""
    form, values = draft.form, draft.ticket.fitting(draft.form)
    rules = [(rule.condition, rule.reason) for rule in form.handoff if rule.condition]
    newly = [
        reason or draft.phrase("reason_rule")
        for condition, reason in rules
        if _signature(condition) not in draft.ticket.fired
        and (form.holds(condition, values) or form.holds(condition, values | draft.too_high))
    ]
    fired = tuple(_signature(condition) for condition, _ in rules if form.holds(condition, values))
    if fired != draft.ticket.fired:
        draft.update(fired=fired)
    return newly[0] if newly else None


def asked_reason(draft: Draft, changes: list[Change]) -> str | None:
    """Why the message itself calls for a person."""
    for change in changes:
        if isinstance(change, Keyword) and change.rule < len(draft.form.handoff):
            return draft.form.handoff[change.rule].reason or draft.phrase("reason_rule")
    return draft.phrase("reason_asked") if any(isinstance(change, Human) for change in changes) else None


def stuck_reason(draft: Draft) -> str | None:
    """Why asking again would be pointless."""
    ticket, missing = draft.ticket, draft.ticket.missing(draft.form)
    for spec in missing:
        answer = ticket.answer(spec.key)
        if spec.key == ticket.asking and ticket.strikes >= MOST_STRIKES:
            return draft.phrase("reason_strikes", label=spec.label)
        if answer.passes > 1:
            name = "reason_unknown" if answer.status is Status.UNKNOWN else "reason_refused"
            return draft.phrase(name, label=spec.label)
    if missing and all(spec.type in ticket.constraints for spec in missing):
        return draft.phrase("reason_refused", label=missing[0].label)
    return None
