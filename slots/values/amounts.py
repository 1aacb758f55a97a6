"""Numbers and sums of money in a sentence, each with its unit."""

import re
from dataclasses import replace
from decimal import Decimal

from slots.values import chinese, english
from slots.values.found import END, HAN, MOST_TRIES, START, TAKEN, Found, any_of
from slots.values.numerals import HAN_DIGITS, SMALL_EN, SMALL_ZH, Numeral, plain, read_numeral, small

MEASURE = any_of([*chinese.QUANTITIES, *chinese.COUNTERS, *chinese.CURRENCIES])
RANGE = re.compile(r" ?(?:[-~–—〜到至]{1,2}|to|till|until|through|thru) ?")

_NUMERAL_WORD = any_of([*english.ONES, *english.TEENS, *english.TENS, "zero"])
_BEGINNING = re.compile(
    rf"(?P<idiom>{any_of(chinese.IDIOMS)})|(?P<code>{START}(?!{any_of(english.CURRENCY_CODES)}\d|x\d{{1,2}}{END})"
    rf"[a-z]{{1,12}}+-?\d[a-z\d.-]*+)|[\d十拾廿卅半俩仨{HAN_DIGITS}]|(?<![\w.{HAN}])\.\d"
    rf"|{START}(?:{_NUMERAL_WORD}|an?|half|quarter|couple|dozen|hundred|thousand)",
    re.ASCII,
)
_REST_OF_NUMERAL = re.compile(rf"[\d十拾百千万{HAN_DIGITS}]*+(?:[.:/]\d++)*+", re.ASCII)
_MORE_NUMERAL = re.compile(rf"[.:/]?\d|[几{HAN_DIGITS}]|分之", re.ASCII)
_SIGN = re.compile(rf"(?:(?<![\w{TAKEN}%-])(?<![\d{TAKEN}] )[-−]|负|零下|minus |negative )$")
_CURRENCY_BEFORE = re.compile(
    rf"({any_of(english.CURRENCY_SIGNS)}|{START}{any_of(english.CURRENCY_CODES)}"
    r"|人民币|美元|美金|港币|欧元|英镑|日元|韩元|台币) ?$"
)
_CURRENCY_AFTER = re.compile(
    r"[多来]?[ -]?"
    rf"(?P<owner>{any_of(english.CURRENCY_OWNERS)} |{any_of(chinese.CURRENCY_OWNERS)})?(?:"
    rf"(?P<word>{any_of([*english.CURRENCIES, *english.CURRENCY_CODES])})(?![a-z])"
    rf"|(?P<sign>{any_of([*english.CURRENCY_SIGNS, *chinese.CURRENCIES])})(?!(?<=[$¥€£])\d))"
)
_CURRENCY_NAMED = re.compile(rf"\(?({any_of(chinese.CURRENCIES)})(?:(?<=\(..)\))?")
_MONEY_SCALE = re.compile(rf" ?({any_of(english.MONEY_SCALES)}){END}")
_CHANGE_ZH = re.compile(rf"零?([\d{HAN_DIGITS}])(?:([毛角分])钱?|(?![\d十百千万{HAN_DIGITS}]|{MEASURE}))", re.ASCII)
_CENT = rf" ?{any_of([*english.CENTS, *chinese.CENTS])}(?![a-z])"
_CENTS = re.compile(rf"(?:,? (?:and )?|零)?({SMALL_ZH}|{SMALL_EN}){_CENT}", re.ASCII)
_LAST_CENTS = re.compile(rf" (?:and )?(\d\d?|{SMALL_EN})(?=[.!?]?$)", re.ASCII)
_COINS = re.compile(rf"(?:{_CENT}| ?[毛角]钱?| ?分钱)")
_UNIT_ZH = re.compile(
    rf" ?[多来余]?(?:个(?P<half>半)?多?(?P<counted>{any_of(chinese.COUNTED)})|(?P<unit>{MEASURE}|%))"
    r"(?P<and_half>半(?![个天年小]))?"
)
_UNIT_EN = re.compile(r"[ -]?(?:(?:more|extra|additional) )?([a-z]{1,20})\b(?!')(?P<and_half> and a half\b)?", re.ASCII)
_ORDINAL = re.compile(rf"(?:st|nd|rd|th){END}(?: ({any_of(english.NUMBERED)})\b)?")
_HALF_ZH = re.compile(rf"半个?{any_of([*chinese.QUANTITIES, '份', '箱', '打'])}")
_IDIOMATIC_EN = re.compile(
    rf"(?:(?P<half>(?:a )?half(?: an?)?)|(?P<quarter>(?:a )?quarter of an?)|an?)"
    rf"[ -](?={any_of([*english.DURATIONS, 'dollar', 'buck', 'euro'])}\b)"
    r"|(?P<couple>(?:a )?couple(?: of)?) (?=[a-z]+s\b|people)"
)
_RATE = re.compile(rf"(?:[\d{TAKEN}]|times|once|twice|have|what|{any_of(english.CURRENCIES)}|s) $")
_SCALE_ALONE = re.compile(rf"(dozen|hundred|thousand){END}")
_PRONOUN_BEFORE = re.compile(rf"{START}{any_of(english.BEFORE_PRONOUN)}[ -]$")
_PRONOUN_AFTER = re.compile(rf"'s|[ -]{any_of(english.AFTER_PRONOUN)}\b(?! us)")
_LEAD_ZH = re.compile(rf"(?:^|[^{HAN}]|{any_of(chinese.NUMBER_LEADS)})$")
_PARTICLE = re.compile(rf"$|[^{HAN}]|{any_of(chinese.PARTICLES)}")
_VERY = re.compile(rf"十分(?!钟|{any_of(chinese.PARTICLES)})[{HAN}]")
_PER_CENT = re.compile("百分之$")
_AND_MINUTES = re.compile(rf"零?({SMALL_ZH})分钟?", re.ASCII)
_AND_MINUTES_EN = re.compile(rf" ?(hours?|hrs?|h) ?(?:and )?(\d\d?|{SMALL_EN}) ?(?:minutes?|mins?|m)\b", re.ASCII)
_LOOK_BACK = 14  # characters: the longest word that is looked for before a number
_FUNCTION_WORDS = frozenset(english.FUNCTION_WORDS)
_TOO_LONG = 10**15
_HALF = Decimal("0.5")


