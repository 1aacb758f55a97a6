"""Long numbers as people group them: with spaces, dashes, dots, commas or line breaks between the digits."""

import re
from collections.abc import Iterable, Iterator

from slots.denylist.matching import rule
from slots.text import fold

GAP = r"[\s.,、。·•_/‐‑‒–—―−-]"
_WIDEST = 5  # characters between two groups
GAPS = rf"{GAP}{{0,{_WIDEST}}}+"
_DATE = r"(?:19|20)\d\d[-./]\d\d?[-./]\d\d?(?!\d)"
_MOBILE = r"1[3-9]\d(?:\d{8}|[ -]\d{4}[ -]\d{4})(?!\d)"
_ANOTHER_VALUE = re.compile(rf"(?<!\d)(?:{_DATE}|{_MOBILE})")
_NARROW = ("", " ", "-", "·")
_BETWEEN = re.compile(rf"({GAP}+)")
# A short group is a count or an hour, unless more groups follow it or it is set apart like the one before.
_MORE_GROUPS = rf"""
    (?: (?P<gap>{GAP}{{1,{_WIDEST}}}+) (?!{_DATE}|{_MOBILE}(?!{GAP}+\d{{3}}))
        (?: [\d*]{{3,15}}+ | \d\d (?={GAP}{{1,{_WIDEST}}}+\d{{2}}) ) (?!\ ?{{measures}}|:) ){{1,10}}+
    (?: (?P=gap) \d\d?+ (?!\ ?{{measures}}|[:./]\d) )? (?: {GAPS} [x×] (?![a-z0-9]) )?
"""


def end_of_groups(text: str, end: int) -> int:
    """Where a number really ends, of which the first groups end at `end`."""
    more = rule(_MORE_GROUPS).match(text, end) if text[end - 1 : end].isdigit() else None
    return more.end() if more else end


def patterns_like(examples: Iterable[str]) -> list[re.Pattern[str]]:
    """One pattern for each shape. Its group is the number, so that matches may overlap."""
    shapes = {tuple(_mark(char) for char in fold(example) if char.isalnum()) for example in examples} - {()}
    return [re.compile(f"(?<!{_edge(marks[0])})(?=({GAPS.join(marks)})(?!{_edge(marks[-1])}))") for marks in shapes]


def _mark(char: str) -> str:
    return r"\d" if char.isdigit() else "[a-z]" if char.isascii() else char


def _edge(mark: str) -> str:
    """What would make the number part of a longer one. Letters do not: ICBC6228… is a card number still."""
    return r"\d" if mark == r"\d" else "[a-z0-9]"


def shaped(text: str, patterns: list[re.Pattern[str]]) -> Iterator[tuple[int, int]]:
    if any(map(str.isdigit, text)):
        yield from (found.span(1) for pattern in patterns for found in pattern.finditer(text) if _is_one(found[1]))


def _is_one(written: str) -> bool:
    """Whether the groups are one number, and not a list of dates, phone numbers or counts."""
    pieces = _BETWEEN.split(written)
    groups, gaps = pieces[::2], pieces[1::2]
    if any(other[0] != written for other in _ANOTHER_VALUE.finditer(written)):
        return False
    if all(gap in _NARROW for gap in gaps):
        return True
    digits = [group for group in groups[:-1] if group.isdigit()]
    regular = all(len(group) >= 3 for group in digits) or len(set(map(len, groups))) == len(set(gaps)) == 1
    return regular and (len(groups[-1]) >= 3 or gaps[-2:] == [gaps[-1]] * 2)
