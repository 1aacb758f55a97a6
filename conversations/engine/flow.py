"""The six states, and every move between them."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, replace

from conversations.engine import commands as do
from conversations.engine.asking import (
    accepted_offer,
    ask_next,
    count_strikes,
    mark_refused_contacts,
    offer_usual,
    passed_again,
)
from conversations.engine.draft import Draft
from conversations.engine.events import Actor, Event, EventKind
from conversations.engine.handoff import asked_reason, rule_reason, stuck_reason
from conversations.engine.merge import apply_changes, expire, refuse_contact, reopen_contact_choice, settle
from conversations.engine.reply import acknowledge, answer_asides, compose, opening_words, welcome
from conversations.engine.ticket import OPEN, Ticket
from conversations.engine.wording import listing
from slots.spec import NUMERIC, FormSpec
from slots.vocabulary import STATE_NAMES, State
from understanding import changes as said
from understanding.changes import Change

COLLECTING, CONFIRMING, EXECUTING, DONE, FAILED, HANDOFF = State
TRANSITIONS: dict[State, frozenset[State]] = {
    COLLECTING: frozenset({CONFIRMING, FAILED, HANDOFF}),
    CONFIRMING: frozenset({COLLECTING, EXECUTING, FAILED, HANDOFF}),
    EXECUTING: frozenset({DONE, FAILED, HANDOFF}),
    DONE: frozenset({CONFIRMING, FAILED, HANDOFF}),  # an amendment, a late cancel, a call for a person
    FAILED: frozenset({EXECUTING, HANDOFF}),  # a retry, a call for a person
    HANDOFF: frozenset({COLLECTING, CONFIRMING, EXECUTING, DONE, FAILED}),
}
PARTING = dt.timedelta(minutes=10)  # so soon after a pause, "OK, thanks" is a goodbye and not a return

GIVES_VALUE = (said.Set, said.Add, said.Suggest, said.Undecided, said.Invalid)
TAKES_BACK = (said.Remove, said.Undo, said.Clear)
DISPUTES = (said.No, said.Correcting, said.Undecided, said.Suggest, said.Unclear, said.Unknown)


@dataclass(frozen=True)
class Outcome:
    ticket: Ticket | None  # the conversation's ticket now: a new one if its number is the `number` given
    events: tuple[Event, ...]
    reply: str | None
    rejected: tuple[tuple[Change, str], ...] = ()  # changes that were not taken, each with its cause
    ended: "Outcome | None" = None  # the ticket that starting over cancelled


def decide(
    form: FormSpec,
    ticket: Ticket | None,
    changes: Iterable[Change],
    now: dt.datetime,
    actor: Actor = Actor.USER,
    number: str = "T-NEW",
) -> Outcome:
    """`now` is local time. `number` is used only if the changes open a ticket."""
    changes = list(changes)
    draft = Draft(form, ticket or Ticket(), now, actor)
    if actor is not Actor.USER:
        return _by_staff(draft, changes)
    if _has(changes, said.Restart) or _opens(draft, changes, first=ticket is None):
        return _open(draft, changes, number)
    if ticket is None:
        return replace(_idle(draft, changes), ticket=None)
    if ticket.state in OPEN:
        return _lead(draft, changes)
    return _wait_for_staff(draft, changes) if ticket.state is HANDOFF else _after_submitting(draft, changes)


def _has(changes: list[Change], *kinds: type[Change]) -> bool:
    return any(isinstance(change, kinds) for change in changes)


def _move(draft: Draft, state: State, reason: str = "") -> None:
    old = draft.ticket.state
    if state is old:
        return
    if state not in TRANSITIONS[old]:
        raise AssertionError(f"no move from {old} to {state}")
    draft.record(EventKind.MOVED, old=old.value, new=state.value, words=reason)
    draft.update(state=state, reason=reason)
    if state not in OPEN:
        draft.update(asking=None, offer={}, read_back=None, strikes=0, paused_at="", amending=False)


def _end(draft: Draft, state: State, sentence: str, reason: str = "") -> None:
    _move(draft, state, reason)
    draft.say(sentence, number=draft.ticket.number)


def _collect_or_confirm(draft: Draft) -> None:
    _move(draft, COLLECTING if draft.ticket.missing(draft.form) else CONFIRMING)


def _outcome(draft: Draft, changes: list[Change], closing: str = "") -> Outcome:
    for change in changes:
        if isinstance(change, do.Withheld):
            draft.notes.insert(0, draft.phrase("withheld", names=listing(draft.form.language, change.names)))
    return Outcome(draft.ticket, tuple(draft.events), compose(draft, closing), tuple(draft.rejected))


def _corrects(draft: Draft, changes: list[Change]) -> bool:
    """Whether the message explicitly changes a ticket that was already submitted."""
    numbers = {spec.key for spec in draft.form.fields if spec.type in NUMERIC}
    adds = any(isinstance(change, said.Add) and change.field in numbers for change in changes)
    goes_on = draft.ticket.amending and _has(changes, *GIVES_VALUE) and not _has(changes, said.Start)
    submitted = draft.ticket.state in (DONE, EXECUTING) or draft.ticket.result == FAILED
    return submitted and (adds or goes_on or _has(changes, said.Correcting, *TAKES_BACK))


def _opens(draft: Draft, changes: list[Change], *, first: bool) -> bool:
    if not (first or draft.ticket.state in (DONE, FAILED)) or _corrects(draft, changes):
        return False
    if _has(changes, said.Cancel):
        return False
    return _has(changes, said.Start, *GIVES_VALUE) or (first and asked_reason(draft, changes) is not None)


def _open(old: Draft, changes: list[Change], number: str) -> Outcome:
    if old.ticket.number and old.ticket.state in (*OPEN, HANDOFF):
        _end(old, FAILED, "cancelled", old.phrase("reason_restarted"))
    # A refused way of contact outlasts the ticket, unless the user went on to give that contact after all.
    given = {old.form.by_key[key].type for key in old.ticket.fitting(old.form)}
    constraints = {way: words for way, words in old.ticket.constraints.items() if way not in given}
    draft = Draft(old.form, Ticket(number, constraints=constraints), old.now, old.actor)
    draft.record(EventKind.OPENED, words=next((change.words for change in changes if change.words), ""))
    leftovers = (said.Restart, said.Cancel, said.Undo, said.Clear, said.Resume, said.Yes, said.No)
    outcome = _lead(draft, [change for change in changes if not isinstance(change, leftovers)])
    if not old.events:
        return outcome
    return replace(outcome, reply=compose(old, outcome.reply or ""), ended=_outcome(old, []))


def _idle(draft: Draft, changes: list[Change]) -> Outcome:
    """No ticket, and the message opens none."""
    if _has(changes, said.Cancel, said.Resume):
        draft.say("nothing_to_cancel")
    answer_asides(draft, [change for change in changes if change != said.SmallTalk("greeting")])
    invite = draft.phrase("invite", trigger=opening_words(draft.form))
    return _outcome(draft, changes, invite if draft.notes else welcome(draft.form))


def _lead(draft: Draft, changes: list[Change]) -> Outcome:
    """A user's turn while the bot collects or confirms."""
    seen = draft.ticket
    if _has(changes, said.Cancel):
        _end(draft, FAILED, "cancelled", draft.phrase("reason_cancelled"))
        return _outcome(draft, changes)
    expire(draft)
    before = draft.ticket.fitting(draft.form)
    apply_changes(draft, [*passed_again(draft, changes), *accepted_offer(draft, changes), *changes])
    for change in changes:
        if isinstance(change, said.RefuseContact):
            reopen_contact_choice(draft, change)
    mark_refused_contacts(draft)
    count_strikes(draft)
    draft.update(paused_at="")
    by_rule = rule_reason(draft)
    reason = by_rule or asked_reason(draft, changes) or stuck_reason(draft)
    if reason is None:
        _collect_or_confirm(draft)
    acknowledge(draft, before, new_values=reason is not None or draft.ticket.state is COLLECTING)
    answer_asides(draft, changes)
    if reason is not None:
        _end(draft, HANDOFF, "handed_over", reason)
    elif _pauses(draft, seen, changes):
        _pause(draft, seen)
    elif _confirms(draft, seen, changes):
        draft.notes = [note for note in draft.notes if note != draft.phrase("other")]
        _execute(draft)
    else:
        if (seen.paused_at or _has(changes, said.Resume, said.Start)) and before and not draft.events:
            draft.notes.insert(0, draft.phrase("resumed"))
        disputed = _has(changes, said.No, said.Correcting) and seen.read_back == draft.ticket.fitting(draft.form)
        closing = offer_usual(draft, seen, changes)
        return _outcome(draft, changes, closing or ask_next(draft, changes, disputed=disputed and not draft.rejected))
    return _outcome(draft, changes)