def before(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str] | None:
    """The match of a pattern that ends in `$`, right before the position."""
    return pattern.search(text, max(0, position - _LOOK_BACK), position)


def find_amounts(text: str) -> list[Found]:
    found: list[Found] = []
    position = 0
    for _ in range(MOST_TRIES):
        if not (beginning := _BEGINNING.search(text, position)):
            break
        start, position = beginning.span()
        if beginning["idiom"] or beginning["code"]:
            continue
        numeral = read_numeral(text, start)
        amount = _idiomatic(text, start) if numeral is None else _amount(text, start, numeral)
        if amount and amount.start >= (found[-1].end if found else 0):
            if numeral and found and RANGE.fullmatch(text, found[-1].end, amount.start):
                found[-1] = _lower_end(found[-1], amount, numeral.scale)
            found.append(amount)
            position = amount.end
        elif numeral and (rest := _REST_OF_NUMERAL.match(text, numeral.end)):
            position = rest.end()
    return found


def _lower_end(low: Found, high: Found, scale: int) -> Found:
    """The first number of 3到5万元 shares the scale and the unit of the second."""
    if low.unit:
        return low
    scaled = Decimal(low.value) * scale
    value = plain(scaled) if scale > 10 and scaled < Decimal(high.value) else low.value
    return replace(low, kind=high.kind, value=value, unit=high.unit)


def _idiomatic(text: str, start: int) -> Found | None:
    """A number said without a numeral: 半天, 俩, "half an hour", "a couple of days"."""
    if text[start] in chinese.HEAD_COUNTS:
        return _counted(text, start, start + 1, Decimal(chinese.HEAD_COUNTS[text[start]]))
    if _HALF_ZH.match(text, start):
        return _counted(text, start, start + 1, _HALF)
    if words := _IDIOMATIC_EN.match(text, start):
        if not words.lastgroup and before(_RATE, text, start):
            return None  # "twice a week"
        value = {"half": "0.5", "quarter": "0.25", "couple": "2"}.get(words.lastgroup or "", "1")
        quantity = text, start, words.end() - 1, Decimal(value)
        return _money(*quantity) or _counted(*quantity)
    if scale := _SCALE_ALONE.match(text, start):
        return _amount(text, start, Numeral(Decimal(english.SCALES[scale[1]]), scale.end()))
    return None


