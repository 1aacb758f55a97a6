"""Names of illnesses that neither the denylist's words nor their form give away, known by what they mean."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from understanding.meaning.likeness import WORDS, Space

_NAME = r"""{has} (?!{has}) \ ?
    (?= (?P<name> (?:(?!{ends})[一-鿿]){2,6} | [a-z]{4,20} (?:\ (?!{ends})[a-z]{3,20})? )
        (?: \ ?(?:{ends}|[^\w\ ]|$) | (?<![a-z])\  ) )"""
_MOST_NAMES = 3  # of one message, which bounds the time
_PLAIN = 0.85  # below it, a flat tyre and rust score as high as most illnesses


class IllnessFinder:
    """A finder for `Denylist.with_finder`. A word alone is weak evidence, so two tests of it must agree."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._ill, self._others = (space.known(WORDS.items(name)) for name in ("illnesses", "not_illnesses"))
        both = np.concatenate([self._ill, self._others])
        self._weights = np.linalg.solve(both.T @ both + 0.5 * np.eye(both.shape[1]), self._ill.sum(0))
        self._score = lru_cache(maxsize=256)(self._judge)  # the denylist reads a text again after each cut

    def __call__(self, folded: str) -> Iterator[tuple[int, int]]:
        for found in islice(WORDS.rule(_NAME).finditer(folded), _MOST_NAMES):
            if self._score(found["name"]) >= _PLAIN:
                yield found.span("name")

    def _judge(self, name: str) -> float:
        """About 1 for an illness by ridge regression, and 0 if the nearest example is none."""
        said = self._space.vector(name)
        return float(said @ self._weights) if (self._ill @ said).max() > (self._others @ said).max() else 0.0
