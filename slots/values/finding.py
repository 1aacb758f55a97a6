"""All the values in a message. Each kind is looked for in what the kinds before it have left."""

import datetime as dt
import re
from dataclasses import replace

from slots.text import fold
from slots.values.almanac import Almanac, Period
from slots.values.amounts import before, find_amounts
from slots.values.contacts import find_emails, find_phones
from slots.values.dates import find_dates, find_periods
from slots.values.ends import minutes_in
from slots.values.found import Found, mask
from slots.values.times import Time, find_times

_DATE_THEN_TIME = re.compile(
    r"(?: ?(?:night|evening|晚上?|夜里?))?[ ,]{0,3}"
    r"(?:t|的|那天|当天|@ ?|(?:(?:at|around|about|by|from|大概|大约|约|从) ?){1,2})?"
)
_TIME_THEN_DATE = re.compile(r"[ ,]{1,3}(?:on |of )?")
_NIGHT = re.compile("night|nite|evening|晚|(?<!半)夜")
_DAWN = "06:00"
_LATER = re.compile(r"[之以]?后| ?[a-z]{0,7} from now\b")
_LATIN_UNIT = re.compile(r"(?: ?(?:min|hour|hr)[a-z]*)?")
_IN = re.compile(r"\bin $")
_WEEK = 7 * 24 * 60


def find_values(text: str, now: dt.datetime, *, past: bool = True, within: str = "") -> list[Found]:
    """The values in the text, in order and without overlap. `now` is local time.

    A month and day is the next such date, unless it was within the last 30 days and `past` allows that.
    `within` is "first day/last day" of a period that was named earlier, in which "Friday" or 9号 is then meant.
    """
    whole = fold(text)
    period = Period(dt.date.fromisoformat(within[:10]), dt.date.fromisoformat(within[11:])) if within else None
    emails = list(find_emails(whole))
    rest = mask(whole, emails)
    phones = list(find_phones(rest))
    rest = mask(rest, phones)
    dates = find_dates(rest, Almanac(now.date(), past, within=period))
    rest = mask(rest, dates)
    times = find_times(rest, whole)
    rest = mask(rest, (time.found for time in times))
    amounts = (_from_now(rest, amount, now) or amount for amount in find_amounts(rest))
    found = [*emails, *phones, *_moments(whole, dates, times), *amounts]
    return sorted(found, key=lambda each: each.start)


def find_period(text: str, now: dt.datetime) -> Found | None:
    """The one week or month that the text names with no day in it. `value` is its first day, and `until` its last."""
    periods = find_periods(fold(text), Almanac(now.date(), past=False))
    return periods[0] if len(periods) == 1 else None


def _moments(text: str, dates: list[Found], times: list[Time]) -> list[Found]:
    """The dates and the times, with each date and time that stand together as one."""
    next_day = {time.found for time in times if time.next_day}
    moments: list[Found] = []
    for each in sorted([*dates, *(time.found for time in times)], key=lambda each: each.start):
        last = moments[-1] if moments else None
        if last and last.valid and each.valid and {last.kind, each.kind} == {"date", "time"}:
            date, time, link = (last, each, _DATE_THEN_TIME) if last.kind == "date" else (each, last, _TIME_THEN_DATE)
            if not date.until and link.fullmatch(text, last.end, each.start):
                # The small hours of a day's night belong to the day after it.
                late = time.value < _DAWN and _NIGHT.search(text, last.start, each.end + len(" night"))
                day = dt.date.fromisoformat(date.value) + dt.timedelta(time in next_day or bool(late))
                moments[-1] = replace(
                    time, start=last.start, end=each.end, kind="datetime", value=f"{day} {time.value}"
                )
                continue
        if last and each.kind == "date" and _restates(text, last, each):
            moments[-1] = replace(last, end=each.end)
            continue
        moments.append(each)
    return moments


def _restates(text: str, last: Found, date: Found) -> bool:
    """Whether the date only says the day again, as the last words of "Friday at 3 pm on the 20th" do."""
    same = last.kind == "datetime" and last.value[:10] == date.value
    return same and bool(_TIME_THEN_DATE.fullmatch(text, last.end, date.start))


def _from_now(text: str, amount: Found, now: dt.datetime) -> Found | None:
    """半小时后 and "in 20 minutes" as a date and time."""
    minutes = float(minutes_in(amount))
    if not 0 < minutes <= _WEEK:
        return None
    lead, later = before(_IN, text, amount.start), _LATER.match(text, amount.end)
    if not (tail := later or (lead and _LATIN_UNIT.match(text, amount.end))):
        return None
    moment = now + dt.timedelta(minutes=minutes)
    return Found(lead.start() if lead else amount.start, tail.end(), "datetime", f"{moment:%Y-%m-%d %H:%M}")
