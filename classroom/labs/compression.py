"""Compression: cutting a history in three tiers, and rebuilding the state from what is left."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass

from conversations.engine import EventKind, Ticket
from conversations.trials.checking.speech import Speech
from conversations.trials.rehearsal import Exchange, Rehearsal
from slots.spec import FormSpec
from slots.vocabulary import State
from understanding import changes as said

SHORTEST_EXPLANATION = 30  # in bytes: about six words, or ten Chinese characters
_REFUSALS = {EventKind.REFUSED, EventKind.CONSTRAINED, EventKind.UNKNOWN}
_TIERS = {"explanation": "shorten", "small_talk": "drop", "retracted": "drop"}


@dataclass
class Line:
    text: str
    kind: str  # value, refusal, retraction, confirmation, request, explanation, small_talk or retracted

    @property
    def tier(self) -> str:
        return _TIERS.get(self.kind, "keep")

    @property
    def short(self) -> str:
        """An explanation keeps its first clause."""
        return {"keep": self.text, "shorten": re.split("[,;，；。]", self.text)[0], "drop": ""}[self.tier]


def replay(form: FormSpec, messages: Sequence[str], now: dt.datetime) -> Rehearsal:
    rehearsal = Rehearsal(form)
    for text in filter(None, messages):
        rehearsal.say(text, now)
    return rehearsal


def essence(form: FormSpec, rehearsal: Rehearsal) -> tuple[dict[str, str], dict[str, str], State]:
    """What two histories must agree on: values, refusals and the state."""
    ticket = rehearsal.ticket or Ticket()
    return ticket.values(form), dict(ticket.constraints), ticket.state


def _kind(exchange: Exchange) -> str:
    kinds = {event.kind for event in exchange.events}
    if kinds & _REFUSALS:
        return "refusal"
    if any(event.old is not None and event.field for event in exchange.events) or EventKind.UNDONE in kinds:
        return "retraction"
    if EventKind.SET in kinds:
        return "value"
    if kinds:
        return "confirmation" if said.Yes() in exchange.changes else "request"
    return "explanation" if len(exchange.text.encode()) >= SHORTEST_EXPLANATION else "small_talk"


def cut(form: FormSpec, messages: Sequence[str], now: dt.datetime) -> list[Line]:
    full = replay(form, messages, now)
    lines, goal = [Line(exchange.text, _kind(exchange)) for exchange in full.exchanges], essence(form, full)
    for line, exchange in zip(lines, full.exchanges, strict=True):
        given = [event for event in exchange.events if event.kind is EventKind.SET]
        if line.kind == "value" and all(goal[0].get(event.field) != event.new for event in given):
            line.kind = "retracted"
            # "Undo that" names nothing, and without the value before it would take back another.
            if essence(form, replay(form, [each.short for each in lines], now)) != goal:
                line.kind = "value"
    return lines


def careless_summary(form: FormSpec, full: Rehearsal) -> str:
    """The request and the final values, which is all that seems to matter."""
    speech = Speech(form)
    return speech.statement(essence(form, full)[0], opening=speech.request())
