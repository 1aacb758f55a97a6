"""Numerals as numbers: digits, Chinese characters, English words and mixtures of them."""

import re
from dataclasses import dataclass
from decimal import Decimal

from slots.values import chinese, english
from slots.values.found import any_of

HAN_DIGITS = "".join(chinese.DIGITS)
AS_DIGITS = str.maketrans({char: str(value) for char, value in chinese.DIGITS.items()})
_GROUPED = r"[1-9]\d{0,2}(?:(?:,\d{3}){1,5}|(?:,\d\d){1,4},000|(?: \d{3}){2,4}| 000)(?!\d)"
_ARABIC = rf"(?:{_GROUPED}|" + r"\d{1,20}+)(?:\.\d{1,20}+)?|\.\d{1,20}+"
_ONES = any_of(english.ONES)

# A number below 100, in Chinese or digits, and in English words. They are the parts of dates and times.
SMALL_ZH = (
    r"(?:\d{1,2}(?!\d)|[一二三四五六七八九]?十[一二三四五六七八九]?|[廿卅][一二三四五六七八九]?"
    r"|[零〇]?[零〇一二两三四五六七八九])"
)
SMALL_EN = rf"(?:{any_of(english.TENS)}(?: ?-? ?{_ONES}\b)?|{any_of(english.TEENS)}|{_ONES})"
ORDINAL_EN = rf"(?:(?:twenty|thirty)[ -]?)?{any_of(english.ORDINALS)}"

_SMALL_WORDS = english.ONES | english.TEENS | english.TENS | english.ORDINALS
_SMALL_WORD = re.compile(any_of(_SMALL_WORDS))
_SCALES = chinese.SCALES | english.SCALES
_SCALE_ZH = r"(?:[十拾百佰仟万亿]|千(?![克米瓦])|[kw](?![a-z]))"
_SCALE_EN = rf"{any_of(english.SCALES)}(?![a-z])"
_SCALE = re.compile(f"{_SCALE_EN}|{_SCALE_ZH}")
_DECIMALS = f"点(?!两)[{HAN_DIGITS}]{{1,6}}"
_TERM_ZH = re.compile(
    rf"(?P<gap> ?)(?P<zero>[零〇](?=[\d十{HAN_DIGITS}]))?"
    rf"(?P<count>\d{{1,4}}点\d\d?(?=[万亿])|{_ARABIC}|[{HAN_DIGITS}](?:{_DECIMALS})?|(?<=[十百]){_DECIMALS})?"
    rf"(?P<scales>(?:(?: |个(?=[亿w]))?{_SCALE_ZH}){{0,2}})",
    re.ASCII,
)
_TERM_EN = re.compile(
    rf"(?P<gap>,? {{1,3}}(?:and {{1,3}})?|-)?"
    rf"(?:(?P<count>{_ARABIC}|(?:{SMALL_EN}|zero)\b)(?P<decimals> point(?: (?:{_ONES}|zero|oh)\b){{1,6}})?"
    rf"(?P<plus> and (?:a |one )?(?:half|quarter)\b| and three quarters\b| 1/2(?![\d/]))?"
    rf"|(?P<part>(?:a |one )?(?:half|quarter))(?: of)?(?: an?)?\b|(?P<article>a)\b)"
    rf"(?P<scales>(?:[ -]{{0,3}}{_SCALE_EN}){{0,2}})",
    re.ASCII,
)
_HAN_RUN = re.compile(f"[{HAN_DIGITS}]{{3,15}}(?![十百千万])")
_PLAIN = str.maketrans("点", ".", ", ")
_HEADS = re.compile(r"\d(?:个?人|位)")  # 两万3个人 is a sum and a count
_AND_HALF = re.compile("半(?![个天年月小])")  # 两万半
_MOST_TERMS = 16


@dataclass(frozen=True)
class Numeral:
    value: Decimal
    end: int
    scale: int = 1  # the last scale word: 10000 in 三万


