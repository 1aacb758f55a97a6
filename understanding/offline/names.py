"""Stretches that may be the name of a person, a group, a place or a thing, or a code, each typed by its shape."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from understanding.offline import tagger
from understanding.offline.clauses import Mood
from understanding.offline.lexicon import HAN, WORDS, Phrases, content, is_han, stem
from understanding.offline.message import READ, Message, Span, masked
from understanding.offline.tagger import Word
from understanding.offline.vocabulary import Holds, Vocabulary

CLEAR, LIKELY, POSSIBLE = 2.0, 1.0, 0.0  # what a name's shape alone is worth
_RUN = re.compile(f"[^{READ}]+")
_LATIN = re.compile(rf"[^\W_{HAN}](?:[^\W_{HAN}]|['&.-](?=[^\W_{HAN}]))*|&")
_CODE = re.compile(
    r"(?<![a-z0-9.:-])(?:(?=[a-z0-9-]*\d)(?=[a-z0-9-]*[a-z])[a-z0-9][a-z0-9-]{2,30}|\d{5,24})(?![a-z0-9:-])"
)
_ROOM = re.compile(r" ?(?:[a-z]{1,2}-?)?\d{1,4}(?:-\d{1,4})?(?![\d.:])(?:室|号房?|房间?|教室)?")
_MOST = 24


class Name(NamedTuple):
    start: int
    end: int
    holds: Holds | None  # None for a name of anything
    shape: float


def find_names(message: Message) -> list[Span]:
    """The names among the words that are still unread, each for the fields that hold its kind."""
    vocabulary, spans = message.vocabulary, []
    fields = [each for each in vocabulary.texts if each.holds is not Holds.ACCOUNT and not message.touched(each.key)]
    kinds = {each.holds for each in fields}
    clauses = [each for each in message.open_clauses if each.mood is not Mood.INQUIRES and len(each.text) < 240]
    unread = masked(
        message.unread,
        (
            each
            for each in message.spans
            if each.kind in ("date", "time", "phone", "email") or (each.kind == "option" and not each.weak)
        ),
    )
    for clause in clauses[:16] if fields else ():
        for run in _RUN.finditer(unread, clause.start, clause.end):
            found = [
                *_latin(message, run),
                *_codes(run[0]),
                *(_chinese(vocabulary, run[0], kinds) if is_han(run[0]) else ()),
            ]
            for name in found:
                start, end = run.start() + name.start, run.start() + name.end
                values = {each.key: message.original[start:end] for each in fields if name.holds in (None, each.holds)}
                spans += [Span(start, end, "text", values, clause, holds=name.holds, shape=name.shape)] * bool(values)
    return spans[: 2 * _MOST]


def _codes(text: str) -> Iterator[Name]:
    yield from (Name(*match.span(), Holds.CODE, CLEAR + 2) for match in WORDS.number_plate.each(text))
    for match in _CODE.finditer(text):
        if not WORDS.measured.whole(match[0]) and not WORDS.measure.opens(text[match.end() :]):
            yield Name(*match.span(), Holds.CODE, CLEAR)


class _Latin(NamedTuple):
    start: int
    end: int
    text: str
    capital: bool  # and not just because it opens a sentence
    usual: bool


@lru_cache(maxsize=4096)
def _everyday(word: str) -> bool:
    return WORDS.everyday.whole(word) or WORDS.honorific.whole(word) or word.isdigit()


def _latin(message: Message, run: re.Match[str]) -> Iterator[Name]:
    """Runs of capitalised words, runs that begin with an unusual word, and what ends as places and groups do."""
    words, text = [], run[0]
    for match in islice(_LATIN.finditer(text), 60):
        at, word = run.start() + match.start(), match[0]
        usual = _everyday(word) or stem(word) in message.vocabulary.terms
        opens = message.text[max(0, at - 4) : at].rstrip(" ")[-1:] in ".!?\n"
        typed = message.original[at : at + len(word)]
        plain = word.split("'")[0] == "i" or WORDS.honorific.whole(word) or (usual and (opens or typed.isupper()))
        words.append(_Latin(*match.span(), word, typed[0].isupper() and not plain, usual))
    taken = 0
    for place, word in enumerate(words):
        numbered = word.text.isdigit() and any(each.capital for each in words[place + 1 : place + 2])
        if word.start >= taken and (word.capital or not word.usual or numbered):
            last = place
            while last + 1 < len(words) and _goes_on(message, text, words[last], words[last + 1]):
                last += 1
            taken, shape = words[last].end, CLEAR * any(each.capital for each in words[place : last + 1])
            yield Name(word.start, taken, None, shape)
            joined = WORDS.name_joiner.pattern.match(text, taken + 1) if shape else None
            more = list(
                takewhile(lambda each: each.capital, (each for each in words if joined and each.start > joined.end()))
            )
            if more and joined and more[0].start == joined.end() + 1:  # "Bank of Leeds" may be one name or two
                yield Name(word.start, more[-1].end, None, shape + LIKELY / 2)
    for holds, phrases in ((Holds.PLACE, WORDS.english_place), (Holds.GROUP, WORDS.english_group)):
        for match in phrases.each(text):
            before = [each for each in words if each.end < match.start()][::-1][:2]
            told = list(takewhile(lambda each: each.capital or not WORDS.small_word.whole(each.text), before))
            start = told[-1].start if told and not match[0][-1].isdigit() else match.start()
            if (told or " " in match[0]) and not set(content(text[start : match.end()])) <= message.vocabulary.terms:
                yield Name(start, match.end(), holds, CLEAR + LIKELY)


def _goes_on(message: Message, text: str, last: _Latin, word: _Latin) -> bool:
    if text[last.end : word.start].strip(" ."):
        return False
    if last.capital:
        return (
            word.capital
            or word.text.isdigit()
            or not (word.usual or WORDS.small_word.whole(word.text) or message.vocabulary.holding(Holds.PERSON))
        )
    ordinary = WORDS.small_word.whole(word.text) or stem(word.text) in message.vocabulary.terms
    return last.text.isdigit() if word.capital else not ordinary


def _chinese(vocabulary: Vocabulary, text: str, kinds: set[Holds | None]) -> Iterator[Name]:
    yield from (Name(*match.span(1), None, CLEAR) for match in re.finditer(r'[《"「]([^》"」]{1,40})[》"」]', text))
    for cue in WORDS.named.each(text):
        end = WORDS.named_end.pattern.search(text, cue.end() + 1)
        yield Name(cue.end(), end.start() if end else len(text), None, CLEAR)
    words = tagger.words(text, guessing=False)
    groups = list(_ending_in(vocabulary, text, words, WORDS.group_suffix, Holds.GROUP))
    yield from groups
    if Holds.PLACE in kinds:
        yield from _ending_in(vocabulary, text, words, WORDS.place_suffix, Holds.PLACE)
    edges = {each.start for each in words} | {each.end for each in groups}
    people = [each for each in _people(text, edges) if text[each.start : each.end] not in vocabulary.wording]
    yield from people
    if kinds & {Holds.PLACE, Holds.GROUP, Holds.THING}:
        yield from _noun_phrases(vocabulary, text, words)


def _people(text: str, edges: set[int]) -> Iterator[Name]:
    """A family name with a title, or with one or two more characters."""
    for match in WORDS.family_name.each(text):
        start, at = match.span()
        if WORDS.familiar.closes(text[:start]):  # 小王
            yield Name(start - 1, at, Holds.PERSON, LIKELY)
        if title := WORDS.title.pattern.match(text, at):
            yield Name(start, title.end(), Holds.PERSON, CLEAR)
            continue
        given = "".join(takewhile(lambda char: is_han(char) and not WORDS.not_in_a_name.whole(char), text[at : at + 2]))
        following = text[at + 2 : at + 4]
        if len(given) == 2 and is_han(following[:1]) and tagger.tag_of(given[1] + following[0]):
            ends_well = WORDS.not_in_a_name.opens(following) or (len(following) == 2 and tagger.tag_of(following))
            given = given if ends_well and not WORDS.filler.whole(given[1] + following[0]) else given[0]
        name = match[0] + given
        if given and (start in edges or len(given) == 2):
            tags = [tag for part in {name, name[:2]} if len(match[0]) == 1 and (tag := tagger.tag_of(part))]
            guessed = tagger.words(name)
            clear = start in edges and (
                not tags or (len(name) > 2 and len(guessed) == 1 and guessed[0].tag[:2] == "nr")
            )
            likely = all(tag.startswith("nr") for tag in tags)
            yield Name(start, at + len(given), Holds.PERSON, CLEAR if clear else LIKELY if likely else POSSIBLE)


def _is_part(vocabulary: Vocabulary, word: Word) -> bool:
    """Whether the word can be inside the name of a place, a group or a thing."""
    told = len(word.text) > 1 and word.text in vocabulary.names
    if told or WORDS.place_cue.whole(word.text) or WORDS.outside_a_name.whole(word.text):
        return False
    return word.text in "()-" or (
        word.text.isalnum() and (not word.grammatical or (word.tag == "d" and len(word.text) > 1))
    )


def _ending_in(vocabulary: Vocabulary, text: str, words: list[Word], suffixes: Phrases, holds: Holds) -> Iterator[Name]:
    """Runs of nouns up to their last word that ends as the names of that kind do, or up to the number of a room."""
    for run in _runs(vocabulary, words):
        ends = [each.end for each in run if suffixes.closes(each.text) and not WORDS.no_name.whole(each.text)]
        for word in run if holds is Holds.PLACE else ():
            room = _ROOM.match(text, word.end) if is_han(word.text) else None
            numbered = room and len(room[0]) > 2 and room[0][0] != " " and not WORDS.measure.opens(text[room.end() :])
            if room and (numbered or (word.end in ends and not suffixes.opens(text[room.end() :].lstrip("号")))):
                ends = [*(end for end in ends if end < room.end()), room.end()]
                break
        # A verb ends what came before the name, unless the suffix follows at once, as in 更衣室.
        verbs = [
            each.end
            for each in run
            if (each.verb and each.end < min(ends, default=0) - 4)
            or (each.grammatical and each.end < min(ends, default=0))
        ]
        start, end = max([run[0].start, *verbs]), max(ends, default=0)
        name = text[start:end]
        if len(name) > 1 and name not in vocabulary.wording and not WORDS.no_name.whole(name):
            yield Name(start, end, holds, LIKELY + LIKELY * (len(name) > 2) + LIKELY * (len(ends) > 1))


def _runs(vocabulary: Vocabulary, words: list[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        if _is_part(vocabulary, word):
            run.append(word)
        elif run:
            yield run
            run = []
    yield from [run] * bool(run)


def _noun_phrases(vocabulary: Vocabulary, text: str, words: list[Word]) -> Iterator[Name]:
    """Each run of nouns, and the proper names in it."""
    for run in _runs(vocabulary, words):
        for part in [run, *[run[1:]] * (run[0].verb and len(run) > 1)]:  # a verb may or may not belong to the name
            start, end = part[0].start, part[-1].end
            nouns = any(each.tag[0] not in "fmq" and each.text not in vocabulary.wording for each in part)
            coined = len(part) > 2 and all(len(each.text) == 1 and each.tag[0] not in "vm" for each in part[:2])
            if nouns and end - start > 1 and is_han(text[start:end]):
                yield Name(start, end, None, LIKELY if coined else POSSIBLE)
        for place, word in enumerate(run):
            if word.proper and len(word.text) > 1 and not (place and run[place - 1].proper):
                last = list(takewhile(lambda each: each.proper, run[place:]))[-1]
                yield Name(word.start, last.end, Holds.PLACE if word.tag == "ns" else None, LIKELY)
