"""What staff, the table and actions' results do to a ticket between the user's turns."""

from conversations.engine import commands as do
from conversations.engine import stages
from conversations.engine.asking import ask_next
from conversations.engine.draft import Draft
from conversations.engine.events import EventKind
from conversations.engine.handoff import fired_rule, hand_over
from conversations.engine.merge import apply_changes
from conversations.engine.settling import settle
from conversations.engine.states import (
    CONFIRMING,
    DONE,
    EXECUTING,
    FAILED,
    HANDOFF,
    collect_or_confirm,
    end,
    execute,
    move,
)
from conversations.engine.ticket import OPEN
from slots.vocabulary import STATE_NAMES, State
from understanding.changes import Change


def by_staff(draft: Draft, changes: list[Change]) -> str:
    """Applies the edits, then the commands. Returns the question that the user is now asked, if any."""
    before, question = draft.ticket, ""
    apply_changes(draft, changes)
    stages.keep_staff_edits(draft, before)
    cause = fired_rule(draft, changes)
    draft.notes.clear()
    if cause is not None and draft.ticket.state in OPEN:
        hand_over(draft, cause)
    elif draft.ticket.state in OPEN:
        collect_or_confirm(draft)
    stage_first = bool(draft.ticket.stage)  # a ticket without one can take a stage only after it is finished
    for change in sorted(changes, key=lambda each: isinstance(each, do.SetStage) != stage_first):
        question = _command(draft, change) or question
    return question if draft.ticket.state in OPEN else ""


def _command(draft: Draft, change: Change) -> str | None:
    ticket = draft.ticket
    awaited = bool(ticket.runs) and not ticket.result
    match change:
        case do.SetStage():
            stages.set_stage(draft, change)
        case do.MoveUp():
            stages.move_up(draft)
        case do.Submit() if ticket.state in OPEN:
            _submit(draft)
        case do.HandOver(reason, quietly):
            if ticket.state is not HANDOFF:
                move(draft, HANDOFF, reason or draft.phrase("reason_staff"))
                if not quietly:
                    draft.say("handed_over", number=ticket.number)
        case do.HandBack() if ticket.state is HANDOFF:
            return _hand_back(draft)
        case do.Finish() if ticket.state is HANDOFF:
            _finish(draft)
        case do.Fail(reason) if ticket.state is HANDOFF:
            end(draft, FAILED, "closed_because" if reason else "closed", reason or draft.phrase("reason_closed"))
        case do.Retry() if ticket.state in (FAILED, HANDOFF) and ticket.result == FAILED:
            execute(draft)
        case do.ActionSucceeded() if awaited:
            _take_result(draft, DONE, "")
        case do.ActionFailed(reason) if awaited:
            _take_result(draft, FAILED, reason or draft.phrase("reason_action"))
        case do.HandBack() | do.Finish() | do.Fail() | do.Retry() | do.ActionSucceeded() | do.ActionFailed():
            state = STATE_NAMES[draft.form.language][ticket.state]
            draft.rejected.append((change, draft.phrase("not_now", state=state)))
    return None


def _submit(draft: Draft) -> None:
    """Staff may leave a field empty. But a refused cell waits for them, and no other system gets half a request."""
    if draft.rejected or (draft.ticket.missing(draft.form) and draft.form.action.type != "record"):
        move(draft, HANDOFF, draft.phrase("reason_walk_in"))
    else:
        move(draft, CONFIRMING)
        execute(draft)


def _finish(draft: Draft) -> None:
    """On a form with stages only the talk with staff is over, so the user is not told that the work is."""
    if draft.ticket.stage:
        _back_to_its_stage(draft)
    else:
        end(draft, DONE, "done" if draft.form.stages else "finished")


def _back_to_its_stage(draft: Draft) -> None:
    move(draft, DONE)
    draft.say("talk_over", number=draft.ticket.number, stage=draft.ticket.stage)


def _take_result(draft: Draft, result: State, reason: str) -> None:
    """The user hears of the result even if staff took the ticket meanwhile, but then it stays with them."""
    draft.update(result=result.value)
    draft.record(EventKind.ACTED, new=result.value, words=reason)
    if draft.ticket.state is EXECUTING:
        move(draft, result, reason)
    draft.say(result.value, number=draft.ticket.number)


def _hand_back(draft: Draft) -> str | None:
    ticket = draft.ticket
    if ticket.runs and not ticket.result:  # its action is still under way
        end(draft, EXECUTING, "executing")
    elif ticket.stage:
        _back_to_its_stage(draft)
    elif ticket.result == DONE and ticket.submitted == ticket.user_values(draft.form):  # not to be executed twice
        end(draft, DONE, "done")
    else:
        stages.suspend(draft)
        settle(draft)
        for spec in draft.ticket.missing(draft.form):  # or the same dead end would hand it over again at once
            draft.mark(spec.key, passes=0, waived=spec.type in ticket.constraints)
        collect_or_confirm(draft)
        draft.say("handed_back")
        return ask_next(draft, [])
    return None
