"""Dates in a sentence: each part is read in the light of those before it, and parts that make one date are joined."""

import datetime as dt
import re
from dataclasses import replace

from slots.values import dates_digits, dates_en, dates_zh, periods
from slots.values.almanac import Almanac, Period
from slots.values.amounts import MEASURE, RANGE
from slots.values.date_parts import Part, counted_from_others, ends_clause, is_unanchored, joined
from slots.values.found import Found, leftmost_longest, span_of
from slots.values.numerals import SMALL_ZH, small

_TABLES = (dates_digits.rules, dates_zh.rules, dates_en.rules, periods.zh_rules, periods.en_rules)
_LAST_DAY = re.compile(
    rf" ?(?:[-~–—到至]|to|through) ?({SMALL_ZH})"
    rf"(?![:点时/月a-z-]|\.\d| ?(?:[ap]m|{MEASURE}|(?:of )?{dates_en.MONTH_NAME}))"
)
# After these, or before them, the second of two dates is the end of what the first begins.
_UNTIL = re.compile(r"[到至]$|\b(?:until|till|through|back|return(?:ing)?|check(?:ing)?[ -]?out)(?: on)? $")
_RETURN = re.compile("(?:[上下中]午|[早晚]上)?再?(?:回|返|还|归还|退房|离店|结束)")
_PART_OF_DAY = re.compile(r"(?:[上下中]午|[早晚]上| (?:morning|afternoon|evening|night))?")
_LISTED = re.compile("[ ,、/&+和跟或]{0,2}(?:者|还是|and |or )?")
_REJECTED = re.compile(r"(?:不是|\b(?:not|instead of|rather than)(?: on)? )$")
_SENTENCE_END = re.compile(r"[。!?;\n]|\. ")
_POSSESSIVE = ("的", "份的", "'s")
_REACH = 40  # characters between a week or month and a day that is still meant in it
_LONGEST_UNSAID = dt.timedelta(days=300)  # of a range whose end names no year


def find_dates(text: str, almanac: Almanac) -> list[Found]:
    found = []
    for part in _parts(text, almanac):
        if part.date:
            until = part.period.last.isoformat() if part.period and part.period.whole else ""
            found.append(Found(part.start, part.end, "date", part.date.isoformat(), until=until))
        elif not part.period:
            found.append(Found(part.start, part.end, "date", "", valid=False))
    return found


def find_periods(text: str, almanac: Almanac) -> list[Found]:
    """The weeks and months that are named, if no day is."""
    parts = _parts(text, almanac)
    if any(not part.period or part.date for part in parts):
        return []
    return [
        Found(part.start, part.end, "date", part.period.first.isoformat(), until=part.period.last.isoformat())
        for part in parts
        if part.period and part.period.span != "years"
    ]


def _parts(text: str, almanac: Almanac) -> list[Part]:
    parts: list[Part] = []
    for match, read in leftmost_longest(text, *_TABLES):
        start, end = span_of(match)
        last = parts[-1] if parts else None
        if last and start < last.end:
            continue
        part = _in_context(text, Part(start, end, match, read), parts, almanac)
        if part is None:
            continue
        if last and (whole := joined(text, last, part, almanac)):
            parts[-1] = whole
        else:
            if last and last.date and part.date and _is_range(text, last, part):
                parts[-1] = _led_to(text, last, part, almanac)
            parts.append(part)
        floor = parts[-2].end if len(parts) > 1 else 0
        parts[-1] = counted_from_others(text, parts[-1], floor, almanac)
        parts += _last_day(text, parts[-1])
    return [
        part.misread() if is_unanchored(text, part) or _is_moved_later(text, part, parts[at + 1 :], almanac) else part
        for at, part in enumerate(parts)
    ]


def _is_moved_later(text: str, part: Part, later: list[Part], almanac: Almanac) -> bool:
    """Whether the sentence ends on a week or month that would change the day: 周五，不是这周，是下周."""
    last = later[-1] if later else None
    if not part.date or not last or not last.period or _is_apart(text, part, last) or any(each.date for each in later):
        return False
    inside = part.read_with(replace(almanac, within=last.period)) if ends_clause(text, last) else None
    return bool(inside and inside.date and inside.date != part.date)


def _is_range(text: str, first: Part, second: Part) -> bool:
    link = _PART_OF_DAY.match(text, first.end, second.start)
    return bool(link and RANGE.fullmatch(text, link.end(), second.start))


def _in_context(text: str, part: Part, earlier: list[Part], almanac: Almanac) -> Part | None:
    """The part, read as the end of a range, or in the week or month that the sentence is about."""
    last = earlier[-1] if earlier else None
    mentioned = next((each.date for each in reversed(earlier) if each.date), None)
    almanac = replace(almanac, mentioned=mentioned)
    if last and last.date:
        ends = _UNTIL.search(text, last.end, part.start) or _RETURN.match(text, part.end)
        if _is_range(text, last, part) or ends:
            end = part.read_with(replace(almanac, since=last.date))
            # 1月15号到1月8号 is more likely a slip than most of a year, so its end stays before its start.
            slip = end and end.date and end.date - last.date > _LONGEST_UNSAID
            return part.read_with(almanac) if slip else end
    plain = part.read_with(almanac)
    if not plain or not plain.date or not last or _is_apart(text, last, part):
        return plain
    if last.date:
        later = part.read_with(replace(almanac, since=last.date)) if _goes_on(text, last, part) else None
        near = (Period.week_of if part.is_weekday else Period.month_of)(last.date)
        return later if later and later.date and later.date > last.date and later.date in near else plain
    if not last.period or text.startswith(_POSSESSIVE, last.end):
        return plain
    inside = part.read_with(replace(almanac, within=last.period)) or plain
    if inside.date == plain.date or (inside.date and inside.date >= almanac.today):
        return inside
    # 上周报修过，周五来吧 may mean either Friday. 上个月买的，周五来吧 can mean only the next.
    unrelated = last.period.last < almanac.today and (not inside.date or last.period.span == "years")
    return plain if unrelated else plain.misread()


def _goes_on(text: str, first: Part, second: Part) -> bool:
    """Whether the second date may be in the week or month of the first: 4月9号、10号, 下周二不行，周四吧."""
    if _LISTED.fullmatch(text, first.end, second.start):
        return True
    alike = second.is_weekday == first.names_weekday and not first.is_weekday
    return alike and not _REJECTED.search(text, first.end, second.start)


def _is_apart(text: str, first: Part, second: Part) -> bool:
    return second.start - first.end > _REACH or bool(_SENTENCE_END.search(text, first.end, second.start))


def _led_to(text: str, first: Part, second: Part, almanac: Almanac) -> Part:
    """English names the week or month last, for both ends: "Thursday to Friday next week", "9 to 12 April"."""
    words = text[second.start : second.end].removeprefix("the ")
    if not second.date or not words.isascii():
        return first
    if first.is_weekday and re.match(dates_en.WEEKDAY, words):
        period = Period.week_of(second.date)
    elif not first.is_weekday and words[0].isdigit():
        period = Period.month_of(second.date)
    else:
        return first
    inside = first.read_with(replace(almanac, within=period))
    return inside if inside and inside.date and inside.date < second.date else first


def _last_day(text: str, first: Part) -> list[Part]:
    """The end of 4月9-12日, which is only a number."""
    to = _LAST_DAY.match(text, first.end)
    if not to or not first.date or not text[first.end - 1].isdigit():
        return []
    day = small(to[1])
    if not first.date.day < day <= Period.month_of(first.date).last.day:
        return []
    return [Part(*to.span(1), date=dt.date(first.date.year, first.date.month, day))]
