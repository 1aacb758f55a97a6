"""Dates in Chinese."""

import datetime as dt
from re import Match

from slots.values import chinese
from slots.values.almanac import Almanac, DateReader, Period, last_day, nth_weekday
from slots.values.found import Rules, any_of
from slots.values.numerals import AS_DIGITS, SMALL_ZH, read_numeral, small

rules = Rules[DateReader]("han")

_ALONE = r"(?<![\d第零一二两三四五六七八九十百千])"
_YEAR = (
    rf"(?:(?:{_ALONE}(?P<year>[\d零〇○一二三四五六七八九]{{4}}|[\d零〇○一二三四五六七八九]{{2}})"
    rf"|(?P<years>{any_of(chinese.RELATIVE_YEARS)})) ?年的? ?)"
)
# The first 下 of 查一下周五 and of 看下下周一 belongs to the verb.
SHIFT = r"(?P<shift>(?<![一以楼线晚早马])(?!(?<=[看查问找搜])下下)(?:上{1,3}|下{1,3})|这|本|当)一?个?"
MONTH = rf"{_YEAR}?(?:(?:{_ALONE}(?P<month>{SMALL_ZH})|元) ?月份?|{SHIFT}月)的? ?"
WEEK = "(?:周|星期|礼拜)"
_COUNTER = any_of({*chinese.COUNTERS, *chinese.QUANTITIES, "点", "时", "块", "元"} - {"号", "日", "晚", "夜"})
_NO_PLACE = f"(?!{any_of(chinese.NOT_AFTER_DAY)})"
_DAY_NAME = rf"(?P<weekday>[一二三四五六日天]|[1-7](?![\d:.点]|{_COUNTER}))"
WEEKDAY = rf"{WEEK}[一二三四五六日天]"
_COUNTED_FROM = rf"的?(?:(?:那|第?{SMALL_ZH}|最后一)?个?{WEEK}|第?{SMALL_ZH}天)"  # 五一前的周五, 国庆后一天


def shift(match: Match[str]) -> int:
    return match["shift"].count("下") - match["shift"].count("上")


def _year(match: Match[str], almanac: Almanac) -> int | None:
    if match["years"]:
        return almanac.today.year + chinese.RELATIVE_YEARS[match["years"]]
    return almanac.full_year(match["year"].translate(AS_DIGITS)) if match["year"] else None


def in_month(match: Match[str], almanac: Almanac, day: int | None) -> dt.date:
    """That day of the month which `MONTH` matched, or its last."""

    def within(month: dt.date) -> dt.date:
        return last_day(month) if day is None else month.replace(day=day)

    if match["shift"]:
        month = almanac.month(shift(match))
        return within(month.replace(year=_year(match, almanac) or month.year))
    return almanac.yearly(lambda year: within(dt.date(year, small(match["month"] or "1"), 1)), _year(match, almanac))


@rules.on(rf"(?<![之以提目然最])(?:{any_of(chinese.RELATIVE_DAYS)})(?![后前]天)", r"[今明昨](?=[早晚夜晨])")
def _relative_day(match: Match[str], almanac: Almanac) -> dt.date:
    return almanac.shifted((chinese.RELATIVE_DAYS | chinese.SHORT_DAYS)[match[0]], "days")


@rules.on(rf"(?:{SHIFT}(?:{WEEK}的?)?|(?<![每\d两几])(?<!每个)){WEEK} ?{_DAY_NAME}(?!(?<=一)[次趟]|(?<=天)气)")
def _weekday(match: Match[str], almanac: Almanac) -> dt.date | None:
    if not match["shift"] and match.string[match.start() - 1 : match.start()] == "一" and match[0][0] == "周":
        return None  # 一周三天
    return almanac.weekday(chinese.WEEKDAYS[match["weekday"]], shift(match) if match["shift"] else None)


@rules.on(rf"{WEEKDAY}[到至~、-](?P<it>(?P<weekday>[一二三四五六日])(?![十百点月]|{_COUNTER}))")
def _short_weekday(match: Match[str], almanac: Almanac) -> dt.date | None:
    """The end of 周三到五."""
    return almanac.mentioned and almanac.weekday(chinese.WEEKDAYS[match["weekday"]])


