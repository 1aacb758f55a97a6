"""Stretches of days, in both languages: a week, a month or a year with no day named, and 明后两天."""

import datetime as dt
import re
from re import Match

from slots.values import chinese, dates_en, dates_zh, english
from slots.values.almanac import Almanac, DateReader, Period
from slots.values.found import END, START, Rules, any_of

zh_rules = Rules[DateReader]("han", needs="[周月年]|星期|礼拜|今明|明后")
en_rules = Rules[DateReader]("latin", needs=rf"week|month|year|in 20|{START}{dates_en.MONTH_NAME}")

_MONTH_LEAD = re.compile(rf"{START}(?:in|for|during|of|until|till|by|next|this|early|mid|late)[ -]$")
_ALONE = re.compile(r"$|[,.!]| (?:please|maybe|on|the)\b")


@zh_rules.on(rf"{dates_zh.SHIFT}{dates_zh.WEEK}(?![年期岁边围])")
def _week(match: Match[str], almanac: Almanac) -> Period:
    return Period.week_of(almanac.weekday(0, dates_zh.shift(match)))


@zh_rules.on(rf"{dates_zh.SHIFT}周(?:的?周)?(?:末|六日|六周日)")
def _weekend(match: Match[str], almanac: Almanac) -> Period:
    return _weekend_of(almanac, dates_zh.shift(match))


def _weekend_of(almanac: Almanac, weeks: int) -> Period:
    """A weekend is no date: it may mean either day, or both."""
    return Period(almanac.weekday(5, weeks), almanac.weekday(6, weeks))


@zh_rules.on("今明两[天日]|明后两?[天日]|今明后三?天")
def _coming_days(match: Match[str], almanac: Almanac) -> Period:
    first, last = almanac.shifted("今" not in match[0], "days"), almanac.shifted(1 + ("后" in match[0]), "days")
    return Period(first, last, day=first, whole=True)


@zh_rules.on(rf"{dates_zh.MONTH}(?<![的 ])(?:初|中旬?|[上下]旬)?")
def _month(match: Match[str], almanac: Almanac) -> Period | None:
    try:
        return Period.month_of(dates_zh.in_month(match, almanac, None))
    except ValueError:
        return None  # 18月 is an age


@zh_rules.on(rf"(?<![以之])(?P<years>{any_of(chinese.RELATIVE_YEARS)})年")
def _year(match: Match[str], almanac: Almanac) -> Period:
    return Period.year_of(almanac.today.year + chinese.RELATIVE_YEARS[match["years"]])


@zh_rules.on(r"(?<!\d)(?P<year>20\d\d) ?年")
@en_rules.on(rf"{START}in (?P<year>20\d\d){END}")
def _numbered_year(match: Match[str], almanac: Almanac) -> Period:
    return Period.year_of(int(match["year"]))


@en_rules.on(rf"{START}(?!the week(?! after next| before last)){dates_en.SOME_WEEK}{END}")
def _english_week(match: Match[str], almanac: Almanac) -> Period:
    return Period.week_of(almanac.weekday(0, dates_en.weeks_away(match)))


@en_rules.on(rf"{START}(?!the weekend){dates_en.SHIFT} weekend{END}")
def _english_weekend(match: Match[str], almanac: Almanac) -> Period:
    return _weekend_of(almanac, 0 if "coming" in match["shift"] else english.SHIFTS[match["shift"]])


@en_rules.on(rf"{START}(?!the month){dates_en.SOME_MONTH}{END}")
def _english_month(match: Match[str], almanac: Almanac) -> Period | None:
    text, (start, end) = match.string, match.span()
    # May, June and April are also a verb and names, so a month's name needs other evidence.
    led = _MONTH_LEAD.search(text, max(0, start - 8), start) or (start == 0 and _ALONE.match(text, end))
    if match["shift"] or match["year"] or match["years"] or led:
        return Period.month_of(dates_en.some_month(match, almanac))
    return None


@en_rules.on(rf"{START}(?P<shift>this|next|last) year{END}")
def _english_year(match: Match[str], almanac: Almanac) -> Period:
    return Period.year_of(almanac.today.year + english.SHIFTS[match["shift"]])


@zh_rules.on(rf"{dates_zh.SHIFT}(?P<span>周|星期|礼拜|月)的?(?:今天|这个?时候)")
def _same_day(match: Match[str], almanac: Almanac) -> dt.date:
    return almanac.shifted(dates_zh.shift(match), chinese.SPANS[match["span"]])


@zh_rules.on(rf"(?P<years>{any_of(chinese.RELATIVE_YEARS)})年的?(?:今天|今日|这个?时候)")
def _same_day_of_year(match: Match[str], almanac: Almanac) -> dt.date:
    return almanac.shifted(chinese.RELATIVE_YEARS[match["years"]], "years")


@en_rules.on(
    rf"{START}(?:today|this (?:day|time)|(?:the )?same day) (?P<shift>next|last) (?P<span>week|month|year){END}"
)
def _english_same_day(match: Match[str], almanac: Almanac) -> dt.date:
    return almanac.shifted(english.SHIFTS[match["shift"]], f"{match['span']}s")
