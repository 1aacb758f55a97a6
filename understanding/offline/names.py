"""Stretches of a sentence that may be the name of a person, a place or a thing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from slots.text import fold
from understanding.offline.lexicon import HAN, WORDS, content, is_han, stem
from understanding.offline.message import Clause, Message
from understanding.offline.vocabulary import Holds, Traits

CODE = re.compile(r"(?=.*\d)(?=.*[a-z])[a-z0-9][a-z0-9 /-]{1,30}")
_TOKEN = re.compile(rf"[^\W_{HAN}](?:[^\W_{HAN}]|['&.-](?=[^\W_{HAN}]))*|&")
_LONGEST_AROUND_A_NAME = 24
_UNREAD = re.compile(r"[^\0]+")


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    clause: Clause
    marked: bool = True  # by capitals or by its shape, and not merely by being made of unusual words
    holds: Holds | None = None  # where its shape tells
    only_for: Traits | None = None  # found by the wording of this field's question


@dataclass(frozen=True)
class _Word:
    start: int
    end: int
    text: str
    capital: bool  # and not just because it opens a sentence
    usual: bool


def names_in(message: Message, clause: Clause, fields: list[Traits]) -> Iterator[Name]:
    return _chinese(message, clause, fields) if is_han(clause.text) else _english(message, clause)


@lru_cache(maxsize=4096)
def _everyday(word: str) -> bool:
    return WORDS.everyday.whole(word) or WORDS.honorific.whole(word) or word.isdigit()


def _words(message: Message, clause: Clause) -> Iterator[_Word]:
    for match in _TOKEN.finditer(message.unread(clause)):
        start, end, text = clause.start + match.start(), clause.start + match.end(), match[0]
        usual = _everyday(text) or stem(text) in message.vocabulary.terms
        opens = message.text[max(0, start - 4) : start].rstrip(" ")[-1:] in ".!?\n"
        capital = message.original[start].isupper() and text.split("'")[0] != "i" and not WORDS.honorific.whole(text)
        yield _Word(start, end, text, capital and not (opens and usual), usual)


def _english(message: Message, clause: Clause) -> Iterator[Name]:
    """Runs of capitalised words with the small words that join them, and runs that begin with an unusual word."""
    words, first = list(_words(message, clause)), 0
    while first < len(words):
        word, last = words[first], first
        numbered = word.text.isdigit() and first + 1 < len(words) and words[first + 1].capital
        if word.capital or not word.usual or numbered:
            while step := _continuation(message, words[last], words[last + 1 : last + 4]):
                last += step
            yield Name(word.start, words[last].end, clause, any(each.capital for each in words[first : last + 1]))
        first = last + 1


def _continuation(message: Message, last: _Word, following: list[_Word]) -> int:
    """How many of the following words still belong to the name."""
    if not following or message.text[last.end : following[0].start].strip(" ."):
        return 0
    word = following[0]
    if word.capital and not last.capital and not last.usual and message.original[last.start].islower():
        return 0
    if word.capital or not word.usual or (word.text.isdigit() and last.capital):
        return int(not (last.capital and WORDS.filler.whole(word.text) and not word.capital))
    if not last.capital:
        return int(not WORDS.small_word.whole(word.text) and stem(word.text) not in message.vocabulary.terms)
    if not WORDS.name_joiner.whole(word.text) or (word.text == "to" and any(e.role for e in message.vocabulary.texts)):
        return 0
    for step, each in enumerate(following[1:], 2):
        if each.text != "the":
            return step if each.capital and not (word.text == "and" and WORDS.filler.whole(each.text)) else 0
    return 0


def _chinese(message: Message, clause: Clause, fields: list[Traits]) -> Iterator[Name]:
    kinds = {each.holds for each in fields}
    for run in _UNREAD.finditer(message.unread(clause)):
        text, at = run[0], clause.start + run.start()
        found: list[tuple[tuple[int, int], Holds | None]] = [(span, None) for span in _introduced(text)]
        if Holds.PLACE in kinds:
            found += [(span, Holds.PLACE) for span in _places(message, text)]
        if Holds.PERSON in kinds:
            found += [(span, Holds.PERSON) for span in people(message, text)]
        for (start, end), holds in found:
            yield Name(at + start, at + end, clause, holds=holds)
        for traits in fields:
            if span := _in_the_blank(message, traits, text):
                yield Name(at + span[0], at + span[1], clause, only_for=traits)


def _introduced(text: str) -> Iterator[tuple[int, int]]:
    """A name in title marks or quotes, or one after 名叫."""
    yield from (match.span(1) for match in re.finditer(r'[《"「]([^》"」]{1,40})[》"」]', text))
    for cue in WORDS.named.each(text):
        end = WORDS.named_end.within(rest := text[cue.end() :])
        if length := end.start() if end else len(rest):
            yield cue.end(), cue.end() + length


def _places(message: Message, text: str) -> Iterator[tuple[int, int]]:
    """What follows 从, 到, 去 or 在 and ends as places do, or else a well-known city."""
    for cue in WORDS.place_cue.each(text):
        end = WORDS.place_stop.pattern.search(text, cue.end() + 2)
        name = text[cue.end() : end.start() if end else len(text)]
        routed = any(each.role for each in message.vocabulary.texts) and cue[0] != "在"
        unusual = set(content(name)) - message.vocabulary.terms
        if WORDS.place_cue.opens(name) or not unusual or WORDS.blank.within(name):
            continue
        if WORDS.place_suffix.closes(name) or (routed and len(unusual) > 1 and not WORDS.known_place.opens(name)):
            yield cue.end(), cue.end() + len(name)
    yield from (match.span() for match in WORDS.known_place.each(text))


def people(message: Message, text: str) -> Iterator[tuple[int, int]]:
    """A family name and one or two more characters, with nothing but small words on either side."""
    for match in WORDS.family_name.each(text) if len(text) <= _LONGEST_AROUND_A_NAME else ():
        for size in (1, 2):
            name, rest = text[match.start() : match.end() + size], text[match.end() + size :]
            shaped = re.fullmatch(f"[{HAN}]{{2,4}}", name) and len(content(name[1:])) == len(name) - 1
            around = set(content(WORDS.beside_a_person.without(f"{text[: match.start()]} {rest}")))
            if shaped and around <= message.vocabulary.terms and not set(name) <= message.vocabulary.terms:
                yield match.start(), match.end() + size
                return


@lru_cache(maxsize=1024)
def frame(question: str) -> tuple[str, str]:
    """The words on either side of a Chinese question's blank: 由 and 来领 for 由谁来领取."""
    blank = WORDS.blank.within(question) if is_han(question) else None
    if blank is None:
        wished = re.search(r"想(.)的(..)", question)  # 有想去的景点吗
        return (wished[1], wished[2]) if wished else ("", "")
    before, after = question[: blank.start()], WORDS.particle.without(question[blank.end() :]).strip()
    verb = WORDS.question_opening.without(before).split()
    return verb[-1][-2:] if verb and before.endswith(verb[-1]) else "", after[:2]


