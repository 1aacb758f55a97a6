"""A date that is said in several parts: 下周，周五, "the Monday after Christmas", "a week tomorrow".

Where the parts disagree, or one of them is not understood, the date is misread: the bot asks again and never guesses.
"""

import datetime as dt
import re
from dataclasses import dataclass, replace

from dateutil.relativedelta import relativedelta, weekday

from slots.values import chinese, dates_en, dates_zh, english
from slots.values.almanac import Almanac, DateReader, Period
from slots.values.found import END, START, any_of
from slots.values.numerals import ORDINAL_EN, SMALL_ZH, small

_WEEKDAY = re.compile(f"{dates_zh.WEEKDAY}|{dates_en.WEEKDAY}")
_ONLY_WEEKDAY = re.compile(f"(?:the )?(?:{_WEEKDAY.pattern})")
_WEEKDAY_BEFORE = re.compile(rf"{START}{dates_en.WEEKDAY}\.?,? $")
_BESIDE = re.compile(r"[ ,(的]{0,3}")
_FILLER = any_of([*chinese.DATE_FILLERS, *english.DATE_FILLERS])
_LINK = re.compile(rf"(?:[ ,.、。()—-]|{_FILLER}){{0,8}}")
_TIME_OF_DAY = re.compile(
    rf" ?(?:{any_of([*chinese.PERIODS, *english.PERIODS])} ?)?"
    rf"(?:,? ?(?:at )?(?:{SMALL_ZH}点半?|\d\d?(?::\d\d)? ?(?:[ap]m)?))?[ ,(]{{0,2}}(?:on )?"
)
_CLOCK = re.compile(r"[\d点]")
_CLAUSE_END = re.compile(rf"的?[吧啊呀哦]?(?:$|[^\w])(?![a-z])|(?<=[a-z]){dates_en.NO_NOUN}(?! (?:i|we|is|it)\b)|的 ")
_NTH = rf"(?:(?P<nth>{ORDINAL_EN}|\d(?:st|nd|rd|th))|last)"
_WHICH_BEFORE = re.compile(rf"{START}(?:the )?{_NTH} $")
_FROM_EN = re.compile(" (?:just |right )?(?:(?P<back>before|preceding|prior to)|after|following) ")
_FROM_ZH = re.compile(
    rf"(?:[之以过]?(?:(?P<back>前)|后)面?|过完|完了)的?(?:(?:那一?|最后一|一|第(?P<nth>{SMALL_ZH}))个)?"
)
_WEEK_OF_EN = re.compile(",? (?:of |in )?the (?:same )?week (?:of|beginning|commencing|starting) ")
_WEEK_OF_ZH = re.compile(rf"(?:那|所在的?那?|当|同)一?个?{dates_zh.WEEK}的?")
_OFFSET_BEFORE = re.compile(
    rf"{START}(?:{dates_en.COUNT} )?{dates_en.SPAN} (?:(?P<way>from|on|after|before) )?(?:(?<=from )this )?$"
)
_OFFSET_AFTER = re.compile(rf" (?P<span>week|fortnight){dates_en.NO_NOUN}(?! (?:after|before|of))")
_NEIGHBOUR = re.compile(
    rf"的?(?:第二天|次日|[之以]?(?P<way>[前后])的?(?P<nth>第)?(?P<count>{SMALL_ZH})个?(?P<span>天|周(?!.)|星期(?!.)))"
)
_EVE_BEFORE = re.compile(rf"{START}the (?:night|evening|morning|afternoon) (?:(?P<back>before)|after) $")
# Words that count from a date and lead to no one day that we can work out.
_VAGUE_BEFORE = re.compile(
    rf"{START}(?:(?:the (?:week|month)|weekend|weekday|(?:work|working|business|school) ?days?)"
    rf" (?:after|before|following|from)|(?:{dates_en.COUNT} )?[a-z]{{3,6}}days (?:after|before|from)"
    r"|the week of|(?:closest|nearest) to) $"
    r"|(?:隔一?周的?|[前后]一个)$"
)
_VAGUE_AFTER = re.compile(
    rf"[之以]?[前后]面?的?(?:那|第?{SMALL_ZH}|最后一)?一?个?(?:工作日|周末)|(?:那|所在的?那?)一?个?{dates_zh.WEEK}"
    rf"|起的?第{SMALL_ZH}天| (?:closest|nearest) to| before last{END}(?! [a-z])|,? (?:but )?next(?=$|[,.!?])"
)
# A weekday that is counted from something else than a date: 考试后的那个周五.
_UNANCHORED_BEFORE = re.compile(
    rf"(?:[前后]面?的(?:那一?个)?|[前后]那一?个|(?:第{SMALL_ZH}|最后一)个|(?:那|同|第{SMALL_ZH}|最后)一?个?{dates_zh.WEEK}的?"
    rf"|{START}the (?:{ORDINAL_EN}|\d(?:st|nd|rd|th)) )$"
)
_UNANCHORED_AFTER = re.compile(
    rf" (?:after|before|following|of (?:that|the same)){END}"
    rf"(?! (?:\d|{any_of([*english.ONES, *english.TEENS, *english.PERIODS, *english.PERIOD_HINTS])}|work|school|class))"
)
_LOOK_BACK = 40
_YEARS = range(1900, 3000)


