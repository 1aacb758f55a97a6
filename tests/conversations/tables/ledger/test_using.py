"""An existing ledger as the table, through `use_table`."""

import datetime as dt
import errno
import io
from dataclasses import replace

import openpyxl
import pytest
from django.core.management import CommandError, call_command
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table as ExcelTable

from conversations.limits.models import Place
from conversations.tables import moving
from conversations.tables.ledger import using
from conversations.tables.ledger.models import OwnRow
from conversations.tickets import StaleTicket
from sheets.excel import Workbook
from slots.spec import Limit, Maximum
from tests.conversations.tables.ledger.books import HEADINGS, LEAVE, WHOLE, leave_book
from tests.conversations.tables.ledger.office import Office

OURS = ["工单号", "用户", "状态（系统）", "缺失", "转人工原因", "提交时间", "更新时间", "版本"]


def test_old_rows_stay_and_a_copy_is_kept(office):
    leave_book(totals=False).save(office.path)
    before, old = office.copy(), office.lines()
    assert "姓名 → 请假人" in office.use()
    number = office.submit("u1")
    lines = office.lines()
    assert [line[:8] for line in lines[:8]] == old
    assert lines[1] == HEADINGS + OURS
    assert lines[8][:11] == [7, "林岑", "年假", dt.datetime(2031, 4, 7), 2, "=E9*100", None, None, number, "u1", "完成"]
    assert [path.read_bytes() for path in using.originals().iterdir()] == [before]
    old_cell, new_cell = office.sheet["D7"], office.sheet["D9"]
    assert (new_cell.number_format, new_cell.border.left.style) == (old_cell.number_format, "thin")
    assert office.sheet["B9"].fill.fill_type is None  # the last old row is highlighted
    office.put(number, "请假人", "林晨")
    office.bot.sync()
    assert office.bot.values(number)["name"] == "林晨"


@pytest.mark.parametrize("spare", [0, 1, 5])
def test_new_rows_go_above_the_totals_which_take_them_in(office, spare):
    office.use(leave_book(spare))
    for user in "abc":
        office.submit(user, name=user)
    foot = 9 + max(spare, 3)
    assert office.column("B")[8:11] == ["a", "b", "c"]
    assert office.column("A")[2:] == [*range(1, foot - 2), "合计", "制表人：钱峥"]
    assert office.column("F")[7:11] == [f"=E{row}*100" for row in range(8, 12)]
    assert office.sheet[f"E{foot}"].value == "=SUM(E3:E11)"
    assert set(map(str, office.sheet.merged_cells.ranges)) == {"A1:H1", f"A{foot}:D{foot}"}


def test_an_excel_table_grows_above_its_totals_row(office):
    book = leave_book(totals=False)
    book.active.append([None, None, None, None, "=SUBTOTAL(109,假[天数])"])
    table = ExcelTable(displayName="假", ref="A2:H9", totalsRowCount=1)
    table._initialise_columns()
    for column, heading in zip(table.tableColumns, HEADINGS, strict=True):
        column.name = heading
    table.autoFilter.ref = "A2:H8"
    book.active.add_table(table)
    office.use(book)
    office.submit("a")
    [table] = office.sheet.tables.values()
    assert (table.ref, table.autoFilter.ref) == ("A2:P10", "A2:P9")
    assert [column.name for column in table.tableColumns] == HEADINGS + OURS
    assert office.column("E")[8:] == [2, "=SUBTOTAL(109,假[天数])"]


def test_headings_of_two_rows_and_a_column_of_their_own_numbers(office):
    book = openpyxl.Workbook()
    for line in [
        ["工单号", "姓名", "开始", None, "销假", None],
        [None, None, "日期", "天数", "日期", "经手"],
        ["QJ-1", "陈默"],
    ]:
        book.active.append(line)
    for ref in ("A1:A2", "B1:B2", "C1:D1", "E1:F1"):
        book.active.merge_cells(ref)
    office.use(book, "--sheet", "Sheet")
    number = office.submit("a")
    lines = office.lines()
    assert lines[1][:9] == [None, None, "日期", "天数", "日期", "经手", "用户", "状态", "假别"]
    assert [line[:5] for line in lines[2:]] == [
        ["QJ-1", "陈默", None, None, None],
        [number, "林岑", dt.datetime(2031, 4, 7), 2, None],
    ]


