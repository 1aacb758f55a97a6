"""Clock times in Chinese, English and digits."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from slots.values import chinese, english
from slots.values.amounts import MEASURE, RANGE, before
from slots.values.dates_en import NO_NOUN
from slots.values.found import END, HAN, START, TAKEN, Found, Rules, any_of, leftmost_longest, span_of
from slots.values.numerals import SMALL_EN, SMALL_ZH, small

DAY, HALF_DAY = 24 * 60, 12 * 60


@dataclass(frozen=True)
class Clock:
    """A time as it was said, before the part of the day is known."""

    hour: int
    minute: int = 0  # negative in "ten to six"
    exact: bool = False  # on the 24-hour clock
    weak: bool = False  # a time only with more evidence: 一点, "seven"


@dataclass(frozen=True)
class Time:
    found: Found
    next_day: bool = False  # 晚上12点 is in the day after the one that it is said with


ClockReader = Callable[[re.Match[str]], Clock | None]
digit_rules, zh_rules, en_rules = Rules[ClockReader]("digits"), Rules[ClockReader]("han"), Rules[ClockReader]("latin")

_PERIODS = chinese.PERIODS | english.PERIODS | {"a": "morning", "p": "afternoon"}
_PERIOD_ZH, _PERIOD_EN = any_of(chinese.PERIODS), any_of(english.PERIODS)
_HINTS = {word: period for word, period in _PERIODS.items() if len(word) > 1} | chinese.PERIOD_HINTS
_HINTS |= english.PERIOD_HINTS | {"今晚": "evening", "明晚": "evening", "昨晚": "evening", "明早": "morning"}
_HINT = re.compile(rf"(?<!good )(?<![a-z]){any_of(_HINTS)}(?![a-z好])")
_CLAUSE_END = re.compile(r"[,.;。!?]| and |\d|点")
_MERIDIEM = r"(?P<half>[ap])(?:\.? ?m(?![a-z])(?:\.(?= [a-z]|,))?|(?<=\d[ap])(?<=:\d\d.)(?![a-z]))"
_PERIOD_BEFORE = re.compile(
    rf"(?:(?P<zh>{_PERIOD_ZH})(?:的|大概|大约|约|在)? ?"
    rf"|{START}(?:in the )?(?P<en>{_PERIOD_EN}),? (?:(?:at|around|about|by) ){{0,2}})$"
)
_PERIOD_AFTER = re.compile(
    rf"(?: ?o['\" ]? ?clock)?(?: ?{_MERIDIEM})?"
    rf"(?:,? (?:in the |at |in |of the )?(?:early |late )?(?P<en>{_PERIOD_EN})\b)?"
)
_LEAD_ZH = re.compile(rf"(?:^|[^{HAN}]|{any_of(chinese.TIME_LEADS)})$")
_END_ZH = re.compile(rf"$|[^{HAN}]|{any_of(chinese.PARTICLES)}|[之以]?[前后]|开始|见")
_AT = re.compile(rf"(?:{START}{any_of(english.TIME_LEADS)} (?:around |about )?|@ ?|{TAKEN},? (?:around|about|by) )$")
_NO_NOUN = re.compile(rf"{NO_NOUN}(?! of)")
_TO_A_TIME = re.compile(rf" ?(?:[-~–]|to|till|until|and|or) ?(?:\d\d?(?::\d\d)?|{SMALL_EN}) ?(?:[ap]\.?m\b|o'clock)")
_HOUR = rf"(?P<hour>\d\d?|{any_of([*english.ONES, 'ten', 'eleven', 'twelve'])})"
_TO_AN_HOUR = re.compile(rf" (?:to|till|until) {_HOUR}{NO_NOUN}")
_DAY_THEN_FROM = re.compile(rf"{TAKEN},? from $")
_ALONE = r"(?<![a-z\d$¥€£])(?<!\d[.,:/])"
_COMPACT_HOUR, _COMPACT_LINK = r"(?:[01]\d|2[0-3])", "(?: ?[-~–—到至] ?| to )"
_COMPACT_END = rf"(?![\d%]| ?(?!会议){MEASURE})"
_LOOK_BACK, _HINT_REACH = 40, 30
_COUNTED = rf"(?: ?个| ?(?!分){MEASURE}|[百千万])"
_DECIMALS = re.compile(
    rf"[零一二三四五六七八九]{{1,3}}(?:[万亿千]|个?{any_of([*chinese.QUANTITIES, *chinese.CURRENCIES])})"
)
_DECIMAL_DIGITS = re.compile(r"\d{1,2}[万亿]")
_HOUR_ZH = rf"(?<![\d.第零一二两三四五六七八九十百])(?P<hour>{SMALL_ZH})"


def _written(hour: str, minute: int = 0, *, weak: bool = False) -> Clock:
    return Clock(small(hour), minute, exact=hour[0] in "0零" or small(hour) > 12, weak=weak)


@digit_rules.on(r"(?<![\d$])(?<![a-su-z])(?<!\d[.:])(?P<hour>\d\d?) ?: ?(?P<minute>\d\d)(?::\d\d(?:\.\d{1,6})?)?(?!\d)")
def _digital(match: re.Match[str]) -> Clock:
    return _written(match["hour"], int(match["minute"]))


@digit_rules.on(rf"{_ALONE}(?P<hour>\d\d?)[. ]?(?P<minute>[0-5]\d)(?![\d%]|\.\d| ?{MEASURE})")
def _without_colon(match: re.Match[str]) -> Clock | None:
    return _written(match["hour"], int(match["minute"]), weak=True) if int(match["hour"]) < 24 else None


@digit_rules.on(
    rf"{_ALONE}(?!20[2-5]\d-20)(?P<hour>{_COMPACT_HOUR})(?P<minute>[0-5][05])(?={_COMPACT_LINK}{_COMPACT_HOUR}[0-5][05]{_COMPACT_END})"
)
def _compact_range(match: re.Match[str]) -> Clock | None:
    """1400-1500 after a day. Alone, it could as well be a range of prices."""
    dated = TAKEN in match.string[max(0, match.start() - 3) : match.start()] or match["hour"][0] == "0"
    return Clock(int(match["hour"]), int(match["minute"]), exact=True) if dated else None


@digit_rules.on(rf"{_ALONE}(?P<hour>[01]?\d|2[0-3])h(?P<minute>[0-5]\d){END}")
def _with_h(match: re.Match[str]) -> Clock:
    return Clock(int(match["hour"]), int(match["minute"]), exact=True)


@digit_rules.on(rf"{_ALONE}(?P<hour>\d\d?)(?= ?[-~到至] ?\d\d?(?:点|:\d\d))")
def _first_of_range(match: re.Match[str]) -> Clock:
    return _written(match["hour"])


@zh_rules.on(
    rf"{_HOUR_ZH} ?(?P<mark>点钟?|时(?![间候期代]))(?!{any_of(chinese.NOT_AFTER_HOUR)})"
    rf"(?:过?(?P<named>{any_of(chinese.MINUTES)})(?!(?<=半)(?:个?小时|天)|(?<=正)[好式在])钟?"
    rf"|(?P<way>[过差])? ?(?P<minute>(?>{SMALL_ZH}))"
    rf"(?: ?分(?!钟)(?:{SMALL_ZH}秒)?|(?P<quarter>刻)|(?![点:起共下]|{_COUNTED}|分钟)))?"
)
def _chinese(match: re.Match[str]) -> Clock | None:
    minute, rest = match["minute"], match.string[match.end() : match.end() + 6]
    if match["named"]:
        return _written(match["hour"], chinese.MINUTES[match["named"]])
    if minute:
        decimal = len(minute) == 1 and not minute.isdigit() and match[0].endswith(f"点{minute}")  # 三点五
        count = small(minute) * (15 if match["quarter"] else 1)
        return None if decimal else _written(match["hour"], -count if match["way"] == "差" else count)
    if _DECIMALS.match(rest) or _DECIMAL_DIGITS.match(rest):
        return None
    doubtful = match[0] == "一点" or (match["mark"] == "时" and not match["hour"].isdigit() and len(match["hour"]) == 1)
    return _written(match["hour"], weak=doubtful)


@zh_rules.on(rf"差(?P<minute>{SMALL_ZH})(?:(?P<quarter>刻)|分)钟?到?(?P<hour>{SMALL_ZH})点钟?")
def _chinese_before(match: re.Match[str]) -> Clock:
    return _written(match["hour"], -small(match["minute"]) * (15 if match["quarter"] else 1))


@zh_rules.on(rf"{_HOUR_ZH}(?=[到至]{SMALL_ZH}点)")
def _chinese_first_of_range(match: re.Match[str]) -> Clock:
    return _written(match["hour"])


@zh_rules.on(
    rf"(?:(?<=[上下中]午)|(?<=[早晚]上)|(?<=[早晚])(?![一1]))(?P<hour>{SMALL_ZH})"
    rf"(?=$|[ ,。!?吧啊的])(?! ?{MEASURE}|,\d)"
)
def _chinese_short(match: re.Match[str]) -> Clock | None:
    return _written(match["hour"]) if small(match["hour"]) <= 12 else None


@zh_rules.on("正午|午夜")
def _chinese_named(match: re.Match[str]) -> Clock | None:
    if re.match(SMALL_ZH, match.string[match.end() : match.end() + 3]):
        return None
    return Clock(12 if match[0] == "正午" else 24, exact=True)


@en_rules.on(rf"{_ALONE}{_HOUR}(?:[ -](?P<minute>(?:oh? |zero )?{SMALL_EN})\b)?(?![\d%]|[.,:/]\d)(?P<ish>-?ish\b)?")
def _spoken(match: re.Match[str]) -> Clock | None:
    minute = match["minute"]
    if minute in english.ONES:
        return None
    plain = match["ish"] or (minute and _NO_NOUN.match(match.string, match.end()))
    return _written(match["hour"], small(minute) if minute else 0, weak=not plain)


@en_rules.on(rf"{START}half {_HOUR}{END}")
def _half_past(match: re.Match[str]) -> Clock:
    return _written(match["hour"], 30, weak=True)


@en_rules.on(rf"{START}(?<=at )(?P<hour>\d\d?)(?P<half>[ap]){END}")
def _with_one_letter(match: re.Match[str]) -> Clock:
    return Clock(int(match["hour"]) % 12 + 12 * (match["half"] == "p"), exact=True)


@en_rules.on(
    rf"{START}(?:(?P<part>half|(?:a )?quarter|three quarters)|(?P<minute>\d\d?|{SMALL_EN})(?P<said> min(?:ute)?s?)?)"
    rf"[ -](?P<way>past|after|to|till|before)[ -](?:{_HOUR}|(?P<named>noon|midnight))(?![\d:]|(?![ap]m)[a-z])"
)
def _past_or_to(match: re.Match[str]) -> Clock | None:
    part, forwards = match["part"], match["way"] in ("past", "after")
    minute = (30 if part == "half" else 45 if "three" in part else 15) if part else small(match["minute"])
    hour = english.NAMED_HOURS[match["named"]] if match["named"] else small(match["hour"])
    plain = part or match["said"] or match["way"] == "past"
    if not plain and ((match["minute"].isdigit() and minute <= 12) or minute not in (5, 10, 20, 25)):
        return None  # "3 to 5" is a range
    if not plain and match.string.endswith("from ", 0, match.start()):
        return None
    plain = plain or (minute > hour and match["minute"].isalpha())  # a range of numbers would rise
    return Clock(hour, minute if forwards else -minute, exact=bool(match["named"]) or hour > 12, weak=not plain)


@en_rules.on(rf"{START}{any_of(english.NAMED_HOURS)}{END}(?! \d)")
def _named(match: re.Match[str]) -> Clock:
    return Clock(english.NAMED_HOURS[match[0]] or 24, exact=True)  # Friday at midnight is when Friday ends


def find_times(text: str, whole: str) -> list[Time]:
    """Times in `text`, whose dates are masked. `whole` still has them: "tonight" tells which 8 o'clock is meant."""
    times: list[Time] = []
    for match, read in leftmost_longest(text, digit_rules, zh_rules, en_rules):
        last = times[-1].found if times else None
        floor = last.end if last else 0
        if span_of(match)[0] >= floor and (clock := read(match)) and (time := _placed(match, clock, whole, last)):
            if last and last.bare and not time.found.bare and time.found.valid and _joined(text, last, time.found):
                times[-1] = Time(_leading_to(last, time.found))
            times.append(time)
    return times


