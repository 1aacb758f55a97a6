"""Starting from a ledger in the admin, and what the board then shows."""

import io
import os
import re

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation

from conversations.tables import places, waking, writer
from conversations.tables.ledger import sources, tasks
from conversations.tables.models import Table
from sheets.excel.package import Package
from slots import catalog
from slots.models import Form
from slots.platform.access import Role
from tests.botadmin.pages import logged_in
from tests.conversations.tables.ledger.books import LEAVE, WHOLE, leave_book
from tests.conversations.tables.support import Bot
from tests.sheets.excel.books import saved

START = "/admin/ledger/"


@pytest.fixture(autouse=True)
def no_worker(db, monkeypatch):
    monkeypatch.setattr(writer, "LEASE_SECONDS", 600)
    monkeypatch.setattr(waking, "_send", lambda form_id: None)


def upload(client, url=START, content=None, name="台账.xlsx"):
    return client.post(url, {"file": SimpleUploadedFile(name, content or saved(leave_book()))}, follow=True)


def finish(client, checking, **inputs):
    layout = re.search(r'name="layout" value="(\w+)"', checking.text)[1]
    return client.post(checking.redirect_chain[-1][0], {"layout": layout, **inputs}, follow=True)


def test_an_author_gets_a_form_and_only_one(db):
    client = logged_in(Role.AUTHOR)
    checking = upload(client)
    assert not Form.objects.exists()
    for _click in range(2):
        assert "your ledger" in finish(client, checking, name="请假").text
    spec = catalog.live(Form.objects.get()).spec
    assert [(each.label, each.type, each.staff) for each in spec.fields] == [
        ("请假人", "text", False),
        ("假别", "choice", False),
        ("开始日期", "date", False),
        ("天数", "number", False),
        ("请假状态", "text", True),
        ("领导批示", "text", True),
    ]
    assert list(sources.waiting_folder().iterdir()) == []
    assert Table.objects.get().path == "请假 (ledger).xlsx"  # so that a backup can be restored elsewhere
    before, now = (client.get("/admin/ledger/请假/", {"download": which}).getvalue() for which in ("original", "table"))
    assert [openpyxl.load_workbook(io.BytesIO(each)).active["I2"].value for each in (before, now)] == [None, "工单号"]


def test_the_sheet_that_was_open_is_proposed_without_its_rows_that_are_only_made_ready(admin_client):
    book = leave_book(spare=5)
    book.copy_worksheet(book.active).title = "2031"
    summary = book.create_sheet("汇总", 0)
    summary.append(["假别", "天数"])
    summary.append(["年假", 3])
    book.active = 2
    page = upload(admin_client, content=saved(book)).text
    assert "New rows will go to “2031”" in page
    assert "Rows of data: 6." in page
    assert 'value="optional" selected' not in page


def test_a_mistake_keeps_what_was_typed_and_leaves_no_file(admin_client):
    page = finish(admin_client, upload(admin_client), name="请假", **{"role-1": "asked", "label-1": "天数"})
    assert "same name" in page.text
    assert 'name="label-1" value="天数"' in page.text
    assert not Form.objects.exists()
    assert not places.default_path("any").parent.exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xls", b"old", "save it as .xlsx"),
        ("a.xlsx", b"not a zip", "damaged"),
        ("a.csv", b"1,2\n3,4", "No row of"),
        ("a.csv", b"a," * 120, "100 columns"),
    ],
)
def test_a_file_that_cannot_be_used(admin_client, name, content, cause):
    assert cause in upload(admin_client, content=content, name=name).text


def test_only_administrators_name_a_place_or_change_a_forms_table(db, tmp_path):
    leave_book().save(path := tmp_path / "台账.xlsx")
    client = logged_in(Role.AUTHOR)
    assert "Choose a file first" in client.post(START, {"where": str(path)}).text
    finish(client, upload(client), name="请假")
    assert client.post("/admin/ledger/请假/", {"where": str(path)}).status_code == 403


def test_an_upload_that_is_left_is_deleted(admin_client):
    checking = upload(admin_client)
    [path] = sources.waiting_folder().iterdir()
    os.utime(path, (0, 0))
    tasks.drop_waiting_ledgers()
    assert "out of date" in finish(admin_client, checking, name="请假").text


