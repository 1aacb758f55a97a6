"""Dates in English."""

import datetime as dt
import re
from re import Match

from dateutil.easter import easter

from slots.values import english
from slots.values.almanac import Almanac, DateReader, Period, last_day, nth_weekday
from slots.values.found import END, START, Rules, any_of
from slots.values.numerals import ORDINAL_EN, SMALL_EN, read_numeral, small

rules = Rules[DateReader]("latin")

WEEKDAY = rf"{any_of(english.WEEKDAYS)}{END}"
# The clause ends, or goes on with a word that is no noun.
NO_NOUN = rf"(?= ?(?:$|[^a-z\d $%'-])(?!(?<=[.,:/])\d)| - | {any_of(english.FUNCTION_WORDS)}\b)"
SPAN = r"(?P<span>day|week|fortnight|month|year)s?"
COUNT = rf"(?P<count>\d{{1,4}}|(?:{SMALL_EN}|a)(?: hundred(?: (?:and )?{SMALL_EN})?)?|(?:a )?couple(?: of)?|the)"

_WEEKDAY = rf"(?P<weekday>{WEEKDAY})"
MONTH_NAME = rf"{any_of(english.MONTHS)}(?![a-z])"
_MONTH = rf"(?P<month>{MONTH_NAME})"
SHIFT = rf"(?:the |this )?(?P<shift>{any_of(english.SHIFTS)})"
_NTH = rf"(?:\d\d? ?(?:st|nd|rd|th)|{ORDINAL_EN})"
_NO_CLOCK = r"(?!:\d| ?(?:[ap]\.?m\b|o'?clock|people|persons|guests|adults|days|nights|hours|tickets))"
_DAY = rf"(?P<day>(?>{_NTH}|\d\d?|{SMALL_EN})){END}{_NO_CLOCK}"
_SPOKEN_YEAR = (
    rf"two thousand(?: (?:and )?{SMALL_EN})?|(?:nineteen|twenty) (?:oh |(?=t[ehw]|\w+t(?:y|een)|ele)){SMALL_EN}"
)
_YEAR = (
    rf"(?:(?:[ ,./-]{{1,3}}(?:of |in )?(?P<year>(?:19|20)\d\d|{_SPOKEN_YEAR})|(?:(?<! \d)(?<! \d\d)[/-]|,? ?')"
    r"(?P<short>\d\d)(?=$|[ ,.]))"
    rf"{END}{_NO_CLOCK}|,? (?:of )?(?P<years>this|next|last) year)?"
)
SOME_MONTH = rf"(?:{SHIFT} month|{_MONTH}{_YEAR})"
SOME_WEEK = rf"(?:(?:the )?week (?P<far>after next|before last)|{SHIFT} week)"
_CENTURY = re.compile(r"(nineteen|twenty) ")


def offset(match: Match[str], almanac: Almanac, sign: int, origin: dt.date | None = None) -> dt.date:
    """The date that a match of `COUNT` and `SPAN` leads to."""
    count = _count(match)
    count, span = (2 * count, "week") if match["span"] == "fortnight" else (count, match["span"])
    return almanac.shifted(sign * count, f"{span}s", origin)


def _count(match: Match[str]) -> int:
    words = match["count"] or "a"
    numeral = read_numeral(words, 0)
    return int(numeral.value) if numeral else 2 if "couple" in words else 1


def weeks_away(match: Match[str]) -> int:
    """How many weeks from this one a match of `SOME_WEEK` is."""
    return english.SHIFTS[match["shift"]] if match["shift"] else 2 if "next" in match["far"] else -2


def _year(match: Match[str], almanac: Almanac) -> int | None:
    if match["years"]:
        return almanac.today.year + english.SHIFTS[match["years"]]
    words = match["year"] or match["short"]
    if not words or words.isdigit():
        return almanac.full_year(words) if words else None
    if century := _CENTURY.match(words):
        return small(century[1]) * 100 + small(words[century.end() :])
    return 2000 + small(words.removeprefix("two"))


def some_month(match: Match[str], almanac: Almanac) -> dt.date:
    """A day in the month that `SOME_MONTH` matched."""
    if match["shift"]:
        return almanac.month(english.SHIFTS[match["shift"]])
    month = english.MONTHS[match["month"]]
    return almanac.yearly(lambda year: last_day(dt.date(year, month, 1)), _year(match, almanac))


@rules.on(rf"{START}{any_of(english.RELATIVE_DAYS)}{END}")
def _relative_day(match: Match[str], almanac: Almanac) -> dt.date:
    return almanac.shifted(english.RELATIVE_DAYS[match[0]], "days")