def _joined(text: str, first: Found, second: Found) -> bool:
    return bool(RANGE.fullmatch(text, first.end, second.start)) or text[first.end : second.start] in (" and ", " or ")


def minutes_of(moment: str) -> int:
    """The minutes since midnight of a canonical time, or date and time."""
    return int(moment[-5:-3]) * 60 + int(moment[-2:])


def spelled(minutes: int) -> str:
    return f"{minutes % DAY // 60:02}:{minutes % 60:02}"


def _leading_to(first: Found, second: Found) -> Found:
    """The first time of "7 to 9 pm" is the last such time before the second."""
    start, end = minutes_of(first.value), minutes_of(second.value)
    return replace(first, value=spelled(end - (end - start) % HALF_DAY), bare=False)


def _placed(match: re.Match[str], clock: Clock, whole: str, last: Found | None) -> Time | None:
    """The time, with the words around it that tell the part of the day."""
    text, (start, end) = match.string, match.span()
    floor = last.end if last else 0
    lead = _PERIOD_BEFORE.search(text, max(floor, start - _LOOK_BACK), start)
    tail = _PERIOD_AFTER.match(text, end)
    assert tail  # every part of it is optional
    if clock.weak and not (_is_shown_by(tail, clock) or _is_evident(match, lead, last, whole)):
        return None
    start, end = lead.start() if lead else start, tail.end()
    if clock.hour > 24 or clock.minute > 59 or (clock.hour == 24 and clock.minute > 0):
        return Time(Found(start, end, "time", "", valid=False))
    word = tail["half"] or tail["en"] or (lead and (lead["zh"] or lead["en"]))
    period = _PERIODS[word] if word else None
    if (
        period is None
        and not clock.exact
        and last
        and last.valid
        and _joined(text, last, Found(start, end, "time", ""))
    ):
        minutes = minutes_of(last.value) + (
            (clock.hour * 60 + clock.minute - minutes_of(last.value)) % HALF_DAY or HALF_DAY
        )
        return Time(Found(start, end, "time", spelled(minutes), bare=last.bare))
    if period is None and not clock.exact:
        period = _hinted(whole, start, end)
    hour = 0 if tail["half"] == "a" and clock.hour == 12 else _hour(clock, period)
    minutes = hour * 60 + clock.minute
    return Time(Found(start, end, "time", spelled(minutes), bare=not period and not clock.exact), minutes >= DAY)


