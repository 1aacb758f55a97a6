"""One turn, from a screened message to a reply. It stores nothing: its caller stores the result, or does not."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from conversations.engine import Actor, Outcome, Ticket, context_of
from conversations.engine.commands import Withheld
from conversations.engine.flow import corrects_ticket, opens_ticket
from conversations.engine.reply import offers, withheld_note
from conversations.engine.ticket import CLOSED, OPEN
from conversations.turns import attaching, earlier, listed, screening, vacancies
from conversations.turns.remembering import talk as memory
from conversations.turns.scene import Plan, Scene, Wish
from slots.spec import FormSpec
from slots.vocabulary import State
from understanding import memory_talk, offline, ticket_talk
from understanding.changes import Change, Context, Keyword, No, Question, Restart, Set, SmallTalk, Unclear, Yes

QUESTION_LASTS = dt.timedelta(minutes=10)
Decisions = Sequence[tuple[Ticket | None, Outcome]]  # each with the ticket that it was made from
Pending = Mapping[str, Any]


@dataclass(frozen=True)
class Result:
    decisions: Decisions
    in_hand: Ticket | None
    about: Ticket | None  # the ticket that the message was about
    reply: str
    pending: Pending | None
    wishes: Sequence[Wish]
    changes: tuple[Change, ...]  # what the engine was given
    files: Mapping[str, str] = field(default_factory=dict)  # those of the message that stay: see `attaching.kept_of`


def is_miss(changes: Sequence[Change]) -> bool:
    """Whether the message was not understood, or asked something that no FAQ answers."""
    return any(change in (Unclear(), Question(None)) for change in changes)


def take_turn(scene: Scene, text: str, withheld: Sequence[str] = (), files: Sequence[str] = ()) -> Result:
    """`text` and `withheld` are what `screening.screen` left of the message, and `files` are the ids of its files."""
    cut = screening.changes_of(scene.form, scene.denylist, withheld)
    text = (scene.pending or {}).get("means", {}).get(text, text)  # a button such as "Pottery · 3 left" is its option
    scene = listed.narrowed(scene, text)
    form, in_hand = scene.form, scene.tickets.in_hand

    # 1. Understand. The first step that knows the message says what to do, unless a cut word calls for a person.
    plan = None
    if not any(isinstance(change, Keyword) for change in cut):
        plan = attaching.only_files(scene, text) if files else attaching.about_files(scene, text)
        plan = plan or _answer_to_pending(scene, text) or memory.request(scene, text)
        plan = plan or vacancies.request(scene, text) or earlier.request(scene, text)
    plan = plan or memory.habit(scene, text) or _for_the_form(scene, text)
    plan = attaching.with_files(scene, plan, text, files) if files else plan

    # 2. Decide.
    decisions, about, changes, sentences = [], plan.ticket or in_hand, [], [plan.says]
    if plan.changes is None:
        sentences[:0] = [withheld_note(form, change.names) for change in cut if isinstance(change, Withheld)]
    else:
        changes = [*plan.changes, *cut]
        changes += memory.usual_values(scene, plan.ticket, changes)
        outcome = scene.decide(
            form, plan.ticket, changes, scene.now, Actor.USER, scene.tickets.new_number(), scene.places
        )
        decisions, about = [(plan.ticket, outcome)], outcome.ticket
        sentences.append(outcome.reply or "")
        if _takes_hand(in_hand, about):
            in_hand = about
    if files:
        sentences.insert(len(sentences) - len(decisions), attaching.note(scene, plan, about, files))

    # 3. Go on with the ticket that the user was filling in, if the message was about something else.
    same = about is not None and in_hand is not None and about.number == in_hand.number
    if in_hand and in_hand.state in OPEN and not (plan.awaits or in_hand.paused_at or (decisions and same)):
        again = scene.decide(form, in_hand, [], scene.now, Actor.USER, "", scene.places)
        decisions.append((in_hand, again))
        about = again.ticket if same else about
        in_hand = again.ticket
        sentences.append(again.reply or "")
    elif _just_closed(decisions) and about and (waiting := scene.tickets.unfinished(besides=about.number)):
        sentences.append(scene.phrase("still_unfinished", number=waiting.number))

    pending = plan.pending if plan.awaits else _buttons(scene, changes, decisions, plan.pending)
    kept = attaching.kept_of(form, about, files) if files else {}
    return Result(decisions, in_hand, about, _joined(form, sentences), pending, plan.wishes, tuple(changes), kept)


def _buttons(scene: Scene, changes: Sequence[Change], decisions: Decisions, pending: Pending | None) -> Pending | None:
    """Where the reply offers more than the ticket's own buttons would, that is kept until the next message."""
    means = dict(decisions[-1][1].choices) if decisions else {}
    buttons = offers(scene.form, changes) or list(means)
    return (
        {**scene.question("offer", buttons), **(pending or {}), "buttons": buttons, "means": means}
        if buttons
        else pending
    )


