"""`decide`, and what a user's message does to a ticket in each state."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, replace

from conversations.engine import commands as do
from conversations.engine import listed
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
from conversations.engine.handoff import Cause, called_for, dead_end, fired_rule, hand_over
from conversations.engine.limits import keep_within_limits, note_waiting
from conversations.engine.merge import apply_changes, refuse_contact, reopen_contact_choice
from conversations.engine.places import NO_PLACES, Places, Verdict
from conversations.engine.reply import acknowledge, answer_asides, compose, opening_words, welcome, withheld_note
from conversations.engine.rules import why_closed
from conversations.engine.settling import expire
from conversations.engine.staff import by_staff
from conversations.engine.stages import is_locked, tell_stage
from conversations.engine.states import (
    COLLECTING,
    CONFIRMING,
    DONE,
    EXECUTING,
    FAILED,
    HANDOFF,
    call_off,
    cancel,
    collect_or_confirm,
    execute,
    move,
)
from conversations.engine.ticket import OPEN, Ticket, applies
from slots.lines import open_line
from slots.spec import NUMERIC, FieldType, FormSpec
from understanding import changes as said
from understanding.changes import Change

PARTING = dt.timedelta(minutes=10)  # so soon after a pause, "OK, thanks" is a goodbye and not a return
AFTERTHOUGHT = dt.timedelta(minutes=10)  # so soon after submitting, a value for an empty field is for that ticket
ABANDONED = dt.timedelta(minutes=30)  # so long after a correction, asking for the task is a new request

GIVES_VALUE = (said.Set, said.Add, said.Suggest, said.Undecided, said.Invalid)
TAKES_BACK = (said.Remove, said.Undo, said.Clear)
DISPUTES = (said.No, said.Correcting, said.Undecided, said.Suggest, said.Unclear, said.Unknown)


@dataclass(frozen=True)
class Outcome:
    ticket: Ticket | None  # the conversation's ticket now: a new one if its number is the `number` given
    events: tuple[Event, ...]
    reply: str | None
    rejected: tuple[tuple[Change, str], ...] = ()  # changes that were not taken, each with its cause
    ended: "Outcome | None" = None  # the ticket that was in hand, if starting over changed it
    choices: tuple[tuple[str, str], ...] = ()  # buttons that show what is left, each with the message it stands for


def decide(
    form: FormSpec,
    ticket: Ticket | None,
    changes: Iterable[Change],
    now: dt.datetime,
    actor: Actor = Actor.USER,
    number: str = "T-NEW",
    places: Places = NO_PLACES,
    user: str = "",
) -> Outcome:
    """`now` is local time. `number` is used only if the changes open a ticket. `places` is for a form with limits.

    `user` is the user's id, if their channel vouches for it.
    """
    changes = list(changes)
    form = listed.narrowed(form, ticket, changes)
    draft = Draft(form, ticket or Ticket(), now, actor, places=places, user=user)
    if actor is not Actor.USER:
        return _outcome(draft, [], by_staff(draft, changes))
    if _has(changes, do.Withheld):  # the cut explains why nothing was understood
        changes = [change for change in changes if not isinstance(change, said.Unclear)]
    if opens_ticket(form, ticket, changes, now):
        if not (closed := why_closed(draft)):
            return _open(draft, changes, number)
        answer_asides(draft, [change for change in changes if isinstance(change, said.Question)])
        return replace(_outcome(draft, changes, closed), ticket=ticket)
    if ticket is None:
        return replace(_idle(draft, changes), ticket=None)
    if ticket.state in OPEN:
        return _lead(draft, changes)
    return _wait_for_staff(draft, changes) if ticket.state is HANDOFF else _after_submitting(draft, changes)


def _has(changes: list[Change], *kinds: type[Change]) -> bool:
    return any(isinstance(change, kinds) for change in changes)


def _outcome(draft: Draft, changes: list[Change], closing: str = "") -> Outcome:
    for change in changes:
        if isinstance(change, do.Withheld):
            draft.notes.insert(0, withheld_note(draft.form, change.names))
    tell_stage(draft)
    return Outcome(
        draft.ticket,
        tuple(draft.events),
        compose(draft, closing),
        tuple(draft.rejected),
        choices=tuple(draft.choices.items()),
    )


def corrects_ticket(form: FormSpec, ticket: Ticket, changes: list[Change], now: dt.datetime) -> bool:
    """Whether the message changes a ticket that was already submitted."""
    if not (ticket.state in (DONE, EXECUTING) or (ticket.state is FAILED and ticket.result == FAILED)):
        return False
    numbers = {spec.key for spec in form.fields if spec.type in (*NUMERIC, FieldType.ITEMS)}
    adds = any(isinstance(change, said.Add) and change.field in numbers for change in changes)
    if adds or _has(changes, said.Correcting, *TAKES_BACK):
        return True
    given = [change for change in changes if isinstance(change, GIVES_VALUE)]
    if not given or _has(changes, said.Start):
        return False
    return ticket.amending or _is_afterthought(form, ticket, {change.field for change in given}, now)


def _is_afterthought(form: FormSpec, ticket: Ticket, keys: set[str], now: dt.datetime) -> bool:
    values = ticket.valid_values(form)
    empty = {spec.key for spec in form.fields if spec.key not in values and applies(form, spec, values)}
    return (
        bool(ticket.submitted_at)
        and now - dt.datetime.fromisoformat(ticket.submitted_at) < AFTERTHOUGHT
        and keys <= empty
    )


def opens_ticket(form: FormSpec, ticket: Ticket | None, changes: list[Change], now: dt.datetime) -> bool:
    """Whether the message begins a new ticket, with this one in hand."""
    if _has(changes, said.Restart):
        return True
    if _has(changes, said.Cancel, said.CallOff):
        return False
    if ticket is None:
        return _has(changes, said.Start, said.Human, said.Keyword, *GIVES_VALUE)
    if ticket.state in OPEN:
        return ticket.kept is not None and _leaves_correction(form, ticket, changes, now)
    closed = ticket.state in (DONE, FAILED)
    return closed and _has(changes, said.Start, *GIVES_VALUE) and not corrects_ticket(form, ticket, changes, now)


def _leaves_correction(form: FormSpec, ticket: Ticket, changes: list[Change], now: dt.datetime) -> bool:
    """A new request must not be written over a submitted ticket whose correction was never confirmed."""
    if _has(changes, said.Correcting, said.Yes, said.Resume):
        return False
    given = {change.field for change in changes if isinstance(change, said.Set)}
    asked = {spec.key for spec in form.fields if spec.asked and spec.required and spec.type is not FieldType.FILE}
    if len(asked) > 2 and asked <= given:  # a whole request
        return True
    if not _has(changes, said.Start):
        return False
    touched = [dt.datetime.fromisoformat(answer.at) for answer in ticket.answers.values() if answer.at]
    return not _has(changes, *GIVES_VALUE) or all(now - at > ABANDONED for at in touched)


def _open(old: Draft, changes: list[Change], number: str) -> Outcome:
    if old.ticket.state in OPEN and old.ticket.kept is not None:
        call_off(old, "left_as_it_was")
    elif old.ticket.state in OPEN and old.ticket.number:
        cancel(old, "reason_restarted")
    elif old.ticket.state is HANDOFF:
        old.say("stays_with_staff", number=old.ticket.number)
    # A refused way of contact outlasts the ticket, unless the user went on to give that contact after all.
    given = {old.form.by_key[key].type for key in old.ticket.user_values(old.form)}
    constraints = {way: words for way, words in old.ticket.constraints.items() if way not in given}
    ticket = Ticket(number, constraints=constraints)
    draft = Draft(old.form, ticket, old.now, old.actor, places=old.places, user=old.user)
    draft.record(EventKind.OPENED, words=next((change.words for change in changes if change.words), ""))
    leftovers = (said.Restart, said.Cancel, said.CallOff, said.Undo, said.Clear, said.Resume, said.Yes, said.No)
    outcome = _lead(draft, [change for change in changes if not isinstance(change, leftovers)])
    return replace(outcome, reply=compose(old, outcome.reply or ""), ended=_outcome(old, []) if old.events else None)


def _idle(draft: Draft, changes: list[Change]) -> Outcome:
    """No ticket, and the message opens none."""
    if _has(changes, said.Cancel, said.CallOff, said.Resume):
        draft.say("nothing_to_cancel")
    answer_asides(draft, [change for change in changes if change != said.SmallTalk("greeting")])
    invite = draft.phrase("invite", trigger=opening_words(draft.form))
    return _outcome(draft, changes, invite if draft.notes else welcome(draft.form))


def _lead(draft: Draft, changes: list[Change]) -> Outcome:
    """A user's turn while the bot collects or confirms."""
    seen = draft.ticket
    if _has(changes, said.Cancel):
        cancel(draft)
        return _outcome(draft, changes)
    if _has(changes, said.CallOff):
        if seen.kept is not None:
            call_off(draft)
            return _outcome(draft, changes)
        draft.say("no_correction")
    expire(draft)
    before = draft.ticket.user_values(draft.form)
    apply_changes(draft, [*passed_again(draft, changes), *accepted_offer(draft, changes), *changes])
    for change in changes:
        if isinstance(change, said.RefuseContact):
            reopen_contact_choice(draft, change)
    verdict = keep_within_limits(draft, seen)
    mark_refused_contacts(draft)
    count_strikes(draft, changes)
    draft.update(paused_at="")
    cause = fired_rule(draft, changes) or called_for(draft, changes) or dead_end(draft)
    if cause is None:
        collect_or_confirm(draft)
    acknowledge(draft, before, new_values=cause is not None or draft.ticket.state is COLLECTING)
    answer_asides(draft, changes)
    if cause is not None:
        hand_over(draft, cause)
    elif _pauses(draft, seen, changes):
        _pause(draft, seen)
    elif (closed := why_closed(draft)) or verdict.clash:  # no answer would help, so nothing is asked
        draft.note(closed)
        draft.update(asking=None, read_back=None)
    elif _confirms(draft, seen, changes):
        _submit(draft, verdict)
    else:
        if draft.ticket.state is CONFIRMING:
            note_waiting(draft, verdict)
        if (seen.paused_at or _has(changes, said.Resume, said.Start)) and before and not draft.events:
            draft.notes.insert(0, draft.phrase("resumed"))
        if _has(changes, do.Withheld) and not draft.events and (asked := draft.form.by_key.get(seen.asking or "")):
            draft.say("without_detail", label=asked.label)
        disputed = _has(changes, said.No, said.Correcting) and seen.read_back == draft.ticket.user_values(draft.form)
        closing = offer_usual(draft, seen, changes)
        return _outcome(draft, changes, closing or ask_next(draft, changes, disputed=disputed and not draft.rejected))
    return _outcome(draft, changes)


