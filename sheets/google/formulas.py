"""A ledger's formulas in a Google tab. An ordinary read gives only their results, so they are asked for apart."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sheets.cells import from_serial
from sheets.google.batch import Request
from sheets.grid import Plan, Sheet
from sheets.layout import Line, cell_at

Formulas = Mapping[tuple[int, int], str]  # by row and column

_REFERS = re.compile(r"[A-Z]\$?\d|ROW\(|\[")  # unlike a sum typed by hand, such as =120+35
_SPILLS = re.compile(r"ARRAYFORMULA|QUERY|FILTER|IMPORTRANGE", re.I)  # it fills the rows below by itself


def formulas_in(lines: Sequence[Line], entered: Sequence[Line]) -> Formulas:
    """`entered` are the same cells with formulas for results. A text such as =1+1 is the same in both."""
    return {
        (row, column): cell
        for row, line in enumerate(entered)
        for column, cell in enumerate(line)
        if isinstance(cell, str) and cell.startswith("=") and (row >= len(lines) or cell != cell_at(lines[row], column))
    }


def annotate(sheet: Sheet, entered: Sequence[Line]) -> None:
    """Marks the formulas, and makes dates of the numbers that `entered` spells as text."""
    sheet.formulas = formulas_in(sheet.lines, entered).keys()
    for row, (line, shown) in enumerate(zip(sheet.lines, entered, strict=False)):
        for column, cell in enumerate(line):
            text = cell_at(shown, column)
            if text and isinstance(text, str) and (row, column) not in sheet.formulas:
                line[column] = from_serial(cell)


def are_wanted(plan: Plan, sheet: Sheet) -> bool:
    """Whether new rows join a ledger that has totals, a title, or columns that we do not write."""
    width = len(sheet.lines[plan.top]) if plan.models else 0
    return bool(plan.models) and (plan.foot is not None or plan.top > 0 or bool(range(width) - plan.places.keys()))


def requests_to_fill(tab: int, plan: Plan, formulas: Formulas) -> Iterator[Request]:
    """New rows get the formulas that most rows above have, and the totals take them in. These follow the insertion."""
    sources = defaultdict(list)
    for (row, column), formula in formulas.items():
        if row in plan.models and column not in plan.places and _REFERS.search(formula) and not _SPILLS.search(formula):
            sources[column].append(row)
    for column, rows in sources.items():
        if 2 * len(rows) >= len(plan.models):
            source, target = (_cells(tab, each, column) for each in (range(max(rows), max(rows) + 1), plan.added))
            yield {"copyPaste": {"source": source, "destination": target, "pasteType": "PASTE_FORMULA"}}
    ending = re.compile(rf"(?<![!$\w])(\$?[A-Z]+\$?\d+:\$?[A-Z]+\$?){plan.added.start}(?!\d)")
    for (row, column), formula in formulas.items():
        if not plan.top <= row < plan.added.start and ending.search(formula):
            at = row if row < plan.top else row + len(plan.added)
            # Replaced and not written: if somebody has just moved the cell, nothing else is overwritten.
            found = {"find": formula, "matchEntireCell": True, "matchCase": True, "includeFormulas": True}
            grown = ending.sub(rf"\g<1>{plan.added.stop}", formula)
            yield {"findReplace": found | {"replacement": grown, "range": _cells(tab, range(at, at + 1), column)}}


def _cells(tab: int, rows: range, column: int) -> dict[str, int]:
    span = {"startRowIndex": rows.start, "endRowIndex": rows.stop}
    return {"sheetId": tab, **span, "startColumnIndex": column, "endColumnIndex": column + 1}
