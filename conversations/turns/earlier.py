"""A user's several tickets: telling how they stand, and finding the one that a cancel or a correction means."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from conversations.engine import Ticket, context_of
from conversations.engine.reply import standing, summary
from conversations.engine.stages import is_locked
from conversations.engine.ticket import OPEN
from conversations.turns.scene import Plan, Scene
from slots.spec import FieldType
from slots.vocabulary import State
from understanding import offline, ticket_talk
from understanding.changes import (
    Add,
    AskProgress,
    CallOff,
    Cancel,
    Change,
    Context,
    Correcting,
    Human,
    Keyword,
    Question,
    Restart,
    Set,
    SmallTalk,
    Start,
    Unclear,
)
from understanding.ticket_talk import Reference, Request

MOST_LISTED = 5


def request(scene: Scene, text: str) -> Plan | None:
    """The plan for a message about the user's tickets, or None if it is an ordinary message."""
    asked, in_hand = ticket_talk.request_in(scene.form, text), scene.tickets.in_hand
    if asked is None or not _counts(scene, asked, text):
        return None
    correcting = in_hand is not None and in_hand.state in OPEN and in_hand.kept is not None
    bare = asked.kind == "cancel" and not (asked.in_hand or asked.which.words or asked.which.explicit)
    if asked.kind == "restart":
        return Plan(in_hand, [Restart(words=text)])
    if asked.kind in ("call_off", "never_mind") or (bare and asked.sure and correcting):
        unwanted = correcting or (in_hand is not None and in_hand.amending)
        closed = asked.kind == "call_off" and in_hand is not None and in_hand.state not in OPEN
        return Plan(in_hand, [CallOff(words=text)]) if unwanted or closed else None
    if asked.which.number and scene.tickets.numbered(asked.which.number) is None:
        return Plan(says=scene.phrase("no_such_ticket", number=asked.which.number)) if asked.sure else None
    if asked.kind == "progress":
        return _progress(scene, asked)
    if asked.kind == "change":
        return _find_to_change(scene, asked)
    if asked.in_hand and asked.sure and asked.alone:
        return Plan(in_hand, [Cancel(words=text)])
    if asked.in_hand or (bare and in_hand is not None and in_hand.state not in (State.DONE, State.FAILED)):
        if not (asked.sure and in_hand):
            return None
        answers_staff = bare and in_hand.state is State.HANDOFF  # it may as well answer their question
        return (_ask_to_cancel if answers_staff and not is_locked(scene.form, in_hand) else _cancel)(
            scene, in_hand, text
        )
    filling = in_hand is not None and in_hand.state in OPEN
    if not _earlier(scene) and not (asked.sure and (asked.which.named or not filling)):
        return None  # 取消刚才的 may be about the last answer
    return _find_to_cancel(scene, asked.which, text)


def _counts(scene: Scene, asked: Request, text: str) -> bool:
    """Whether the words are to be taken as this request, and not as something that they could also be."""
    form, in_hand = scene.form, scene.tickets.in_hand
    if in_hand is not None and in_hand.state is State.HANDOFF:  # the user's words are for staff
        another = asked.which.number not in ("", in_hand.number)
        return asked.alone and asked.sure and (asked.kind in ("cancel", "restart") or another)
    if asked.kind == "restart":
        return False  # the reader knows more ways to say it
    context = context_of(form, in_hand, scene.now)
    awaits_text = any(form.by_key[key].type is FieldType.TEXT for key in context.asked)
    if awaits_text and not asked.which.number and not (asked.alone and (asked.sure or asked.kind == "progress")):
        return False
    if awaits_text and asked.which.number and not asked.sure:
        return False
    glance = offline.read(form, text, Context(scene.now)).changes
    if any(isinstance(change, Human | Keyword) for change in glance):
        return False
    answered = any(isinstance(change, Question) and change.faq is not None for change in glance)
    chatting = all(isinstance(change, SmallTalk) for change in glance)
    return asked.kind != "progress" or (asked.sure and bool(_earlier(scene))) or not (answered or chatting)


