"""Workbooks as other programs save them, and ones that would cost too much to read."""

import datetime as dt
import re

import pytest

from sheets.backend import Cause, Trouble
from sheets.excel import patching
from tests.sheets.excel.books import SHEET, grid_of, ledger, loaded, packed, parts_of, saved, written


def prefixed(parts):
    for name in (SHEET, "xl/workbook.xml", "xl/styles.xml"):
        parts[name] = re.sub(r"<(/?)(?=\w)", r"<\1x:", parts[name]).replace(' xmlns="', ' xmlns:x="')


def no_styles(parts):
    del parts["xl/styles.xml"]
    for name in ("[Content_Types].xml", "xl/_rels/workbook.xml.rels"):
        parts[name] = re.sub(r"<[^<>]*styles\.xml[^<>]*>", "", parts[name])


@pytest.mark.parametrize(
    "respell",
    [
        prefixed,
        no_styles,
        lambda parts: parts.update({"xl/styles.xml": ""}),
        lambda parts: parts.update({"xl/styles.xml": "<styleSheet/>"}),
        lambda parts: parts.update({SHEET: re.sub(r' r="\w+"', "", parts[SHEET])}),
        lambda parts: parts.update({SHEET: re.sub(r'<c( r="\w+")([^>]*)>', r"<c\2\1>", parts[SHEET])}),
    ],
)
def test_another_spelling_of_the_workbook_is_written_like_excels(respell):
    parts, day = parts_of(saved(ledger(2)[0])), dt.datetime(2031, 5, 6)
    respell(parts)
    content = written(packed(parts), delete=[2], cells={2: {2: day.date()}})
    assert list(loaded(content).active.values)[1:] == [("T-3", "user3", day)]


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        (SHEET, "<sheetData>", '<sheetData><row r="1000000"><c r="Z1000000"><v>1</v></c></row>'),
        ("xl/styles.xml", "</cellXfs>", "<xf/>" * 300_000 + "</cellXfs>"),
    ],
    ids=["a far cell ahead of the other rows", "very many styles"],
)
def test_a_small_file_that_would_cost_much_is_refused(part, old, new):
    parts = parts_of(saved(ledger()[0]))
    with pytest.raises(Trouble) as refusal:
        grid_of(packed(parts | {part: parts[part].replace(old, new)}))
    assert refusal.value.cause is Cause.TOO_LARGE


def test_formulas_filled_down_ahead_leave_rows_free_and_errors_in_our_columns_do_not():
    book, sheet = ledger(2)
    for row in range(2, 50):
        sheet[f"D{row}"] = "=ROW()"
    parts = parts_of(saved(book))
    assert grid_of(packed(parts | {SHEET: re.sub("<v ?/>|<v></v>", "<v>7</v>", parts[SHEET])})).end == 3
    sheet["C4"] = "=VLOOKUP(1,X:X,1)"
    assert grid_of(saved(book)).end == 4
    sheet["E5"] = "a note of staff's"
    assert grid_of(saved(book)).end == 5


def test_the_filter_takes_in_staffs_columns_on_both_sides_but_not_beyond_a_gap():
    book, sheet = ledger()
    sheet.insert_cols(1)
    sheet["A1"], sheet["E3"], sheet["G1"], sheet.auto_filter.ref = "No.", "a note", "Another list", "B1:D6"
    sheet.auto_filter.add_filter_column(1, ["user2"])
    assert grid_of(saved(book)).sheet.needs_write
    content = written(saved(book))
    area = loaded(content).active.auto_filter
    assert (area.ref, area.filterColumn[0].colId, grid_of(content).sheet.needs_write) == ("A1:E6", 2, False)


def test_a_patch_that_would_not_open_is_our_fault_and_gives_no_file(monkeypatch):
    monkeypatch.setattr(patching, "scrub", lambda package: package.parts.update({"xl/styles.xml": b"<styleSheet>"}))
    with pytest.raises(patching.expat.ExpatError):
        written(saved(ledger()[0]))
