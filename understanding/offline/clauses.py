"""A message's clauses, and whether each states, requests or asks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from slots.text import CUT
from understanding.offline.lexicon import HAN, WORDS, content, terms
from understanding.offline.vocabulary import Vocabulary

MAX_CLAUSES = 32  # the rest of a longer message is one clause, which bounds the time that reading takes
PICTURE = re.compile(r"[\u2600-\u27bf\U0001f300-\U0001faff]")
_BREAK = re.compile(
    rf"[,;!?。\n…|\t【】]+|\.(?:\.+|(?![a-z0-9]))|(?<=[{HAN}]) +(?=[{HAN}])|(?:^| )[-–—•*]+ |(?:{CUT})+"
    rf"|(?<=\w) +(?=[{HAN}]{{4}})"
    rf"|(?<=[^\W\d])(?: ?{PICTURE.pattern}\ufe0f?)+(?=.)"
)
_UNBROKEN = re.compile(r"\b(?:mrs?|ms|dr|st|prof|no(?=\. ?\d)|[a-z]\.[a-z])\.|^[a-z]\.")
_NOT_HAN = re.compile(f"[^{HAN}]")
_SPEECH = 24  # a longer run of Chinese without punctuation was dictated, and holds several clauses


class Mood(Enum):
    STATES = auto()
    REQUESTS = auto()  # a request put as a question, which gives its values
    SEEKS = auto()  # "is there…": gives what it looks for
    INQUIRES = auto()  # a real question, which gives none


@dataclass(frozen=True, eq=False)
class Clause:
    start: int
    end: int
    text: str  # folded
    mood: Mood
    marked: bool = False  # ends in a question mark
    cut: bool = False  # touches something that the denylist removed


def split(vocabulary: Vocabulary, text: str, whole: list[tuple[int, int]]) -> Iterator[Clause]:
    """The clauses of the folded text. No break falls inside one of the `whole` stretches."""
    shielded = text
    for start, end in [*whole, *(match.span() for match in _UNBROKEN.finditer(text))]:
        shielded = shielded[:start] + _NOT_HAN.sub("_", text[start:end]) + shielded[end:]
    position = 0
    for start, end in [*sorted(_breaks(shielded))[:MAX_CLAUSES], (len(text), len(text))]:
        piece = text[position:start]
        if said := piece.strip():
            first, marked = position + len(piece) - len(piece.lstrip()), "?" in text[start:end]
            cut = text.startswith(CUT, start) or text.endswith(CUT, 0, position)
            goes_on = bool(WORDS.open_request.closes(text[:first]))
            yield Clause(first, first + len(said), said, _mood(vocabulary, said[:300], marked, goes_on), marked, cut)
        position = max(position, end)


def _breaks(text: str) -> Iterator[tuple[int, int]]:
    yield from (match.span() for match in _BREAK.finditer(text))
    yield from (match.span() for match in WORDS.new_clause.each(text))
    yield from (match.span() for match in re.finditer(r" _{1,2}、", text))  # the numbers of a list in one line
    if text.count("/") > 2:  # a list, where fewer would be "A/B"
        yield from (match.span() for match in re.finditer("/", text))
    for run in re.finditer(rf"[^,;!?。\n]{{{_SPEECH},}}", text):
        starts = (run.start() + match.start() for match in WORDS.spoken_clause.each(run[0]))
        yield from ((start, start) for start in starts)


def _mood(vocabulary: Vocabulary, text: str, marked: bool, goes_on: bool) -> Mood:
    """`goes_on` says that the clause continues a request whose question mark is still to come."""
    wh = WORDS.wh.within(text)
    asks = wh or marked or WORDS.asks.within(text)
    if asks and WORDS.compares.within(text):
        return Mood.INQUIRES
    if WORDS.searches.within(text) or _looks_for_the_task(vocabulary, text):
        return Mood.SEEKS
    if wh and not WORDS.proposes.within(text[:30]):
        return Mood.INQUIRES
    if WORDS.inquires.within(text) and not WORDS.requests.within(text) and not WORDS.availability.within(text):
        return Mood.INQUIRES
    if not asks:
        return Mood.STATES
    if goes_on or WORDS.requests.within(text):
        return Mood.REQUESTS
    if WORDS.availability.within(text):
        return Mood.SEEKS
    # A bare "Friday?" or 那周五呢 proposes it.
    return Mood.INQUIRES if WORDS.asks.within(text.removesuffix("呢")) else Mood.REQUESTS


def _looks_for_the_task(vocabulary: Vocabulary, text: str) -> bool:
    """A question for the very thing that the form is about is a way to ask for the task."""
    if vocabulary.sought and vocabulary.sought in text:
        return bool(WORDS.wh.within(text))
    if which := WORDS.which.within(text):
        return bool(vocabulary.task.intersection(terms(text[which.end() :])[:2]))
    tells = WORDS.inquires.within(text) and not WORDS.wh.within(text)
    return bool(tells and vocabulary.task.intersection(content(text)[-1:]))
