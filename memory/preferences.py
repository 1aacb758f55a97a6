"""A user's preferences on a form: learning, offering, correcting and switching off. Callers hold the transaction."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import replace

from memory.habits import Habit, Thresholds, learn
from memory.models import Profile, Rules
from slots.bounds import fault_of
from slots.platform import sql
from slots.spec import FormSpec
from slots.text import CUT


def remembered_keys(form: FormSpec) -> list[str]:
    return [field.key for field in form.fields if field.remember and field.asked]


def thresholds_of(form_id: int) -> Thresholds:
    return rules.thresholds if (rules := sql.first(Rules, form_id=form_id)) else Thresholds()


def profile_of(conversation_id: int) -> Profile:
    """The stored profile, or a new one that is not saved yet."""
    return sql.first(Profile, conversation_id=conversation_id) or Profile(pk=conversation_id)


def usable(profile: Profile, form: FormSpec, now: dt.datetime) -> dict[str, Habit]:
    """The habits that the form, as it is now, still remembers and can hold, in its order."""
    habits = profile.habits if profile.on else {}
    return {
        key: habits[key]
        for key in remembered_keys(form)
        if key in habits and fault_of(form.by_key[key], habits[key].value, now) is None
    }


def observe(
    profile: Profile, form: FormSpec, thresholds: Thresholds, number: str, latest: Sequence[Mapping[str, str]]
) -> None:
    """Learns from the done ticket `number`. `latest` has the values of the user's done tickets, the newest first."""
    habits, new = profile.habits, number != profile.last_ticket
    for key in remembered_keys(form):
        if key not in profile.muted:
            values = [None if CUT in ticket.get(key, CUT) else ticket[key] for ticket in latest]
            profile.keep(key, learn(habits.get(key), values, thresholds, new=new))
    profile.last_ticket = number
    if not sql.update(
        profile, {name: getattr(profile, name) for name in ("stored_habits", "learned_at", "last_ticket")}
    ):
        profile.save()


def state(profile: Profile, key: str, value: str, words: str) -> None:
    """The user says what their habit is. That is lasting at once, and switches the field back on."""
    profile.keep(key, Habit(value, lasting=True, words=words))
    profile.muted = [muted for muted in profile.muted if muted != key]
    profile.save()


def challengers(profile: Profile, form: FormSpec, thresholds: Thresholds, now: dt.datetime) -> dict[str, str]:
    """The new values to ask the user about. Each is marked, so that it is asked about only once."""
    due = {}
    for key, habit in usable(profile, form, now).items():
        if rival := habit.challenger(thresholds):
            due[key] = rival
            profile.keep(key, replace(habit, asked_about=(*habit.asked_about, rival)))
    if due:
        profile.save()
    return due


def switch_field(profile: Profile, key: str, *, on: bool) -> None:
    profile.muted = [muted for muted in profile.muted if muted != key] + [key] * (not on)
    if not on:
        profile.keep(key, None)
    profile.save()


def switch(profile: Profile, *, on: bool) -> None:
    """Switching memory off drops every habit. Once it is on again, the next done ticket relearns from the tickets."""
    profile.on = on
    if not on:
        profile.stored_habits = {}
    profile.save()