def test_tickets_from_before_move_in_and_a_second_run_changes_nothing(office):
    number = office.submit("early")
    office.use(leave_book())
    once = office.lines()
    assert number in once[8]
    office.use(None, "--sheet", "台账")
    assert office.lines() == once
    assert len(list(using.originals().iterdir())) == 1


@pytest.mark.parametrize(("column", "heading"), [("name=领导批示", "领导批示"), ("name=", "姓名")])
def test_matching_again_clears_no_value(office, column, heading):
    office.use(leave_book())
    number = office.submit("a")
    office.use(None, "--column", column)
    assert office.bot.values(number)["name"] == office.row(number)[heading] == "林岑"
    office.put(number, heading, "林晨")
    office.bot.sync()
    assert office.bot.values(number)["name"] == "林晨"
    with pytest.raises(CommandError, match="版本"):
        office.use(None, "--column", "name=版本")


def test_archiving_and_forgetting_take_only_tickets(office):
    office.use(leave_book())
    before = office.lines()
    forgotten, _ = office.submit("a"), office.bot.finish("b", days_ago=9, **WHOLE)
    office.bot.sync()
    office.bot.forget(forgotten)
    moving.archive_after(office.bot.form, 1)
    office.bot.sync()
    assert office.lines() == before
    assert "林岑" in list(openpyxl.load_workbook(office.path.with_suffix(".archive-1.xlsx")).active.values)[1]


def test_old_rows_count_toward_limits_but_the_totals_do_not(bot, tmp_path):
    limit = Limit("capacity", max=Maximum(50), count="days")
    office = Office(tmp_path / "台账.xlsx", replace(LEAVE, limits=(limit,)))
    book = leave_book()
    book.active["E9"] = 10.5
    office.use(book)
    assert sorted(Place.objects.values_list("amount", flat=True)) == [1, 1, 2, 2, 3, 3]
    book = office.book()
    book.active["E3"] = 9
    office.save(book)
    office.bot.sync()
    assert sorted(Place.objects.values_list("amount", flat=True)) == [1, 2, 2, 3, 3, 9]


def test_a_column_shows_which_number_is_the_day_and_the_board_names_rows_that_make_no_sense(
    bot, tmp_path, admin_client
):
    office, book = Office(tmp_path / "台账.xlsx", replace(LEAVE, limits=(Limit("unique", ("start",)),))), leave_book()
    book.active["D3"], book.active["D4"], book.active["D5"] = "07/04/2031", "25/04/2031", "待定"
    office.use(book)
    assert "There are 1, and the last are: 5." in admin_client.get("/desk/forms/leave/").text
    office.submit("a", start="2031-07-04")
    with pytest.raises(StaleTicket):
        office.submit("b", start="2031-04-07")


def test_a_subheading_and_a_row_of_dashes_are_not_on_the_board(office):
    book = leave_book(totals=False)
    for line in (["二月"], ["-", "/"], [7, "吴桐"]):
        book.active.append(line)
    book.active.merge_cells("A9:H9")
    office.use(book)
    assert sorted(OwnRow.objects.values_list("line", flat=True)) == [3, 4, 5, 6, 7, 8, 11]


def test_the_board_gets_no_denied_detail(office):
    book = leave_book(totals=False)
    book.active["I2"], book.active["J2"] = "身份证号", "证件"
    for row in range(3, 9):
        book.active[f"I{row}"], book.active[f"J{row}"] = "见附件", "11010519491231002X"
    book.active["H3"] = "同意，身份证11010519491231002X"
    office.use(book)
    first = OwnRow.objects.order_by("line").first()
    assert (first.line, first.values["name"], set(first.cells)) == (3, "陈默", {"状态", "领导批示"})
    assert "110105" not in repr(list(OwnRow.objects.values()))


