"""Finding our rows in a sheet that staff have rearranged, and planning the cells to write in it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sheets.cells import Cell, spell
from sheets.layout import Headings, Line, Twins, cell_at, find_columns, find_headings, watched_texts
from sheets.row import REVISION, TICKET, Column, Row, columns_of, heading_name
from slots.spec import FormSpec
from slots.tabular import Merge

ABSENT = "absent"  # the version of a table that does not exist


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
    merges: Sequence[Merge] = ()
    formulas: Collection[tuple[int, int]] = frozenset()  # by row and column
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

    def __bool__(self) -> bool:
        return bool(self.cells or self.removed or self.redress)


class Grid:
    """A sheet with headings, in which columns are found by heading and rows by ticket number."""

    def __init__(
        self, sheet: Sheet, columns: Mapping[str, Column], former: Sequence[Headings] = (), twins: Twins | None = None
    ) -> None:
        """`former` are the headings that the table had before, newest first: a copy may be older than a renaming."""
        self.sheet, self.wanted = sheet, columns
        self.top = find_headings(sheet.lines)[1]
        self.columns, self.places, self.twins = find_columns(sheet.lines[self.top :], columns, former, twins or {})
        self.rows: dict[str, list[int]] = {}
        self.end = max(self.top + 1, sheet.typed_end)
        for index in range(self.top + 1, len(sheet.lines)):
            if number := self.number(index):
                self.rows.setdefault(number, []).append(index)
            # Unticked boxes, and formulas that were filled down ahead in staff's columns, leave a row free.
            if number or any(cell_at(sheet.lines[index], place) for place in self.places.values()):
                self.end = max(self.end, index + 1)
        self.width = max((_used(line) for line in sheet.lines[self.top :]), default=0)

    def cell(self, index: int, key: str) -> Cell:
        return cell_at(self.sheet.lines[index], self.places.get(key))

    def number(self, index: int) -> str:
        return spell(self.cell(index, TICKET)).upper()

    def stamp(self, index: int) -> str:
        return spell(self.cell(index, REVISION))

    def texts(self, index: int) -> dict[str, str]:
        """The watched cells, spelled."""
        return watched_texts(self.sheet.lines[index], self.columns, self.places)

    @property
    def headings(self) -> dict[str, str]:
        return {key: column.heading for key, column in self.columns.items()}

    def own_columns(self) -> dict[str, int]:
        """Staff's columns, by heading."""
        ours = set(self.places.values())
        return {spell(cell): at for at, cell in enumerate(self.sheet.lines[self.top]) if cell and at not in ours}

    def plan(self, rows: Iterable[Row], homes: Mapping[str, int] | None = None) -> Plan:
        """The cells that must change for the sheet to show these rows. `homes` chooses among duplicated rows."""
        absent = [key for key in self.columns if key not in self.places]
        # A new column goes at the right, since moving staff's columns would break what refers to them.
        new_columns = range(self.width, self.width + len(absent))
        places = self.places | dict(zip(absent, new_columns, strict=True))
        heading_line = self.sheet.lines[self.top]
        cells: dict[int, dict[int, Cell]] = {
            self.top: {
                place: self.columns[key].heading
                for key, place in places.items()
                if heading_name(cell_at(heading_line, place)) != heading_name(self.columns[key].heading)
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
                for key, cell in row.cells.items()
                if not _shows(self.columns[key], cell_at(line, places[key]), cell)
            }
        changed = {index: line for index, line in cells.items() if line}
        by_place = {place: self.columns[key] for key, place in places.items()}
        return Plan(self.top, by_place, range(self.end, end), new_columns, changed, redress=bool(absent))

    def follow(self, plan: Plan, version: str) -> None:
        """Takes in a write that removed no row, which spares reading the sheet again."""
        lines = self.sheet.lines
        lines.extend([] for _ in range(plan.added.stop - len(lines)))
        for index, cells in plan.cells.items():
            lines[index].extend([None] * (max(cells) + 1 - len(lines[index])))
            for place, cell in cells.items():
                lines[index][place] = cell
        self.places = {column.key: place for place, column in plan.places.items()}
        self.rows |= {self.number(index): [index] for index in plan.added}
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
