"""Which day is meant by a part of a date, seen from today. An impossible date raises `ValueError`."""

import datetime as dt
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from dateutil.relativedelta import relativedelta, weekday

RECENT = dt.timedelta(days=30)


@dataclass(frozen=True)
class Period:
    """Days in a row. Unless it has a `day`, it is no date by itself, and only says where another is to be found."""

    first: dt.date
    last: dt.date
    day: dt.date | None = None  # "in two weeks" is a day, and also the week of "in two weeks on Friday"
    whole: bool = False  # all of its days are meant

    @classmethod
    def week_of(cls, date: dt.date) -> "Period":
        monday = date - dt.timedelta(date.weekday())
        return cls(monday, monday + dt.timedelta(6))

    @classmethod
    def month_of(cls, date: dt.date) -> "Period":
        return cls(date.replace(day=1), last_day(date))

    @classmethod
    def year_of(cls, year: int) -> "Period":
        return cls(dt.date(year, 1, 1), dt.date(year, 12, 31))

    @classmethod
    def around(cls, date: dt.date, span: str) -> "Period | dt.date":
        """A date that was counted in weeks, months or years, together with the week, month or year around it."""
        periods = {"weeks": cls.week_of(date), "months": cls.month_of(date), "years": cls.year_of(date.year)}
        return replace(periods[span], day=date) if span in periods else date

    @property
    def span(self) -> str:
        days = (self.last - self.first).days
        return "weeks" if days < 7 else "months" if days < 31 else "years"

    def __contains__(self, date: dt.date) -> bool:
        return self.first <= date <= self.last


@dataclass(frozen=True)
class Almanac:
    today: dt.date
    past: bool  # whether a month and day may be a recent date
    since: dt.date | None = None  # the first day of a range, when its last day is being read
    mentioned: dt.date | None = None  # the date before this one in the message
    within: Period | None = None  # the week, month or year that was named apart from the day

    def shifted(self, count: float, span: str, origin: dt.date | None = None) -> dt.date:
        """`span` is "days", "weeks", "months" or "years"."""
        whole, part = divmod(abs(count), 1)
        months, days = {"days": (0, 1), "weeks": (0, 7), "months": (1, 0), "years": (12, 0)}[span]
        rest = relativedelta(months=int(part * 12)) if span == "years" else relativedelta(days=int(part * (days or 30)))
        step = relativedelta(months=int(whole) * months, days=int(whole) * days) + rest
        return (origin or self.today) + (step if count >= 0 else -step)

    def weekday(self, day: int, weeks: int | None = None) -> dt.date:
        """That day of the week so many weeks from this one, or else the next such day, today included."""
        if weeks is not None:
            return self.today + dt.timedelta(day - self.today.weekday(), weeks=weeks)
        origin = self.since or self.today
        coming = origin + relativedelta(weekday=day)
        if self.since or not self.within or coming in self.within or self.within.span == "years":
            return coming
        if self.within.span == "months":
            raise ValueError("a month has several of each weekday")
        return Period.week_of(self.within.first).first + dt.timedelta(day)

    def month(self, months: int) -> dt.date:
        """The first day of the month so many months from this one."""
        return self.today + relativedelta(months=months, day=1)

    def day_of_month(self, day: int, on_weekday: int | None = None) -> dt.date:
        """The next such day. A weekday chooses among last month and the next two."""
        if self.within and self.within.span == "months" and not self.since:
            return self._on(self.within.first.replace(day=day), on_weekday)
        origin = self.since or self.today
        if self.within and self.within.span == "weeks" and not self.since:
            week = (self.within.first + dt.timedelta(days) for days in range(7))
            origin = next((each for each in week if each.day == day), origin)
        near = [each for months in (0, 1, 2, -1) if (each := origin + relativedelta(months=months, day=day)).day == day]
        for date in [each for each in near if each.weekday() == on_weekday] or [e for e in near if e >= origin]:
            return self._on(date, on_weekday)
        raise ValueError("no such day")

    @staticmethod
    def _on(date: dt.date, day: int | None) -> dt.date:
        if day not in (None, date.weekday()):
            raise ValueError("that date is another day of the week")
        return date

    def yearly(self, in_year: Callable[[int], dt.date], year: int | None = None) -> dt.date:
        """The next such date, unless it was within the last 30 days and the past is allowed."""
        if year is not None:
            return in_year(year)
        if self.within and self.within.span == "years" and not self.since:
            return in_year(self.within.first.year)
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


DateReader = Callable[[re.Match[str], Almanac], dt.date | Period | None]


def last_day(month: dt.date) -> dt.date:
    return month + relativedelta(day=31)


def nth_weekday(month: dt.date, day: int, which: int) -> dt.date:
    """`which` counts from 1, or is -1 for the month's last."""
    date = month + relativedelta(day=1 if which > 0 else 31, weekday=weekday(day, which))
    if date.month != month.month:
        raise ValueError("no such day")
    return date