def guarded(scene: Scene, plan: Plan, text: str) -> Plan:
    """A reader's changes, held back where they would end a ticket on a guess or concern more than the one in hand."""
    ticket, changes = plan.ticket, list(plan.changes or ())
    if ticket is None:
        return plan
    if ticket.state is State.HANDOFF:  # a command that stood alone has been taken already
        return replace(plan, changes=[change for change in changes if not isinstance(change, Cancel | Restart)])
    ending = next((change for change in changes if isinstance(change, Cancel | Restart)), None)
    if ticket.state in OPEN and _is_another(scene, ticket, changes, text):
        first = scene.read(scene.form, text, Context(scene.now)).changes
        return Plan(None, [Start(words=text), *first], scene.phrase("put_aside", number=ticket.number))
    if ticket.state in OPEN:
        others = isinstance(ending, Cancel) and any(each.state is not State.FAILED for each in _earlier(scene))
        return _ask_to_cancel(scene, ticket, text) if ending and (ending.unsure or others) else plan
    if isinstance(ending, Cancel):
        return _find_to_cancel(scene, Reference(text), text)
    if AskProgress() in changes and set(changes) <= {AskProgress(), Start(), Unclear(), SmallTalk("greeting")}:
        return _progress(scene, Request("progress")) or plan
    return plan


def _is_another(scene: Scene, ticket: Ticket, changes: Sequence[Change], text: str) -> bool:
    """A further request must not be written over the one that is being filled in."""
    if Correcting() in changes or not ticket_talk.asks_for_another(scene.form, text):
        return False
    values, first = ticket.user_values(scene.form), offline.read(scene.form, text, Context(scene.now)).changes
    given = (change for change in (*changes, *first) if isinstance(change, Set))
    adds = any(isinstance(change, Add) for change in changes)
    return not adds and any(values.get(change.field, change.value) != change.value for change in given)


def taken_up(ticket: Ticket) -> Ticket:
    """A ticket that was not in hand. Whatever it last asked is not what the user is answering now."""
    return replace(ticket, asking=None, read_back=None, offer={})


def _known(scene: Scene) -> list[Ticket]:
    """The tickets that the user would count: not those that they dropped unsubmitted, nor an empty one."""
    return [
        each
        for each in scene.tickets.recent()
        if each.submitted_at or each.runs or each.state is State.HANDOFF or (each.state in OPEN and each.stored)
    ]


def _earlier(scene: Scene) -> list[Ticket]:
    """Those that are past being filled in."""
    return [each for each in _known(scene) if each.state not in OPEN or each.in_force]


def _fitting(scene: Scene, which: Reference, among: Sequence[Ticket]) -> list[Ticket] | None:
    """The tickets that the reference means, or None if it says nothing of which."""
    if which.number:
        return [found] if (found := scene.tickets.numbered(which.number)) else []
    if which.position is not None:
        shown = [scene.tickets.numbered(number) for number in (scene.pending or {}).get("numbers", ())]
        counted = [each for each in shown if each] or _known(scene)
        if which.position == -1 and not shown and counted and counted[-1].state in OPEN:
            return counted[-2:]  # "the last one" may or may not count the one that is being filled in
        return counted[which.position :][:1]
    values = [each.user_values(scene.form) | {"": each.submitted_at[:10]} for each in among]
    places = ticket_talk.best_fits(scene.form, which.words, values, scene.now)
    return None if places is None else [among[place] for place in places]


def _lines(scene: Scene, tickets: Sequence[Ticket]) -> list[str]:
    if len(tickets) == 1:
        return [summary(scene.form, tickets[0])]
    return [f"{place}. {summary(scene.form, each)}" for place, each in enumerate(tickets, 1)]


def _progress(scene: Scene, asked: Request) -> Plan | None:
    in_hand, earlier = scene.tickets.in_hand, _earlier(scene)
    if not earlier and not asked.which.number:
        if not asked.sure:
            return None
        filling = in_hand is not None and in_hand.state in OPEN
        return Plan(in_hand, [AskProgress()]) if filling else Plan(says=scene.phrase("no_tickets"))
    live = [each for each in earlier if each.state is not State.FAILED or each.number == earlier[-1].number]
    meant = _fitting(scene, asked.which, earlier) or live
    shown = meant[-MOST_LISTED:]
    lines = _lines(scene, shown) + ([scene.phrase("more_tickets")] if len(meant) > len(shown) else [])
    listed = scene.question("listed", [], numbers=[each.number for each in shown]) if len(shown) > 1 else None
    return Plan(shown[0] if len(shown) == 1 else None, says="\n".join(lines), pending=listed)


