"""The shape of a table as people keep it: its headings, what they call each column, and which rows are no data.

Rows and columns count from 0, and every cell is trimmed text.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import zip_longest
from typing import NamedTuple

from slots.text import fold

Texts = Sequence[str]

BLANKS = frozenset({"", "-", "--", "—", "——", "/"})  # how people leave a cell empty
MOST_ABOVE = 50  # rows of titles and notes above the headings
_MOST_LEVELS = 3  # rows of headings
_SAMPLE = 30  # rows under the headings that show how wide the table is
_FIGURE = re.compile(r"\W*\d[\d\W]*(?:[年月日号时点分元万人名位个条次天件台][\d\W]*)*(?:[a-z]{1,8}\.?)?|\W*|#.+")
_TOTAL = re.compile(
    r"(?:[本当全]?[页月年周日季]度?|\d+月份?)?(?:[合总小共累]计|汇总|总数|总人数)(?:金额|人数|数量)?(?:\W.*|\d.*)?|共\d+.{1,3}"
    r"|(?:grand|sub-?)?totals?(?:[:(\d].*)?|sum:?"
)
_NOTE = re.compile(
    r"(?:[附备]?注|注意|(?:填表)?说明|notes?|remarks?):.*|[^\W\d]{0,8}(?:制表|填表|审核|签[字名章]).{0,3}:.*"
)
_SIGNED = re.compile(r"(?:prepared|checked|approved|signed)by.*")
_LABELLED = re.compile(r"[^\d:]{1,12}:.*")


class Merge(NamedTuple):
    """Cells that are shown as one. Both ends count."""

    top: int
    left: int
    bottom: int
    right: int


def squeezed(text: str) -> str:
    """Without case, spaces and line breaks, which people change to make a heading fit."""
    return "".join(fold(text[:200]).split())


def is_total(cells: Texts) -> bool:
    """A row such as 合计 or Total, with nothing but figures beside that word."""
    words = (text for text in map(squeezed, filter(None, cells)) if not _FIGURE.fullmatch(text))
    in_capitals = ("人民币", "大写")  # a sum of money may be spelled out beside it
    return bool(_TOTAL.fullmatch(next(words, ""))) and all(
        _TOTAL.fullmatch(word) or word.startswith(in_capitals) or word.endswith("整") for word in words
    )


def grand_total(row: Callable[[int], Texts], rows: int, sums: Collection[int]) -> int | None:
    """The only one of the `sums`, if it is among these rows and is no subtotal, which belongs in the middle."""
    if len(sums) != 1 or (only := min(sums)) not in range(rows):
        return None
    return None if any(re.search("小计|月|sub-?total", squeezed(cell)) for cell in row(only)) else only


def is_note(cells: Texts) -> bool:
    """A row such as 注：… or 制表人：…, or one of units in brackets, which is about the table and no part of it."""
    filled = [cell for cell in cells if cell]
    if len(filled) > 1 and all(cell[0] in "(（[" and cell[-1] in ")）]" for cell in filled):
        return True
    first = squeezed(filled[0]) if filled else ""
    if not (_NOTE.fullmatch(first) or _SIGNED.fullmatch(first)):
        return False
    return 2 * sum(bool(_LABELLED.fullmatch(squeezed(cell))) for cell in filled) >= len(filled) or len(filled) == 1


def _filled(cells: Texts) -> set[int]:
    return {place for place, cell in enumerate(cells) if cell}


def _is_wordy(cells: Texts) -> bool:
    """Whether the row could be headings: mostly words, and no line such as 单位：财务部  日期：3月."""
    texts = [squeezed(cell) for cell in cells if cell]
    figures = sum(bool(_FIGURE.fullmatch(text)) for text in texts)
    labelled = sum(bool(_LABELLED.fullmatch(text)) and not text.endswith(":") for text in texts)
    return 2 * figures < len(texts) and 2 * labelled < len(texts) and not is_note(cells)


def _splits(upper: Texts, lower: Texts, at: int, below: Sequence[Texts], merges: Sequence[Merge]) -> bool:
    """Whether `lower` holds the parts of headings in `upper`, which is row `at`."""
    above, under = _filled(upper), _filled(lower)
    if len(above) < 2 or not under or not _is_wordy(upper):
        return False
    if any(merge.top <= at < merge.bottom and merge.left in above for merge in merges):
        return True
    grouped = any(place - 1 in above & under for place in under - above)
    recurs = any(cell and cell == other for row in below for cell, other in zip(lower, row, strict=False))
    return grouped and _is_wordy(lower) and not recurs


def heading_rows(rows: Sequence[Texts], merges: Sequence[Merge] = (), wanted: Collection[str] = ()) -> range:
    """The one to three rows of headings, or no row. One that has some of the `wanted` headings is preferred."""
    sample = rows[: MOST_ABOVE + _SAMPLE]
    sought = set(map(squeezed, wanted))
    merges = [merge for merge in merges if merge.top < len(sample)]
    widths = sorted(len(_filled(row)) for row in sample if any(row))
    if not widths:
        return range(0)
    # Titles are narrow. A few rows may be wider than the headings, with notes in columns that have none.
    least = max(min(2, widths[-1]), 0.6 * widths[len(widths) * 3 // 4])

    def fit(at: int) -> tuple[int, bool]:
        wide = len(_filled(rows[at])) >= least
        hits = len(sought.intersection(map(squeezed, rows[at])))
        # Alone in a row above a wide table, a wanted word is a title.
        return hits * (len(_filled(rows[at])) > 1 or widths[len(widths) // 2] == 1), wide and _is_wordy(rows[at])

    first = last = max(range(min(len(rows), MOST_ABOVE)), key=fit)
    if not any(fit(first)):
        return range(0)

    def splits(at: int) -> bool:
        return _splits(rows[at], rows[at + 1], at, rows[at + 2 : at + _SAMPLE], merges)

    def goes_on(at: int) -> bool:
        """Under a full row of headings, a full row is data. Parts of headings leave the other columns empty."""
        spans = any(merge.top == at and merge.right > merge.left for merge in merges)
        only_empty = any(merge.top <= at < merge.bottom for merge in merges) and not any(rows[at + 1])
        return only_empty or (splits(at) and (bool(_filled(rows[at]) - _filled(rows[at + 1])) or spans))

    while first > 0 and last - first + 1 < _MOST_LEVELS and splits(first - 1):
        first -= 1
    while last + 1 < len(rows) and last - first + 1 < _MOST_LEVELS and goes_on(last):
        last += 1
    return range(first, last + 1)


def heading_paths(levels: Sequence[Texts]) -> list[tuple[str, ...]]:
    """For each column, its headings from the top down. A heading over several columns is in each one's path."""
    paths: list[tuple[str, ...]] = []
    before: Texts = ()
    for column in zip_longest(*levels, fillvalue=""):
        own = next((level for level, cell in enumerate(column) if cell), 0)
        spanned = before[:own] if own < len(before) and any(before[own:]) else [""] * own
        before = [*spanned, *column[own:]]
        paths.append(tuple(dict.fromkeys(" ".join(cell.split()) for cell in before if cell)))
    return paths