# What shows that "sat" or "wed" is a day: a preposition, a time of day, or the other end of a range.
_RANGE = "(?: ?[-–] ?| to | thru )"
_BEFORE_A_DAY = re.compile(rf"(?:on |by |til |{START}{any_of(english.WEEKDAYS)}{_RANGE})$")
_AFTER_A_DAY = re.compile(
    rf" \d\d?(?::\d\d|-\d| ?[ap]m)| (?:[ap]m|morning|afternoon|evening){END}|{_RANGE}{any_of(english.WEEKDAYS)}{END}"
)


@rules.on(
    rf"{START}(?:{SHIFT} )?{_WEEKDAY}",
)
def _weekday(match: Match[str], almanac: Almanac) -> dt.date | None:
    day, shift = english.WEEKDAYS[match["weekday"]], match["shift"]
    if shift in (None, "the"):
        whole = len(match.string) <= len(match[0]) + 12 and not match.start()
        placed = _BEFORE_A_DAY.search(match.string, max(0, match.start() - 16), match.start())
        placed = placed or _AFTER_A_DAY.match(match.string, match.end())
        doubtful = match["weekday"] in english.ALSO_WORDS and not (whole or placed)
        return None if doubtful else almanac.weekday(day)
    if shift in ("coming", "upcoming"):
        return almanac.weekday(day) if day != almanac.today.weekday() else almanac.weekday(day, 1)
    if shift == "past":
        return almanac.weekday(day) - dt.timedelta(7)
    if shift == "this" and not almanac.past:
        return almanac.weekday(day)
    return almanac.weekday(day, english.SHIFTS[shift])


@rules.on(
    rf"{START}(?:the )?{_WEEKDAY},? (?:of |in )?{SOME_WEEK}{END}(?! of)",
    rf"{START}{SOME_WEEK}(?:'s|,)? (?:on )?{_WEEKDAY}",
)
def _weekday_of_week(match: Match[str], almanac: Almanac) -> dt.date:
    return almanac.weekday(english.WEEKDAYS[match["weekday"]], weeks_away(match))


@rules.on(rf"{START}(?:the )?{_WEEKDAY} after next{END}(?! [a-z]{{3,6}}day| week| month)")
def _weekday_after_next(match: Match[str], almanac: Almanac) -> dt.date:
    return almanac.weekday(english.WEEKDAYS[match["weekday"]], 2)


@rules.on(
    rf"{START}(?:(?P<way>next|last) )?{_MONTH}[ ,./-]{{0,3}}(?:the )?{_DAY}{_YEAR}",
    rf"{START}(?<![:$])(?:the )?(?:(?P<way>next|last) )?"
    rf"(?P<day>{_NTH}|\d\d?|{SMALL_EN})(?: day)?(?: of |[ ,./-]{{0,2}}){_MONTH}"
    rf"(?! (?:i|we|be|have|not)\b(?<=may ..)| \d\d?(?:st|nd|rd|th)){_YEAR}",
)
def _month_and_day(match: Match[str], almanac: Almanac) -> dt.date | None:
    if match["month"] == "may" and match["day"] in english.ONES and match.start("day") < match.start("month"):
        return None  # "one may think"
    year, day = _year(match, almanac), (english.MONTHS[match["month"]], small(match["day"]))
    if match["way"] and not year:
        today, passed = almanac.today, day < (almanac.today.month, almanac.today.day)
        year = today.year + passed - (match["way"] == "last")
    return almanac.date(year, *day)


@rules.on(
    rf"{START}(?P<year>(?:19|20)\d\d)[ ,./-]{{1,2}}{_MONTH}[ ./-]{{0,2}}{_DAY}",
    rf"{START}(?P<year>(?:19|20)\d\d)[ ,./-]{{1,2}}{_DAY}[ ./-]{_MONTH}",
)
def _year_first(match: Match[str], almanac: Almanac) -> dt.date:
    return dt.date(int(match["year"]), english.MONTHS[match["month"]], small(match["day"]))


@rules.on(
    rf"{START}(?:the )?(?P<day>{_NTH}|\d\d?(?= of))(?: day)?,? (?:of |in )?{SHIFT} month{END}",
    rf"{START}{SHIFT} month,? (?:on )?(?:the )?(?P<day>{_NTH}|\d\d?{NO_NOUN}){END}",
)
def _day_of_some_month(match: Match[str], almanac: Almanac) -> dt.date:
    return almanac.month(english.SHIFTS[match["shift"]]).replace(day=small(match["day"]))


@rules.on(rf"{START}(?:the )?(?:end|last day) of {SOME_MONTH}{END}")
def _end_of_month(match: Match[str], almanac: Almanac) -> dt.date:
    return last_day(some_month(match, almanac))


