"""The ways in which an option or a label may be written, and finding them in a message."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from slots.spec import FieldSpec, FieldType
from slots.text import fold
from understanding.offline.lexicon import HAN, WORD_START, WORDS, equivalents, is_han

_DIGITS = "零一二三四五六七八九"
_GAP = re.compile(r"[\s_-]+")
_RANGE = re.compile(r"(\d+)(\D{0,2}?)[-~到至](\d+)(.*)")
_INFLECTION = r"(?:(?<=[a-z]{3})(?:s|es|ly|d|ed|ern|er|est|ing|al|'s))?"
_SCRIPT_CHANGE = re.compile(rf"(?<=[{HAN}])(?=[a-z0-9])|(?<=[a-z0-9])(?=[{HAN}])")


@dataclass(frozen=True)
class Meaning:
    field: str
    value: str = ""
    rank: int = 0  # 0 as the form writes it, 1 by general knowledge, 2 only a part of it


def squeezed(text: str) -> str:
    return _GAP.sub("", text)


class Spotter:
    """Finds any of many spellings in one pass, the longest first. Spaces, hyphens and inflections do not matter."""

    def __init__(self, spellings: Iterable[tuple[str, Meaning]]) -> None:
        self._meanings: dict[str, list[Meaning]] = {}
        sources: dict[str, int] = {}
        for spelling, meaning in spellings:
            if key := squeezed(spelling):
                self._meanings.setdefault(key, []).append(meaning)
                sources[_source(spelling)] = len(key)
        longest_first = "|".join(sorted(sources, key=lambda source: -sources[source])) or "(?!)"
        # A spelling neither begins nor ends inside a Latin word or a number.
        start = rf"(?:{WORD_START}|(?![a-z0-9])|(?<=\d)(?=[a-z]{{3}}))"
        self._pattern = re.compile(rf"{start}({longest_first}){_INFLECTION}(?:(?<![a-z0-9])|(?![a-z0-9]))")

    def spot(self, text: str) -> Iterator[tuple[int, int, list[Meaning]]]:
        for match in self._pattern.finditer(text):
            meanings = self._meanings[squeezed(match[1])]
            best = min(meaning.rank for meaning in meanings)
            yield match.start(), match.end(), list(dict.fromkeys(each for each in meanings if each.rank == best))


def _source(spelling: str) -> str:
    return r"[\s_-]{0,3}".join(map(re.escape, filter(None, _GAP.split(_SCRIPT_CHANGE.sub(" ", spelling)))))


def option_spellings(field: FieldSpec) -> Iterator[tuple[str, Meaning]]:
    values = [fold(option.value) for option in field.options]
    for option, value in zip(field.options, values, strict=True):
        for name in (value, *map(fold, option.synonyms)):
            yield name, Meaning(field.key, option.value)
            for variant in (*equivalents(" ".join(_GAP.split(name))), *_variants(name)):
                yield variant, Meaning(field.key, option.value, 1)
        names = [value, *(fold(each) for each in option.synonyms[:5])]
        others = [each for each in values[:60] if each != value]
        for part in dict.fromkeys(part for name in names for part in _own_parts(name, others)):
            yield part, Meaning(field.key, option.value, 2)


def _variants(name: str) -> Iterator[str]:
    if plain := re.sub(r" ?\(.*\)$", "", name):
        yield plain
    if span := _RANGE.fullmatch(name):
        low, _, high, unit = span.groups()
        for link in ("-", "~", "到", "至", " to ", f"{unit}到", f"{unit}-"):
            yield from (f"{low}{link}{high}{ending}" for ending in (unit, ""))
    if re.fullmatch(r"\d+ ?[gt]b", name):
        yield from (name[:-1], f"{name[:-2].strip()}个g")
    if not is_han(name):
        if len(name) > 4 and name.endswith("s"):
            yield name[:-1]
        yield name.replace("&", "and")
        return
    if len(name) > 2 and not re.search(f"[{_DIGITS}十\\d]{{2}}", name):
        yield name.translate(str.maketrans(_DIGITS, "0123456789"))
        yield name.translate(str.maketrans("0123456789", _DIGITS))
    yield re.sub(r"(?<!\d)([2-9])0(?!\d)", lambda tens: f"{_DIGITS[int(tens[1])]}十", name)
    if (suffix := WORDS.droppable_suffix.closes(name)) and suffix.start() >= 2:
        yield name[: suffix.start()]
    if len(name) > 3:  # 星期六上午 for 周六上午
        yield from (other + name[2:] for other in equivalents(name[:2]))
        yield from (other + name[3:] for other in equivalents(name[:3]))
        yield from (name[:-2] + other for other in equivalents(name[-2:]))
    if decade := re.fullmatch(r"19([1-9])0年代", name):
        yield from (f"{decade[1]}0年代", f"{_DIGITS[int(decade[1])]}十年代")
    if len(name) == 2 and name[1] in "国洲":
        yield f"{name[0]}式"
    if name.startswith("全"):
        yield f"整个{name[1:]}"
    for said, other in (("元", "块"), ("以下", "以内"), ("不吃", "不能吃"), ("不吃", "不要"), ("不吃", "忌")):
        yield name.replace(said, other)


def _own_parts(value: str, values: list[str]) -> Iterator[str]:
    """What is left without the beginning or the end that other options share: "blue" of "blue box" and "red box"."""
    glue = "" if is_han(value) else " "
    units, *others = (each.split() if glue else list(each) for each in (value, *values))
    if not glue and len(value) > 3 and value.isalpha() and not WORDS.denies.within(value):
        yield from (value[:2], value[-2:])
    if not glue and (venue := WORDS.place_suffix.closes(value)) and venue.start() > 1:
        yield value[: venue.start()]  # 篮球 of 篮球场
    for other in others:
        if other != units:
            head, tail = _shared_start(units, other), _shared_start(units[::-1], other[::-1])
            for part in (units[head:] if head else [], units[:-tail] if tail else []):
                if part and not WORDS.filler.whole(text := glue.join(part)):
                    yield text


def _shared_start(one: list[str], other: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def label_spellings(field: FieldSpec) -> Iterator[tuple[str, Meaning]]:
    for name in (fold(each).strip(" :?") for each in (field.label, *field.aliases)):
        name = re.sub(r" ?\(.*\)$", "", name)
        if WORDS.filler.whole(name):  # "From" and "To" are roles, and say nothing as labels
            continue
        yield name, Meaning(field.key)
        for part in name_parts(name):
            yield part, Meaning(field.key, rank=2)
        if field.type in (FieldType.TEXT, FieldType.INTEGER):
            yield from ((other, Meaning(field.key, rank=2)) for other in equivalents(name[-2:]))


def name_parts(name: str) -> list[str]:
    """The words of a label. Chinese words are mostly two characters long."""
    if is_han(name):
        parts = [name[:2], name[-2:], name[2:]] if len(name) > 3 else [name[:2], name[1:]] if len(name) == 3 else []
    else:
        parts = [word.removesuffix("s") if len(word) > 3 else word for word in name.replace("'s", "").split()]
    return [part for part in parts if len(part) > 1 and not WORDS.filler.whole(part)]