def test_a_csv_file_becomes_a_workbook_beside_it(office, tmp_path):
    (tmp_path / "台账.csv").write_bytes("工号,姓名,开始日期,备注\r\n007,陈默,2030/1/2,=1+1\r\n".encode("gbk"))
    call_command("use_table", "leave", str(tmp_path / "台账.csv"), stdout=io.StringIO())
    assert office.lines()[1][:4] == ["007", "陈默", dt.datetime(2030, 1, 2), "=1+1"]
    assert office.sheet["D2"].data_type == "s"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--column", "name=申请人"], "序号, 请假人"),
        (["--column", "who=请假人"], "name, kind"),
        (["--column", "name=假别", "kind=假别"], "假别"),
        (["--column", "kind=", "start=", "days="], "请假人"),
        (["--sheet", "二月"], "台账"),
    ],
)
def test_a_mistake_changes_nothing(office, arguments, cause):
    leave_book().save(office.path)
    before, place = office.copy(), office.bot.health.location
    with pytest.raises(CommandError, match=cause):
        office.use(None, *arguments)
    assert (office.copy(), office.bot.health.location) == (before, place)


def test_an_open_workbook_is_refused(office, monkeypatch):
    def locked(*_):
        raise PermissionError(errno.EACCES, "locked")

    monkeypatch.setattr(Workbook, "_replace", locked)
    with pytest.raises(CommandError, match="WPS"):
        office.use(leave_book())
    assert list(using.originals().iterdir()) == []


@pytest.mark.parametrize("totals", [True, False])
def test_sums_and_rules_over_all_the_rows_take_in_new_ones(office, totals):
    book = leave_book(totals=totals)
    book.active["J1"], book.active["H8"] = "=SUM(E3:E8)", "=SUM(E$3:E8)"
    book.active.add_data_validation(DataValidation("list", formula1='"年假,事假"', sqref="C3:C8"))
    book.create_sheet("汇总").append(["=SUM(台账!E3:E8)", "=SUM(台账!E6:E8)"])
    office.use(book)
    office.submit("a")
    assert (office.sheet["J1"].value, office.sheet["H8"].value) == ("=SUM(E3:E9)", "=SUM(E$3:E8)")
    assert "C3:C9" in [str(rule.sqref) for rule in office.sheet.data_validations.dataValidation]
    assert list(office.book()["汇总"].values) == [("=SUM(台账!E3:E9)", "=SUM(台账!E6:E8)")]


def test_sheets_with_the_same_headings_need_a_choice_once(office):
    book = leave_book()
    book.copy_worksheet(book.active).title = "2031"
    with pytest.raises(CommandError, match=r"台账, 2031.*--sheet"):
        office.use(book)
    office.use(None, "--sheet", "2031", "--column", "name=请假人")
    assert "· 2031" in office.use()
    office.submit("a")
    assert [sheet["B9"].value for sheet in office.book()] == [None, "林岑"]


def test_a_balance_in_staffs_row_carries_on_over_a_forgotten_ticket(office):
    office.use(leave_book(totals=False))
    number, book = office.submit("a"), office.book()
    book.active["B10"], book.active["E10"], book.active["F10"] = "周禾", 1, "=F9+E10"
    office.save(book)
    office.bot.forget(number)
    office.bot.sync()
    assert (office.sheet["B9"].value, office.sheet["F9"].value) == ("周禾", "=F8+E9")


def test_their_day_of_submitting_gets_a_day_and_what_was_typed_there_stays(office):
    book = leave_book(totals=False)
    book.active["I2"], book.active["I8"] = "登记日期", "2030.1.5"
    office.use(book, "--column", "name=请假人", "submitted=登记日期")
    office.submit("a")
    book = office.book()
    assert book.active["I9"].number_format == "yyyy-mm-dd"
    book.active["J8"] = "新建"
    office.save(book)
    office.bot.sync()
    assert (office.sheet["I8"].value, office.sheet["J8"].value[:2]) == ("2030.1.5", "T-")