def _amount(text: str, start: int, numeral: Numeral) -> Found | None:
    value, end = numeral.value, numeral.end
    words = text[start:end]
    if _MORE_NUMERAL.match(text, end) and not _changes_script(words[-1], text[end]):
        return None  # 三四个, 十几, 1.2.3
    if text[start - 1 : start] in ("几", "数") and words[0] == "十":
        return None
    if value >= _TOO_LONG or (words.isdigit() and len(words) > 2 and words[0] == "0"):
        return None  # a code, which would lose digits as a number
    if ordinal := _ORDINAL.match(text, end):
        return Found(start, ordinal.start() + 2, "number", plain(value), ordinal[1]) if ordinal[1] else None
    if sign := before(_SIGN, text, start):
        start, value = sign.start(), -value
    if money := _money(text, start, end, value):
        return money
    if per_cent := before(_PER_CENT, text, start):
        return Found(per_cent.start(), end, "number", plain(value), "%")
    amount = _counted(text, start, end, value)
    return amount if _means_a_number(text, amount, words) else None


def _changes_script(last: str, following: str) -> bool:
    """Whether another number begins, as in 两万3个人."""
    return following in HAN_DIGITS if last.isdigit() else following.isdigit()


def _means_a_number(text: str, amount: Found, words: str) -> bool:
    if text[amount.start - 1 : amount.start] == "第":
        return amount.unit in chinese.NUMBERED
    if words == "one":
        return not before(_PRONOUN_BEFORE, text, amount.start) and not _PRONOUN_AFTER.match(text, amount.end)
    if words.isascii() or len(words) > 1:
        return True
    if amount.unit:
        return not _VERY.match(text, amount.start)
    return bool(before(_LEAD_ZH, text, amount.start) and _PARTICLE.match(text, amount.end))


def _counted(text: str, start: int, end: int, value: Decimal) -> Found:
    if text[end : end + 1] == "打" and (_PARTICLE.match(text, end + 1) or not text[start].isdigit()):
        return Found(start, end + 1, "number", plain(value * 12), "个")
    if unit := _UNIT_ZH.match(text, end):
        value += _HALF if unit["half"] or unit["and_half"] else 0
        name, end = unit["counted"] or unit["unit"], unit.end()
        if name in ("小时", "钟头") and (minutes := _AND_MINUTES.match(text, end)):
            value, end = _hours(value, minutes[1]), minutes.end()
        return Found(start, end, "number", plain(value), name)
    if minutes := _AND_MINUTES_EN.match(text, end):
        return Found(start, minutes.end(), "number", plain(_hours(value, minutes[2])), minutes[1])
    if (noun := _UNIT_EN.match(text, end)) and noun[1] not in _FUNCTION_WORDS:
        if noun["and_half"]:
            value, end = value + _HALF, noun.end()
        return Found(start, end, "number", plain(value), noun[1])
    return Found(start, end, "number", plain(value))


def _hours(whole: Decimal, minutes: str) -> Decimal:
    return round(whole + Decimal(small(minutes)) / 60, 2)


def _money(text: str, start: int, end: int, value: Decimal) -> Found | None:
    sign = before(_CURRENCY_BEFORE, text, start)
    if (scale := _MONEY_SCALE.match(text, end)) and (sign or _CURRENCY_AFTER.match(text, scale.end())):
        value, end = value * english.MONEY_SCALES[scale[1]], scale.end()
    if word := _CURRENCY_AFTER.match(text, end):
        unit = (word["owner"] or "") + (word["word"] or word["sign"])
        change, end = _change(text, word.end(), "毛")
        if unit in ("元", "块") and (named := sign or _CURRENCY_NAMED.match(text, end)) and len(named[1]) > 1:
            unit, end = named[1], max(end, named.end())  # 美金500元, 500块港币
    elif sign:
        cents = _CENTS.match(text, end)
        unit, change, end = sign[1], Decimal(small(cents[1]) if cents else 0) / 100, cents.end() if cents else end
    elif coins := _COINS.match(text, end):
        unit = coins[0].strip()
        value *= Decimal(chinese.CHANGE.get(unit[0], "0.01"))
        change, end = _change(text, coins.end(), "分")
    else:
        return None
    return Found(sign.start() if sign else start, end, "money", plain(value + change.copy_sign(value)), unit)


def _change(text: str, end: int, coin: str) -> tuple[Decimal, int]:
    """The small change after a currency, and where it ends: 三块五, 五元三毛二, "15 dollars 50"."""
    if cents := _CENTS.match(text, end) or (text[end - 1].isascii() and _LAST_CENTS.match(text, end)):
        return Decimal(small(cents[1])) / 100, cents.end()
    if text[end - 1 : end + 1] == "块半":
        return _HALF, end + 1
    total = Decimal(0)
    while digit := _CHANGE_ZH.match(text, end):
        coin = digit[2] or ("分" if digit[0][0] == "零" else coin)
        total, end = total + Decimal(chinese.CHANGE[coin]) * int(chinese.DIGITS.get(digit[1], digit[1])), digit.end()
        if coin == "分":
            break
        coin = "分"
    return total, end
