"""A value found in a text, and the pattern rules that find one."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Generic, Literal, TypeVar

Kind = Literal["number", "money", "date", "time", "datetime", "phone", "email"]
Reader = TypeVar("Reader", bound=Callable[..., object])

TAKEN = "\0"  # stands for each character of a value that has been found, so that no later rule reads it again
HAN = "\u3400-\u9fff"
START, END = r"(?<![a-z0-9])", r"(?![a-z0-9])"  # `\b` sees no boundary between a Chinese and a Latin letter
# Places that one rule tries in one text. No answer to a form comes near it, and it bounds the cost of 1 1 1 1 1.
MOST_TRIES = 200
_HAN, _LATIN, _DIGIT = re.compile(f"[{HAN}]"), re.compile("[a-z]"), re.compile("[0-9]")


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    kind: Kind
    value: str
    unit: str = ""  # the folded measure word, noun or currency that goes with a number
    bare: bool = False  # a time that could as well be twelve hours earlier or later
    valid: bool = True  # false, with no value, for a clear attempt at something impossible, or only partly understood
    until: str = ""  # the last day, where one phrase means several: 明后两天


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of the words that fits."""
    return f"(?:{'|'.join(re.escape(word) for word in sorted(words, key=lambda word: (-len(word), word)))})"


def mask(text: str, found: Iterable[Found]) -> str:
    pieces, position = [], 0
    for each in found:
        pieces += [text[position : each.start], TAKEN * (each.end - each.start)]
        position = each.end
    return "".join([*pieces, text[position:]])


@dataclass
class Rule(Generic[Reader]):
    source: str
    read: Reader

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        # Compiled at first use: most programs that import this package never read a date.
        return re.compile(self.source, re.ASCII)


class Rules(Generic[Reader]):
    """Patterns, each with the function that reads its matches.

    They run only on text in their own script or, to save more time, on text with something that they all need.
    """

    def __init__(self, script: Literal["han", "latin", "digits"], needs: str = "") -> None:
        self._needed = re.compile(needs) if needs else {"han": _HAN, "latin": _LATIN, "digits": _DIGIT}[script]
        self._rules: list[Rule[Reader]] = []

    def on(self, *patterns: str) -> Callable[[Reader], Reader]:
        def register(read: Reader) -> Reader:
            self._rules += [Rule(pattern, read) for pattern in patterns]
            return read

        return register

    def matches(self, text: str) -> Iterator[tuple[re.Match[str], Reader]]:
        if self._needed.search(text):
            for rule in self._rules:
                for match in islice(rule.pattern.finditer(text), MOST_TRIES):
                    yield match, rule.read


def span_of(match: re.Match[str]) -> tuple[int, int]:
    """What a match covers. A group named `it` leaves out words that are only evidence, such as "at" in "at 3"."""
    return match.span("it" if "it" in match.re.groupindex else 0)


def leftmost_longest(text: str, *tables: Rules[Reader]) -> list[tuple[re.Match[str], Reader]]:
    """Every match of the rules, in the order in which they should be tried."""
    matches = [each for table in tables for each in table.matches(text)]
    return sorted(matches, key=lambda each: (span_of(each[0])[0], -span_of(each[0])[1]))
