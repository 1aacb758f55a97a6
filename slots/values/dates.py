"""Dates in a sentence: those in digits, and how dates of any spelling combine with the words around them."""

import datetime as dt
import re
from dataclasses import replace

from slots.values import dates_en, dates_zh
from slots.values.almanac import Almanac, DateReader
from slots.values.amounts import MEASURE, RANGE
from slots.values.found import START, Found, Rules, leftmost_longest, span_of
from slots.values.numerals import SMALL_ZH, small

rules = Rules[DateReader]("digits")

_ALONE = r"(?<![a-z\d$¥€£])(?<![a-z\d][./:-])"
_COMPLETE = r"(?:[日号]|(?![a-su-z\d]|[./-]\d))"
_WEEKDAY = re.compile(f"{dates_zh.WEEKDAY}|{dates_en.WEEKDAY}")
_BESIDE = re.compile(r"[ ,(的]{0,3}")
_WEEKDAY_BEFORE = re.compile(rf"{START}{dates_en.WEEKDAY}\.?,? $")
_OFFSET_BEFORE = re.compile(rf"{START}(?:{dates_en.COUNT} )?{dates_en.SPAN} (?P<way>from|on|after|before) $")
_NEIGHBOUR = re.compile("的?(?:[前后]一天|第二天|次日)")
_LAST_DAY = re.compile(rf" ?[-~–到至] ?({SMALL_ZH})(?![:.点时/月-]| ?(?:[ap]m|{MEASURE}))")
_LOOK_BACK = 40
_YEARS = range(1900, 3000)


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


def find_dates(text: str, almanac: Almanac) -> list[Found]:
    found: list[Found] = []
    for match, read in leftmost_longest(text, rules, dates_zh.rules, dates_en.rules):
        start, end = span_of(match)
        last = found[-1] if found else None
        floor = last.end if last else 0
        if start < floor:
            continue
        mentioned = dt.date.fromisoformat(last.value) if last and last.valid else None
        seen_from = Almanac(
            almanac.today, almanac.past, mentioned if RANGE.fullmatch(text, floor, start) else None, mentioned
        )
        try:
            date = read(match, seen_from)
            if date is None:
                continue
            if words := _OFFSET_BEFORE.search(text, max(floor, start - _LOOK_BACK), start):
                start, date = _moved(words, almanac, date) or (start, date)
            if words := _NEIGHBOUR.match(text, end):
                end, date = words.end(), date + dt.timedelta(-1 if "前" in words[0] else 1)
            if date.year not in _YEARS:
                raise ValueError("no such year")
        except (ValueError, OverflowError):
            found.append(Found(start, end, "date", "", valid=False))
            continue
        _append(text, found, Found(start, end, "date", date.isoformat()))
        if (to := _LAST_DAY.match(text, end)) and text[end - 1].isdigit() and date.day < small(to[1]) <= 28:
            found.append(Found(*to.span(1), "date", date.replace(day=small(to[1])).isoformat()))
    return found


def _moved(words: re.Match[str], almanac: Almanac, date: dt.date) -> tuple[int, dt.date] | None:
    """Where "three weeks from" or "the day before" begins, and the date that it leads to."""
    if words["way"] in ("from", "on") and (words["count"] in (None, "the") or _is_a_stay(words)):
        return None
    return words.start(), dates_en.offset(words, almanac, -1 if words["way"] == "before" else 1, date)


def _is_a_stay(words: re.Match[str]) -> bool:
    """ "For 3 days from Friday" and "2 days on Friday" give a length, and leave the date as it is."""
    return words.string.endswith("for ", 0, words.start()) or (words["way"] == "on" and words["span"] != "week")


def _append(text: str, found: list[Found], date: Found) -> None:
    """Add the date. A weekday beside a date, or the same day said twice, is one date: 3月5日（周四）, 明天5号."""
    last = found[-1] if found else None
    if last and last.valid and _BESIDE.fullmatch(text, last.end, date.start):
        weekdays = [bool(_WEEKDAY.fullmatch(text, each.start, each.end)) for each in (last, date)]
        same_weekday = (dt.date.fromisoformat(last.value) - dt.date.fromisoformat(date.value)).days % 7 == 0
        explains = weekdays == [False, True] and (same_weekday or "," not in text[last.end : date.start])
        leads = weekdays == [True, False] and (same_weekday or not _WEEKDAY.search(text, date.start, date.end))
        if last.value == date.value or leads or explains:
            end = date.end + ("(" in text[last.end : date.start] and text[date.end : date.end + 1] == ")")
            found[-1] = replace(date if weekdays[0] else last, start=last.start, end=end)
            return
    if weekday := _WEEKDAY_BEFORE.search(text, max(last.end if last else 0, date.start - 12), date.start):
        date = replace(date, start=weekday.start())
    found.append(date)