def _ask_which(scene: Scene, tickets: Sequence[Ticket], act: str, text: str, opening: str = "") -> Plan:
    shown = tickets[-MOST_LISTED:]
    numbers = [each.number for each in shown]
    lines = [opening, *_lines(scene, shown), scene.phrase("more_tickets") if len(tickets) > len(shown) else ""]
    says = "\n".join([*filter(None, lines), scene.phrase(f"ask_which_to_{act}")])
    return Plan(says=says, pending=scene.question("which", numbers, numbers=numbers, act=act, text=text), awaits=True)


def chosen(scene: Scene, text: str, asked: Mapping[str, Any]) -> Plan | None:
    """The answer to "which one?"."""
    offered = [ticket for number in asked["numbers"] if (ticket := scene.tickets.numbered(number))]
    which = ticket_talk.choice_in(scene.form, text)
    meant = _fitting(scene, which, offered) if which else None
    if not meant:
        return None
    if len(meant) > 1:
        return _ask_which(scene, meant, asked["act"], asked["text"])
    return (_cancel if asked["act"] == "cancel" else _change)(scene, meant[0], asked["text"])


def _find_to_cancel(scene: Scene, which: Reference, text: str) -> Plan:
    in_hand, live = scene.tickets.in_hand, [each for each in _known(scene) if each.state is not State.FAILED]
    meant = _fitting(scene, which, live)
    if in_hand is not None and in_hand.state in OPEN and not _earlier(scene) and meant != []:
        return _cancel(scene, in_hand, text)
    if not (meant or live):
        return Plan(says=scene.phrase("nothing_to_cancel"))
    if meant == []:
        return _ask_which(scene, live, "cancel", text, scene.phrase("none_fits"))
    meant = meant or live
    if len(meant) > 1:
        return _ask_which(scene, meant, "cancel", text)
    by_description = meant[0].state in OPEN and not which.number
    return (_ask_to_cancel if by_description else _cancel)(scene, meant[0], text)


def _cancel(scene: Scene, ticket: Ticket, text: str) -> Plan:
    in_hand = scene.tickets.in_hand
    if ticket.state is State.FAILED:
        return Plan(ticket, says=scene.phrase("progress", number=ticket.number, state=standing(scene.form, ticket)))
    unsubmitted_in_hand = in_hand is not None and ticket.number == in_hand.number and not ticket.in_force
    if unsubmitted_in_hand or is_locked(scene.form, ticket):  # a locked one only goes to a person
        return Plan(ticket, [Cancel(words=text)])
    return _ask_to_cancel(scene, ticket, text)


def _ask_to_cancel(scene: Scene, ticket: Ticket, text: str) -> Plan:
    says = f"{summary(scene.form, ticket)}\n{scene.phrase('ask_cancel')}"
    return Plan(ticket, says=says, pending=scene.yes_or_no("cancel", number=ticket.number, text=text), awaits=True)


def cancel_agreed(scene: Scene, asked: Mapping[str, Any]) -> Plan | None:
    ticket = scene.tickets.numbered(asked["number"])
    return Plan(ticket, [Cancel(words=asked["text"])]) if ticket else None


def _find_to_change(scene: Scene, asked: Request) -> Plan | None:
    """None leaves the correction to the ticket in hand."""
    in_hand, which = scene.tickets.in_hand, asked.which
    filling = in_hand is not None and in_hand.state in OPEN
    if in_hand is None or (filling and not (which.pointed or (which.explicit and which.named))):
        return None
    live = [each for each in _known(scene) if each.state is not State.FAILED]
    meant = _fitting(scene, which, live)
    fits_in_hand = any(each.number == in_hand.number for each in meant or ())
    by_values = which.position is None and not which.number
    if meant is None or (not which.explicit and (fits_in_hand or not meant)):
        return None
    if filling and by_values and (fits_in_hand or not meant):
        return None
    if not meant:
        return _ask_which(scene, live, "change", asked.rest, scene.phrase("none_fits")) if live else None
    return _change(scene, meant[0], asked.rest) if len(meant) == 1 else _ask_which(scene, meant, "change", asked.rest)


def _change(scene: Scene, ticket: Ticket, text: str) -> Plan:
    if ticket.state in (State.FAILED, State.HANDOFF):
        says = scene.phrase("progress", number=ticket.number, state=standing(scene.form, ticket))
        return Plan(ticket, [] if ticket.state is State.HANDOFF else None, says)
    ticket = taken_up(ticket)
    read = scene.read(scene.form, text, context_of(scene.form, ticket, scene.now)).changes
    kept = [change for change in read if not isinstance(change, Start | Unclear | Cancel | Restart | Correcting)]
    return Plan(ticket, [Correcting(words=text), *kept])
