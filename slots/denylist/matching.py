"""Turns the word lists in words/ into patterns. Everything here works on folded text.

Every repeat in a rule is bounded or possessive, so the time taken grows only in step with the text.
"""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from slots.text import fold

_REACH = 80  # no lead-in is longer


class Finding(NamedTuple):
    """A denied detail from `detail` to `end`, whose cue words begin at `start`.

    It is `loose` when its end is a guess: the rest of a clause. `cue` is the place of the cue word, where only that
    gave the detail away, and `named` is where the detail ends, if words such as 晚期 trail it.
    """

    start: int
    detail: int
    end: int
    loose: bool = False
    cue: int | None = None
    named: int | None = None


@cache
def _lists() -> dict[str, list[str]]:
    files = sorted(Path(__file__).with_name("words").glob("*.toml"))
    lists = {name: text for file in files for name, text in tomllib.loads(file.read_text("utf-8")).items()}
    return {name: [word.strip() for word in re.split("[,\n]", text)] for name, text in lists.items()}


def words(*names: str) -> list[str]:
    return [word for name in names for word in _lists()[name] if word]


def _kind(char: str) -> str:
    """The characters that would make this one part of a longer word or number. Chinese has none."""
    return "[a-z]" if "a" <= char <= "z" else "[0-9]" if "0" <= char <= "9" else ""


def _branches(rests: Iterable[str], last: str, depth: int) -> str:
    by_first: dict[str, list[str]] = {}
    for rest in rests:
        by_first.setdefault(rest[:1], []).append(rest[1:])
    found = []
    for char in sorted(by_first, reverse=True):  # the word's end sorts last, so the longest word wins
        if not char:
            found.append(f"(?!{_kind(last)})" if _kind(last) else "")
            continue
        # The test for a word's start follows its first letter, which lets `re` skip ahead to likely places.
        starts = f"(?<!{_kind(char)}.)" if depth == 0 and _kind(char) else ""
        literal = r"[\s-]{1,3}" if char == " " else re.escape(char)
        found.append(literal + starts + _branches(by_first[char], char, depth + 1))
    return found[0] if len(found) == 1 else f"(?:{'|'.join(found)})"


def any_of(listed: Iterable[str]) -> str:
    """A pattern for the longest of these words. Latin words match whole, and a space also matches a hyphen."""
    folded = {" ".join(fold(word).split()) for word in listed} - {""}
    # One test of the first character spares trying hundreds of branches at each place where no word begins.
    firsts = "".join(map(re.escape, sorted({word[0] for word in folded})))
    return f"(?:(?=[{firsts}]){_branches(folded, '', 0)})" if folded else "(?!)"


@cache
def rule(template: str) -> re.Pattern[str]:
    """A verbose pattern in which `@name` stands for any word of that list. Compiled when first needed."""
    return re.compile(re.sub(r"@([a-z_]+)", lambda name: any_of(words(name[1])), template), re.VERBOSE)


@cache
def _backwards(names: tuple[str, ...], repeat: str) -> re.Pattern[str]:
    return re.compile(rf"(?:[ :=]{{0,3}}+{any_of(word[::-1] for word in words(*names))}){repeat}")


def back_over(text: str, at: int, *names: str, once: bool = False) -> int:
    """Where the run of listed words that ends at `at` begins, or `at` when there is none."""
    found = _backwards(names, "" if once else "{1,12}+").match(text[max(0, at - _REACH) : at][::-1])
    return at - found.end() if found else at


def follows(text: str, at: int, *names: str) -> bool:
    """Whether a listed word comes just before `at`, perhaps with a link such as 是 or "is" between."""
    return any(back_over(text, end, *names, once=True) < end for end in {at, back_over(text, at, "links")})


def after_links(text: str, at: int) -> int:
    """Skips what joins a cue to its detail: 号码是, "number is", a colon."""
    found = rule(r"""(?: [\s:=#"'(【「.-]{0,4}+ @links ){0,6}+ [\s:=#"'(【「-]{0,4}+""").match(text, at)
    return found.end() if found else at


def clause_end(text: str, at: int) -> int:
    """Where the phrase that begins at `at` ends: at punctuation, or at a word that opens the next thought."""
    limit = min(len(text), at + 60)
    found = rule(r"[,;!?。()█\n] | \.(?![a-z0-9]) | (?<![a-z0-9])\ (?![a-z0-9]) | @next_thought").search(
        text, at, limit
    )
    return at + len(text[at : found.start() if found else limit].rstrip())