def _pauses(draft: Draft, seen: Ticket, changes: list[Change]) -> bool:
    parting = (said.SmallTalk("thanks"), said.SmallTalk("goodbye"), said.SmallTalk("other"), said.Yes())
    just_paused = bool(seen.paused_at) and draft.now - dt.datetime.fromisoformat(seen.paused_at) < PARTING
    if just_paused and all(change in parting for change in changes):
        return True
    return _has(changes, said.Pause) or changes == [said.SmallTalk("goodbye")]


def _pause(draft: Draft, seen: Ticket) -> None:
    # The read-back lapses, so that "OK" to the pause submits nothing.
    draft.update(paused_at=draft.now.isoformat(), read_back=None)
    if not seen.paused_at:
        draft.record(EventKind.PAUSED)
    if not seen.paused_at or not draft.notes:
        draft.say("paused")


def _confirms(draft: Draft, seen: Ticket, changes: list[Change]) -> bool:
    """Only a plain yes to the values as last read back."""
    plain = _has(changes, said.Yes) and not _has(changes, *DISPUTES) and not draft.rejected
    return plain and draft.ticket.state is CONFIRMING and seen.read_back == draft.ticket.fitting(draft.form)


def _execute(draft: Draft) -> None:
    draft.update(submitted=draft.ticket.fitting(draft.form), result="")
    if draft.form.action.type == "record":  # the row is the result
        _move(draft, EXECUTING)
        draft.update(result=DONE.value)
        _end(draft, DONE, "done")
    else:
        draft.update(runs=draft.ticket.runs + 1)
        _end(draft, EXECUTING, "executing")


