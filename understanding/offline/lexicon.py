"""The words of both languages, loaded from `words/` and matched against folded text."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any

HAN = "\u3400-\u9fff"
WORD_START, WORD_END = r"(?<![a-z0-9'])", r"(?![a-z0-9]|'[a-z])"
REACH = 48  # how far before a value its cue may begin
_UNITS = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:'[a-z]+)?")
_ENDING = re.compile(r"(?<=\w{3})(?:[ey]?'s|ies?|y?ing|y?ed|es|ly|y?(?<!s)s|e|y)$")


@cache
def _book(language: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words" / f"{language}.toml").read_text("utf-8"))


def _listed(entry: str) -> list[str]:
    return re.split(r", |\n", entry.strip())


def _source(language: str, entry: str) -> str:
    """One expression for the entry's alternatives, the longest first."""
    joined = "|".join(sorted(_listed(entry), key=len, reverse=True))
    return re.sub(
        r"\{([a-z_]+)\}", lambda name: f"(?:{_source(language, _book(language)['phrases'][name[1]])})", joined
    )


class Phrases:
    """One entry of the word files, in both languages at once, since people mix them."""

    def __init__(self, name: str, table: str = "phrases") -> None:
        chinese, english = (_book(language)[table].get(name) for language in ("zh", "en"))
        sources = [_source("zh", chinese)] if chinese else []
        if english:
            sources.insert(0, f"{WORD_START}(?=[a-z0-9'&:])(?:{_source('en', english)}){WORD_END}")
        if not sources:
            raise KeyError(name)
        self.source = f"(?:{'|'.join(sources)})"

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
def ideas() -> dict[str, Phrases]:
    return {name: Phrases(name, "ideas") for name in _book("zh")["ideas"] | _book("en")["ideas"]}


@cache
def _equivalents() -> dict[str, list[str]]:
    groups = [_listed(entry) for language in ("zh", "en") for entry in _book(language)["same"]]
    found: dict[str, list[str]] = {}
    for group in groups:
        for spelling in (each for each in group if not each.startswith("+")):
            found.setdefault(spelling, []).extend(each.removeprefix("+") for each in group)
    return found


def equivalents(spelling: str) -> list[str]:
    """Expressions for the other ways to say the same thing."""
    return [other for other in _equivalents().get(spelling, []) if other != spelling]


def is_han(text: str) -> bool:
    return any("\u3400" <= char <= "\u9fff" for char in text)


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