def test_a_form_that_exists_takes_a_shared_ledger_and_the_board_shows_it(admin_client, tmp_path):
    bot, book = Bot(LEAVE), leave_book()
    number = bot.finish("u1", **WHOLE)
    book.active["D2"], book.active["H3"] = "请假开始日期", "<b>准</b>"
    book.save(path := tmp_path / "台账.xlsx")
    checking = admin_client.post("/admin/ledger/leave/", {"where": str(path)}, follow=True)
    assert re.findall(r'value="(\d)" selected', checking.text) == ["2", "3", "4"]
    chosen = {"column-name": "1", "column-kind": "2", "column-start": "3", "column-days": "4"}
    assert "姓名 → 请假人" in finish(admin_client, checking, **chosen).text
    bot.sync()
    book = openpyxl.load_workbook(path)
    assert book.active["I9"].value == number
    book.active["H9"] = "再议"
    book.save(path)
    bot.sync()

    def board(**query):
        text = admin_client.get("/desk/forms/leave/", query).text
        return text.partition('id="own"')[::2]

    tickets, own = board()
    assert "再议" in tickets
    assert re.findall(r'<th scope="row">(\d+)<', own) == ["8", "7", "6", "5", "4", "3"]
    assert "&lt;b&gt;准" in own
    assert re.findall(r'<th scope="row">(\d+)<', board(q="赵岚 事假")[1]) == ["4"]
    assert "赵岚" not in board(state="done")[1]


def as_excel_saves_it(content):
    """A rule whose choices are on another sheet goes into an extension."""
    package = Package(content)
    rule = rb'<dataValidations.*sqref="([^"]*)".*<formula1>(.*)</formula1>.*</dataValidations>(.*)</worksheet>'
    extension = (
        rb'\3<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}" xmlns:x14="urn:x14" xmlns:xm="urn:xm">'
        rb'<x14:dataValidations count="1"><x14:dataValidation type="list"><x14:formula1><xm:f>\2</xm:f></x14:formula1>'
        rb"<xm:sqref>\1</xm:sqref></x14:dataValidation></x14:dataValidations></ext></extLst></worksheet>"
    )
    part = package.sheets()["Sheet"]
    package.parts[part], count = re.subn(rule, extension, package.parts[part])
    assert count == 1
    return package.pack()


@pytest.mark.parametrize(
    ("choices", "rewrite"),
    [
        ('"R&D,销售,人事"', bytes),
        ("'选 项'!$A$2:$A$9", bytes),
        ("'选 项'!$A$2:$A$9", as_excel_saves_it),
        ("部门表", bytes),
    ],
)
def test_a_columns_drop_down_gives_options_that_no_old_row_has(admin_client, choices, rewrite):
    book, rule = openpyxl.Workbook(), DataValidation(type="list", formula1=choices, sqref="B2:B99")
    (hidden := book.create_sheet("选 项")).sheet_state = "hidden"
    for each in ("部门", "R&D", "销售", "人事"):
        hidden.append([each])
    book.defined_names.add(DefinedName("部门表", attr_text="'选 项'!$A$2:$A$4"))
    for line in [("借用人", "部门"), ("林岑", "销售"), ("赵岚", "财务"), ("周禾", "销售"), ("吴珂", "财务")]:
        book.active.append(line)
    book.active.add_data_validation(rule)
    finish(admin_client, upload(admin_client, content=rewrite(saved(book))), name="借用")
    options = catalog.live(Form.objects.get()).spec.fields[1].options
    assert [each.value for each in options] == ["R&D", "销售", "人事", "财务"]


@pytest.mark.parametrize(("label", "warned"), [("合计", True), ("1月小计", False)])
def test_the_board_warns_of_a_row_under_the_totals(admin_client, tmp_path, label, warned):
    bot, book, path = Bot(LEAVE), leave_book(), tmp_path / "台账.xlsx"
    book.active["A9"] = label
    book.save(path)
    call_command("use_table", "leave", str(path), "--column", "name=请假人", stdout=io.StringIO())

    def warns(*cells):
        book = openpyxl.load_workbook(path)
        for address, value in cells:
            book.active[address] = value
        book.save(path)
        bot.sync()
        return "under its totals, which are in row 9" in admin_client.get("/desk/forms/leave/").text

    assert not warns()
    assert warns(("B11", "吴珂"), ("C11", "年假")) == warned
    assert not warns(("B11", None), ("C11", None))
    assert not warns(("A11", "预算"), ("F11", 500))
    number = bot.finish("u1", **WHOLE)
    bot.sync()
    assert number in list(openpyxl.load_workbook(path).active.values)[8 if warned else 11]
