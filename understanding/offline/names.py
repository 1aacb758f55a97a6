"""Stretches that may be the name of a person, a group, a place or a thing, or a code, each typed by its shape."""

import re
from collections.abc import Iterator
from itertools import groupby, islice, pairwise, takewhile
from typing import NamedTuple

from understanding.offline import tagger
from understanding.offline.clauses import Mood
from understanding.offline.lexicon import HAN, WORDS, Phrases, is_han, stem
from understanding.offline.message import Message, Span, masked, runs
from understanding.offline.tagger import Word
from understanding.offline.vocabulary import Holds, Vocabulary

CLEAR, LIKELY, POSSIBLE = 2.0, 1.0, 0.0  # what a name's shape alone is worth
MOST = 32  # which bounds the time that reading takes
_LATIN = re.compile(rf"[^\W_{HAN}](?:[^\W_{HAN}]|['&.-](?=[^\W_{HAN}]))*|&")
_SHAPES: dict[str, tuple[Holds | None, float]] = {  # by entry of the word files
    "number_plate": (Holds.CODE, 4.0),
    "numbered_place": (Holds.PLACE, 3.0),
    "numbered_group": (Holds.GROUP, 3.0),
    "in_quotes": (None, CLEAR),
}


class Name(NamedTuple):
    start: int
    end: int
    holds: Holds | None  # None for a name of anything
    shape: float


def find_names(message: Message) -> list[Span]:
    """The names among the words that are still unread, each for the fields that hold its kind."""
    fields = [each for each in message.vocabulary.texts if each.holds is not Holds.ACCOUNT]
    unread = masked(
        message.unread,
        (each for each in message.spans if each.telling or WORDS.counted.whole(each.said)),
    )
    clauses = [each for each in message.open_clauses if each.mood is not Mood.INQUIRES and len(each.text) < 240]
    spans = []
    for clause, at, stop in ((each, *run) for each in clauses[:16] for run in runs(unread, each) if fields):
        text = message.text[at:stop]
        for name in (*_latin(message, at, text), *_by_pattern(text), *_chinese(message.vocabulary, text)):
            start, end = at + name.start, at + name.end
            if values := {each.key: message.original[start:end] for each in fields if name.holds in (None, each.holds)}:
                spans.append(Span(start, end, "text", values, clause, holds=name.holds, shape=name.shape))
    return spans[:MOST]


def _by_pattern(text: str) -> Iterator[Name]:
    for words, (holds, shape) in _SHAPES.items():
        yield from (Name(match.start(), match.end(), holds, shape) for match in getattr(WORDS, words).each(text))
    for match in WORDS.code.each(text):
        if not WORDS.measured.whole(match[0]) and not WORDS.measure.opens(text[match.end() :]):
            yield Name(*match.span(), Holds.CODE, CLEAR)


def _latin(message: Message, at: int, text: str) -> Iterator[Name]:
    """Runs of capitalised words, runs that begin with an unusual word, and what ends as places and groups do."""
    words = [_latin_word(message, at, match) for match in islice(_LATIN.finditer(text), 60)]
    names: list[Name] = []
    for place, word in enumerate(words):
        numbered = word.text.isdigit() and [each.tag for each in words[place + 1 : place + 2]] == ["capital"]
        if names and names[-1].end == word.start - 1 and _goes_on(message, words[place - 1], word, text):
            names[-1] = names[-1]._replace(end=word.end, shape=max(names[-1].shape, CLEAR * (word.tag == "capital")))
        elif (word.tag != "usual" and not (is_han(message.text) and len(word.text) == 1)) or numbered:
            names.append(Name(word.start, word.end, None, CLEAR * (word.tag == "capital")))
    yield from names
    for one, two in pairwise(names):  # "Bank of Leeds" may be one name or two
        if one.shape and two.shape and WORDS.name_joiner.whole(text[one.end : two.start]):
            yield Name(one.start, two.end, None, CLEAR + LIKELY / 2)
    for holds, phrases in ((Holds.PLACE, WORDS.english_place), (Holds.GROUP, WORDS.english_group)):
        for match in phrases.each(text):
            before = [each for each in words if each.end < match.start()][::-1][:2]
            if told := list(takewhile(lambda each: each.tag == "capital" or not _is_small(message, each), before)):
                yield Name(told[-1].start, match.end(), holds, CLEAR + LIKELY)


