"""An existing Google tab or Bitable as the table."""

import datetime as dt
import io

import openpyxl
from django.core.management import call_command

from conversations.tables import google
from conversations.tables.ledger import sources, using
from conversations.tables.ledger.models import OwnRow
from sheets.cells import to_serial
from sheets.google import parse_key
from tests.fakes.feishu import bitable
from tests.fakes.google_sheets import ADDRESS, Entered, key_file


def test_a_google_tab(office, fake):
    google.set_key(parse_key(key_file()))
    old = [["请假台账"], ["序号", "请假人", "假别", "开始日期"], [1, "陈默", "年假", "2030.1.2"], ["合计", "1人"]]
    fake.tabs[0].lines = [list(line) for line in old]
    call_command("use_table", "leave", ADDRESS, "--column", "name=请假人", stdout=io.StringIO())
    number = office.submit("a")
    lines = fake.tabs[0].values()
    assert [line[:4] for line in lines] == [*old[:3], [2, "林岑", "年假", to_serial(dt.date(2031, 4, 7))], old[3]]
    assert number in lines[3]
    dressed = [look["range"] for each in fake.tabs[0].looks for look in each.values() if "range" in look]
    assert [each["startRowIndex"] for each in dressed if each.get("startColumnIndex", 9) < 4] == [3]
    [copy] = using.originals().iterdir()
    assert list(openpyxl.load_workbook(copy).active.values)[2] == tuple(old[2])


def test_a_bitable(office, base):
    types = {"请假人": bitable.TEXT, "开始日期": bitable.DATE, "天数": bitable.NUMBER, "批示": bitable.TEXT}
    table = base.add_table("台账", types, [{"请假人": "陈默", "天数": 1, "批示": "同意"}])
    [old] = base.rows(table).values()
    address = bitable.ADDRESS.replace("tblFirst", table)
    call_command("use_table", "leave", address, "--column", "name=请假人", stdout=io.StringIO())
    number = office.submit("a")
    first, second = base.rows(table).values()
    assert (first, second["请假人"], second["天数"], second["工单号"]) == (old, "林岑", 2, number)
    assert OwnRow.objects.get().cells == {"批示": "同意"}


def test_a_google_tabs_formulas_and_dates(office, fake):
    google.set_key(parse_key(key_file()))
    day, total = Entered("2030/1/2", 47485), Entered("=SUM(B2:B3)", 4)
    old = [["陈默", 2, Entered(f"=B{row}*100", 200), day, "=A1"] for row in (2, 3)]
    fake.tabs[0].lines = [["姓名", "天数", "扣款", "销假", "批示"], *old, ["合计", total]]
    opened = sources.open_ledger(sources.named(ADDRESS, None))
    assert [opened.is_formula(place) for place in range(5)] == [False, False, True, False, False]
    assert opened.values(3) == ["2030-01-02"] * 2
    call_command("use_table", "leave", ADDRESS, stdout=io.StringIO())
    office.submit("a")
    *_, last_old, new, totals = fake.tabs[0].values("text")
    assert last_old == ["陈默", 2, "=B3*100", "2030/1/2", "=A1"]
    assert (new[:5], totals) == (["林岑", 2, "=B4*100", "", ""], ["合计", "=SUM(B2:B4)"])
