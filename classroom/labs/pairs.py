"""Pairs: a student plays the system, and the bot plays against the same answers."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace

from conversations.engine.reply import opening_words
from conversations.trials.rehearsal import Rehearsal
from slots.authoring.doubles import asks_twice
from slots.spec import FormSpec
from understanding import offline
from understanding.changes import Context, Set


@dataclass
class Round:
    field: str
    question: str
    answer: str
    double: bool = False  # it asks two things
    needless: bool = False  # the user had already said it


def judge(form: FormSpec, opening: str, rounds: Sequence[Round], now: dt.datetime) -> None:
    def given(text: str, *asked: str) -> set[str]:
        return {
            each.field for each in offline.read(form, text, Context(now, asked=asked)).changes if isinstance(each, Set)
        }

    known = given(opening)
    for each in rounds:
        each.double = asks_twice(replace(form.by_key[each.field], question=each.question))
        each.needless = each.field in known
        known |= given(each.answer, each.field)


def play_bot(form: FormSpec, opening: str, rounds: Sequence[Round], now: dt.datetime) -> tuple[Rehearsal, int]:
    """Each of the bot's questions gets the user's answer about that field, if there is one. Counts those answered."""
    rehearsal, unused, count = Rehearsal(form), list(rounds), 0
    ticket = rehearsal.say(opening, now).ticket or rehearsal.say(opening_words(form), now).ticket
    while ticket and (answered := next((each for each in unused if each.field == ticket["asking"]), None)):
        unused.remove(answered)
        ticket, count = rehearsal.say(answered.answer, now).ticket, count + 1
    return rehearsal, count