def _latin_word(message: Message, at: int, match: re.Match[str]) -> Word:
    """Tagged "usual", "unusual" or "capital". A capital that only opens a sentence, or shouts, does not count."""
    word, start = match[0], at + match.start()
    usual = WORDS.everyday.whole(word) or word.isdigit() or stem(word) in message.vocabulary.terms
    typed, opens = message.original[start : at + match.end()], message.text[:start].rstrip(" ")[-1:] in ".!?\n"
    if WORDS.honorific.whole(word) or word.split("'")[0] == "i" or (usual and (opens or typed.isupper())):
        return Word(*match.span(), word, "usual")
    return Word(*match.span(), word, "capital" if typed[0].isupper() else "usual" if usual else "unusual")


def _is_small(message: Message, word: Word) -> bool:
    return WORDS.small_word.whole(word.text) or stem(word.text) in message.vocabulary.task


def _goes_on(message: Message, last: Word, word: Word, text: str) -> bool:
    if is_han(message.text) and last.text[1:] and last.text.upper() + " " in message.original and word.tag == "capital":
        return False  # among Chinese words, initials before a name are a department's
    if text[last.end] != " " or word.tag == "capital":
        return text[last.end] == " " and (last.tag == "capital" or last.text.isdigit())
    if last.tag != "capital":
        return not _is_small(message, word) and stem(word.text) not in message.vocabulary.terms
    loosely = word.tag == "unusual" and not _is_small(message, word) and not message.vocabulary.holding(Holds.PERSON)
    return word.text.isdigit() or loosely


def _chinese(vocabulary: Vocabulary, text: str) -> Iterator[Name]:
    words = tagger.words(text) if is_han(text) else []
    for cue in WORDS.named.each(text) if words else ():
        end = WORDS.named_end.pattern.search(text, cue.end() + 1)
        yield Name(cue.end(), end.start() if end else len(text), None, CLEAR)
    edges, names = {each.start for each in words}, list[Name]()
    for run in (list(run) for part, run in groupby(words, lambda each: _is_part(vocabulary, each)) if part):
        names += _ending_in(text, run, WORDS.group_suffix, Holds.GROUP)
        edges.update(each.end for each in names if each.holds is Holds.GROUP)
        names += [*_ending_in(text, run, WORDS.place_suffix, Holds.PLACE), *_nouns(run)]
    for name in (*names, *_people(text, edges)):
        said = text[name.start : name.end]
        if len(said) > 1 and is_han(said) and said not in vocabulary.wording and not WORDS.no_name.whole(said):
            yield name


def name_goes_on(text: str, start: int, end: int) -> bool:
    """Whether this stretch is only the beginning of a Chinese name, as 李静 is of 李静怡."""
    rest = text[start : start + 6]
    if end - start != 2 or WORDS.after_a_name.opens(rest[2:]) or (rest[3:] and tagger.tag_of(rest[2:4])):
        return False
    return rest[1:2] == rest[2:3] or any((each.start, each.end) == (0, 3) for each in _people(rest, {0}))


