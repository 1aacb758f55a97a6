"""Finding our rows in a sheet that staff have rearranged, and planning the cells to write in it."""

import datetime as dt
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sheets.cells import Cell, spell
from sheets.layout import Headings, Line, Twins, cell_at, find_columns, find_headings, watched_texts
from sheets.ledger import Match, extent, heading_line, is_serial, next_serial
from sheets.row import REVISION, SUBMITTED, TICKET, Column, Row, columns_of, heading_name
from slots.spec import FormSpec
from slots.tabular import Merge

ABSENT = "absent"  # the version of a table that does not exist
NEW = ("新建", "NEW")  # as a ticket number: the row is to become a ticket
_MODEL_ROWS = 5


@dataclass
class Sheet:
    """A tab's cells from A1, as they were at `version`."""

    version: str
    tab: str
    lines: list[Line]
    asked_at: float = 0.0  # when the read began, where the version cannot tell how fresh it is
    ids: Sequence[str] = ()  # of the lines, where the back end addresses rows by id
    author: str = ""  # who saved it, if that is known
    typed_end: int = 0  # new rows must not go above this one, where they would join something that staff typed
    needs_write: bool = False  # the back end has something of its own to put right, even if no cell changes
    # Known only in a workbook:
    in_front: bool = False  # the workbook opens at this sheet
    merges: Sequence[Merge] = ()
    formulas: Collection[tuple[int, int]] = frozenset()  # by row and column
    drop_downs: Mapping[int, Sequence[str]] = field(default_factory=dict)  # staff's own, by column
    sums: Collection[int] = frozenset()  # rows with a formula that adds up the rows above


@dataclass
class Plan:
    """One write. Rows and columns count from 0, and are those of the sheet as it was read."""

    top: int  # the row of headings
    places: dict[int, Column]  # each of our columns, after this write
    added: range  # new rows
    new_columns: range
    cells: dict[int, dict[int, Cell]] = field(default_factory=dict)  # by row, then column
    removed: list[int] = field(default_factory=list)
    redress: bool = False  # the form changed, so the drop-downs may have
    scrub: bool = False  # text that no cell shows any longer must leave the file
    forgetting: bool = False  # so must whatever else quotes such text, such as a filter
    # In a ledger:
    models: range = range(0)  # the rows whose look and formulas the new ones take
    foot: int | None = None  # where the totals begin, which must take the new rows in and stay under them

    @property
    def inserted(self) -> int:
        """How many rows the totals must move down."""
        return 0 if self.foot is None else max(self.added.stop - self.foot, 0)

    def __bool__(self) -> bool:
        return bool(self.cells or self.removed or self.redress)


