"""Which cells of a row staff changed, judged against the revision that the row was written at.

A cell is an edit if it differs from how we last saw it at that revision, and otherwise is not, however old. So an old
copy contributes its edits once and reverts nothing.

A cell that goes back to something it held before may be an undo, or a colleague's copy that never had the edit. It is
an undo if we have not written the row since that edit. Otherwise it is a doubt, and the edit stays.
"""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sheets.cells import UNREADABLE, from_serial, spell
from sheets.row import Column
from slots.values import parse_value

SEEN_A_CELL = 20


@dataclass(frozen=True)
class Kept:
    """What we know of one row at one revision. Cells are spelled, and by column key."""

    written: Mapping[str, str | None]  # absent: empty. None: forgotten, so that nothing can be told from that cell.
    seen: Mapping[str, Sequence[str]] = field(default_factory=dict)  # what staff made of a cell since, in order
    undoable: frozenset[str] = frozenset()  # edited since we last wrote the ticket's row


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


def merge(
    columns: Mapping[str, Column],
    cells: Mapping[str, str],
    kept: Kept,
    current: Mapping[str, str],
    now: dt.datetime,
    screen: Callable[[str], str] = str,
) -> Merged:
    """`cells` is the row as found, and `current` as the ticket would be written now. `screen` cuts out denied text."""
    seen, undoable = dict(kept.seen), set(kept.undoable)
    edits, doubts = [], []
    for key, found in cells.items():
        column, written = columns[key], kept.written.get(key, "")
        if written is None:
            continue
        *earlier, last = history = (written, *seen.get(key, ()))
        text, latest = found if found in history else screen(found), current.get(key, "")
        if same(column, text, last, now):
            continue
        differs = not same(column, latest, text, now)
        unseen = latest and differs and not same(column, latest, last, now)
        edit = Edit(key, text, parse(column, text, now), latest if unseen else None)
        if key in undoable or not any(same(column, text, old, now) for old in earlier):
            seen[key] = (*history[1:], text)[-SEEN_A_CELL:]
            undoable.add(key)
            edits.append(edit)
        elif differs:
            doubts.append(edit)
    return Merged(Kept(kept.written, seen, frozenset(undoable)), tuple(edits), tuple(doubts))


def overwritten(kept: Kept) -> Kept:
    """After we write the ticket's row again, going back at this revision no longer counts as an undo."""
    return replace(kept, undoable=frozenset())


def same(column: Column, left: str, right: str, now: dt.datetime) -> bool:
    """Whether two spellings are one value."""
    if left == right:
        return True
    if not left or not right:
        return False
    value = parse(column, left, now)
    return (value is not None and value == parse(column, right, now)) or _as_moment(left) == right


def parse(column: Column, text: str, now: dt.datetime) -> str | None:
    if column.field is None or text in ("", UNREADABLE):
        return None
    return parse_value(column.field, text, now)


def _as_moment(text: str) -> str:
    """A date that we wrote comes back as a number once its field is no longer a date."""
    moment = from_serial(float(text)) if text.replace(".", "", 1).isdecimal() else text
    return spell(moment) if isinstance(moment, dt.date | dt.time) else text