def joined(path: Sequence[str]) -> str:
    """开始 over 日期 is 开始日期, and Start over Date is Start Date."""
    return " ".join(path) if all(part.isascii() for part in path) else "".join(path)


def heading_names(paths: Sequence[Sequence[str]]) -> list[str]:
    """Each column's lowest heading, or its whole path where another column has the same one."""
    lowest = Counter(squeezed(path[-1]) for path in paths if path)
    return ["" if not path else path[-1] if lowest[squeezed(path[-1])] == 1 else joined(path) for path in paths]


def numbered(names: Sequence[str]) -> list[str]:
    """The second 备注 becomes 备注 (2)."""
    seen: Counter[str] = Counter()
    found = []
    for name in names:
        seen[squeezed(name)] += 1
        found.append(f"{name} ({seen[squeezed(name)]})" if name and seen[squeezed(name)] > 1 else name)
    return found


def foot_of(row: Callable[[int], Texts], rows: int, sums: Collection[int] = ()) -> int:
    """Where the totals and notes under the data begin, else `rows`. `sums` are rows that are known to be totals."""
    foot, total = rows, grand_total(row, rows, sums)
    for at in reversed(range(rows)):
        filled = [cell for cell in row(at) if cell]
        if total is not None and at > total and len(filled) == 2 and _FIGURE.fullmatch(squeezed(filled[1])):
            continue  # such as a budget or a balance, under the grand total
        if at in sums or is_total(filled) or is_note(filled):
            foot = at
        elif len(filled) > 1 and not all(_LABELLED.fullmatch(squeezed(cell)) for cell in filled):
            break
    return foot
