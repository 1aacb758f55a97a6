"""The six states, every move between them, and what a move does to the ticket."""

from conversations.engine import stages
from conversations.engine.draft import Draft
from conversations.engine.events import EventKind
from conversations.engine.ticket import OPEN
from slots.vocabulary import State

COLLECTING, CONFIRMING, EXECUTING, DONE, FAILED, HANDOFF = State
TRANSITIONS: dict[State, frozenset[State]] = {
    COLLECTING: frozenset({CONFIRMING, DONE, FAILED, HANDOFF}),  # to DONE only when a correction is called off
    CONFIRMING: frozenset({COLLECTING, EXECUTING, DONE, FAILED, HANDOFF}),
    EXECUTING: frozenset({DONE, FAILED, HANDOFF}),
    DONE: frozenset({CONFIRMING, FAILED, HANDOFF}),  # a correction, a late cancel, a call for a person
    FAILED: frozenset({EXECUTING, HANDOFF}),  # a retry, a call for a person
    HANDOFF: frozenset({COLLECTING, CONFIRMING, EXECUTING, DONE, FAILED}),
}


def move(draft: Draft, state: State, reason: str = "") -> None:
    old = draft.ticket.state
    if state is old:
        return
    if state not in TRANSITIONS[old]:
        raise AssertionError(f"no move from {old} to {state}")
    draft.record(EventKind.MOVED, old=old.value, new=state.value, words=reason)
    draft.update(state=state, reason=reason)
    if state in OPEN:
        stages.suspend(draft)
        return
    draft.update(asking=None, offer={}, read_back=None, strikes=0, misses=0, paused_at="", amending=False)
    if state is DONE:
        stages.submit(draft)
    elif state is FAILED:
        stages.withdraw(draft)


def end(draft: Draft, state: State, sentence: str, reason: str = "") -> None:
    move(draft, state, reason)
    draft.say(sentence, number=draft.ticket.number, reason=reason)


def collect_or_confirm(draft: Draft) -> None:
    move(draft, COLLECTING if draft.ticket.missing(draft.form) else CONFIRMING)


def execute(draft: Draft) -> None:
    draft.update(submitted=draft.ticket.user_values(draft.form), result="")
    if draft.form.action.type == "record":  # the row is the result
        move(draft, EXECUTING)
        draft.update(result=DONE.value)
        end(draft, DONE, "done")
    else:
        draft.update(runs=draft.ticket.runs + 1)
        end(draft, EXECUTING, "executing")


def cancel(draft: Draft, reason: str = "reason_cancelled") -> None:
    if draft.ticket.in_force:
        draft.record(EventKind.CANCELLED, old=draft.ticket.stage or draft.ticket.kept_stage or None)
    end(draft, FAILED, "cancelled", draft.phrase(reason))


def call_off(draft: Draft, sentence: str = "called_off") -> None:
    """Drops a correction that has not had its yes, so that the ticket is again as it was submitted."""
    stages.restore(draft)
    draft.update(result=DONE.value)
    end(draft, DONE, sentence)
