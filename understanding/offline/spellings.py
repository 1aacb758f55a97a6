"""The ways in which an option, a yes or no, or a label may be written, and finding them in a message."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations, takewhile

from slots.spec import NO, WITH_OPTIONS, YES, FieldSpec, FieldType
from slots.text import fold
from understanding.offline import tagger
from understanding.offline.lexicon import HAN, WORDS, equivalents, is_han

_DIGITS = "零一二三四五六七八九"
_GAP = re.compile(r"[\s_-]+")
_ASIDE = re.compile(r" ?\(.*\)$")
_INFLECTION = r"(?:(?<=[a-z]{3})(?:s|es|ly|d|ed|ern|er|est|ing|al|'s))?"
_DERIVED = re.compile(r"([a-z]{4,}?)(?:ers?|ing|ions?)")
_SCRIPT_CHANGE = re.compile(rf"(?<=[{HAN}])(?=[a-z0-9])|(?<=[a-z0-9])(?=[{HAN}])")
_MOST_PARTED = 60  # the options of a longer list are only found whole


class Rank(IntEnum):
    WRITTEN = 0  # as the form has it
    KNOWN = 1  # the same in other words
    PART = 2


@dataclass(frozen=True)
class Meaning:
    field: str
    value: str = ""
    rank: Rank = Rank.WRITTEN


Spellings = Iterator[tuple[str, Meaning]]


class Spotter:
    """Finds any of many spellings in one pass, the longest first. Spaces, hyphens and inflections do not matter."""

    def __init__(self, spellings: Iterable[tuple[str, Meaning]]) -> None:
        self._meanings: dict[str, list[Meaning]] = {}
        sources: dict[str, int] = {}
        for spelling, meaning in spellings:
            if key := _GAP.sub("", spelling):
                self._meanings.setdefault(key, []).append(meaning)
                pieces = filter(None, _GAP.split(_SCRIPT_CHANGE.sub(" ", spelling)))
                sources[r"[\s_-]{0,3}".join(map(re.escape, pieces))] = len(key)
        longest_first = "|".join(sorted(sources, key=lambda source: -sources[source])) or "(?!)"
        # A spelling neither begins nor ends inside a Latin word or a number.
        start = r"(?:(?<![a-z0-9'])|(?![a-z0-9])|(?<=\d)(?=[a-z]{3}))"
        self._pattern = re.compile(rf"{start}({longest_first}){_INFLECTION}(?:(?<![a-z0-9])|(?![a-z0-9]))")

    def spot(self, text: str) -> Iterator[tuple[int, int, list[Meaning]]]:
        for match in self._pattern.finditer(text):
            meanings = self._meanings[_GAP.sub("", match[1])]
            best = min(meaning.rank for meaning in meanings)
            yield match.start(), match.end(), list(dict.fromkeys(each for each in meanings if each.rank == best))


def value_spellings(field: FieldSpec, task: str) -> Spellings:
    """`task` is the form's title and triggers. To ask for the task says nothing of a field."""
    if field.type not in (*WITH_OPTIONS, FieldType.BOOLEAN):
        return
    values = [fold(option.value) for option in field.options]
    for option, value in zip(field.options, values, strict=True):
        if (
            field.directory and not field.directory.brief
        ):  # these are a few of many, so only the list can say which parts are an option's own
            yield value, Meaning(field.key, option.value)
            yield from (
                (part, Meaning(field.key, option.value, Rank.PART)) for part in option.synonyms if part not in task
            )
            continue
        names = [*[value] * (field.type in WITH_OPTIONS), *map(fold, option.synonyms)]
        for name in names:
            yield name, Meaning(field.key, option.value)
            yield from ((each, Meaning(field.key, option.value, Rank.KNOWN)) for each in _variants(name))
        if field.type in WITH_OPTIONS and len(values) <= _MOST_PARTED:
            others = [each for each in values if each != value]
            parts = [*_own_words(value, others), *(part for name in names[:6] for part in _own_ends(name, others))]
            if re.fullmatch(f"[{HAN}]{{4,}}", value) and not any(each.startswith(value[:2]) for each in others):
                yield value[:2] + value[-1], Meaning(field.key, option.value, Rank.KNOWN)  # as Chinese shortens it
            parts += [other for part in parts for other in equivalents(part)]
            yield from ((part, Meaning(field.key, option.value, Rank.PART)) for part in parts if part not in task)
    if field.type is FieldType.BOOLEAN:
        yield from _subjects(field, task)


def _variants(name: str) -> Iterator[str]:
    yield from (_ASIDE.sub("", name), *equivalents(" ".join(_GAP.split(name))))
    if not is_han(name):
        first, space, rest = name.partition(" ")
        yield from (other + space + rest for other in equivalents(first))
        yield from (name.replace("&", "and"), name.replace(" and ", " & "))
        yield from [name[:-1]] * (len(name) > 4 and name.endswith("s"))
        return
    if len(name) > 2 and not re.search(f"[{_DIGITS}十\\d]{{2}}", name):
        yield name.translate(str.maketrans(_DIGITS, "0123456789"))
        yield name.translate(str.maketrans("0123456789", _DIGITS))
    if (suffix := WORDS.droppable_suffix.closes(name)) and suffix.start() >= 2:
        yield name[: suffix.start()]
    if len(name) == 2:  # a verb parts from its object: 洗个车
        yield from (name[0] + infix + name[1] for infix in "个了")
    if len(name) == 2 and name[1] in "国洲":
        yield f"{name[0]}式"
    if len(name) > 3:  # 星期六上午 for 周六上午
        yield from (other + name[size:] for size in (2, 3) for other in equivalents(name[:size]))
        yield from (name[:-2] + other for other in equivalents(name[-2:]))


