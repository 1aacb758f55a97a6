"""The words of both languages, loaded from `words/` and matched against folded text."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from pathlib import Path

from slots.words import WordFiles

HAN = "\u3400-\u9fff"
REACH = 48  # how far from a value its cue may stand
FILES = WordFiles(Path(__file__).with_name("words"))
_HAN = re.compile(f"[{HAN}]")
_UNITS = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:'[a-z]+)?")
_ENDING = re.compile(r"(?<=\w{3})(?:[ey]?'s|ies?|y?ing|y?ed|es|ly|y?(?<!s)s|e|y)$")


class Phrases:
    """One entry of the word files, in both languages at once, since people mix them."""

    def __init__(self, name: str) -> None:
        # "can" is no word of "can't", nor "a" of "a4".
        self.source = rf"(?!(?<=[0-9'])[a-z]){FILES.source(name)}(?!(?<=[a-z])(?:[0-9]|'[a-z]))"

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)

    @cached_property
    def _closing(self) -> re.Pattern[str]:
        return re.compile(self.source + r"\s{0,3}$")

    def within(self, text: str) -> re.Match[str] | None:
        return self.pattern.search(text)

    def each(self, text: str) -> Iterator[re.Match[str]]:
        return self.pattern.finditer(text)

    def opens(self, text: str) -> re.Match[str] | None:
        return self.pattern.match(text, len(text) - len(text.lstrip()))

    def closes(self, text: str) -> re.Match[str] | None:
        return self._closing.search(text, max(0, len(text) - REACH))

    def whole(self, text: str) -> bool:
        return bool(self.pattern.fullmatch(text.strip()))

    def without(self, text: str) -> str:
        return self.pattern.sub(" ", text)


class _Lexicon:
    def __getattr__(self, name: str) -> Phrases:
        self.__dict__[name] = phrases = Phrases(name)
        return phrases


WORDS = _Lexicon()


@cache
def _equivalents() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for group in map(FILES.items, FILES.names("same")):
        for spelling in group:
            found.setdefault(spelling, []).extend(each.removeprefix("+") for each in group if each != spelling)
    return found


def equivalents(spelling: str) -> list[str]:
    """The other ways to say the same thing."""
    return _equivalents().get(spelling, [])


def is_han(text: str) -> bool:
    return bool(_HAN.search(text))


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    root = _ENDING.sub("", word)
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] and root[-1].isalpha() else root


def terms(text: str) -> list[str]:
    """The text's Chinese characters and the stems of its other words."""
    return [stem(unit) for unit in _UNITS.findall(text)]


def content(text: str) -> list[str]:
    """The terms that carry meaning, among the first few dozen."""
    return terms(WORDS.filler.without(text[: 4 * REACH]))


def weight(found: list[str]) -> int:
    """A length that is fair to both languages: a word counts as two Chinese characters."""
    return sum(1 if is_han(term) else 2 for term in found)
