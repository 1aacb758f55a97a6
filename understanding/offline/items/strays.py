"""Things in a list that are no option. Each is asked about as a typo or refused aloud, and none just vanishes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from slots.lines import UNSAID, one_of
from slots.spec import FieldSpec, FieldType
from slots.values import Found
from slots.values.items import WORDS as ITEM_WORDS
from slots.values.items import Thing
from understanding.offline import tagger
from understanding.offline.clauses import Mood
from understanding.offline.items.cues import Line, clause_at
from understanding.offline.items.spare import names_more
from understanding.offline.lexicon import WORDS, content, is_han, weight
from understanding.offline.message import NUMBERS, Message, Stretch, inside, overlap
from understanding.offline.typos import likely_options

_LONGEST = 8  # characters of a thing's name, a word counting as two


@dataclass(frozen=True)
class Piece:
    """The words between two commas or "and"s."""

    start: int
    end: int
    number: Found | None = None


def strays(message: Message, spec: FieldSpec, lines: list[Line], spare: list[Found]) -> tuple[list[Line], list[Piece]]:
    """The lines that were misspelt, and the things that are not on offer."""
    misspelt, unknown, asked = [], [], spec.key in message.context.asked
    beside: list[Stretch] = list(lines)
    for piece in _pieces(message, lines, spare):
        clause, number = clause_at(message, piece.start), piece.number
        if not clause or clause.mood is Mood.INQUIRES or (number and not names_more(message, number, piece)):
            continue
        labelled = any(spec.key not in each.keys for each in message.labels_in(clause))
        if labelled or ITEM_WORDS.pattern("together").search(message.folded(piece)):
            continue
        gaps = [message.text[min(each.end, piece.end) : max(each.start, piece.start)] for each in beside]
        near = any(len(content(ITEM_WORDS.pattern("joins").sub(" ", gap))) <= 4 for gap in gaps)
        counted = number is not None and (asked or (near and bool(number.unit or spec.amounts)))
        listed = number is None and _is_listed(message, piece, gaps)
        near_miss = counted or listed or asked or (number and number.unit and not message.writing)
        if near_miss and (options := likely_options(spec, message.folded(piece), asked=False)):
            value = number.value if number else "1" if WORDS.one_thing.opens(message.folded(piece)) else UNSAID
            misspelt.append(Line(Thing(piece.start, piece.end, one_of(options)), piece.start, piece.end, value))
        elif counted or listed:
            unknown.append(piece)
        beside += [piece] * bool(counted or listed)
    return misspelt, unknown


def _pieces(message: Message, lines: list[Line], spare: list[Found]) -> Iterator[Piece]:
    """Those that hold no line and no other field's value. A number is never cut."""
    joins = [Piece(*each.span()) for each in ITEM_WORDS.pattern("joins").finditer(message.text)]
    joins = [each for each in joins if not any(inside(each, number) for number in spare)]
    values = [each for each in message.spans if not each.weak and (each.kind not in NUMBERS or each.counted)]
    taken: list[Stretch] = [*lines, *message.claims]
    for left, right in pairwise([Piece(0, 0), *joins, Piece(len(message.text), 0)]):
        text = message.text[left.end : right.start]
        piece = Piece(right.start - len(text.lstrip()), left.end + len(text.rstrip()))
        number = next((each for each in spare if inside(each, piece)), None)
        if text.strip() and not any(overlap(piece, each) for each in [*taken, *([] if number else values)]):
            yield Piece(piece.start, piece.end, number)


def _is_listed(message: Message, piece: Piece, gaps: list[str]) -> bool:
    """Whether it is a short noun beside a line. After a mere comma it may as well be the text for another field."""
    text, texts = message.folded(piece), message.vocabulary.of_type(FieldType.TEXT)
    writes = any(each.key not in message.context.values for each in texts)
    joined = any(
        WORDS.lists_things.whole(re.sub("^ ?,", "", gap)) or (gap.strip() == "," and not writes) for gap in gaps
    )
    if not joined or not 0 < weight(content(text)) <= _LONGEST:
        return False
    return all(each.tag == "n" for each in tagger.words(text)) if is_han(text) else bool(WORDS.one_thing.opens(text))
