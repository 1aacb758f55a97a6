"""Finds a form's tables in a file by their headings, wherever they stand and whatever the sheets are called."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext as _

from slots.files.rows import Row, Sheet, refusal
from slots.schema.form import tables
from slots.schema.parts import shown
from slots.schema.sheet import Line, index, plain_heading
from slots.vocabulary import Names

SETTINGS = "settings"  # the sheet of the form's own settings
_MAX_ABOVE = 50  # rows of titles and notes above the headings
# Alone in a row, under the field names: a ruled line, a comment, or a note at the foot of the table.
_REMARK = re.compile(r"[\W_]+|#\s.*|(?:注|备注|注意|说明|制表人?|填表人|notes?)\s*[:：].+", re.IGNORECASE | re.DOTALL)


def layout() -> dict[str, tuple[Names, dict[str, Names]]]:
    """The names and the columns of each sheet of a form's workbook, in order."""
    sheets = {table.key: (table.headings, table.group.columns()) for table in tables()}
    sheets[SETTINGS] = ("设置", "Settings"), {"setting": ("设置项", "Setting"), "value": ("内容", "Value")}
    return {kind: sheets[kind] for kind in ("fields", SETTINGS, *sheets)}


def _says_nothing(line: Line) -> bool:
    return all(not text or (column == "label" and _REMARK.fullmatch(text)) for column, text in line.cells.items())


@dataclass(frozen=True)
class _Table:
    kind: str
    sheet: Sheet
    header: Row
    columns: tuple[str | None, ...]

    @property
    def weight(self) -> int:
        return len(set(self.columns) - {None})

    def lines(self) -> list[Line]:
        for position, column in enumerate(self.columns):
            if column and column in self.columns[:position]:
                message = _("Two columns mean “%s”. Remove or rename one.") % shown(self.header.cells[position])
                raise refusal(message, self.sheet.place(self.header.number))
        rows = [row for row in self.sheet.rows if row.number > self.header.number and row.cells != self.header.cells]
        return [line for line in map(self._line, rows) if not _says_nothing(line)]

    def _line(self, row: Row) -> Line:
        place, beyond = self.sheet.place(row.number), [cell for cell in row.cells[len(self.columns) :] if cell]
        # In a workbook such a cell is a note, unless options run on into it. In a CSV file the columns have slipped.
        if beyond and (not self.sheet.name or self.columns[-1] == "options"):
            message = _(
                "“%s” is under no heading. Give its column a heading, or keep a list in one cell "
                "(in a CSV file, between double quotes)."
            )
            raise refusal(message % shown(beyond[0]), place)
        cells = dict(zip(self.columns, row.cells, strict=False))
        return Line(place, {column: cells.get(column, "") for column in self.columns if column})


def _table(sheet: Sheet, named_as: str | None) -> _Table | None:
    indexes = {kind: index(columns) for kind, (_names, columns) in layout().items()}
    candidates = [
        _Table(kind, sheet, row, tuple(known.get(plain_heading(cell)) for cell in row.cells))
        for row in sheet.rows[:_MAX_ABOVE]
        for kind, known in indexes.items()
    ]

    needed = {each.key: {one.key for one in each.group.settings if one.required} for each in tables()}

    def whole(table: _Table) -> bool:
        """Under another name than ours, a sheet with one or two of our headings is more likely the author's own."""
        if table.kind == "fields":
            return "label" in table.columns
        if table.kind == named_as != SETTINGS:
            return table.weight > 0
        return table.weight > 1 and needed.get(table.kind, set()) <= set(table.columns)

    return max(filter(whole, candidates), key=lambda each: (each.weight, each.kind == named_as), default=None)


def find_tables(sheets: list[Sheet]) -> dict[str, list[Line]]:
    """The lines of each table that the file has, by its key in `layout`. The fields are always among them."""
    ours, found = index({kind: names for kind, (names, _columns) in layout().items()}), []
    for sheet in sheets:
        named_as = ours.get(plain_heading(sheet.name))
        if table := _table(sheet, named_as):
            found.append(table)
        elif sheet.rows and named_as and named_as != "fields":
            headings = ", ".join(f"{names[0]} ({names[1]})" for names in layout()[named_as][1].values())
            raise refusal(_("The headings are missing. They are: %s.") % headings, sheet.place(sheet.rows[0].number))

    def rank(table: _Table) -> tuple[bool, int]:
        return ours.get(plain_heading(table.sheet.name)) == table.kind, table.weight

    lines = {}
    for kind in layout():
        ranked = sorted((each for each in found if each.kind == kind), key=rank, reverse=True)
        if not ranked:
            continue
        best, *others = ranked
        lines[kind] = best.lines()
        for rival in others:
            if rank(rival) == rank(best) and rival.sheet.rows != best.sheet.rows and rival.lines():
                message = _("The sheets “%(one)s” and “%(other)s” have the same headings. Keep one form in a file.")
                raise refusal(message % {"one": best.sheet.name, "other": rival.sheet.name})
    if "fields" not in lines:
        message = _("No row of headings was found. Put 字段 or Field above the column of field names.")
        raise refusal(message, next((sheet.place(sheet.rows[0].number) for sheet in sheets if sheet.rows), ""))
    return lines