def _own_words(value: str, others: list[str]) -> Iterator[str]:
    """The option's words, and runs of them, that no other option has: 302 and 大会议室 of 302大会议室."""
    han = is_han(value)
    units = [each.text for each in tagger.words(value)] if han else re.findall(r"[\w']+", value)
    cuts = [units[first:last] for first, last in combinations(range(len(units[:6]) + 1), 2)]
    cuts = [cut for cut in cuts if han or not any(map(WORDS.filler.whole, (cut[0], cut[-1])))]
    runs = [("" if han else " ").join(cut) for cut in cuts] + re.findall(r"\w+-\w+", value)
    if han:  # a long word has shorter ones in it, and a rare character is a word with the ending of a noun
        runs += filter(tagger.tag_of, (unit[at : at + 2] for unit in units for at in range(len(unit) - 1)))
        runs += filter(tagger.tag_of, (char + end for char in filter(tagger.is_rare, value) for end in "子户"))
        runs += [unit[::2] for unit in units if len(unit) == 3]  # a long word drops its middle
    else:  # other words of the same root: "scanning" for Scanner
        roots = [match[1] for unit in units if (match := _DERIVED.fullmatch(unit))]
        roots = [root for root in roots if not WORDS.everyday.whole(root) and not WORDS.everyday.whole(root + "e")]
        runs += [root + ending for root in roots for ending in ("", "e")]
        runs += [unit[:-1] + "ies" for unit in units if unit.endswith("y")]
    for run in (each for each in runs if each[1:] and not WORDS.filler.whole(each) and not WORDS.denies.whole(each)):
        if not any(run in other for other in others):
            yield from (run, run.removesuffix("s") if len(run) > 4 else run)


def _own_ends(name: str, others: list[str]) -> Iterator[str]:
    """What is left without the beginning or the end that another option shares: 蓝 of 蓝柜 beside 红柜."""
    for other in others if is_han(name) else ():
        head, tail = (len(list(takewhile(bool, map(str.__eq__, name[::way], other[::way])))) for way in (1, -1))
        parts = [*[name[head:]] * bool(head), *[name[: len(name) - tail]] * bool(tail)]
        yield from (part for part in parts if not WORDS.filler.whole(part))


def _subjects(field: FieldSpec, task: str) -> Spellings:
    """To name the subject of a yes or no is to want it, unless that is negated."""
    yes, no = (Meaning(field.key, value, Rank.KNOWN) for value in (YES, NO))
    if done := re.search(rf"([{HAN}]过)[吗么]", fold(field.question)):  # 学过 of 以前学过吗
        yield done[1], yes
    if WORDS.first_time.within(fold(field.question)):
        yield from ((each, yes) for each in ("第一次", *equivalents("第一次")))
    for name in map(fold, (field.label, *field.aliases)):
        subject = " ".join(WORDS.boolean_frame.without(name).strip(" ?").split())
        subject = subject if subject[1:] else name.removeprefix("是否")
        parts = [part for part in _label_parts(subject) if part not in task]
        if first := WORDS.first_time_field.within(subject):
            parts = [first[0]] * is_han(subject)  # to name the activity is not to be new to it
        if not is_han(subject):
            head = parts[-1] if parts and not WORDS.measure.whole(parts[-1]) else ""
            parts = [part for part in parts if part == head or not WORDS.everyday.whole(part)]
            roots = [re.sub("(?:ing|ed)$", "", part) for part in parts if re.search(r"\w{3}(?:ing|ed)$", part)]
            parts += [root + ending for root in roots if root not in task for ending in ("", "e", "ing")]
            yield f"un{subject}", no
        elif len(subject) == 2 and "有" in name:  # a noun of two characters shrinks to its second: 有证, 没证
            yield from ((verb + subject[1], yes if verb == "有" else no) for verb in ("有", "没", "没有", "无"))
        for part in (subject, *parts, *_english_name(field)):
            yield from ((each, yes) for each in (part, *equivalents(part)))
            yield from ((each, no) for each in equivalents(f"不{part}" if is_han(part) else f"not {part}"))


def label_spellings(field: FieldSpec) -> Spellings:
    for name in (_ASIDE.sub("", fold(each).strip(" :?")) for each in (field.label, *field.aliases)):
        if not WORDS.filler.whole(name):  # "From" and "To" are roles, and say nothing as labels
            yield name, Meaning(field.key)
            parts = [*_label_parts(name), *(equivalents(name[-2:]) if field.type is FieldType.TEXT else ())]
            yield from ((part, Meaning(field.key, rank=Rank.PART)) for part in parts)
    yield from ((each, Meaning(field.key, rank=Rank.PART)) for each in _english_name(field))


def _english_name(field: FieldSpec) -> list[str]:
    """People mix English into Chinese, and a Chinese field's key is mostly its English name."""
    key = field.key.lower()
    return [key] if is_han(field.label) and re.fullmatch("[a-z]{4,}", key) and not WORDS.everyday.whole(key) else []


def _label_parts(name: str) -> list[str]:
    """The words of a label. Chinese words are mostly two characters long."""
    if is_han(name):
        parts = [name[:2], name[-2:], name[2:]] if len(name) > 2 else []
    else:
        parts = [word.removesuffix("s") if len(word) > 3 else word for word in name.replace("'s", "").split()]
    return [part for part in parts if len(part) > 1 and not WORDS.filler.whole(part)]