@rules.on(rf"{START}(?:the )?(?P<which>{_NTH}|last) {_WEEKDAY} (?:of|in) {SOME_MONTH}{END}")
def _weekday_of_month(match: Match[str], almanac: Almanac) -> dt.date:
    which = -1 if match["which"] == "last" else small(match["which"])
    return nth_weekday(some_month(match, almanac), english.WEEKDAYS[match["weekday"]], which)


@rules.on(
    rf"{START}(?:the )?(?P<day>\d\d?(?:st|nd|rd|th)){END}(?![ -]{any_of(english.NOT_AFTER_DAY)}s?\b)",
    rf"{START}(?:on|by|until|till|from|to|for) (?P<it>the (?P<day>{ORDINAL_EN}|\d\d?)){NO_NOUN}(?! of)",
    rf"{START}the (?!first|second|third)(?P<day>{ORDINAL_EN}){NO_NOUN}(?! of)",
    rf"{START}on (?P<it>(?P<day>\d\d?))(?=[.!?]?$|,? at )",
    rf"{START}(?<![:$])(?P<day>\d\d?)(?=(?: ?[-–] ?| to | and )\d\d?(?:st|nd|rd|th)? (?:of )?{MONTH_NAME})",
)
def _day_of_month(match: Match[str], almanac: Almanac) -> dt.date | None:
    day = small(match["day"])
    return almanac.day_of_month(day) if 1 <= day <= 31 else None


@rules.on(rf"{START}{_WEEKDAY},? (?:the )?(?P<day>{_NTH}|(?:1[3-9]|[23]\d){NO_NOUN}){END}(?!,? (?:of |{_MONTH}))")
def _weekday_and_day(match: Match[str], almanac: Almanac) -> dt.date:
    return almanac.day_of_month(small(match["day"]), english.WEEKDAYS[match["weekday"]])


@rules.on(
    rf"{START}(?:in|after) {COUNT}(?<!the) {SPAN}(?:'? time| from now)?{END}(?! (?:from|after|before))",
    rf"{START}{COUNT}(?<!the) {SPAN} (?:from now|later|hence|out|ago|earlier){END}",
)
def _days_away(match: Match[str], almanac: Almanac) -> dt.date | Period:
    date = offset(match, almanac, -1 if match[0].endswith(("ago", "earlier")) else 1)
    return Period.around(date, "weeks" if match["span"] == "fortnight" else f"{match['span']}s")


@rules.on(rf"{START}{COUNT}(?<!the) {SPAN} ago (?P<day>today|tomorrow|yesterday){END}")
def _days_before_a_day(match: Match[str], almanac: Almanac) -> dt.date:
    return offset(match, almanac, -1, almanac.shifted(english.RELATIVE_DAYS[match["day"]], "days"))


@rules.on(rf"{START}{_WEEKDAY} in {COUNT} weeks?(?:'? time)?{END}", rf"{START}{_WEEKDAY} {COUNT} weeks? from now")
def _weekday_weeks_away(match: Match[str], almanac: Almanac) -> dt.date:
    return almanac.weekday(english.WEEKDAYS[match["weekday"]], _count(match))


@rules.on(rf"{START}{COUNT} (?P<weekday>{any_of(english.WEEKDAYS)})s (?P<way>from now|from today|later|ago){END}")
def _weekdays_away(match: Match[str], almanac: Almanac) -> dt.date:
    coming = almanac.weekday(english.WEEKDAYS[match["weekday"]])
    weeks = -_count(match) if match["way"] == "ago" else _count(match) - (coming != almanac.today)
    return almanac.shifted(weeks, "weeks", coming)


@rules.on(rf"{START}the (?:(?:next|following) day|day after(?= ?(?:$|[,.!?]|at ))){END}")
def _next_day(match: Match[str], almanac: Almanac) -> dt.date | None:
    """Without a date before it in the message, it could follow any date of the conversation."""
    return almanac.mentioned and almanac.shifted(1, "days", almanac.mentioned)


@rules.on(rf"{START}(?:the )?(?:end|last day) of {SHIFT} year{END}")
def _end_of_year(match: Match[str], almanac: Almanac) -> dt.date:
    return dt.date(almanac.today.year + english.SHIFTS[match["shift"]], 12, 31)


@rules.on(
    rf"{START}(?<!happy )(?<!merry )(?P<name>{any_of([*english.HOLIDAYS, *english.EASTER_DAYS])}){_YEAR}{NO_NOUN}"
)
def _holiday(match: Match[str], almanac: Almanac) -> dt.date:
    if (days := english.EASTER_DAYS.get(match["name"])) is not None:
        return almanac.yearly(lambda year: easter(year) + dt.timedelta(days), _year(match, almanac))
    return almanac.holiday(english.HOLIDAYS[match["name"]], _year(match, almanac))
