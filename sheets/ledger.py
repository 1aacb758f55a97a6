"""A ledger is a table that staff kept before it was ours. Its headings stay, and new rows follow its habits."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sheets.cells import UNREADABLE, Cell, spell
from sheets.layout import Line, cell_at
from sheets.row import YIELDING, Column, columns_of, heading_name
from slots import tabular
from slots.spec import FormSpec

_APART = {"zh": "{}（系统）", "en": "{} (Slotsheet)"}
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})( .*)?")
_SERIAL = {"序号", "序", "行号", "no", "no.", "nr", "nr.", "#", "s/n", "sn", "serial", "serialno", "serialno."}


@dataclass(frozen=True)
class Match:
    """How a form's columns lie in a ledger."""

    levels: int = 1  # rows of headings
    theirs: Mapping[str, str] = field(default_factory=dict)  # by column key: the ledger's own heading for it
    apart: Collection[str] = ()  # keys of columns that we added, and whose usual heading the ledger had already


def apart_heading(form: FormSpec, heading: str) -> str:
    return _APART[form.language].format(heading)


def columns_in(form: FormSpec, match: Match | None) -> Mapping[str, Column]:
    """`columns_of`, under the headings that they have in this table."""
    columns = columns_of(form)
    if match is None:
        return columns
    taken = {heading_name(heading) for key, heading in match.theirs.items() if key in columns}

    def named(column: Column) -> Column:
        if column.key in match.theirs:
            return replace(column, heading=match.theirs[column.key], theirs=True)
        if column.key not in YIELDING and (column.key in match.apart or heading_name(column.heading) in taken):
            return replace(column, heading=apart_heading(form, column.heading))
        return column

    return {key: named(column) for key, column in columns.items()}


def heading_line(levels: Sequence[Line], wanted: Collection[str]) -> Line:
    """One name for each column under these rows of headings: of those that it answers to, a `wanted` one first."""
    paths = tabular.heading_paths([[spell(cell) for cell in line] for line in levels])
    names, sought = tabular.heading_names(paths), set(map(heading_name, wanted))
    return [
        next((each for each in (unique, tabular.joined(path), *path[-1:]) if heading_name(each) in sought), name)
        for path, name, unique in zip(paths, names, tabular.numbered(names), strict=True)
    ]


def is_serial(heading: Cell) -> bool:
    """Whether the column numbers the rows."""
    return heading_name(heading) in _SERIAL


def next_serial(lines: Sequence[Line], place: int) -> int | None:
    """One more than the highest number in this column. None if it holds something else, such as BX-001."""
    texts = [text for line in lines if (text := spell(cell_at(line, place))) and text != UNREADABLE]
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) < 10]
    return max(numbers, default=0) + 1 if 2 * len(numbers) >= len(texts) else None


def year_first(texts: Iterable[str]) -> dict[str, str]:
    """Respells a column's dates such as 02/12/2030, if others such as 25/12/2030 show which number is the day."""
    dates = [found for text in texts if (found := _YEAR_LAST.fullmatch(text))]
    days = {group for found in dates for group in (1, 2) if int(found[group]) > 12}
    if len(days) != 1:
        return {}
    [day] = days
    return {found[0]: f"{found[3]}-{found[3 - day]:0>2}-{found[day]:0>2}{found[4] or ''}" for found in dates}


def extent(
    lines: Sequence[Line], start: int, untyped: Collection[tuple[int, int]], sums: Collection[int], serial: int | None
) -> tuple[int, int | None]:
    """Where the data ends, and where the totals and notes under it begin if there are any.

    Both are at `start` or below. A row with only its serial number, or `untyped` cells, was made ready and is free.
    """

    def typed(index: int) -> list[str]:
        cells = ((at, cell) for at, cell in enumerate(lines[index]) if cell and (index, at) not in untyped)
        texts = ((at, spell(cell)) for at, cell in cells)
        return [text for at, text in texts if text not in ("", UNREADABLE) and not (at == serial and text.isdecimal())]

    foot = start + tabular.foot_of(lambda at: typed(start + at), len(lines) - start, {at - start for at in sums})
    end = next((index + 1 for index in reversed(range(start, foot)) if typed(index)), start)
    return end, foot if foot < len(lines) else None