@dataclass(frozen=True)
class Part:
    """Words that give a date, a period or both. With neither, they were misread."""

    start: int
    end: int
    match: re.Match[str] | None = None
    read: DateReader | None = None  # None once the date is settled
    date: dt.date | None = None
    period: Period | None = None

    @property
    def is_weekday(self) -> bool:
        """Whether it is a weekday that does not say of which week."""
        return bool(self.read and self.match and _ONLY_WEEKDAY.fullmatch(self.match[0]))

    @property
    def names_weekday(self) -> bool:
        return bool(self.match and _WEEKDAY.search(self.match[0]))

    def read_with(self, almanac: Almanac) -> "Part | None":
        """None if the words are no date after all."""
        if not self.read or not self.match:
            return self
        try:
            meant = self.read(self.match, almanac)
        except (ValueError, OverflowError):
            return self.misread()
        if isinstance(meant, Period):
            return replace(self, date=meant.day, period=meant) if meant.first.year in _YEARS else self.misread()
        if meant is None:
            return None
        return replace(self, date=meant) if meant.year in _YEARS else self.misread()

    def misread(self) -> "Part":
        return replace(self, date=None, period=None)


def joined(text: str, first: Part, second: Part, almanac: Almanac) -> Part | None:
    """The one date that two neighbouring parts make, if they make one."""
    for join in (_weekday_from_date, _same_day_of, _day_in_period, _said_twice):
        if whole := join(text, first, second, almanac):
            return whole
    return None


def _weekday_from_date(text: str, first: Part, second: Part, almanac: Almanac) -> Part | None:
    """ "The first Monday after Easter", 五一前的那个周五, "Friday of the week of March 16"."""
    english_order = text[first.start].isascii() and first.names_weekday
    day, anchor = (first, second) if english_order else (second, first)
    counts, same_week = (_FROM_EN, _WEEK_OF_EN) if english_order else (_FROM_ZH, _WEEK_OF_ZH)
    if not day.date or not (day.is_weekday or text.startswith("the last ", day.start)):
        return None
    whole = Part(first.start, second.end)
    if anchor.date and same_week.fullmatch(text, first.end, second.start):
        return replace(whole, date=Period.week_of(anchor.date).first + dt.timedelta(day.date.weekday()))
    if not (link := counts.fullmatch(text, first.end, second.start)):
        return None
    if not anchor.date:
        return whole
    which = _WHICH_BEFORE.search(text, max(0, first.start - 16), first.start) if english_order else None
    nth = (which or link).groupdict().get("nth")
    way = -1 if link["back"] else 1
    step = relativedelta(days=way, weekday=weekday(day.date.weekday(), way * (small(nth) or 1 if nth else 1)))
    return replace(whole, start=which.start() if which else first.start, date=anchor.date + step)


def _same_day_of(text: str, first: Part, second: Part, almanac: Almanac) -> Part | None:
    """两周后的明天: tomorrow, moved by as much as the first part is from today."""
    named = text[first.end : second.end].removeprefix("的") in chinese.RELATIVE_DAYS
    if not (named and first.period and second.date):
        return None
    if not first.date:
        return None if second.date in first.period else Part(first.start, second.end)
    return Part(first.start, second.end, date=first.date + (second.date - almanac.today))


def _day_in_period(text: str, first: Part, second: Part, almanac: Almanac) -> Part | None:
    """下个月吧，9号 and "Friday, in two weeks". Also a month in a year: 明年，6月份."""
    outer, inner = (first, second) if first.period else (second, first)
    between = _TIME_OF_DAY.match(text, first.end, second.start) if outer is second and first.date else None
    if not outer.period or not _LINK.fullmatch(text, between.end() if between else first.end, second.start):
        return None
    # In 周五，下周再说 the week belongs to the next clause.
    if outer is second and not ends_clause(text, second):
        return None
    inside = inner.read_with(replace(almanac, within=outer.period))
    if inside is None or (inside.period and outer.period.span != "years"):
        return None
    if inside.date and inside.date not in outer.period:
        return Part(first.start, second.end) if inner.is_weekday else None
    if between and _CLOCK.search(between[0]):
        return replace(inside, read=None)  # the time between them is still to be read
    end = second.end + (outer is second and text.startswith("的", second.end))
    return replace(inside, start=first.start, end=end, read=None)


