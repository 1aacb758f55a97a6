"""Which day is meant by a part of a date, seen from today. An impossible date raises `ValueError`."""

import datetime as dt
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from dateutil.relativedelta import relativedelta, weekday

RECENT = dt.timedelta(days=30)


@dataclass(frozen=True)
class Almanac:
    today: dt.date
    past: bool  # whether a month and day may be a recent date
    since: dt.date | None = None  # the first day of a range, when its last day is being read
    mentioned: dt.date | None = None  # the date before this one in the message

    def shifted(self, count: float, span: str, origin: dt.date | None = None) -> dt.date:
        """`span` is "days", "weeks", "months" or "years"."""
        whole, part = divmod(abs(count), 1)
        months, days = {"days": (0, 1), "weeks": (0, 7), "months": (1, 0), "years": (12, 0)}[span]
        rest = relativedelta(months=int(part * 12)) if span == "years" else relativedelta(days=int(part * (days or 30)))
        step = relativedelta(months=int(whole) * months, days=int(whole) * days) + rest
        return (origin or self.today) + (step if count >= 0 else -step)

    def weekday(self, day: int, weeks: int | None = None) -> dt.date:
        """That day of the week so many weeks from this one, or else the next such day, today included."""
        if weeks is None:
            origin = self.since or self.today
            return origin + dt.timedelta((day - origin.weekday()) % 7)
        return self.today + dt.timedelta(day - self.today.weekday(), weeks=weeks)

    def month(self, months: int) -> dt.date:
        """The first day of the month so many months from this one."""
        return self.today + relativedelta(months=months, day=1)

    def day_of_month(self, day: int, on_weekday: int | None = None) -> dt.date:
        """The next such day. A weekday chooses among last month and the next two."""
        origin = self.since or self.today
        near = [each for months in (0, 1, 2, -1) if (each := origin + relativedelta(months=months, day=day)).day == day]
        for date in [each for each in near if each.weekday() == on_weekday] or [e for e in near if e >= origin]:
            return date
        raise ValueError("no such day")

    def yearly(self, in_year: Callable[[int], dt.date], year: int | None = None) -> dt.date:
        """The next such date, unless it was within the last 30 days and the past is allowed."""
        if year is not None:
            return in_year(year)
        earliest = self.since or (self.today - RECENT if self.past else self.today)
        for each in range(earliest.year, earliest.year + 9):  # a 29 February may be eight years away
            with suppress(ValueError):
                if (date := in_year(each)) >= earliest:
                    return date
        raise ValueError("no such day")

    def date(self, year: int | None, month: int, day: int) -> dt.date:
        return self.yearly(lambda each: dt.date(each, month, day), year)

    def holiday(self, when: tuple[int, ...], year: int | None) -> dt.date:
        if len(when) == 2:
            return self.date(year, *when)
        return self.yearly(lambda each: nth_weekday(dt.date(each, when[0], 1), when[1], when[2]), year)

    def full_year(self, digits: str) -> int:
        """Two digits are a year of the last 80 or the next 20."""
        if len(digits) > 2:
            return int(digits)
        latest = self.today.year + 20
        return latest - (latest - int(digits)) % 100


DateReader = Callable[[re.Match[str], Almanac], dt.date | None]


def last_day(month: dt.date) -> dt.date:
    return month + relativedelta(day=31)


def nth_weekday(month: dt.date, day: int, which: int) -> dt.date:
    """`which` counts from 1, or is -1 for the month's last."""
    date = month + relativedelta(day=1 if which > 0 else 31, weekday=weekday(day, which))
    if date.month != month.month:
        raise ValueError("no such day")
    return date
