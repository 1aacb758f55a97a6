"""Memory's part in a turn. A message that has nothing to do with memory costs no query."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from conversations.engine import Ticket, context_of
from conversations.engine.commands import Remembered
from conversations.engine.flow import opens_ticket
from conversations.engine.reply import in_brief
from conversations.engine.ticket import OPEN
from conversations.turns.scene import Plan, Scene, StatedHabit
from memory.preferences import remembered_keys
from slots.bounds import fault_of
from slots.spec import FormSpec
from slots.text import CUT
from slots.vocabulary import State
from understanding import memory_talk, offline
from understanding.changes import Change, Correcting, Set, Start
from understanding.memory_talk import Request


def request(scene: Scene, text: str) -> Plan | None:
    """The plan for "what do you remember?", "forget me" and their like."""
    asked = memory_talk.request_in(scene.form, text)
    if asked is None:
        return None
    label = scene.form.by_key[asked.field].label if asked.field else ""
    if asked.kind == "recall":
        return Plan(says=scene.memory.describe(scene.now))
    if asked.kind == "forget":
        says = scene.phrase("ask_forget_field" if label else "ask_forget", label=label)
        return Plan(says=says, pending=scene.yes_or_no("forget", field=asked.field), awaits=True)
    sentence = {"mute": "muted", "on": "memory_on"}.get(asked.kind, "memory_off")
    return Plan(says=scene.phrase(sentence, label=label), wishes=[asked])


def agreed(scene: Scene, asked: Mapping[str, Any]) -> Plan:
    """A yes to memory's own question."""
    fields = scene.form.by_key
    if asked["kind"] == "update":
        return _stating(scene, StatedHabit({key: value for key, value in asked["values"].items() if key in fields}))
    key = asked["field"]
    says = scene.phrase("forgotten_field" if key else "forgotten", label=fields[key].label if key in fields else key)
    return Plan(says=says, awaits=True, wishes=[Request("forget", key)])


def habit(scene: Scene, text: str) -> Plan | None:
    """The plan for a message such as 以后都用人教版, if it is one."""
    form, ticket, keys = scene.form, scene.tickets.in_hand, remembered_keys(scene.form)
    rest = memory_talk.without_habit_cue(text) if keys else None
    if rest is None or (ticket is not None and ticket.state is State.HANDOFF):
        return None
    context = context_of(form, ticket, scene.now)
    asked = tuple(key for key in context.asked if key in keys)
    read = offline.read(form, rest, replace(context, asked=asked, values={}, finished=False)).changes
    stated = {
        change.field: change.value
        for change in read
        if isinstance(change, Set) and change.field in keys and CUT not in change.value
        if fault_of(form.by_key[change.field], change.value, scene.now) is None
    }
    if not stated:
        return None
    plan = _stating(scene, StatedHabit(stated, text))
    if Start() not in read and (ticket is None or ticket.state not in OPEN):
        return plan  # about tickets to come, so it neither opens nor amends one
    return replace(plan, ticket=ticket, changes=[change for change in read if not isinstance(change, Correcting)])


def _stating(scene: Scene, stated: StatedHabit) -> Plan:
    on = scene.memory.is_on()
    says = scene.phrase("remembered" if on else "not_remembered", values=in_brief(scene.form, stated.values))
    return Plan(says=says, wishes=[stated] if on else [])


def with_offer_named(form: FormSpec, ticket: Ticket | None, text: str) -> str:
    """While the usual values are on offer, 难一点 or "harder" names another option."""
    if ticket is None or not ticket.offer or ticket.asking is not None:
        return text
    return memory_talk.with_options_named(form, ticket.offer, text)


def usual_values(scene: Scene, ticket: Ticket | None, changes: Sequence[Change]) -> list[Change]:
    """What a new ticket is to offer."""
    if not remembered_keys(scene.form) or not opens_ticket(scene.form, ticket, list(changes), scene.now):
        return []
    return [Remembered(tuple(scene.memory.usual(scene.now).items()))]
