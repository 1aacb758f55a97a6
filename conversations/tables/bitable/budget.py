"""The month's calls to Feishu. The bot's messages count too, but only tables and lists stop when they are spent."""

import datetime as dt
from dataclasses import dataclass

from django.db.models import F, Sum
from django.utils import timezone

from conversations.tables.bitable.models import Budget, Followed
from slots.platform import feishu
from slots.platform.database import writing

LEAST, MOST = 100, 1_000_000_000
POLL_CALLS, POLL_SHARE = 4_000, 0.4  # the slow poll's calls a month, and the most of a small budget that it takes
MONTH = dt.timedelta(days=31)
ON_A_CHANGE = 2  # the further calls of a whole read that finds one
MOST_SAVED = dt.timedelta(days=1)
LOW = 0.9


@dataclass(frozen=True)
class Spending:
    budget: int
    tables: int
    chat: int

    @property
    def used(self) -> int:
        return self.tables + self.chat

    @property
    def spent(self) -> bool:
        return self.used >= self.budget

    @property
    def low_at(self) -> int:
        return int(LOW * self.budget)

    @property
    def renews(self) -> dt.date:
        return (feishu.this_month() + MONTH).replace(day=1)


def current() -> Budget:
    return Budget.objects.first() or Budget(pk=1)


def spending() -> Spending:
    calls = feishu.calls_this_month()
    tables = sum(calls.get(api, 0) for api in ("bitable", "drive", "wiki"))
    return Spending(current().calls, tables, sum(calls.values()) - tables)


def set_calls(calls: int) -> None:
    with writing():
        Budget.objects.update_or_create(pk=1, defaults={"calls": calls, "next_poll": timezone.now()})


def poll_pause(calls: int) -> dt.timedelta:
    """How long the slow poll must rest after a read of that many calls."""
    return MONTH * calls / min(POLL_CALLS, POLL_SHARE * current().calls)


def rest_poll(calls: int) -> None:
    """Pays for a read. Time in which the server was off or asleep pays too, for up to one round of all tables.

    So the edits of a night, whose events nobody heard, count in the first minutes of the morning.
    """
    now, a_round = timezone.now(), Followed.objects.aggregate(calls=Sum(F("cost") + ON_A_CHANGE, default=0))["calls"]
    with writing():
        due = Budget.objects.select_for_update().get_or_create(pk=1)[0].next_poll
        until = min(now, max(due, now - min(poll_pause(a_round), MOST_SAVED))) + poll_pause(calls)
        Budget.objects.filter(next_poll__lt=until).update(next_poll=until)
