"""Which ticket is meant: by its number, by its position, or by its values."""

import datetime as dt
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from slots.spec import TEMPORAL, FormSpec
from slots.text import fold
from slots.values import find_values
from slots.words import WordFiles

WORDS = WordFiles(Path(__file__).with_name("words.toml"))
_NUMBER = re.compile(r"(?:(?:工单号?|ticket|request) ?)?(?<![a-z0-9])(t-[a-z0-9]{5,7})(?![a-z0-9]) ?的?")
_COUNTS = ("一二三四五六七八九十", ("first", "second", "third", "fourth", "fifth"), " 两")
_TOKEN = re.compile(r"[a-z]{3,}|[a-z]+\d+|\d+|(?=([\u4e00-\u9fff]{2}))")


@dataclass(frozen=True)
class Reference:
    words: str = ""  # what may describe the ticket by its values
    number: str = ""
    position: int | None = None  # 0 is the first, and -1 the latest
    pointed: bool = False  # 明天那个, "the Friday one"
    named: bool = False  # it has a word for a ticket, so it is no option or field
    span: tuple[int, int] = (0, 0)  # the part of the text that does the pointing

    @property
    def explicit(self) -> bool:
        return bool(self.number) or self.position is not None or self.pointed


def with_task_marked(form: FormSpec, text: str) -> str:
    """The folded text, of the same length, with "§" over each name of the form's task."""
    folded = fold(text)
    options = {fold(option.value) for field in form.fields for option in field.options}  # these tell tickets apart
    for name in sorted(set(map(fold, (form.title, *form.triggers))) - options, key=len, reverse=True):
        folded = folded.replace(name, "§" * len(name))
    return folded


def number_in(marked: str) -> Reference | None:
    found = _NUMBER.search(marked)
    return found and Reference(number=found[1].upper(), named=True, span=found.span())


def reference_in(marked: str, start: int, end: int) -> Reference:
    """The reference in this part of a text that `with_task_marked` gave."""
    if numbered := number_in(marked):
        return numbered
    words, named = marked[start:end], bool(WORDS.pattern("noun").search(marked, start, end))
    ordinals = (pattern.search(marked, start, end) for pattern in WORDS.patterns("ordinal"))
    positions = [(found, _count(found["n"]) - 1) for found in ordinals if found]
    for name, position in (("latest", -1), ("earliest", 0)):
        positions += [(found, position) for found in WORDS.pattern(name).finditer(marked, start, end)]
    for found, position in positions:
        noun = WORDS.rule(r"\ ?{noun}?的?").match(marked, found.end(), end)
        return Reference(words, position=position, named=named, span=(found.start(), (noun or found).end()))
    if pointer := WORDS.pattern("pointer").search(marked, start, end):
        return Reference(words, pointed=True, named=named, span=(start, pointer.end()))
    return Reference(words, named=named)


def telling_words(folded: str) -> str:
    """The text, less the words that could be said of any ticket."""
    return WORDS.pattern("common").sub(" ", folded)


def _count(word: str) -> int:
    return (
        int(word) if word.isdigit() else next(list(names).index(word) + 1 for names in _COUNTS if word in list(names))
    )


def _tokens(folded: str) -> set[str]:
    """Whole Latin words and numbers, and pairs of Chinese characters. "b204" also counts as "204"."""
    return {found[1] or found[0] for found in _TOKEN.finditer(folded)} | set(re.findall(r"\d+", folded))


def best_fits(form: FormSpec, words: str, tickets: Sequence[Mapping[str, str]], now: dt.datetime) -> list[int] | None:
    """The places of the tickets whose values the words fit best, or None if the words describe nothing.

    A ticket's mapping may hold the day of its submission under the key "", since 昨天那个 can mean that.
    """
    moments = [found for found in find_values(words, now) if found.valid and found.kind in TEMPORAL]
    for found in moments:
        words = words[: found.start] + " " * (found.end - found.start) + words[found.end :]
    said = _tokens(telling_words(words))
    parts = {part for found in moments for part in found.value.split()}
    held = [_described(form, values) for values in tickets]
    known = said & set().union(*(tokens for tokens, _ in held))
    # A day or a number that a ticket lacks rules it out. Other words may be about anything.
    needed = {token for token in said if token.isdigit()}
    days = {part for part in parts if "-" in part}
    if not (known or needed or parts):
        return None
    scores = [
        len(known & tokens) + len(parts & times) if needed <= tokens and (not days or days & times) else 0
        for tokens, times in held
    ]
    return [place for place, score in enumerate(scores) if score and score == max(scores)]


def _described(form: FormSpec, values: Mapping[str, str]) -> tuple[set[str], set[str]]:
    """A ticket's words, and its days and times. An afternoon time also counts as people say it, without "pm"."""
    tokens: set[str] = set()
    times: set[str] = set()
    for key, value in values.items():
        spec = form.by_key.get(key)
        if spec is None or spec.type in TEMPORAL:
            times |= set(value.split())
            continue
        synonyms = [word for option in spec.options if option.value in value for word in option.synonyms]
        tokens |= _tokens(fold(" ".join([value, *synonyms])))
    return tokens, times | {f"{int(time[:2]) % 12:02}{time[2:]}" for time in times if ":" in time}
