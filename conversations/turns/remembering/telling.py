"""What is remembered, in words for the user."""

import datetime as dt

from conversations.engine.reply import pairs
from conversations.engine.wording import phrase
from conversations.turns.remembering.learning import done_tickets, in_force
from memory.habits import Habit
from memory.models import Profile
from slots.catalog import LiveForm
from slots.spec import Language


def evidence(language: Language, habit: Habit) -> str:
    if habit.words:
        return phrase(language, "evidence_words", words=habit.words)
    if not habit.support:
        return phrase(language, "evidence_chosen")
    name = "evidence_count" if habit.lasting else "evidence_tentative"
    return phrase(language, name, support=habit.support, total=habit.total)


def paragraph(form: LiveForm, profile: Profile, now: dt.datetime) -> str:
    language, habits = form.spec.language, in_force(form, profile, now)
    parts = [
        phrase(language, "evidence", pair=pairs(form.spec, {key: habit.value}), evidence=evidence(language, habit))
        for key, habit in habits.items()
    ]
    opening = "recall" if habits else "recall_nothing" if profile.on else "recall_off"
    sentences = [phrase(language, opening, pairs=phrase(language, "pairs").join(parts))]
    if count := done_tickets(profile.pk):
        sentences.append(phrase(language, "recall_count", count=count))
    label = form.spec.by_key[next(iter(habits))].label if habits else ""
    sentences.append(phrase(language, "recall_help" if habits else "recall_help_short", label=label))
    return phrase(language, "space").join(sentences)