class _Sum:
    """Terms such as 三百 or "two thousand". A larger scale multiplies the smaller terms before it: 三百二十万."""

    def __init__(self) -> None:
        self._terms: list[tuple[Decimal, int]] = []

    @property
    def total(self) -> Decimal:
        return sum((value for value, _ in self._terms), Decimal(0))

    @property
    def scale(self) -> int:
        return self._terms[-1][1] if self._terms else 1

    def add(self, count: Decimal, scales: list[int]) -> bool:
        """Take the term in, unless it must begin another number, as in "one hundred and two hundred"."""
        terms = list(self._terms)
        for scale in scales or [1]:
            while terms and terms[-1][1] < scale:
                count += terms.pop()[0]
            count *= scale
        if terms and count >= terms[-1][1]:
            return False
        self._terms = [*terms, (count, scale)]
        return True


def small(text: str) -> int:
    """The value of a match of `SMALL_ZH`, `SMALL_EN` or `ORDINAL_EN`, or of digits with an ordinal's ending."""
    if text[0].isdigit():
        return int(text.rstrip("stndrh "))
    if text.isascii():
        return sum(_SMALL_WORDS[word] for word in _SMALL_WORD.findall(text))
    tens, ten, ones = (chinese.TWENTIES.get(text[0], text[0]) + text[1:]).translate(AS_DIGITS).partition("十")
    return int(tens or 1) * 10 + int(ones or 0) if ten else int(tens)


def plain(value: Decimal) -> str:
    """Digits with no exponent and no trailing zeros. Ten decimals turn a spreadsheet's 0.30000000000000004 into 0.3."""
    return f"{value + 0:.10f}".rstrip("0").rstrip(".")


def read_numeral(text: str, start: int) -> Numeral | None:
    """The longest numeral that begins at `start` of a folded text."""
    if text[start : start + 1] in chinese.TWENTIES and (twenty := re.compile(SMALL_ZH).match(text, start)):
        return Numeral(Decimal(small(twenty[0])), twenty.end())
    if run := _HAN_RUN.match(text, start):
        return Numeral(Decimal(run[0].translate(AS_DIGITS)), run.end())
    readings = [each for each in (_read_chinese(text, start), _read_english(text, start)) if each]
    return max(readings, key=lambda each: each.end, default=None)


def _scales_of(term: re.Match[str]) -> list[int]:
    return [_SCALES[word] for word in _SCALE.findall(term["scales"])]


def _read_chinese(text: str, start: int) -> Numeral | None:
    total, end = _Sum(), start
    for _ in range(_MOST_TERMS):
        term = _TERM_ZH.match(text, end)
        if not term or not (term["count"] or term["scales"][:1] in ("十", "拾")):
            break
        scales = _scales_of(term)
        if term["gap"] and not (scales and end > start):
            break
        count = Decimal((term["count"] or "1").translate(AS_DIGITS).translate(_PLAIN))
        if not scales and not term["zero"] and len(term["count"]) == 1 and total.scale > 10:
            if _HEADS.match(text, end) and not text[start].isdigit():
                break
            count *= total.scale // 10  # 两万五 leaves out its last scale
        if not total.add(count, scales):
            break
        end = term.end()
        if not scales:
            break
    if total.scale >= 1000 and _AND_HALF.match(text, end):
        return Numeral(total.total + total.scale // 2, end + 1, total.scale)
    return Numeral(total.total, end, total.scale) if end > start else None


def _fraction(words: str) -> Decimal:
    return Decimal("0.5" if "half" in words or "1/2" in words else "0.75" if "three" in words else "0.25")


def _read_english(text: str, start: int) -> Numeral | None:
    total, end = _Sum(), start
    for _ in range(_MOST_TERMS):
        term = _TERM_EN.match(text, end)
        if not term or bool(term["gap"]) != (end > start):
            break
        scales = _scales_of(term)
        if not scales and (term["article"] or (term["part"] and end == start) or "," in (term["gap"] or "")):
            break
        whole = 1 if scales else total.scale  # the half of "a million and a half" is half a million
        count = _fraction(term["part"]) * whole if term["part"] else _english_count(term)
        if not total.add(count, scales):
            break
        end = term.end()
        if not scales:
            break
    return Numeral(total.total, end, total.scale) if end > start else None


def _english_count(term: re.Match[str]) -> Decimal:
    words = term["count"] or "1"
    count = Decimal(small(words) if words[0].isalpha() else words.translate(_PLAIN))
    if term["decimals"]:
        count += Decimal("0." + "".join(str(small(word)) for word in term["decimals"].split()[1:]))
    return count + _fraction(term["plus"]) if term["plus"] else count
