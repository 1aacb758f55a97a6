"""Between the stored tickets and `memory.preferences`."""

import datetime as dt
from itertools import pairwise
from typing import Any

from django.utils import timezone

from conversations.engine import Ticket
from conversations.models import TicketRecord, Turn
from memory import preferences
from memory.habits import Habit
from memory.models import Profile
from slots.catalog import LiveForm
from slots.platform import sql
from slots.vocabulary import State

_LONGEST_SITTING = 200  # turns
_FEW = 4  # mostly enough to reach back to the last done ticket


def done_tickets(conversation_id: int) -> int:
    return TicketRecord.objects.filter(conversation_id=conversation_id, state=State.DONE).count()


def learn(form: LiveForm, record: TicketRecord, before: Ticket | None, after: Ticket, **_: Any) -> None:
    if after.state is not State.DONE or (before and before.state is State.DONE):
        return
    if not preferences.remembered_keys(form.spec):
        return
    profile = preferences.profile_of(record.conversation_id)
    if profile.on:
        thresholds = preferences.thresholds_of(form.id)
        done = sql.values(
            TicketRecord, ("data",), -thresholds.window, conversation_id=profile.pk, state=State.DONE.value
        )
        latest = [Ticket.stored_in(data) for (data,) in done]
        profile.learned_at = next(iter(_message_times(profile.pk, 1)), timezone.now())
        preferences.observe(profile, form.spec, thresholds, record.number, latest)


def _message_times(conversation_id: int, count: int) -> list[dt.datetime]:
    """Of the user's last messages, the newest first."""
    rows = sql.values(Turn, ("sent_at",), -count, conversation_id=conversation_id, speaker=Turn.Speaker.USER.value)
    return [sent_at for (sent_at,) in rows]


def in_force(form: LiveForm, profile: Profile, now: dt.datetime) -> dict[str, Habit]:
    """The lasting habits and, while the sitting in which they were learned goes on, the tentative ones."""
    habits = preferences.usable(profile, form.spec, now)
    if all(habit.lasting for habit in habits.values()) or _same_sitting(form, profile, now):
        return habits
    return {key: habit for key, habit in habits.items() if habit.lasting}


def _same_sitting(form: LiveForm, profile: Profile, now: dt.datetime) -> bool:
    if profile.learned_at is None:
        return False
    idle = dt.timedelta(minutes=preferences.thresholds_of(form.id).sitting_minutes)
    times = _message_times(profile.pk, _FEW)
    if len(times) == _FEW and times[-1] > profile.learned_at:
        times = _message_times(profile.pk, _LONGEST_SITTING)
    since = [time for time in times if time > profile.learned_at]
    return all(later - earlier < idle for earlier, later in pairwise(sorted([profile.learned_at, now, *since])))
