"""How alike a message is to each of some subjects, by what it means and by its words together."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from slots.words import WordFiles
from understanding.matching.likeness import Subjects, by_words
from understanding.meaning.encoder import Encoder, Vectors

WORDS = WordFiles(Path(__file__).with_name("words.toml"))
# The shares of a score: the nearest wording, all wordings with the hint, what tells subjects apart, and shared words.
_NEAREST, _MIDDLE, _CONTRAST, _WORDS = 0.23, 0.23, 0.3, 0.24
_HINT, _RIDGE = 0.5, 0.3
_MOST_KEPT = 20_000  # vectors of forms' wordings, so that editing a form costs only its new ones


class Space:
    """An encoder's vectors, and those of the subjects that it has been asked about."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._neutral = _unit(encoder.encode(WORDS.items("neutral")).sum(0))
        self._kept: dict[str, Vectors] = {}
        self._learning = threading.Lock()
        self._prepared = lru_cache(maxsize=256)(self._prepare)
        self.vector = lru_cache(maxsize=32)(self._vector)  # the steps of one turn ask about the same words

    def vectors(self, texts: Sequence[str]) -> Vectors:
        plain = self._encoder.encode(texts)
        return _unit(plain - np.outer(plain @ self._neutral, self._neutral))

    def _vector(self, text: str) -> Vectors:
        return self.vectors([text])[0]

    def known(self, texts: Sequence[str]) -> Vectors:
        """The vectors of wordings that will be needed again."""
        with self._learning:  # users who come at once would each encode the same wordings
            if len(self._kept) > _MOST_KEPT:
                self._kept.clear()
            if new := sorted(set(texts) - self._kept.keys(), key=len):  # texts of one length waste least of a batch
                self._kept.update(zip(new, self.vectors(new), strict=True))
            return np.array([self._kept[text] for text in texts])

    def scores(self, subjects: Subjects, text: str) -> list[float]:
        """For each subject, from about 0 to 1."""
        said, (groups, summary) = self.vector(text), self._prepared(subjects)
        nearest = np.array([(group @ said).max() for group in groups])
        return list(map(float, _NEAREST * nearest + summary @ said + _WORDS * np.array(by_words(subjects, text))))

    def _prepare(self, subjects: Subjects) -> tuple[list[Vectors], Vectors]:
        sizes = [len(group) for group in subjects.wordings]
        wordings = self.known([wording for group in subjects.wordings for wording in group])
        groups = np.split(wordings, np.cumsum(sizes)[:-1])
        sums = np.array([group.sum(0) for group in groups])
        middles = _unit(sums + _HINT * self.known(subjects.hints) if subjects.hints else sums)
        return groups, _MIDDLE * middles + _CONTRAST * contrasts(wordings, sums, _RIDGE)


def contrasts(wordings: Vectors, sums: Vectors, ridge: float) -> Vectors:
    """For each sum of one subject's wordings, the weights of what it has and the others lack: a ridge regression."""
    spread = wordings.T @ wordings + ridge * np.eye(wordings.shape[1])
    return np.linalg.solve(spread, sums.T).T.astype(np.float32)


def _unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