def _is_shown_by(tail: re.Match[str], clock: Clock) -> bool:
    """Whether the words after a doubtful time show that it is one. "3 night" and "2 morning classes" are counts."""
    if tail["half"] or "clock" in tail[0] or not tail["en"]:
        return bool(tail[0])
    if tail[0] == f" {tail['en']}":
        return tail["en"] != "night" and tail["en"][-1] != "s" and bool(_NO_NOUN.match(tail.string, tail.end()))
    return not (tail["en"] == "evening" and clock.hour <= 3 and not clock.minute)  # "for two in the evening"


def _is_evident(match: re.Match[str], lead: re.Match[str] | None, last: Found | None, whole: str) -> bool:
    """Whether the other words around a doubtful time show that it is one."""
    text, (start, end) = match.string, match.span()
    if not match[0].isascii():
        if lead:  # 晚一点 is "a little later", and 今晚一点 a time
            return len(lead[0]) > 1 or whole[lead.start() - 1 : lead.start()] in chinese.SHORT_DAYS
        return text[start - 1 : start] == TAKEN or bool(before(_LEAD_ZH, text, start) and _END_ZH.match(text, end))
    if _TO_A_TIME.match(text, end) or _opens_hours(match):
        return True
    ends_range = last and RANGE.fullmatch(text, last.end, start)
    if ends_range and len(match[0]) == 4 and match[0].isdigit():
        return True
    return bool(
        (lead or ends_range or _AT.search(text, max(0, start - _LOOK_BACK), start)) and _NO_NOUN.match(text, end)
    ) and not (text[end : end + 1] > "\u3400" and not _END_ZH.match(text, end))


