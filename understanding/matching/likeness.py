"""How alike a message is to each of some subjects, and which of them it means, if any."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from slots.text import fold
from understanding.matching.features import FILLER, Features, features

MOST_OFFERED = 3
_COMMON, _HINT = 0.4, 0.25  # weights, beside that of a word which only one subject has
_NEAREST = 0.3  # the share of a score that goes by the subject's nearest wording; the rest goes by all of them


@dataclass(frozen=True, eq=False)
class Subjects:
    """What a message could be about, such as a form's FAQs. Keep the object: work done on it is cached by identity."""

    wordings: Sequence[Sequence[str]]  # of each subject
    hints: Sequence[str] = ()  # for each subject a text whose words count a little, such as an FAQ's answer
    common: Sequence[str] = ()  # words that fit every subject, such as the form's title

    def typed(self, text: str) -> int | None:
        """The subject of which the text is a wording, as when an offered button is pressed."""
        return self._numbers.get(_bare(text))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        pairs = [(_bare(wording), number) for number, group in enumerate(self.wordings) for wording in group]
        return {bare: number for bare, number in reversed(pairs) if bare}


def _bare(text: str) -> str:
    return "".join(fold(text).split()).strip('?.。!"')


@dataclass(frozen=True)
class Match:
    best: int | None = None  # the subject that is clearly meant
    close: tuple[int, ...] = ()  # those worth offering, the likeliest first; beside a best, those just behind it
    sure: bool = False  # the message is all but a wording of the best


@dataclass(frozen=True)
class Matcher:
    """A way to score subjects, with the scores at which it may be believed."""

    scores: Callable[[Subjects, str], Sequence[float]]
    offers: float
    takes: float
    lead: float  # over the second, without which both are offered
    sure: float = math.inf

    def match(self, subjects: Subjects, text: str) -> Match:
        if not subjects.wordings:
            return Match()
        if (typed := subjects.typed(text)) is not None:
            return Match(typed, sure=True)
        scores = self.scores(subjects, text)
        order = sorted(range(len(scores)), key=lambda number: -scores[number])[:MOST_OFFERED]
        first, second = [*(scores[number] for number in order), 0.0][:2]
        if first >= self.takes and first - second >= self.lead:
            behind = [number for number in order[1:] if scores[number] >= max(self.offers, first - 3 * self.lead)]
            return Match(order[0], tuple(behind), sure=first >= self.sure)
        return Match(close=tuple(number for number in order if scores[number] >= self.offers))


def by_words(subjects: Subjects, text: str) -> list[float]:
    """For each subject, from 0 to 1: the cosine of shared features, in which the rare ones weigh most."""
    return _index(subjects).scores(features(text))


class _Index:
    def __init__(self, subjects: Subjects) -> None:
        known = [[features(wording) for wording in group] for group in subjects.wordings]
        having = Counter(name for group in known for name in set().union(*group))
        total = len(known) + 1
        self._weights = {name: math.log(1 + total / count, 1 + total) for name, count in having.items()}
        self._common = {name for text in subjects.common for name in features(text)}
        self._weights |= {name: _COMMON * self._weights.get(name, 1) for name in self._common}
        self._wordings = [[self._vector(each) for each in group] for group in known]
        self._middles = [_unit(_sum(group)) for group in self._wordings]
        for middle, hint in zip(self._middles, subjects.hints, strict=False):
            for name, value in self._vector(features(hint)).items():
                middle.setdefault(name, _HINT * value)

    def _vector(self, found: Features) -> dict[str, float]:
        return _unit({name: value * self._weights.get(name, 1) for name, value in found.items()})

    def scores(self, found: Features) -> list[float]:
        said = self._vector(found)
        # To name the task, in whatever phrasing, is not yet to ask anything about it.
        telling = {name for name in said if name not in self._common and not name.startswith(FILLER)}
        return [
            _NEAREST * max(_dot(said, each) for each in wordings) + (1 - _NEAREST) * _dot(said, middle)
            if wordings and not telling.isdisjoint(middle)
            else 0.0
            for wordings, middle in zip(self._wordings, self._middles, strict=True)
        ]


_index = lru_cache(maxsize=512)(_Index)


def _sum(vectors: Iterable[Features]) -> Features:
    total: dict[str, float] = defaultdict(float)
    for vector in vectors:
        for name, value in vector.items():
            total[name] += value
    return total


def _unit(vector: Features) -> dict[str, float]:
    length = math.hypot(*vector.values()) or 1
    return {name: value / length for name, value in vector.items()}


def _dot(one: Features, other: Features) -> float:
    return sum(one[name] * other[name] for name in one.keys() & other.keys())