def _submit(draft: Draft, verdict: Verdict) -> None:
    draft.notes = [note for note in draft.notes if note != draft.phrase("other")]
    kept = draft.ticket.kept
    unchanged = kept is not None and Ticket(answers=kept).stored == draft.ticket.stored
    if unchanged and draft.ticket.kept_stage:  # nothing needs approving again
        call_off(draft, "left_as_it_was")
    else:
        draft.update(waiting=verdict.waits is not None)
        execute(draft)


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
    return plain and draft.ticket.state is CONFIRMING and seen.read_back == draft.ticket.user_values(draft.form)


def _after_submitting(draft: Draft, changes: list[Change]) -> Outcome:
    """A user's turn on an executing, done or failed ticket, in a message that opens no new one."""
    state, corrects = draft.ticket.state, corrects_ticket(draft.form, draft.ticket, changes, draft.now)
    cancels = _has(changes, said.Cancel) and state is not FAILED
    corrects |= draft.ticket.amending and changes == [said.Unclear()]
    draft.update(amending=False)
    for change in changes:
        if isinstance(change, said.RefuseContact):
            refuse_contact(draft, change)
    if (corrects or cancels) and is_locked(draft.form, draft.ticket):
        words = " ".join(dict.fromkeys(change.words for change in changes if change.words))
        draft.say("only_staff_can")
        hand_over(draft, Cause(draft.phrase("reason_too_late", words=words)))
    elif cancels:
        cancel(draft)
    elif corrects and (amended := _amend(draft, changes)):
        return amended
    elif cause := called_for(draft, changes):
        hand_over(draft, cause)
    elif corrects:
        draft.update(amending=True)
        draft.say("how_to_amend")
    elif _has(changes, said.CallOff):
        draft.say("kept_as_is")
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
    trial = Draft(draft.form, draft.ticket, draft.now, draft.actor, user=draft.user)
    apply_changes(trial, changes)
    asks = (
        trial.too_high or _has(changes, said.Suggest) or any(open_line(e.held) for e in trial.ticket.answers.values())
    )
    if trial.ticket.stored == draft.ticket.stored and not asks:
        draft.notes += trial.notes
        return None
    move(draft, CONFIRMING)
    draft.update(result="")
    return _lead(draft, [change for change in changes if not isinstance(change, said.RefuseContact)])


def _wait_for_staff(draft: Draft, changes: list[Change]) -> Outcome:
    """The user is talking to a person, so the bot takes no values from their words and stays silent."""
    for change in changes:
        if isinstance(change, said.RefuseContact):
            refuse_contact(draft, change)
    draft.notes.clear()
    if _has(changes, said.Cancel) and not is_locked(draft.form, draft.ticket):
        cancel(draft)
    return _outcome(draft, changes)
