"""Choosing the one next question, or the read-back."""

from conversations.engine.commands import Remembered, Withheld
from conversations.engine.draft import Draft
from conversations.engine.events import EventKind
from conversations.engine.limits import option_labels
from conversations.engine.listed import ask_which, may_suggest
from conversations.engine.reply import in_brief, question, read_back
from conversations.engine.ticket import Ticket
from slots.bounds import fault_of
from slots.lines import open_line
from slots.spec import FieldSpec
from slots.vocabulary import Status
from understanding.changes import (
    AskOptions,
    AskProgress,
    Change,
    No,
    Question,
    Refuse,
    Resume,
    Set,
    SmallTalk,
    Start,
    Suggest,
    Unclear,
    Unknown,
    Yes,
)

_ASIDES = (Question, AskOptions, AskProgress, SmallTalk, Unclear, Start, Resume, Withheld)


def accepted_offer(draft: Draft, changes: list[Change]) -> list[Change]:
    """The offered values that a yes takes: those that the message does not itself speak of. The offer then lapses."""
    offer = draft.ticket.offer
    if offer:
        draft.update(offer={})
    yes = next((change for change in changes if isinstance(change, Yes)), None)
    if yes is None:
        return []
    taken = {getattr(change, "field", None) for change in changes}
    if draft.ticket.asking is None:  # staff may have filled one in since the usual values were offered
        taken |= set(draft.ticket.stored)
    return [Set(key, value, words=yes.words) for key, value in offer.items() if key not in taken]


def passed_again(draft: Draft, changes: list[Change]) -> list[Change]:
    """A bare no to a question that was passed before passes it again."""
    key = draft.ticket.asking
    if key is None or draft.ticket.offer or changes != [No()] or not draft.ticket.answer(key).passes:
        return []
    kind = Unknown if draft.ticket.answer(key).status is Status.UNKNOWN else Refuse
    return [kind(key, words=changes[0].words)]


def offer_usual(draft: Draft, seen: Ticket, changes: list[Change]) -> str | None:
    """The one question that offers a new ticket the user's usual values. An aside does not answer it, so it stands."""
    usual = dict(seen.offer) if seen.asking is None and all(isinstance(c, _ASIDES) for c in changes) else {}
    for change in changes:
        if isinstance(change, Remembered) and any(event.kind is EventKind.OPENED for event in draft.events):
            usual = dict(change.values)
    if not usual or any(isinstance(change, Suggest) for change in changes):
        return None
    spoken_of = {getattr(change, "field", None) for change in changes if not isinstance(change, _ASIDES)}
    offer = {
        spec.key: usual[spec.key]
        for spec in draft.ticket.missing(draft.form)
        if spec.key in usual and spec.key not in spoken_of and spec.type not in draft.ticket.constraints
    }
    if not offer:
        return None
    draft.update(offer=offer, asking=None, read_back=None)
    return draft.phrase("ask_usual", values=in_brief(draft.form, offer))


def count_strikes(draft: Draft, changes: list[Change]) -> None:
    """Counts invalid answers to the pending field, and messages not understood. Any other answer ends both runs."""
    answered = {EventKind.SET, EventKind.UNKNOWN, EventKind.REFUSED}
    if any(event.kind in answered for event in draft.events):
        draft.update(misses=0)
    elif changes == [Unclear()]:
        draft.update(misses=draft.ticket.misses + 1)
    if any(event.kind is EventKind.REJECTED and event.field == draft.ticket.asking for event in draft.events):
        draft.update(strikes=draft.ticket.strikes + 1)
    elif draft.ticket.strikes and any(event.kind in answered for event in draft.events):
        draft.update(strikes=0)


def mark_refused_contacts(draft: Draft) -> None:
    for spec in draft.ticket.missing(draft.form) if draft.ticket.constraints else ():
        if spec.type in draft.ticket.constraints:
            draft.mark(spec.key, status=Status.REFUSED)


def _may_take(draft: Draft, spec: FieldSpec, value: str) -> bool:
    return spec.asked and may_suggest(draft, spec, value) and fault_of(spec, value, draft.now) is None


def ask_next(draft: Draft, changes: list[Change], *, disputed: bool = False) -> str:
    """The reply's closing words. Records what the user will have seen, which their next message answers."""
    form, ticket = draft.form, draft.ticket
    askable = [spec for spec in ticket.missing(form) if spec.type not in ticket.constraints]
    # A field that the user didn't know or refused waits until the others are in. An open line is finished first.
    askable.sort(key=lambda each: not open_line(ticket.answer(each.key).held))
    spec = min(askable, key=lambda each: bool(ticket.answer(each.key).passes), default=None)
    for change in changes:
        if isinstance(change, Suggest) and (suggested := form.by_key.get(change.field)):
            differs = change.value != ticket.answer(change.field).value
            if differs and _may_take(draft, suggested, change.value):
                spec = suggested
                draft.update(offer={change.field: change.value})
                break
    for event in draft.events:
        if event.kind in (EventKind.UNKNOWN, EventKind.REFUSED) and (passed := form.by_key[event.field]) != spec:
            draft.say("later" if passed.required else "skipped", label=passed.label)
    if spec is None:
        values = ticket.user_values(form)
        # After "that's wrong", a stray "OK" must not submit: the values are read back once more first.
        draft.update(asking=None, strikes=0, read_back=None if disputed else values)
        closing = "confirm_again" if ticket.kept_stage else "confirm"
        return read_back(form, values, "ask_change" if disputed else closing)
    answer = ticket.answer(spec.key)
    if answer.status is Status.UNASKED:
        draft.mark(spec.key, status=Status.ASKED)
    if answer.passes and not draft.ticket.offer:
        draft.say("still_needed", label=spec.label)
    draft.update(asking=spec.key, strikes=ticket.strikes if spec.key == ticket.asking else 0, read_back=None)
    if which := ask_which(draft, spec):
        return which
    labels = option_labels(draft, spec) if form.limits and not draft.ticket.offer else {}
    draft.choices = {label: option for option, label in labels.items()}
    return question(form, draft.ticket, spec, list(labels.values()))