def _after_submitting(draft: Draft, changes: list[Change]) -> Outcome:
    """A user's turn on an executing, done or failed ticket, in a message that opens no new one."""
    state, corrects = draft.ticket.state, _corrects(draft, changes)
    cancels = _has(changes, said.Cancel) and state is not FAILED
    draft.update(amending=False)
    for change in changes:
        if isinstance(change, said.RefuseContact):
            refuse_contact(draft, change)
    if (corrects or cancels) and draft.ticket.runs:  # another system has the values, and only a person can reach it
        words = " ".join(dict.fromkeys(change.words for change in changes if change.words))
        _end(draft, HANDOFF, "handed_over", draft.phrase("reason_too_late", words=words))
    elif cancels:
        _end(draft, FAILED, "cancelled", draft.phrase("reason_cancelled"))
    elif corrects and (amended := _amend(draft, changes)):
        return amended
    elif reason := asked_reason(draft, changes):
        _end(draft, HANDOFF, "handed_over", reason)
    elif corrects:
        draft.update(amending=True)
        draft.say("how_to_amend")
    else:
        answer_asides(draft, changes)
        if state is EXECUTING:
            draft.say("executing", number=draft.ticket.number)
        elif not draft.notes:
            answer_asides(draft, [said.AskProgress()])
        if state is not EXECUTING and _has(changes, said.Unclear, said.Resume):
            draft.say("invite", trigger=opening_words(draft.form))
    return _outcome(draft, changes)


