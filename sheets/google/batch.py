"""A plan as the requests of one `batchUpdate`."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sheets.cells import Cell, Link, to_serial
from sheets.grid import Plan, runs_of
from sheets.layout import Line, cell_at
from sheets.row import STATE, STATE_COLOURS, Column
from slots.text import clean
from slots.vocabulary import STATE_NAMES

Request = dict[str, Any]
_PIXELS_A_CHARACTER = 8
_MOST_CHOICES = 500  # in a drop-down


def requests_for(tab: int, plan: Plan) -> Iterator[Request]:
    # Rows and columns are inserted, never assumed free: that grows a full grid, and overwrites nothing typed meanwhile.
    if plan.new_columns:
        yield _insert(tab, "COLUMNS", plan.new_columns, inherit=True)
        yield from (_width(tab, place, plan.places[place]) for place in plan.new_columns)
    first = plan.added.start == plan.top + 1  # must not take after the headings, so it needs a row below it
    if plan.added and first:
        yield {"appendDimension": {"sheetId": tab, "dimension": "ROWS", "length": 1}}
    if plan.added:
        yield _insert(tab, "ROWS", plan.added, inherit=not first)
        lines = [plan.cells[index] for index in plan.added]
        yield _cells(tab, plan.added.start, 0, [[line.get(at) for at in range(max(line) + 1)] for line in lines])
    for index, cells in plan.cells.items():
        for run in runs_of(cells) if index not in plan.added else ():
            yield _cells(tab, index, run.start, [[cells[place] for place in run]])
    for run in reversed(runs_of(plan.removed)):
        yield {"deleteDimension": {"range": _span(tab, "ROWS", run)}}


def requests_to_dress(tab: int, plan: Plan, places: Iterable[int]) -> Iterator[Request]:
    """The formats and drop-downs of these columns, if the form has changed."""
    for place in places if plan.redress else ():
        if not plan.places[place].theirs:
            yield from _dress(tab, plan.top, place, plan.places[place])


def requests_to_show_dates(tab: int, plan: Plan, lines: Sequence[Line]) -> Iterator[Request]:
    """A new row takes its formats from the one above. Under a date that was typed as text, ours would be a number."""
    for place, column in plan.places.items() if plan.added else ():
        above = cell_at(lines[plan.added.start - 1], place) if column.theirs and column.temporal else 0
        if not isinstance(above, int | float):
            yield _format(_below(tab, plan.added.start - 1, place) | {"endRowIndex": plan.added.stop}, column)


def requests_to_link(tab: int, plan: Plan) -> Iterator[Request]:
    """They follow `requests_for`, which may have removed rows above."""
    for index, cells in plan.cells.items():
        for place, cell in cells.items():
            if isinstance(cell, Link) and index not in plan.removed:
                yield _link(tab, index - sum(gone < index for gone in plan.removed), place, cell.url)


def requests_to_begin(tab: int, columns: Sequence[Column]) -> Iterator[Request]:
    """The headings and their look, in an empty tab."""
    yield _insert(tab, "COLUMNS", range(len(columns)), inherit=False)
    yield _insert(tab, "ROWS", range(1), inherit=False)
    yield _cells(tab, 0, 0, [[column.heading for column in columns]])
    yield from (_width(tab, place, column) for place, column in enumerate(columns))
    look = {"backgroundColor": _colour("2F4B66"), "textFormat": {"bold": True, "foregroundColor": _colour("FFFFFF")}}
    yield {
        "repeatCell": {
            "range": {"sheetId": tab, "endRowIndex": 1, "endColumnIndex": len(columns)},
            "cell": {"userEnteredFormat": look},
            "fields": "userEnteredFormat(backgroundColor,textFormat)",
        }
    }
    frozen = {"sheetId": tab, "gridProperties": {"frozenRowCount": 1}}
    yield {"updateSheetProperties": {"properties": frozen, "fields": "gridProperties.frozenRowCount"}}
    states = _below(tab, -1, [column.key for column in columns].index(STATE))
    for names in STATE_NAMES.values():
        for state, colour in STATE_COLOURS.items():
            condition = {"type": "TEXT_EQ", "values": [{"userEnteredValue": names[state]}]}
            rule = {"condition": condition, "format": {"backgroundColor": _colour(colour)}}
            yield {"addConditionalFormatRule": {"rule": {"ranges": [states], "booleanRule": rule}}}


def _value(cell: Cell) -> dict[str, Any]:
    """Typed, so that Google parses nothing: =1+1, +86… and 007 stay as they are."""
    if cell is None or cell == "":
        return {}
    if isinstance(cell, str | dt.timedelta):
        return {"userEnteredValue": {"stringValue": clean(str(cell))}}
    if isinstance(cell, bool):
        return {"userEnteredValue": {"boolValue": cell}}
    return {"userEnteredValue": {"numberValue": to_serial(cell) if isinstance(cell, dt.date | dt.time) else cell}}


def _cells(tab: int, row: int, column: int, lines: list[list[Cell]]) -> Request:
    return {
        "updateCells": {
            "start": {"sheetId": tab, "rowIndex": row, "columnIndex": column},
            "rows": [{"values": [_value(cell) for cell in line]} for line in lines],
            "fields": "userEnteredValue",
        }
    }


def _link(tab: int, row: int, column: int, url: str) -> Request:
    cell = {"userEnteredFormat": {"textFormat": {"link": {"uri": url}}}}
    where = _below(tab, row - 1, column) | {"endRowIndex": row + 1}
    return {"repeatCell": {"range": where, "cell": cell, "fields": "userEnteredFormat.textFormat.link"}}


def _span(tab: int, dimension: str, span: range) -> dict[str, Any]:
    return {"sheetId": tab, "dimension": dimension, "startIndex": span.start, "endIndex": span.stop}


def _insert(tab: int, dimension: str, span: range, *, inherit: bool) -> Request:
    return {"insertDimension": {"range": _span(tab, dimension, span), "inheritFromBefore": inherit}}


def _width(tab: int, place: int, column: Column) -> Request:
    return {
        "updateDimensionProperties": {
            "range": _span(tab, "COLUMNS", range(place, place + 1)),
            "properties": {"pixelSize": column.width * _PIXELS_A_CHARACTER},
            "fields": "pixelSize",
        }
    }


def _below(tab: int, top: int, place: int) -> dict[str, int]:
    return {"sheetId": tab, "startRowIndex": top + 1, "startColumnIndex": place, "endColumnIndex": place + 1}


def _format(cells: dict[str, int], column: Column) -> Request:
    shown = {"type": "DATE_TIME", "pattern": column.format} if column.temporal else {"type": "TEXT"}
    cell = {"userEnteredFormat": {"numberFormat": shown}}
    return {"repeatCell": {"range": cells, "cell": cell, "fields": "userEnteredFormat.numberFormat"}}


def _dress(tab: int, top: int, place: int, column: Column) -> Iterator[Request]:
    cells = _below(tab, top, place)
    if column.format != "General":
        yield _format(cells, column)
    if 0 < len(column.choices) <= _MOST_CHOICES:
        condition = {"type": "ONE_OF_LIST", "values": [{"userEnteredValue": choice} for choice in column.choices]}
        yield {"setDataValidation": {"range": cells, "rule": {"condition": condition, "showCustomUi": True}}}


def _colour(code: str) -> dict[str, float]:
    return {name: part / 255 for name, part in zip(("red", "green", "blue"), bytes.fromhex(code), strict=True)}
