"""Dates in digits."""

import datetime as dt
import re
from dataclasses import replace

from slots.values import dates_en
from slots.values.almanac import Almanac, DateReader
from slots.values.amounts import MEASURE
from slots.values.found import START, Rules

rules = Rules[DateReader]("digits")

_ALONE = r"(?<![a-z\d$¥€£])(?<![a-z\d][./:-])"
_COMPLETE = r"(?:[日号]|(?![a-su-z\d]|[./-]\d))"
_RANGE_START = r"(?P<month>\d\d?)(?P<mark>[./])(?P<day>\d\d?)[日号]?"
_RANGE_LINK = " ?(?:[-~–—〜到至]{1,2}|to) ?"
_RANGE_END = r"(?:(?P<last_month>\d\d?)(?P=mark))?(?P<last_day>\d\d?)[日号]?"
_NO_UNIT = rf"(?![\d%万千:]|[./-]\d| ?(?:[kwm]\b|[ap]m|stars?|hours?|days?|years?|inch|(?:(?<![日号]){MEASURE})))"
_SOON, _LONGEST_RANGE = dt.timedelta(120), dt.timedelta(45)


@rules.on(
    rf"{_ALONE}(?P<year>(?:19|2\d)\d\d) ?(?P<mark>[-/.\\]) ?(?P<month>\d\d?) ?(?P=mark) ?(?P<day>\d\d?)"
    r"(?:[日号]|(?!\d))",
    rf"{_ALONE}(?P<year>(?:19|20)\d\d)[ 年](?P<month>0?[1-9]|1[0-2])[ ./-](?P<day>\d\d?){_COMPLETE}",
)
def _year_first(match: re.Match[str], almanac: Almanac) -> dt.date:
    return dt.date(int(match["year"]), int(match["month"]), int(match["day"]))


@rules.on(rf"{_ALONE}(\d\d?)(?P<mark>[-/.\\]| / )(\d\d?)(?P=mark)((?:19|20)?\d\d|\d){_COMPLETE}")
def _three_numbers(match: re.Match[str], almanac: Almanac) -> dt.date | None:
    """Chinese puts the year first, and English the month, unless the numbers allow only another order."""
    first, second, third = match[1], match[3], match[4]
    orders = [(third, first, second), (third, second, first), (first, second, third)]
    if not match.string.isascii():
        orders.insert(0, orders.pop())
    for year, month, day in orders:
        if len(year) > 1 and 1 <= int(month) <= 12 and 1 <= int(day) <= 31:
            return dt.date(almanac.full_year(year), int(month), int(day))
    if len(third) == 4:
        raise ValueError("no such day")
    return None


@rules.on(
    rf"{_ALONE}(?P<month>\d\d?)/(?P<day>\d\d?){_COMPLETE}(?<!24/7)(?<!\d 1/2)"
    rf"(?! ?(?:of|inch|cup|hour|{MEASURE}(?<![晚夜])))",
    rf"{_ALONE}(?P<month>\d\d?)[.-](?P<day>\d\d?) ?[日号]",
    rf"{_ALONE}(?P<month>\d\d?)\.(?P<day>\d\d?)(?= ?(?:[上下中]午|[早晚]上|那天|当天)| \d\d?:\d\d)",
    rf"{START}on (?P<it>(?P<month>\d\d?)[.-](?P<day>\d\d?)){dates_en.NO_NOUN}",
)
def _two_numbers(match: re.Match[str], almanac: Almanac) -> dt.date | None:
    month, day = int(match["month"]), int(match["day"])
    if month > 12:
        month, day = day, month
    return almanac.date(None, month, day) if 1 <= month <= 12 and 1 <= day <= 31 else None


@rules.on(
    rf"{_ALONE}20\d\d(?P<mark>[./])\d\d?(?P=mark)\d\d?-"
    rf"(?P<it>(?:(?P<year>20\d\d)(?P=mark))?(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?){_COMPLETE})"
)
def _after_full_date(match: re.Match[str], almanac: Almanac) -> dt.date:
    """The end of 2026.3.16-3.20."""
    return almanac.date(int(match["year"]) if match["year"] else None, int(match["month"]), int(match["day"]))


@rules.on(
    rf"{_ALONE}(?P<it>{_RANGE_START}){_RANGE_LINK}{_RANGE_END}{_NO_UNIT}",
    rf"{_ALONE}{_RANGE_START}{_RANGE_LINK}(?P<it>{_RANGE_END}){_NO_UNIT}",
)
def _short_range(match: re.Match[str], almanac: Almanac) -> dt.date | None:
    """Either end of 3.16-3.20. It could also be decimals or clock times, so it must be short and near today."""
    try:
        first = replace(almanac, since=None).date(None, int(match["month"]), int(match["day"]))
        month = int(match["last_month"] or first.month)
        last = replace(almanac, since=first).date(None, month, int(match["last_day"]))
    except ValueError:
        return None
    evident = match["mark"] == "/" or match[0][-1] in "日号"
    likely = first - almanac.today <= _SOON and last - first <= _LONGEST_RANGE and first.day != last.day
    if not (evident or likely) or (month == first.month and last.year != first.year):
        return None
    return first if match.start("it") == match.start() else last