def _amend(draft: Draft, changes: list[Change]) -> Outcome | None:
    """Reopens a done ticket, but only if the correction really changes it or needs a question."""
    trial = Draft(draft.form, draft.ticket, draft.now, draft.actor)
    apply_changes(trial, changes)
    if trial.ticket.stored == draft.ticket.stored and not trial.too_high and not _has(changes, said.Suggest):
        draft.notes += trial.notes
        return None
    _move(draft, CONFIRMING)
    draft.update(result="")
    return _lead(draft, [change for change in changes if not isinstance(change, said.RefuseContact)])


def _wait_for_staff(draft: Draft, changes: list[Change]) -> Outcome:
    """The user is talking to a person, so the bot takes no values from their words and stays silent."""
    for change in changes:
        if isinstance(change, said.RefuseContact):
            refuse_contact(draft, change)
    draft.notes.clear()
    if _has(changes, said.Cancel) and not draft.ticket.runs:
        _end(draft, FAILED, "cancelled", draft.phrase("reason_cancelled"))
    return _outcome(draft, changes)


def _by_staff(draft: Draft, changes: list[Change]) -> Outcome:
    """Edits and commands between turns. The reply, if any, is a notice for the user."""
    apply_changes(draft, changes)
    reason, closing = rule_reason(draft), ""
    draft.notes.clear()
    if reason is not None and draft.ticket.state in OPEN:
        _end(draft, HANDOFF, "handed_over", reason)
    elif draft.ticket.state in OPEN:
        _collect_or_confirm(draft)
    for change in changes:
        closing = _command(draft, change) or closing
    return _outcome(draft, [], closing if draft.ticket.state in OPEN else "")


def _command(draft: Draft, change: Change) -> str | None:
    ticket = draft.ticket
    awaited = bool(ticket.runs) and not ticket.result
    match change:
        case do.HandOver(reason):
            if ticket.state is not HANDOFF:
                _end(draft, HANDOFF, "handed_over", reason or draft.phrase("reason_staff"))
        case do.HandBack() if ticket.state is HANDOFF:
            return _hand_back(draft)
        case do.Finish() if ticket.state is HANDOFF:
            _end(draft, DONE, "finished")
        case do.Fail(reason) if ticket.state is HANDOFF:
            _end(draft, FAILED, "closed", reason or draft.phrase("reason_closed"))
        case do.Retry() if ticket.state in (FAILED, HANDOFF) and ticket.result == FAILED:
            _execute(draft)
        case do.ActionSucceeded() if awaited:
            _take_result(draft, DONE, "")
        case do.ActionFailed(reason) if awaited:
            _take_result(draft, FAILED, reason or draft.phrase("reason_action"))
        case do.HandBack() | do.Finish() | do.Fail() | do.Retry() | do.ActionSucceeded() | do.ActionFailed():
            state = STATE_NAMES[draft.form.language][ticket.state]
            draft.rejected.append((change, draft.phrase("not_now", state=state)))
    return None


def _take_result(draft: Draft, result: State, reason: str) -> None:
    """The user hears of the result even if staff took the ticket meanwhile, but then it stays with them."""
    draft.update(result=result.value)
    draft.record(EventKind.ACTED, new=result.value, words=reason)
    if draft.ticket.state is EXECUTING:
        _move(draft, result, reason)
    draft.say(result.value, number=draft.ticket.number)


def _hand_back(draft: Draft) -> str | None:
    ticket = draft.ticket
    if ticket.runs and not ticket.result:  # its action is still under way
        _end(draft, EXECUTING, "executing")
        return None
    if ticket.result == DONE and ticket.submitted == ticket.fitting(draft.form):  # not to be executed twice
        _end(draft, DONE, "done")
        return None
    settle(draft)
    for spec in draft.ticket.missing(draft.form):  # or the same dead end would hand it over again at once
        draft.mark(spec.key, passes=0, waived=spec.type in ticket.constraints)
    _collect_or_confirm(draft)
    draft.say("handed_back")
    return ask_next(draft, [])
