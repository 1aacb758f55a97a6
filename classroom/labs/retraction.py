"""Retraction: three kinds of memory over the same records. All three are small rules, and use no model."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from slots.text import fold
from slots.values.numerals import SMALL_ZH, small


@dataclass(frozen=True)
class Record:
    number: int
    text: str
    place: str = ""  # where it puts the key
    retracts: int | None = None  # a record's number, or 0 if there is no such record
    leaves: str = ""  # where it says that the key no longer is


def read(lines: Sequence[str], words: Mapping[str, str]) -> list[Record]:
    records: list[Record] = []
    for number, text in enumerate(lines, 1):
        folded = fold(text)
        if re.search(words["retracts"], folded):
            records.append(Record(number, text, retracts=_target(folded, records)))
        else:
            place, left = _places(folded, words) if re.search(words["subject"], folded) else (None, None)
            records.append(Record(number, text, text[place] if place else "", leaves=text[left] if left else ""))
    return records


def _places(text: str, words: Mapping[str, str]) -> tuple[slice | None, slice | None]:
    """Where in the text stand the place that the key is put in, and the place that it is not in."""
    place = left = None
    for clause in re.finditer(words["clause"], text):
        about_key = re.search(words["subject"], clause[0]) or re.match(words["goes_on"], clause[0])
        if not about_key or re.search(words["asks"], clause[0]):
            continue
        for name in ("leaves", "moves", "stays"):
            if found := re.compile(words[name] + words["place"]).search(text, *clause.span()):
                span = slice(*found.span("place"))
                place, left = (place, span) if name == "leaves" else (span, left)
                break
    return place, left


def _target(text: str, earlier: list[Record]) -> int:
    if named := re.search(rf"(?<=第){SMALL_ZH}|[0-9]{{1,6}}(?![0-9号])", text):
        number = small(named[0])
        return number if number <= len(earlier) else 0
    moves = [record for record in in_force(earlier) if record.place]
    return moves[-1].number if moves else 0


def in_force(records: Sequence[Record]) -> list[Record]:
    """Read from the end, so that a retraction which is itself retracted takes nothing back."""
    void: set[int | None] = set()
    for record in reversed(records):
        if record.number not in void:
            void.add(record.retracts)
    return [record for record in records if record.number not in void]


def by_state(records: Sequence[Record]) -> str:
    """Every version is kept, and the latest that is in force holds."""
    place = ""
    for record in in_force(records):
        place = record.place or ("" if _empties(record, place) else place)
    return place


def _empties(record: Record, place: str) -> bool:
    return bool(place) and fold(record.leaves) == fold(place)


def _grams(text: str) -> Counter[tuple[str, str]]:
    return Counter(pairwise(re.sub(r"\W+", " ", fold(text))))


def by_similarity(records: Sequence[Record], question: str) -> list[tuple[Record, float]]:
    """The records, most like the question first: by the cosine of their pairs of characters."""
    asked = _grams(question)

    def likeness(record: Record) -> float:
        grams = _grams(record.text)
        shared = sum(count * asked[gram] for gram, count in grams.items())
        return shared / (math.hypot(*grams.values()) * math.hypot(*asked.values()) or 1)

    return sorted(((record, likeness(record)) for record in records), key=lambda pair: -pair[1])


def by_summary(records: Sequence[Record]) -> list[tuple[Record, str]]:
    """The summary's place after each record that changed it. Being rewritten, it has none to go back to."""
    source, summaries = None, []
    for record in records:
        if record.place or (source and (record.retracts == source.number or _empties(record, source.place))):
            source = record if record.place else None
            summaries.append((record, record.place))
    return summaries
