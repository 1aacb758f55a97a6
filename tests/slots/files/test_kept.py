import datetime as dt
import io

import openpyxl
import pytest

from slots.checks import FormError
from slots.files import kept
from slots.files.kept import read_table, table_of

HEADINGS = ["工号", "姓名", "部门", "天数"]
PEOPLE = [["007", "林岑", "财务部", "2"], ["012", "赵岚", "财务部", "1.5"], ["013", "周禾", "销售部", "3"]]


def book(lines, merges=(), change=lambda sheet: None):
    made = openpyxl.Workbook()
    for line in lines:
        made.active.append(line)
    for ref in merges:
        made.active.merge_cells(ref)
    change(made.active)
    made.save(content := io.BytesIO())
    return content.getvalue()


def read(table):
    return list(table.headings), [list(row.cells) for row in table.rows]


@pytest.mark.parametrize(
    "lines",
    [
        [["2030年请假台账"], [], HEADINGS, *PEOPLE],
        [["台账"], ["单位：总部", "", "日期：2030年1月", "页码：1"], HEADINGS, *PEOPLE],
        [HEADINGS, PEOPLE[0], [], PEOPLE[1], ["小计", "", "", 3.5], HEADINGS, PEOPLE[2]],
        [HEADINGS, *PEOPLE, ["合 计", "3人", "", 6.5], [], ["制表人：钱峥", "", "审核："]],
        [HEADINGS, *PEOPLE, ["注：1. 半天记0.5"], ["2. 每月汇总"]],
        [HEADINGS, *PEOPLE, ["", "", "Total", 6.5]],
        [HEADINGS, ["", "", "-", "-"], *PEOPLE],
    ],
)
@pytest.mark.parametrize("wanted", [(), ("姓名",)])
def test_what_is_around_the_data_is_left_out(lines, wanted):
    assert read(table_of(lines, wanted)) == (HEADINGS, PEOPLE)
    assert read(read_table("a.xlsx", book(lines), wanted=wanted)) == (HEADINGS, PEOPLE)


@pytest.mark.parametrize("merges", [(), ("A1:E1", "A2:A3", "B2:C2", "D2:E2")])
def test_headings_of_two_rows(merges):
    lines = [
        ["台账"],
        ["姓名", "开始", "", "结束"],
        ["", "日期", "时刻", "日期", "地点"],
        ["林岑", dt.date(2030, 1, 2), "9:00"],
    ]
    table = read_table("a.xlsx", book(lines, merges))
    assert table.headings == ("姓名", "开始日期", "时刻", "结束日期", "地点")
    assert (table.title, table.column("结束 地点"), table.rows[0].number) == ("台账", 4, 4)
    assert read(table)[1] == [["林岑", "2030-01-02", "9:00", "", ""]]


def test_a_first_row_with_gaps_is_data():
    lines = [["姓名", "部门", "备注"], ["林岑", "", "新人"], ["赵岚", "财务部", "", "待核"]]
    assert read(table_of(lines)) == (lines[0], [lines[1], lines[2][:3]])


def test_a_cell_merged_down_and_a_format_with_zeros():
    def pad(sheet):
        sheet["A2"], sheet["A2"].number_format = 7, "000"

    assert read(read_table("a.xlsx", book([HEADINGS, *PEOPLE], ["C2:C3"], pad))) == (HEADINGS, PEOPLE)


def test_csv_from_chinese_excel():
    text = "员工名单,,,\r\n工号,姓名,部门,天数\r\n"
    text += '007,林岑,财务部,2\r\n="012",赵岚,财务部,1.5\r\n013\t,周禾,销售部,3\r\n,,,\r\n'
    assert read(read_table("a.csv", text.encode("gbk"))) == (HEADINGS, PEOPLE)


def test_a_name_that_is_also_a_word_for_totals_stays():
    assert read(table_of([["Supplier", "City"], ["Total", "Paris"]]))[1] == [["Total", "Paris"]]


def test_the_sheet_is_the_one_asked_for_or_the_one_with_the_wanted_headings():
    def add(sheet):
        other = sheet.parent.create_sheet("价格")
        other.append(["物品", "单价（元）"])

    content = book([HEADINGS, *PEOPLE], change=add)
    assert read_table("a.xlsx", content).sheet == "Sheet"
    assert read_table("a.xlsx", content, wanted=["物品"]).sheet == "价格"
    assert read_table("a.xlsx", content, "价格").required("单价") == 1
    with pytest.raises(FormError, match="Sheet, 价格"):
        read_table("a.xlsx", content, "库存")
    with pytest.raises(FormError, match="工号, 姓名"):
        read_table("a.xlsx", content).required("电话")


def test_too_many_rows_and_no_headings_are_refused():
    with pytest.raises(FormError, match=str(kept.MAX_ROWS)):
        read_table("a.csv", b"a,b\n" * (kept.MAX_ROWS + 1))
    with pytest.raises(FormError, match="50"):
        table_of([[1, 2], [3, 4]])
