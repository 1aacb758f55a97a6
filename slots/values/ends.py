"""The end of something whose start is known: from its length, or from a clock time with no part of the day."""

import datetime as dt
import math
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from slots.values.found import Found
from slots.values.times import DAY, HALF_DAY, minutes_of, spelled
from slots.values.units import measure_of

_DAYS = {"天": 1, "周": 7}
_MINUTES = {"分钟": 1, "小时": 60}
_NIGHTS = ("晚", "晚上", "夜", "宿", "night", "nights")
_LONGEST = 3660  # days, weeks or months


def time_after(end: Found, start: str) -> str:
    """The time of `end`. A bare one is the first such time after `start`: 9点 after 19:00 is 21:00."""
    if not end.bare:
        return end.value[-5:]
    return spelled(minutes_of(start) + ((minutes_of(end.value) - minutes_of(start)) % HALF_DAY or HALF_DAY))


def minutes_in(length: Found) -> Decimal:
    """The minutes in a number of minutes or hours, and 0 for any other unit."""
    return Decimal(length.value) * _MINUTES.get(measure_of(length.unit) or "", 0)


def time_plus(start: str, length: Found) -> str | None:
    """When something that lasts so many minutes or hours ends, if that is less than a day later."""
    minutes = round(minutes_in(length))
    return spelled(minutes_of(start) + minutes) if 0 < minutes < DAY else None


def last_day_of(start: str, length: Found) -> str | None:
    """The last day of so many days, weeks or months. One day ends on the day it starts, and one night on the next."""
    first, count, measure = dt.date.fromisoformat(start[:10]), Decimal(length.value), measure_of(length.unit)
    if not 0 < count <= _LONGEST:
        return None
    if length.unit in _NIGHTS:
        return (first + dt.timedelta(math.ceil(count))).isoformat()
    if measure in _DAYS:
        return (first + dt.timedelta(math.ceil(count * _DAYS[measure]) - 1)).isoformat()
    if measure == "月":
        return (first + relativedelta(months=int(count), days=int(count % 1 * 30) - 1)).isoformat()
    return None