def _opens_hours(match: re.Match[str]) -> bool:
    """ "From 2 to 4" gives hours after a day. So does "11 to 1" alone, since a range of numbers would rise."""
    text, (start, end) = match.string, match.span()
    if not (last := _TO_AN_HOUR.match(text, end)) or max(first := small(match["hour"]), small(last["hour"])) > 12:
        return False
    falls = small(last["hour"]) < first and text[:start] in ("", "from ")
    return falls or bool(_DAY_THEN_FROM.search(text, max(0, start - _LOOK_BACK), start))


def _hinted(whole: str, start: int, end: int) -> str | None:
    """The part of the day that was named last before the time, or else just after it."""
    earlier = _HINT.findall(whole, max(0, start - _HINT_REACH), start)
    later = _HINT.findall(_CLAUSE_END.split(whole[end : end + _HINT_REACH])[0])
    return next((_HINTS[word] for word in [*reversed(earlier), *later]), None)


def _hour(clock: Clock, period: str | None) -> int:
    """The hour of the day, or 24 and more for the night that follows it."""
    hour = clock.hour
    if hour > 12 or hour == 0:
        return hour
    match period:
        case "morning":
            return hour
        case "small hours":
            return hour % 12
        case "night":
            return 24 + hour % 12 if hour == 12 or hour <= 5 else hour + 12
        case "noon":
            return hour + 12 if hour <= 5 else hour
        case "afternoon":
            return hour % 12 + 12
        case "evening":
            return 24 + hour % 12 if hour == 12 or hour <= 3 else hour + 12
    return hour + 12 if hour <= 6 and not clock.exact else hour
