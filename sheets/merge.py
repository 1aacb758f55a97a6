"""Which cells of a row staff changed, judged against the revision that the row was written at.

A cell is an edit if it differs from how we last saw it at that revision, and otherwise is not, however old. So an old
copy contributes its edits once and reverts nothing.

A cell that goes back to something it held before may be an undo, or a colleague's copy that never had the edit. The
rest of the save tells which: who saved it, and whether it still carries the other edits that came with this one. Where
that leaves doubt, the edit stays and the doubt is reported.
"""

import datetime as dt
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from sheets.cells import UNREADABLE, as_moment
from sheets.row import Column
from slots.values import parse_value

SEEN_A_CELL = 20
COMPANIONS = 8
# As a number, 12.30 is 12.3, so it may have been either day.
_LOST_ZERO = re.compile(r"\d{1,2}\.[123]")


class Source(NamedTuple):
    """The save that last changed a cell."""

    author: str = ""  # a digest; empty if unknown
    companions: Sequence[str] = ()  # digests of some other edits that it was the first to have


@dataclass(frozen=True)
class Save:
    """What a whole save shows about the copy that it was made from. All of it is digests."""

    author: str = ""
    carried: frozenset[str] = frozenset()  # every cell that differs from what we wrote
    fresh: tuple[str, ...] = ()  # those that no earlier save had


class _Back(Enum):
    UNDO = auto()
    OLD_COPY = auto()
    DOUBT = auto()


@dataclass(frozen=True)
class Kept:
    """What we know of one row at one revision. Cells are spelled, and by column key."""

    written: Mapping[str, str | None]  # absent: empty. None: forgotten, so that nothing can be told from that cell.
    seen: Mapping[str, Sequence[str]] = field(default_factory=dict)  # what staff made of a cell since, in order
    sources: Mapping[str, Source] = field(default_factory=dict)
    stamp: str = ""


@dataclass(frozen=True)
class Edit:
    key: str
    text: str  # empty for an emptied cell
    value: str | None  # parsed, for a field's cell that holds a value of the field
    replaced: str | None = None  # a newer value, which the person who edited had not seen


@dataclass(frozen=True)
class Merged:
    kept: Kept
    edits: tuple[Edit, ...]
    doubts: tuple[Edit, ...]  # not to be adopted


def survey(
    columns: Mapping[str, Column],
    rows: Iterable[tuple[Mapping[str, str], Kept]],
    author: str,
    now: dt.datetime,
    screen: Callable[[str], str] = str,
) -> Save:
    """Comes before `merge`. `rows` are the cells of every row that is not as we wrote it, with what we know of it."""
    carried, fresh = set(), []
    for cells, kept in rows:
        for key, text, history in _histories(cells, kept, screen):
            if not same(columns[key], text, history[0], now):
                carried.add(mark := digest(kept.stamp, key, text))
                if not any(same(columns[key], text, old, now) for old in history[1:]):
                    fresh.append(mark)
    return Save(author and digest(author), frozenset(carried), tuple(fresh))


def merge(
    columns: Mapping[str, Column],
    cells: Mapping[str, str],
    kept: Kept,
    current: Mapping[str, str],
    now: dt.datetime,
    screen: Callable[[str], str] = str,
    save: Save = Save(),
) -> Merged:
    """`cells` is the row as found, and `current` as the ticket would be written now. `screen` cuts out denied text."""
    seen, sources = dict(kept.seen), dict(kept.sources)
    edits, doubts = [], []
    for key, text, history in _histories(cells, kept, screen):
        column, latest, (*earlier, last) = columns[key], current.get(key, ""), history
        if same(column, text, last, now):
            continue
        differs = not same(column, latest, text, now)
        unseen = latest and differs and not same(column, latest, last, now)
        edit = Edit(key, text, parse(column, text, now), latest if unseen else None)
        source = sources.get(key, Source())
        back = _judge(source, save) if any(same(column, text, old, now) for old in earlier) else None
        if back in (None, _Back.UNDO):
            own = digest(kept.stamp, key, text)
            seen[key] = (*history[1:], text)[-SEEN_A_CELL:]
            sources[key] = Source(save.author, tuple(islice((mark for mark in save.fresh if mark != own), COMPANIONS)))
            edits.append(edit)
        elif back is _Back.DOUBT:
            if source.author == save.author:  # two people may share the name, so it must not decide the next save
                sources[key] = source._replace(author="")
            if differs:
                doubts.append(edit)
    return Merged(replace(kept, seen=seen, sources=sources), tuple(edits), tuple(doubts))


def _histories(
    cells: Mapping[str, str], kept: Kept, screen: Callable[[str], str]
) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Each cell's key and text, and all that it has held at this revision, beginning with what we wrote."""
    for key, found in cells.items():
        if (written := kept.written.get(key, "")) is not None:
            history = (written, *kept.seen.get(key, ()))
            yield key, found if found in history else screen(found), history


def _judge(source: Source, save: Save) -> _Back:
    """Why a cell that `source` changed has gone back in `save`."""
    descends = not save.carried.isdisjoint(source.companions)
    named = bool(source.author and save.author)
    if named and source.author != save.author:
        return _Back.OLD_COPY if source.companions and not descends else _Back.DOUBT
    # Colleagues may share an account, so the name decides only if the save shows nothing else.
    return _Back.UNDO if descends or (named and not source.companions and not save.fresh) else _Back.DOUBT


def digest(*texts: str, size: int = 6) -> str:
    return hashlib.blake2s("\0".join(texts).encode(errors="replace"), digest_size=size).hexdigest()


def same(column: Column, left: str, right: str, now: dt.datetime) -> bool:
    """Whether two spellings are one value."""
    if left == right:
        return True
    if not left or not right:
        return False
    value = parse(column, left, now)
    return (value is not None and value == parse(column, right, now)) or as_moment(left) == right


def parse(column: Column, text: str, now: dt.datetime) -> str | None:
    if column.field is None or text in ("", UNREADABLE) or is_ambiguous_day(column, text):
        return None
    return parse_value(column.field, text, now)


def is_ambiguous_day(column: Column, text: str) -> bool:
    return column.temporal and _LOST_ZERO.fullmatch(text) is not None