def _in_the_blank(message: Message, traits: Traits, text: str) -> tuple[int, int] | None:
    """What stands where the field's question has its question word: 想吃烤鸭 for 想吃什么菜."""
    verb, noun = frame(traits.question)
    if traits.holds is Holds.PERSON:  # 林岑主讲的 for the label 主讲
        label = re.escape(fold(traits.spec.label))
        name = re.search(rf"{WORDS.family_name.source}[{HAN}]{{1,2}}?(?={label}的)", text)
        return name.span() if name and len(content(name[0])) == len(name[0]) else None
    if traits.holds is not Holds.THING:
        return None
    pointed = rf"[这那][道个家部本款种首]{re.escape(noun)}"
    sources = [rf"(?:有|做|{re.escape(verb) or '有'})([^有]{{2,20}}?){pointed}"] * bool(noun)
    if verb:
        lead = rf"(?:{WORDS.intends.source}|^){re.escape(verb)}(?![的饭了过])[到点]?(?:一?[个份本部家下些])?"
        sources.append(rf"{lead}(.{{2,20}}?)(?:{WORDS.named_end.source}|[吧了]?$)")
    for match in filter(None, (re.search(source, text) for source in sources)):
        own = set(content(match[1])) - message.vocabulary.task
        common = WORDS.blank.within(match[1]) or WORDS.known_place.whole(match[1]) or match[1] == noun
        some_kind = len(noun) > 1 and re.search(rf"一[个家些]|{re.escape(noun)}", match[0] + text[match.end() :])
        if len(own) > 1 and not common and not some_kind and not set(match[1][:2]) <= message.vocabulary.task:
            return match.span(1)
    return None
