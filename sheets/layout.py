"""Finding the row of headings, and which column under it is which of ours."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise, product

from sheets.cells import Cell, spell
from sheets.row import REVISION, TICKET, YIELDING, Column, heading_name, named_apart, stamped_revision
from slots.vocabulary import HEADINGS, Heading

Line = list[Cell]
Headings = Mapping[str, str]  # column key to heading
Twins = Mapping[str, Sequence[int]]  # for a key whose heading staff use too: which of those columns, and of how many

TITLE_ROWS = 50  # how far down the headings may be
_SAMPLE_ROWS, _MOST_READINGS = 50, 64
FIXED = {heading_name(name) for names in HEADINGS.values() for name in names.values()}
TICKET_NAMES = {heading_name(names[Heading.TICKET]) for names in HEADINGS.values()}


def cell_at(line: Line, index: int | None) -> Cell:
    return line[index] if index is not None and index < len(line) else None


def find_headings(lines: Sequence[Line]) -> tuple[int, int]:
    """How many fixed headings the best row of headings has (0 if there is no such row), and where it is."""
    best = (0, 0)
    for index, line in enumerate(lines[:TITLE_ROWS]):
        names = {heading_name(cell) for cell in line if cell and isinstance(cell, str)}
        if len(names & FIXED) > 1:  # a ledger's own heading may be merged down from a row above
            above = (each for upper in lines[max(index - 2, 0) : index] for each in enumerate(upper))
            names |= {heading_name(cell) for place, cell in above if cell and not cell_at(line, place)}
        if names & TICKET_NAMES and len(names & FIXED) > max(best[0], 1):
            best = (len(names & FIXED), index)
    return best


def watched_texts(line: Line, columns: Mapping[str, Column], places: Mapping[str, int]) -> dict[str, str]:
    """A column that staff deleted is absent, which is not the same as empty."""
    return {key: column.spell(cell_at(line, at)) for key, at in places.items() if (column := columns[key]).watched}


def find_columns(
    lines: Sequence[Line], columns: Mapping[str, Column], former: Sequence[Headings], twins: Twins
) -> tuple[dict[str, Column], dict[str, int], Twins]:
    """Our columns as they are named in this sheet, their places, and the twins. `lines` begins with the headings."""
    found: dict[str, list[int]] = defaultdict(list)
    for index, cell in enumerate(lines[0]):
        found[heading_name(cell)].append(index)
    candidates = _candidates(dict(found), columns, former)
    places = _choose(lines, columns, candidates, twins)
    named = dict(columns)
    for key in YIELDING.keys() & columns.keys():
        holders = found.get(heading_name(columns[key].heading), [])
        was_apart = heading_name(cell_at(lines[0], places.get(key))) in _apart_names(key)
        if was_apart or (holders and places.get(key) not in holders):
            named[key] = named_apart(columns[key])
    return named, places, {key: [at.index(places[key]), len(at)] for key, at in candidates.items() if len(at) > 1}


def _apart_names(key: str) -> list[str]:
    return [heading_name(apart) for _, apart in YIELDING[key].values()]


def _candidates(
    found: dict[str, list[int]], columns: Mapping[str, Column], former: Sequence[Headings]
) -> dict[str, list[int]]:
    """For each key, the columns that have its heading."""
    # A column with a yielding heading is ours only if we are known to have written it.
    current = {key: column.heading for key, column in columns.items() if key not in YIELDING}
    # Two fields may have swapped labels, so the whole set of headings that fits best speaks first.
    sets = [{key: heading_name(text) for key, text in headings.items()} for headings in (*former, current)]
    sets.sort(key=lambda names: sum(-1 if name in found else 1 for name in names.values()))
    tries = [
        *((key, name) for key in YIELDING for name in _apart_names(key)),
        *(pair for names in sets for pair in names.items()),
        *((TICKET, name) for name in sorted(TICKET_NAMES)),
    ]
    candidates: dict[str, list[int]] = {}
    for key, name in tries:
        if key in columns and key not in candidates and name in found:
            candidates[key] = found.pop(name)
    return candidates


def _choose(
    lines: Sequence[Line], columns: Mapping[str, Column], candidates: Mapping[str, list[int]], twins: Twins
) -> dict[str, int]:
    """Of columns with one heading, ours is the one it was last time, else the one that fits the rows' stamps."""
    choices = {
        key: [at[twins[key][0]]] if key in twins and twins[key][1] == len(at) else at for key, at in candidates.items()
    }
    readings = [dict(zip(choices, at, strict=True)) for at in islice(product(*choices.values()), _MOST_READINGS)]

    def fit(places: Mapping[str, int]) -> tuple[int, int]:
        def stamped(line: Line) -> bool:
            number, mark = (spell(cell_at(line, places.get(key))) for key in (TICKET, REVISION))
            return bool(stamped_revision(number.upper(), mark, watched_texts(line, columns, places)))

        order = [places[key] for key in columns if key in places]
        beside = sum(right == left + 1 for left, right in pairwise(order))
        numbered = [line for line in lines[1:] if cell_at(line, places.get(REVISION))]
        return sum(map(stamped, numbered[-_SAMPLE_ROWS:])), beside

    return max(readings, key=fit) if len(readings) > 1 else readings[0]
