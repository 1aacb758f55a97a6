"""Names of illnesses that neither the denylist's words nor their form give away, known by what they mean."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from understanding.meaning.encoder import Vectors
from understanding.meaning.likeness import WORDS, Space, contrasts

_NAME = r"""{has} (?!{has}) \ ?
    (?= (?P<name> (?:(?!{ends})[一-鿿]){2,6} | [a-z]{4,20} (?:\ (?!{ends})[a-z]{3,20})? )
        (?: \ ?(?:{ends}|[^\w\ ]|$) | (?<![a-z])\  ) )"""
_MOST_NAMES = 3  # of one message, which bounds the time
_PLAIN = 0.85  # below it, a flat tyre and rust score as high as most illnesses


class IllnessFinder:
    """A finder for `Denylist.with_finder`. A word alone is weak evidence, so two tests of it must agree."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._score = lru_cache(maxsize=256)(self._judge)  # the denylist reads a text again after each cut

    def __call__(self, folded: str) -> Iterator[tuple[int, int]]:
        for found in islice(WORDS.rule(_NAME).finditer(folded), _MOST_NAMES):
            if self._score(found["name"]) >= _PLAIN:
                yield found.span("name")

    @cached_property
    def _examples(self) -> tuple[Vectors, Vectors, Vectors]:
        """Illnesses, other words, and the weights that part them. Few messages need them."""
        ill, others = (self._space.known(WORDS.items(name)) for name in ("illnesses", "not_illnesses"))
        return ill, others, contrasts(np.concatenate([ill, others]), ill.sum(0), 0.5)

    def _judge(self, name: str) -> float:
        """About 1 for an illness, and 0 if the nearest example is none."""
        said, (ill, others, weights) = self._space.vector(name), self._examples
        return float(said @ weights) if (ill @ said).max() > (others @ said).max() else 0.0