def ends_clause(text: str, part: Part) -> bool:
    return bool(_CLAUSE_END.match(text, part.end))


def _said_twice(text: str, first: Part, second: Part, almanac: Almanac) -> Part | None:
    """A weekday beside a date, or the same day said twice: 3月5日（周四）, 明天5号, "Friday afternoon the 20th"."""
    if not first.date or not second.date:
        return None
    between = text[first.end : second.start]
    beside = _BESIDE.fullmatch(between)
    agree = first.date.weekday() == second.date.weekday()
    end = second.end + ("(" in between and text.startswith(")", second.end))
    if first.is_weekday and not second.names_weekday:
        if beside and (agree or "," not in between or text[first.start].isascii()):
            return Part(first.start, end, date=second.date if agree else None)
        if _TIME_OF_DAY.fullmatch(between) and (agree or "," not in between):
            end = first.end if agree and _CLOCK.search(between) else end  # the time between is still to be read
            return Part(first.start, end, date=second.date if agree else None)
    elif beside and second.is_weekday and not first.names_weekday and (agree or "," not in between):
        return Part(first.start, end, date=first.date if agree else None)
    return Part(first.start, end, date=first.date) if beside and first.date == second.date else None


def counted_from_others(text: str, part: Part, floor: int, almanac: Almanac) -> Part:
    """The part with the words that count from it: "three weeks from Friday", "a week tomorrow", 国庆节前一天."""
    if not part.date:
        return part
    date, start, end = part.date, part.start, part.end
    try:
        words = _OFFSET_BEFORE.search(text, max(floor, start - _LOOK_BACK), start)
        if vague := _VAGUE_BEFORE.search(text, max(floor, start - _LOOK_BACK), start):
            return Part(vague.start(), end)
        if words and _is_an_offset(words, text[start:end]):
            start, date = words.start(), dates_en.offset(words, almanac, -1 if words["way"] == "before" else 1, date)
        elif words := _WEEKDAY_BEFORE.search(text, max(floor, start - 12), start):
            start = words.start()
        if words := _EVE_BEFORE.search(text, max(floor, start - _LOOK_BACK), start):
            start, date = words.start(), date + dt.timedelta(-1 if words["back"] else 1)
        if (words := _OFFSET_AFTER.match(text, end)) and not any(map(str.isdigit, text[start:end])):
            end, date = words.end(), date + dt.timedelta(weeks=1 if words["span"] == "week" else 2)
        elif words := _NEIGHBOUR.match(text, end):
            count = small(words["count"] or "1")
            if count > 1 and words["span"] == "天" and not words["nth"] and words[0][0] not in "之以":
                return Part(start, words.end())  # 国庆前两天 is also its first two days
            span = chinese.SPANS[words["span"] or "天"]
            end, date = words.end(), almanac.shifted(-count if words["way"] == "前" else count, span, date)
    except (ValueError, OverflowError):
        return part.misread()
    if (start, end) == (part.start, part.end):
        return part
    return Part(start, end, date=date if date.year in _YEARS else None)


def _is_an_offset(words: re.Match[str], date: str) -> bool:
    """ "For 3 days from Friday" and "2 days on Friday" give a length, and leave the date as it is."""
    if words["way"] in ("after", "before"):
        return True
    if words["count"] in (None, "the") or words.string.endswith("for ", 0, words.start()):
        return False
    if words["span"] in ("week", "fortnight") and (words["way"] == "on" or _WEEKDAY.search(date)):
        return True
    return words["way"] == "from" or (not words["way"] and words["span"] != "day" and date in english.RELATIVE_DAYS)


def is_unanchored(text: str, part: Part) -> bool:
    """Whether a day is counted from what is no date, "the Monday after the exam", or leads to none: 五一前的周末."""
    if part.date and _VAGUE_AFTER.match(text, part.end):
        return True
    if not part.is_weekday:
        return False
    if _UNANCHORED_BEFORE.search(text, max(0, part.start - 16), part.start):
        return True
    return text.startswith("the ", part.start) and bool(_UNANCHORED_AFTER.match(text, part.end))
