"""History against state: a bot with only a window of chat, beside ours."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace

from classroom import material
from conversations.engine import Ticket
from conversations.engine.reply import pairs, question
from conversations.engine.wording import listing
from conversations.tickets.cards import Card, card
from conversations.trials.rehearsal import Rehearsal
from slots.spec import FormSpec
from understanding import changes as said
from understanding import offline
from understanding.model import Settings, complete

ASKED_AT_ONCE = 3
PATIENCE = 20.0  # seconds. A class can wait longer for a reply than a user in a chat.


@dataclass(frozen=True)
class Guess:
    """The history-only bot's turn. What a model believes cannot be seen, so it has no `values`."""

    reply: str
    values: dict[str, str] | None = None


@dataclass(frozen=True)
class Round:
    number: int
    text: str
    guess: Guess
    reply: str
    row: Card
    forgotten: list[str]  # labels
    outdated: list[str]


def simulate(form: FormSpec, messages: Sequence[str], window: int, now: dt.datetime) -> list[Guess]:
    """Rules that imitate the faults of such a bot. It reads as well as ours, but has nowhere to put what it read.

    Each turn it goes through its window from the top, takes the first value that it meets for each field, and asks for
    up to three of the rest.
    """
    texts, guesses = material.load("labs", form.language)["history"], []
    heard: list[list[said.Set]] = []
    asked: tuple[str, ...] = ()
    for text in messages:
        changes = offline.read(form, text, said.Context(now, asked=asked)).changes
        heard.append([change for change in changes if isinstance(change, said.Set)])
        values = {change.field: change.value for turn in reversed(heard[-window:]) for change in turn}
        values = {key: values[key] for key in form.by_key if key in values}
        asked = tuple(key for key in form.by_key if key not in values)[:ASKED_AT_ONCE]
        answers = [
            form.faqs[each.faq].answer for each in changes if isinstance(each, said.Question) and each.faq is not None
        ]
        summary = texts["has_nothing" if not values else "has" if asked else "has_all"].format(
            pairs=pairs(form, values)
        )
        questions = [question(form, Ticket(), form.by_key[key]) for key in asked]
        guesses.append(Guess(" ".join([*answers, summary, *questions]), values))
    return guesses


def ask_model(settings: Settings, form: FormSpec, messages: Sequence[str], replies: Sequence[str], window: int) -> str:
    """The model's reply to the first message that has none, from the window alone. Raises `ModelError`."""
    labels = listing(form.language, [field.label for field in form.fields])
    task = material.load("labs", form.language)["history"]["prompt"].format(title=form.title, labels=labels)
    chat = [{"role": "system", "content": "\n".join([task, *(faq.answer for faq in form.faqs)])}]
    for turn in range(max(0, len(replies) + 1 - window), len(replies)):
        chat += [{"role": "user", "content": messages[turn]}, {"role": "assistant", "content": replies[turn]}]
    patient = replace(settings, deadline=max(settings.deadline, PATIENCE))
    return complete(patient, [*chat, {"role": "user", "content": messages[len(replies)]}])


def side_by_side(form: FormSpec, messages: Sequence[str], guesses: Sequence[Guess], now: dt.datetime) -> list[Round]:
    """One round for each guess."""
    rehearsal, rounds = Rehearsal(form), []
    for number, (text, guess) in enumerate(zip(messages, guesses, strict=False), 1):
        reply = rehearsal.say(text, now).reply or ""
        truth = rehearsal.ticket.values(form) if rehearsal.ticket else {}
        believed = truth if guess.values is None else guess.values
        forgotten = [form.by_key[key].label for key in truth if key not in believed]
        outdated = [form.by_key[key].label for key in truth if believed.get(key, truth[key]) != truth[key]]
        rounds.append(Round(number, text, guess, reply, card(form, rehearsal.ticket), forgotten, outdated))
    return rounds


def questions_in(replies: Sequence[str]) -> int:
    """Question marks, so that rules, a model and our bot are all counted alike."""
    return sum(reply.count("?") + reply.count("？") for reply in replies)
