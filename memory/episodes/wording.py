"""When two steps are the same, and where a step quotes a user."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from slots.text import CUT, fold

QUOTE = 6  # Chinese characters or words in a row. Fewer are shared by chance: both sides say 重启路由器.
_DIGITS = 7  # the shortest phone number
TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
_NUMBER = re.compile(r"\d(?:[ ()-]{0,2}\d)+")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def key_of(step: str) -> str:
    """The same whatever the letter case, width, script, spaces and final stop."""
    return _digest("".join(fold(step).split()).rstrip(".。;,!"))


def signature_of(steps: Iterable[str]) -> str:
    keys = "".join(map(key_of, steps))
    return keys and _digest(keys)


def whole(words: str) -> re.Pattern[str]:
    """Finds these words in folded text, but not inside a longer Latin word or number."""
    edge = "(?:(?<![a-z0-9])|(?![a-z0-9]))"
    return re.compile(edge + re.escape(fold(words)) + edge)


def _runs(text: str) -> Iterator[tuple[tuple[str, ...], range]]:
    tokens = list(TOKEN.finditer(fold(text)))
    for start in range(len(tokens) - QUOTE + 1):
        run = tokens[start : start + QUOTE]
        yield tuple(token[0] for token in run), range(run[0].start(), run[-1].end())


def _numbers(text: str) -> Iterator[tuple[str, range]]:
    """Each long number by its last digits, which are the same with or without spaces and a country code."""
    for found in _NUMBER.finditer(fold(text)):
        if len(digits := re.sub(r"\D", "", found[0])) >= _DIGITS:
            yield digits[-_DIGITS:], range(*found.span())


@dataclass(frozen=True)
class Words:
    """What a user said that has to go: whole `values`, and quotes of `messages` that are not in what is `kept`."""

    values: tuple[str, ...] = ()
    messages: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()

    @cached_property
    def _pieces(self) -> set[object]:
        def pieces(texts: Iterable[str]) -> set[object]:
            return {piece for text in texts for piece, _ in (*_runs(text), *_numbers(text))}

        return pieces((*self.values, *self.messages)) - pieces(self.kept)

    def cut_from(self, text: str) -> str:
        places = {at for piece, span in (*_runs(text), *_numbers(text)) if piece in self._pieces for at in span}
        for value in self.values:
            places.update(at for found in whole(value).finditer(fold(text)) for at in range(*found.span()))
        stretches = groupby(enumerate(text), lambda pair: pair[0] in places)
        return "".join(CUT if gone else "".join(char for _, char in chars) for gone, chars in stretches)
