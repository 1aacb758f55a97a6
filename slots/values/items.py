"""Which number in a text goes with which thing: 两包A4纸、签字笔×5, 住宿760，交通553.5, "a soup and two wraps"."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from slots.bounds import well_formed
from slots.lines import total
from slots.spec import FieldSpec, amount_field, join_lines
from slots.text import fold
from slots.values.amounts import find_amounts
from slots.values.finding import find_values
from slots.values.found import HAN, TAKEN, Found
from slots.words import WordFiles

WORDS = WordFiles(Path(__file__).with_name("items.toml"))
_X = re.compile(rf"(?<![a-z])x(?= ?\d)|(?<=\d)x(?= ?{TAKEN})|(?<=\d )x(?= ?{TAKEN})")
_UNITS = re.compile(rf"[{HAN}]|[a-z']+")
_MARK = re.compile(rf"(?<![\d.×*=])(\d\d?)[.、)](?= ?{TAKEN})")
_PLURAL = re.compile(rf" {TAKEN}+(?: [a-z]+)?s\b")  # "2 train tickets"
_ONE_BEFORE, _ONE_AFTER = re.compile(f"[一1]个?([{HAN}])[{HAN}]? ?$"), re.compile(f" ?[一/]个?([{HAN}])")
_SEVERAL = r"(?:[两二三四五六七八九十几2-9]|\d\d) ?个?"
# Words that may stand between a number and its thing: 两包新的A4纸, 住宿一共花了760.
_BEFORE, _AFTER, _AFTER_FOR_MONEY = 4, 5, 12
_FAR = 20  # more than any gap costs


@dataclass(frozen=True)
class Thing:
    """An option where a text names it, and its number if the text gives one."""

    start: int
    end: int
    option: str
    number: Found | None = None
    rate: Found | None = None  # a number that is said of it but is not its total, such as the price of one night

    @property
    def whole(self) -> tuple[int, int]:
        """From its first word to its last, the number included."""
        ends = (found.start, found.end) if (found := self.number or self.rate) else ()
        return min(self.start, *ends, self.end), max(self.start, *ends, self.end)


def numbered(text: str, things: Sequence[Thing], *, money: bool, now: dt.datetime) -> tuple[list[Thing], list[Found]]:
    """The things of a folded text, in its order, each with its number. Then the numbers that belong to none."""
    for thing in things:
        text = text[: thing.start] + TAKEN * (thing.end - thing.start) + text[thing.end :]
    text = WORDS.pattern("a_digit").sub(lambda found: "~" * len(found[0]), _X.sub("×", text))
    text = _unnumbered(text)
    numbers, rates = _amounts(text, things, now) if money else (list(_quantities(text, things, now)), [])
    row: list[Thing | Found] = sorted([*things, *numbers], key=lambda each: each.start)
    # Each number takes one neighbour. Most pairs win, and of those the closest: 2包纸5支笔 or 纸2包笔5支.
    best: list[tuple[int, tuple[tuple[Thing, Found], ...]]] = [(0, ()), (0, ())]
    for place, (left, right) in enumerate(pairwise(row)):
        following = row[place + 2].start if place + 2 < len(row) else len(text)
        cost, options = _cost(text, left, right, following, money), [best[-1]]
        if cost is not None:
            pair = (left, right) if isinstance(left, Thing) else (right, left)
            options.append((best[-2][0] + 2 * _FAR - cost, (*best[-2][1], pair)))  # type: ignore[arg-type]
        best.append(max(options, key=lambda each: each[0]))
    pairs = dict(best[-1][1])
    found = _shared(text, [replace(thing, number=pairs.get(thing)) for thing in things], money)
    for rate in rates:
        place = sum(thing.start < rate.start for thing in found) - 1
        if place >= 0 and not found[place].number and _close(text[found[place].end : rate.start]):
            found[place] = replace(found[place], rate=rate)
    return found, [each for each in numbers if each not in pairs.values()]


def _unnumbered(text: str) -> str:
    """Without the 1. and 2. of a numbered list. The first must open the text, or follow a colon or a line break."""
    wanted = 1
    for mark in _MARK.finditer(text):
        if int(mark[1]) == wanted and (wanted > 1 or text[: mark.start()].rstrip(" ")[-1:] in ":\n"):
            text, wanted = text[: mark.start()] + ";" * len(mark[0]) + text[mark.end() :], wanted + 1
    return text


def _close(gap: str) -> bool:
    return len(_UNITS.findall(gap)) <= _AFTER_FOR_MONEY and WORDS.pattern("joins").findall(gap) in ([], [","])


def _numbers(text: str, now: dt.datetime) -> list[Found]:
    found = [each for each in find_values(text, now) if each.valid and each.kind in ("number", "money")]
    return [each for each in found if not WORDS.pattern("other_unit").fullmatch(each.unit)]


def _quantities(text: str, things: Sequence[Thing], now: dt.datetime) -> Iterator[Found]:
    numbers = _numbers(text, now)
    for each in numbers:
        rate = WORDS.rule(r"{per_each}\s?$").search(text[max(0, each.start - 8) : each.start])
        if rate or (not each.unit and re.match(f"[{HAN}]{{2}}", text[each.end :]) and _leads(each, things, text)):
            continue  # 每包500张, or 302会议室
        if each.kind == "number" or (each.unit == "块" and text[each.end - 1] == "块"):  # 5块橡皮
            yield each
    for one in WORDS.rule(rf"{{one}}(?=(?:\ [a-z]+){{0,3}}\ ?{TAKEN})").finditer(text):
        noun = min(thing.start for thing in things if thing.start > one.start())
        if not any(each.end > one.start() and each.start < noun for each in numbers):
            yield Found(*one.span(), "number", "1")


def _leads(number: Found, things: Sequence[Thing], text: str) -> bool:
    """Whether no thing stands close before the number."""
    return not any(thing.end <= number.start and len(text[thing.end : number.start]) <= 2 for thing in things)


def _amounts(text: str, things: Sequence[Thing], now: dt.datetime) -> tuple[list[Found], list[Found]]:
    """The sums of money, and the prices for each of several."""

    def between(found: Found) -> int:
        return sum(thing.start < found.start for thing in things)

    numbers, amounts, rates = _numbers(text, now), [], []
    priced = {between(each) for each in numbers if each.kind == "money"}
    for each in numbers:
        plain = each.kind == "number"
        counts = plain and (re.search(f"[{HAN}]", each.unit) or _PLURAL.match(text, each.end))
        a_name = plain and between(each) in priced and re.match(f"[{HAN}]", text[each.end :])  # 302房
        if _is_rate(text, each):
            rates.append(each)
        elif not (counts or a_name):
            amounts.append(each)
    return amounts, rates


def _is_rate(text: str, number: Found) -> bool:
    lead, rest = text[max(0, number.start - 20) : number.start], text[number.end : number.end + 12]
    if WORDS.rule(r"{rate_before}\s?$").search(lead) or WORDS.rule(r"\s?{rate_after}").match(rest):
        return True
    one = _ONE_BEFORE.search(lead) or _ONE_AFTER.match(rest)  # 一间380 is all of it, unless there were 两间
    return bool(one and re.search(rf"{_SEVERAL}{one[1]}", text))


def _cost(text: str, left: Thing | Found, right: Thing | Found, following: int, money: bool) -> int | None:
    """How far two neighbours are apart, or None if they are no thing and its number."""
    gap = text[left.end : right.start]
    joins, size = WORDS.pattern("joins").findall(gap), len(_UNITS.findall(gap))
    if isinstance(left, Thing) == isinstance(right, Thing):
        return None
    if isinstance(left, Found):
        return size + 1 + gap.count(" ") * (not size) if not joins and size <= _BEFORE else None
    if size > (_AFTER_FOR_MONEY if money else _AFTER):
        return None
    if not joins:
        return 0 if WORDS.pattern("signs").fullmatch(gap.strip()) else size + 1 + gap.count(" ") * (not size)
    # 签字笔，来5支: the number has a clause of its own, and ends it.
    rest = WORDS.pattern("joins").split(text[right.end : following] + TAKEN * (following < len(text)))[0]
    return _FAR if joins == [","] and TAKEN not in rest and len(_UNITS.findall(rest)) <= 1 else None


def _shared(text: str, things: list[Thing], money: bool) -> list[Thing]:
    """纸和笔各两个 gives each thing the number. 住宿和交通一共1300 gives it to none."""
    for place, thing in enumerate(list(things)):
        if (number := thing.number) is None:
            continue
        leads = number.start < thing.start
        gap = text[number.end : thing.start] if leads else text[thing.end : number.start]
        listed, step = [place], 1 if leads else -1
        while 0 <= (other := listed[-1] + step) < len(things) and things[other].number is None:
            first, second = (things[each] for each in sorted((listed[-1], other)))
            if WORDS.pattern("joins").sub("", text[first.end : second.start]).strip() not in ("", "the"):
                break
            listed.append(other)
        each = WORDS.pattern("each_of" if leads else "each").search(
            gap + text[number.end : number.end + 7] * (not leads)
        )
        if money and each and len(listed) == 1:  # 往返各553
            things[place] = replace(thing, number=None, rate=number)
        if len(listed) > 1 and (each or WORDS.pattern("together").search(gap)):
            for other in listed:
                things[other] = replace(things[other], number=number if each else None)
    return things


def lines(field: FieldSpec, text: str, now: dt.datetime) -> str | None:
    """A cell as staff type it. Every thing needs its number, and nothing else may be there but units."""
    folded = fold(text)
    names = {fold(name): option.value for option in field.options for name in option.synonyms}
    names |= {fold(option.value): option.value for option in field.options}
    present = sorted((name for name in names if name and name in folded), key=len, reverse=True)
    spelt = re.finditer(f"({'|'.join(map(re.escape, present)) or '(?!)'})(?:(?<=[a-z])e?s)?", folded)
    things = [Thing(*match.span(), names[match[1]]) for match in spelt]
    things, _ = numbered(folded, things, money=bool(field.amounts), now=now)
    numbers: dict[str, list[str]] = {}
    for thing in reversed(things):
        if thing.number is None or not well_formed(amount_field(field), thing.number.value):
            return None
        numbers.setdefault(thing.option, []).append(thing.number.value)
        start, end = thing.whole
        folded = folded[:start] + TAKEN + folded[end:]
    for piece in WORDS.pattern("joins").split(WORDS.pattern("padding").sub(" ", folded)):
        if find_amounts(piece) or len(_UNITS.findall(piece)) > piece.count(TAKEN):  # each line may have a unit
            return None  # a thing that is no option must not vanish without a word
    return join_lines(field, {option: total(each) for option, each in numbers.items()}) or None
