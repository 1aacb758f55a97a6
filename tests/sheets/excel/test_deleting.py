import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

from sheets.excel.references import Deletion
from tests.sheets.excel.books import SHEET, ledger, loaded, packed, parts_of, saved, written


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("C2+C3+$C$5", "C2+#REF!+$C$3"),
        ("SUM(C2:C6,C:C,2:6,C3:C4,C5:C1048576)", "SUM(C2:C4,C:C,2:4,C3:C3,C3:C1048576)"),
        ("'台 账''s'!C5+Other!C5+'A5 b'!C5+[1]Other!C5", "'台 账''s'!C3+Other!C5+'A5 b'!C5+[1]Other!C5"),
        ('LOG10(C5)&amp;"C5 ""C5"""&amp;Log[C5]&amp;1E5&amp;5', 'LOG10(C3)&amp;"C5 ""C5"""&amp;Log[C5]&amp;1E5&amp;5'),
        ("&quot;C5&quot;&amp;Total5&amp;A5_b", "&quot;C5&quot;&amp;Total5&amp;A5_b"),
    ],
)
def test_only_references_to_our_sheet_move(before, after):
    assert Deletion("台 账's", [3, 4]).formulas(f"<f>{before}</f>".encode(), on_tab=True).decode() == f"<f>{after}</f>"


@settings(max_examples=20)
@given(st.sets(st.integers(2, 9), min_size=1))
def test_each_remaining_row_keeps_its_cells_formula_comment_and_link(doomed):
    book, sheet = ledger(8)
    for row in range(2, 10):
        sheet[f"D{row}"], sheet[f"B{row}"].comment = f"=C{row}*2", Comment(f"about user{row}", "staff")
        sheet[f"B{row}"].hyperlink = f"mailto:user{row}@example.com"
        sheet.merge_cells(f"E{row}:F{row}")
    parts = parts_of(saved(book))
    parts[SHEET] = parts[SHEET].replace("<f>C2*2", '<f t="shared" ref="D2:D9" si="0">C2*2')
    parts[SHEET] = re.sub("<f>C.*?</f>", '<f t="shared" si="0"/>', parts[SHEET])
    content = written(packed(parts), delete=doomed)
    sheet, left = loaded(content).active, sorted({*range(2, 10)} - doomed)
    assert [
        (a.value, b.comment.text, b.hyperlink.target, d.value) for a, b, _, d in sheet.iter_rows(2, None, 1, 4)
    ] == [
        (f"T-{old}", f"about user{old}", f"mailto:user{old}@example.com", f"=C{new}*2")
        for new, old in enumerate(left, 2)
    ]
    assert sorted(map(str, sheet.merged_cells)) == [f"E{row}:F{row}" for row in range(2, len(left) + 2)]
    everything = "".join(parts_of(content).values())
    assert not any(f"user{row}" in everything for row in doomed)
    assert sorted(map(int, re.findall(r":Row>(\d+)", everything))) == list(range(1, len(left) + 1))
    assert ("<hyperlinks" in everything, "<mergeCells" in everything) == (bool(left), bool(left))


def test_rules_outlive_the_row_that_they_were_written_for():
    book, sheet = ledger()
    sheet.conditional_formatting.add("C2:C6", FormulaRule(["AND(C2>C1,C2>$C$6)"]))
    sheet.add_data_validation(DataValidation("custom", formula1="C4>0", sqref="D4:D1048576"))
    sheet.add_data_validation(DataValidation("whole", sqref="E2"))
    sheet = loaded(written(saved(book), delete=[2])).active
    [colours], [rule] = sheet.conditional_formatting, sheet.data_validations.dataValidation
    assert (str(colours.sqref), colours.rules[0].formula) == ("C2:C5", ["AND(C2>C1,C2>$C$5)"])
    assert (str(rule.sqref), rule.formula1) == ("D3:D1048576", "C3>0")


@pytest.mark.parametrize(("totals", "ref"), [(0, "A1:C2"), (1, "A1:C3")])
def test_an_excel_table_that_loses_all_its_rows_keeps_an_empty_one(totals, ref):
    book, sheet = ledger(3)
    sheet.append([None, "Total", "=SUM(C2:C4)"] if totals else [])
    sheet.add_table(Table(displayName="Log", ref=f"A1:C{4 + totals}", totalsRowCount=totals))
    sheet = loaded(written(saved(book), delete=[2, 3, 4])).active
    assert (sheet.tables["Log"].ref, sheet["A2"].value, sheet["C3"].value) == (
        ref,
        None,
        "=SUM(C2:C2)" if totals else None,
    )