@rules.on(rf"{MONTH}(?P<day>(?>{SMALL_ZH}))(?: ?[日号]|(?![百千万:]|{_COUNTER}))")
def _month_and_day(match: Match[str], almanac: Almanac) -> dt.date:
    return in_month(match, almanac, small(match["day"]))


@rules.on(
    rf"{_YEAR}?{any_of(chinese.LUNAR)}的?(?:{SMALL_ZH}|[正冬腊])月初?{SMALL_ZH}[日号]?",
    rf"(?:[正腊]月初?|{SMALL_ZH}月初|大年初?){SMALL_ZH}(?!{_COUNTER})",
)
def _lunar(match: Match[str], almanac: Almanac) -> dt.date:
    raise ValueError("a lunar date is not converted, so the bot asks again")


@rules.on("第二天|次日|隔天|转天")
def _next_day(match: Match[str], almanac: Almanac) -> dt.date | None:
    return almanac.mentioned and almanac.shifted(1, "days", almanac.mentioned)


@rules.on(rf"{MONTH}(?:月?[底末](?:的?最后一天)?|最后一天|(?P<first>第一天))")
def _edge_of_month(match: Match[str], almanac: Almanac) -> dt.date:
    return in_month(match, almanac, 1 if match["first"] else None)


@rules.on(r"(?<![个每])月[底末](?:的?最后一天)?")
def _end_of_this_month(match: Match[str], almanac: Almanac) -> dt.date:
    return last_day(almanac.within.first if almanac.within and almanac.within.span == "months" else almanac.today)


@rules.on(rf"(?:{_YEAR}年?|年)[底末]")
def _end_of_year(match: Match[str], almanac: Almanac) -> dt.date:
    return dt.date(_year(match, almanac) or almanac.today.year, 12, 31)


@rules.on(rf"{MONTH}(?:第(?P<which>[1-5一二三四五])|最后一)个{WEEK}{_DAY_NAME}")
def _weekday_of_month(match: Match[str], almanac: Almanac) -> dt.date:
    which = small(match["which"]) if match["which"] else -1
    return nth_weekday(in_month(match, almanac, None), chinese.WEEKDAYS[match["weekday"]], which)


@rules.on(
    rf"{_ALONE}(?<![a-z路街巷弄道.])(?P<day>{SMALL_ZH})"
    rf"(?: ?[号日]{_NO_PLACE}|(?=[到至~、和]{SMALL_ZH}[号日]{_NO_PLACE}))"
)
def _day_of_month(match: Match[str], almanac: Almanac) -> dt.date | None:
    day = small(match["day"])
    return almanac.day_of_month(day) if 1 <= day <= 31 else None


_COUNT = rf"{_ALONE}(?P<count>\d{{1,4}}|[一二两三四五六七八九十百零]{{1,6}}|半)"
_COUNT += rf" ?个?(?P<half>半)?(?P<span>{any_of(chinese.SPANS)})"


@rules.on(rf"{_COUNT}[以之]?(?P<way>[前后])", rf"(?<![超不经通])再?(?P<way>过){_COUNT}")
def _days_away(match: Match[str], almanac: Almanac) -> dt.date | Period | None:
    numeral = read_numeral(match["count"], 0)
    count = (float(numeral.value) if numeral else 0.5) + (0.5 if match["half"] else 0)
    named = match["span"] in ("月", "日") and "个" not in match[0]  # 三月前 is "before March"
    if named or count > 1000 or (numeral and numeral.end < len(match["count"])):
        return None
    span = chinese.SPANS[match["span"]]
    return Period.around(almanac.shifted(-count if match["way"] == "前" else count, span), span)


@rules.on(
    rf"{_YEAR}?{_ALONE}(?P<name>(?>{any_of(chinese.HOLIDAYS)}))"
    rf"(?!{any_of(chinese.NOT_AFTER_HOLIDAY)}|[前后](?!{_COUNTED_FROM})|(?<=一)(?:[零一二三四五六七八九十共起]|{_COUNTER}))(?:[当那]天)?"
)
def _holiday(match: Match[str], almanac: Almanac) -> dt.date:
    return almanac.holiday(chinese.HOLIDAYS[match["name"]], _year(match, almanac))