def _people(text: str, edges: set[int]) -> Iterator[Name]:
    """A family name with a title, or with one or two more characters. `edges` are where words begin."""
    for match in WORDS.family_name.each(text):
        start, at = match.span()
        if WORDS.familiar.closes(text[:start]) and not text.startswith(match[0], at):  # 小王
            yield Name(start - 1, at, Holds.PERSON, (LIKELY + CLEAR) / 2)
        if title := WORDS.title.pattern.match(text, at):
            yield Name(start, title.end(), Holds.PERSON, CLEAR)
            continue
        given = "".join(takewhile(lambda char: is_han(char) and not WORDS.not_in_a_name.whole(char), text[at : at + 2]))
        straddling, following = text[at + 1 : at + 3], text[at + 2 : at + 4]
        if len(given) == 2 and len(straddling) == 2 and tagger.tag_of(straddling):  # the last one may begin a word
            follows = WORDS.not_in_a_name.opens(following) or (len(following) == 2 and tagger.tag_of(following))
            given = given if follows and not WORDS.outside_a_name.whole(straddling) else given[0]
        name = match[0] + given
        tags = [tag for part in (name, name[:2]) if len(match[0]) == 1 and (tag := tagger.tag_of(part))]
        shape = LIKELY if all(tag.startswith("nr") for tag in tags) else POSSIBLE
        if given and given[0] != match[0] and (start in edges or len(given) == 2 or text[start - 1] == match[0]):
            clear = (start in edges or len(given) == 1) and (not tags or (len(name) > 2 and tagger.is_a_name(name)))
            yield Name(start, at + len(given), Holds.PERSON, CLEAR if clear else shape)


def _is_part(vocabulary: Vocabulary, word: Word) -> bool:
    """Whether the word can be inside the name of a place, a group or a thing."""
    if WORDS.outside_a_name.whole(word.text) or (len(word.text) > 1 and word.text in vocabulary.names):
        return False
    adverb = word.tag == "d" and len(word.text) > 1  # the dictionary has some towns as such
    return word.text in "()-" or (word.text.isalnum() and (adverb or not word.grammatical))


def _ending_in(text: str, run: list[Word], suffixes: Phrases, holds: Holds) -> Iterator[Name]:
    """The run up to its last word that ends as the names of that kind do, or up to the number of a room."""
    ends = [each.end for each in run if suffixes.closes(each.text) and not WORDS.no_name.whole(each.text)]
    for word in run if holds is Holds.PLACE else ():
        room = WORDS.room_number.pattern.match(text, word.end) if is_han(word.text) else None
        if room and (word.end in ends or (len(room[0]) > 2 and room[0][0] != " ")):
            ends = [*(end for end in ends if end < room.end()), room.end()]
            break
    if ends[1:] and ends[0] == run[0].end and WORDS.ours.closes(text[: run[0].start]):
        run, ends = run[1:], ends[1:]  # 我们宿舍 only leads into the name
    if ends:
        # An organisation that follows a place is one name with it.
        ends[-1] = next((each.end for each in run if each.start == ends[-1] and each.tag in ("nt", "j")), ends[-1])
        # A verb ends what came before the name, unless the suffix follows soon, as in 更衣室.
        start = max(run[0].start, *(e.end * (e.end < ends[0] - 4 * e.verb) * (e.verb or e.grammatical) for e in run))
        yield Name(start, ends[-1], holds, LIKELY * (1 + (ends[-1] - start > 2) + (len(ends) > 1)))


def _nouns(run: list[Word]) -> Iterator[Name]:
    """The run itself, with and without a verb at its head, and the proper names in it."""
    run = run[:-1] if run[1:] and run[-1].verb and not run[-1].text[1:] and run[-2].text[1:] else run
    for part in [run, run[1:]] if run[0].verb and run[1:] else [run]:
        coined = len(part) > 2 and all(len(each.text) == 1 and each.tag[0] not in "vm" for each in part[:2])
        mixed = part[0].tag == "eng" and len(part) == 2 and part[1].tag[0] == "n"  # A4纸
        if any(each.tag[0] not in "fmq" for each in part):
            yield Name(part[0].start, part[-1].end, None, CLEAR if mixed else LIKELY * coined)
    for names in (list(names) for proper, names in groupby(run, lambda each: each.proper) if proper):
        town = len(names[0].text) > 1 and names[0].tag == "ns"
        yield Name(names[0].start, names[-1].end, Holds.PLACE if town else None, LIKELY + 1.5 * (town and names == run))
