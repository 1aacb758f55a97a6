"""What the denylist's rules share. Everything here works on folded text.

Every repeat in a rule is bounded or possessive, so the time taken grows only in step with the text.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from slots.words import WordFiles, any_of

WORDS = WordFiles(Path(__file__).with_name("words"))
rule = WORDS.rule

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
def _backwards(names: tuple[str, ...], repeat: str) -> re.Pattern[str]:
    return re.compile(rf"(?:[ :=]{{0,3}}+{any_of(word[::-1] for word in WORDS.items(*names))}){repeat}")


def back_over(text: str, at: int, *names: str, once: bool = False) -> int:
    """Where the run of listed words that ends at `at` begins, or `at` when there is none."""
    found = _backwards(names, "" if once else "{1,12}+").match(text[max(0, at - _REACH) : at][::-1])
    return at - found.end() if found else at


def follows(text: str, at: int, *names: str) -> bool:
    """Whether a listed word comes just before `at`, perhaps with a link such as 是 or "is" between."""
    return any(back_over(text, end, *names, once=True) < end for end in {at, back_over(text, at, "links")})


def after_links(text: str, at: int) -> int:
    """Skips what joins a cue to its detail: 号码是, "number is", a colon."""
    found = rule(r"""(?: [\s:=#"'(【「.-]{0,4}+ {links} ){0,6}+ [\s:=#"'(【「-]{0,4}+""").match(text, at)
    return found.end() if found else at


def clause_end(text: str, at: int) -> int:
    """Where the phrase that begins at `at` ends: at punctuation, or at a word that opens the next thought."""
    limit = min(len(text), at + 60)
    found = rule(r"[,;!?。()█\n] | \.(?![a-z0-9]) | (?<![a-z0-9])\ (?![a-z0-9]) | {next_thought}").search(
        text, at, limit
    )
    return at + len(text[at : found.start() if found else limit].rstrip())
