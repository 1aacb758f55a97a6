"""How alike two tickets' contexts are: shared values and shared wording, the rarer the weightier."""

import heapq
import math
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass

from memory.episodes.wording import TOKEN
from slots.spec import NUMERIC, FieldType, FormSpec, split_options
from slots.text import fold

ENOUGH = 0.25  # of the weight of a ticket's traits
MOST_TRAITS = 60  # each is a pass over all episodes
_PIECES = 24  # of one text
_CHINESE_PAIR = re.compile(r"(?=([\u3400-\u9fff]{2}))")
_WHOLE = NUMERIC | {FieldType.CHOICE, FieldType.BOOLEAN}


@dataclass(frozen=True)
class Trait:
    field: str  # empty for a piece of free text, which may stand in any field
    text: str


def _pieces(text: str) -> list[str]:
    """Pairs of Chinese characters, and other words by their beginnings, so that “jams” meets “jammed”."""
    folded = fold(text)
    words = [word[:4].removesuffix("s") if word.isalpha() else word for word in TOKEN.findall(folded) if len(word) > 1]
    return list(dict.fromkeys(filter(None, _CHINESE_PAIR.findall(folded) + words)))


def traits_of(form: FormSpec, values: Mapping[str, str], most: int | None = None) -> dict[Trait, float]:
    """Each with its share, so that a long text does not outweigh all else. Dates and contacts say nothing of a case."""
    traits: dict[Trait, float] = {}
    for field in form.fields:
        value = values.get(field.key)
        if value is None or field.sources:
            continue
        if field.type is FieldType.TEXT:
            pieces = _pieces(value)[:most]
            traits |= {Trait("", piece): 2 / math.sqrt(len(pieces)) for piece in pieces}
        elif field.type is FieldType.MULTICHOICE:
            traits |= {Trait(field.key, fold(option)): 1 for option in split_options(field, value)}
        elif field.type in _WHOLE:
            traits[Trait(field.key, f"\n{fold(value)}\n")] = 1
    return traits


class Search:
    """Looks for one ticket's traits among `texts`: by episode, its folded values, each between two line breaks."""

    def __init__(self, form: FormSpec, values: Mapping[str, str], texts: Mapping[int, str]) -> None:
        self._weights: dict[Trait, float] = {}
        self._rough = dict.fromkeys(texts, 0.0)
        traits = traits_of(form, values, _PIECES)
        for trait in heapq.nlargest(MOST_TRAITS, traits, traits.__getitem__):
            needle = trait.text
            having = [episode for episode, text in texts.items() if needle in text]
            rarity = math.log(0.1 + (len(texts) + 1) / len(having)) if having else 1
            self._weights[trait] = weight = traits[trait] * rarity
            for episode in having:
                self._rough[episode] += weight

    def shortlist(self, count: int, among: Container[int] | None = None) -> list[int]:
        """The likeliest episodes, the newest first among equals. A text does not say which field a value is in."""
        least = ENOUGH * sum(self._weights.values())
        scored = [
            (score, episode)
            for episode, score in self._rough.items()
            if score and score >= least and (among is None or episode in among)
        ]
        return [episode for _, episode in heapq.nlargest(count, scored)]

    def likeness(self, form: FormSpec, values: Mapping[str, str]) -> float:
        """From 0 to 1."""
        theirs = traits_of(form, values)
        return sum(weight for trait, weight in self._weights.items() if trait in theirs) / sum(self._weights.values())