class Grid:
    """A sheet with headings, in which columns are found by heading and rows by ticket number."""

    def __init__(
        self,
        sheet: Sheet,
        columns: Mapping[str, Column],
        former: Sequence[Headings] = (),
        twins: Twins | None = None,
        *,
        match: Match | None = None,
        top: int | None = None,
    ) -> None:
        """`former` are the headings that the table had before, newest first: a copy may be older than a renaming.

        A ledger has a `match`. Until it has our headings, it also needs the lowest row of its own as `top`.
        """
        self.sheet, self.wanted, self.match = sheet, columns, match
        self.top = find_headings(sheet.lines)[1] if top is None else top
        below = sheet.lines[self.top + 1 :]
        self.names = self._names()
        self.columns, self.places, self.twins = find_columns([self.names, *below], columns, former, twins or {})
        self.claimed: dict[int, tuple[str, str]] = {}
        self.rows: dict[str, list[int]] = {}
        for index in range(self.top + 1, len(sheet.lines)):
            if number := self.number(index):
                self.rows.setdefault(number, []).append(index)
        self.width = max(map(_used, [self.names, *below]))
        if match:  # a column of ours would be hidden under a merged cell
            self.width = max([self.width, *(merge.right + 1 for merge in sheet.merges if merge.bottom >= self.top)])
        serials = (at for name, at in self.own_columns().items() if is_serial(name))
        self.serial = next(serials, None) if match and not sheet.ids else None
        self.end, self.foot = self._extent()
        self._counts_itself = any((index, self.serial) in sheet.formulas for index in (self.end - 1, self.end))

    def _names(self) -> Line:
        if self.match is None:
            return self.sheet.lines[self.top]
        levels = self.sheet.lines[max(self.top + 1 - self.match.levels, 0) : self.top + 1]
        return heading_line(levels, [column.heading for column in self.wanted.values()])

    def _extent(self) -> tuple[int, int | None]:
        lines, upwards = self.sheet.lines, range(len(self.sheet.lines) - 1, self.top, -1)
        if self.match and not self.sheet.ids:
            last = next((at for at in upwards if self.stamp(at) or self.number(at) in NEW), self.top)
            return extent(lines, last + 1, self.sheet.formulas, self.sheet.sums, self.serial)
        # Unticked boxes, and formulas that were filled down ahead in staff's columns, leave a row free.
        used = (at for at in upwards if any(cell_at(lines[at], place) for place in self.places.values()))
        return max(next(used, self.top) + 1, self.sheet.typed_end), None

    def cell(self, index: int, key: str) -> Cell:
        return cell_at(self.sheet.lines[index], self.places.get(key))

    def number(self, index: int) -> str:
        return self.claimed[index][0] if index in self.claimed else spell(self.cell(index, TICKET)).upper()

    def stamp(self, index: int) -> str:
        return self.claimed[index][1] if index in self.claimed else spell(self.cell(index, REVISION))

    def new_rows(self) -> list[int]:
        """The rows that staff have marked to become tickets, and that are not claimed yet."""
        return sorted(index for word in NEW for index in self.rows.get(word, ()) if index not in self.claimed)

    def claim(self, index: int, number: str, stamp: str) -> None:
        """From now on this row counts as having that number and stamp, although its cells do not show them yet."""
        self.claimed[index], self.rows[number] = (number, stamp), [index]

    def texts(self, index: int) -> dict[str, str]:
        """The watched cells, spelled."""
        return watched_texts(self.sheet.lines[index], self.columns, self.places)

    @property
    def headings(self) -> dict[str, str]:
        return {key: column.heading for key, column in self.columns.items()}

    def own_columns(self) -> dict[str, int]:
        """Staff's columns, by heading."""
        ours = set(self.places.values())
        return {spell(cell): at for at, cell in enumerate(self.names) if cell and at not in ours}

    def plan(self, rows: Iterable[Row], homes: Mapping[str, int] | None = None) -> Plan:
        """The cells that must change for the sheet to show these rows. `homes` chooses among duplicated rows."""
        absent = [key for key in self.columns if key not in self.places]
        # A new column goes at the right, since moving staff's columns would break what refers to them.
        new_columns = range(self.width, self.width + len(absent))
        places = self.places | dict(zip(absent, new_columns, strict=True))
        cells: dict[int, dict[int, Cell]] = {
            self.top: {
                place: self.columns[key].heading
                for key, place in places.items()
                if heading_name(cell_at(self.names, place)) != heading_name(self.columns[key].heading)
            }
        }
        end = self.end
        for row in rows:
            if row.number in self.rows:
                index = (homes or {}).get(row.number, self.rows[row.number][0])
                line = self.sheet.lines[index]
            else:
                index, line, end = end, [], end + 1
            cells[index] = {
                places[key]: cell
                for key, cell in self.as_kept(row, line).items()
                if not _shows(self.columns[key], cell_at(line, places[key]), cell)
            }
        changed = {index: line for index, line in cells.items() if line}
        by_place = {place: self.columns[key] for key, place in places.items()}
        plan = Plan(self.top, by_place, range(self.end, end), new_columns, changed, redress=bool(absent))
        if self.match and plan.added:
            plan.models, plan.foot = range(max(self.end - _MODEL_ROWS, self.top + 1), self.end), self.foot
            self._number_rows(plan)
        return plan

    def as_kept(self, row: Row, line: Line) -> Mapping[str, Cell]:
        """In a ledger's own column for the time of submitting, what staff typed stays, and days go without a time."""
        column, moment = self.columns.get(SUBMITTED), row.cells.get(SUBMITTED)
        if column is None or not column.theirs:
            return row.cells
        above = (column.spell(self.cell(at, SUBMITTED)) for at in reversed(range(self.top + 1, self.end)))
        if isinstance(moment, dt.datetime) and ":" not in next(filter(None, above), ":"):
            moment = moment.date()
        return {**row.cells, SUBMITTED: cell_at(line, self.places.get(SUBMITTED)) or moment}

    def _number_rows(self, plan: Plan) -> None:
        """Continues a ledger's serial numbers, unless a formula does, or they were filled in ahead."""
        lines, place = self.sheet.lines, self.serial
        if place is None or self._counts_itself:
            return
        free = range(self.end, len(lines) if self.foot is None else self.foot)
        ahead = [index for index in plan.added if index in free and cell_at(lines[index], place)]
        first = next_serial(lines[self.top + 1 : max(ahead, default=self.end - 1) + 1], place)
        for number, index in enumerate((at for at in plan.added if at not in ahead), first) if first else ():
            plan.cells[index][place] = number

    def follow(self, plan: Plan, version: str) -> None:
        """Takes in a write that moved no row, which spares reading the sheet again."""
        lines = self.sheet.lines
        lines.extend([] for _ in range(plan.added.stop - len(lines)))
        for index, cells in plan.cells.items():
            lines[index].extend([None] * (max(cells) + 1 - len(lines[index])))
            for place, cell in cells.items():
                lines[index][place] = cell
        self.places = {column.key: place for place, column in plan.places.items()}
        self.rows |= {self.number(index): [index] for index in plan.added}
        self.names = self._names()
        for index in [index for index in self.claimed if self.places[TICKET] in plan.cells.get(index, ())]:
            del self.claimed[index]
            self.rows |= {word: [at for at in self.rows[word] if at != index] for word in NEW if word in self.rows}
        self.end, self.width, self.sheet.version = plan.added.stop, plan.new_columns.stop, version
        self.sheet.needs_write = False


def empty_grid(form: FormSpec, columns: Mapping[str, Column] | None = None) -> Grid:
    """Stands for a table that does not exist yet. Any `columns` beyond the form's are added by the first write."""
    headings = {key: column.heading for key, column in columns_of(form).items()}
    return Grid(Sheet(ABSENT, "", [list(headings.values())]), columns or columns_of(form), [headings])


def runs_of(indexes: Iterable[int]) -> list[range]:
    """The indexes as stretches of neighbours, in order."""
    runs: list[range] = []
    for index in sorted(indexes):
        runs.append(range(runs.pop().start if runs and runs[-1].stop == index else index, index + 1))
    return runs


def _used(line: Line) -> int:
    used = len(line)
    while used and line[used - 1] in (None, ""):
        used -= 1
    return used


def _shows(column: Column, old: Cell, new: Cell) -> bool:
    """Whether the cell can stay as it is, and with it any formula that staff put there."""
    if old is None or old == "":
        return new is None or new == ""
    if isinstance(old, str) or isinstance(new, str):
        return old == new
    return column.spell(old) == column.spell(new)