def _answer_to_pending(scene: Scene, text: str) -> Plan | None:
    """Any message that is not the answer lets the question lapse."""
    asked = scene.pending
    if not asked:
        return None
    lapsed = "at" not in asked or scene.now - dt.datetime.fromisoformat(asked["at"]) > QUESTION_LASTS
    if asked["kind"] == "which":
        return None if lapsed else earlier.chosen(scene, text, asked)
    if asked["kind"] not in ("cancel", "forget", "update"):
        return None
    agreed = _yes_or_no(scene, text, asked["kind"])
    if agreed is None:
        return None
    if lapsed or not agreed:  # a late yes must not be taken for a yes to anything else either
        return Plan(says=scene.phrase("question_lapsed" if agreed else "kept_as_is"))
    return earlier.cancel_agreed(scene, asked) if asked["kind"] == "cancel" else memory.agreed(scene, asked)


def _yes_or_no(scene: Scene, text: str, kind: str) -> bool | None:
    repeated = ticket_talk.answer_to_cancel(scene.form, text) if kind == "cancel" else memory_talk.agrees(text) or None
    if repeated is not None:
        return repeated
    read = offline.read(scene.form, text, Context(scene.now, confirming=True)).changes
    said = {change for change in read if not isinstance(change, SmallTalk)}
    return True if said == {Yes()} else False if said == {No()} else None


def _for_the_form(scene: Scene, text: str) -> Plan:
    """An ordinary message: it is read for the ticket in hand, for one that waits, or as a first message."""
    form, now, ticket = scene.form, scene.now, scene.tickets.in_hand
    context = context_of(form, ticket, now)
    if ticket is not None and ticket.state in CLOSED:
        # A quick reading settles which ticket it is for, so that a model is asked only once.
        glance = list(offline.read(form, text, context).changes)
        stays = ticket.amending or Restart() in glance or corrects_ticket(form, ticket, glance, now)
        if not stays and (waiting := scene.tickets.unfinished()):
            ticket = earlier.taken_up(waiting)
            context = context_of(form, ticket, now)
        elif opens_ticket(form, ticket, glance, now) or (glance == [Unclear()] and _is_a_report(form, text, now)):
            context = Context(now)
    named = memory.with_offer_named(form, ticket, text)
    changes = scene.read(form, named, context).changes
    if named != text:
        changes = tuple(replace(change, words=text) for change in changes)
    changes = listed.with_clues(form, ticket, changes, text)
    if ticket is not None and ticket.state in OPEN:
        changes = listed.with_disputes(form, listed.with_claims(scene, changes, text), text)
    return earlier.guarded(scene, Plan(ticket, changes), text)


def _is_a_report(form: FormSpec, text: str, now: dt.datetime) -> bool:
    """Whether it gives several values as a first message. One alone may be a remark, such as "see you on Saturday"."""
    return sum(isinstance(change, Set) for change in offline.read(form, text, Context(now)).changes) > 1


def _takes_hand(in_hand: Ticket | None, decided: Ticket | None) -> bool:
    """Cancelling another ticket leaves the one in hand where it is."""
    if in_hand is None or decided is None or decided.number == in_hand.number:
        return True
    return decided.state is not State.FAILED


def _just_closed(decisions: Decisions) -> bool:
    return any(old and old.state in OPEN and new.ticket and new.ticket.state in CLOSED for old, new in decisions)


def _joined(form: FormSpec, sentences: list[str]) -> str:
    said = [sentence for sentence in sentences if sentence]
    return ("\n" if any("\n" in sentence for sentence in said) else " " if form.language == "en" else "").join(said)
