"""Items on the desk: totals over the board's filter, and the download's sheet with one line an item."""

import datetime as dt
import io

import openpyxl
import pytest

from conversations.tickets import editing
from slots.document import from_document

OPTIONS = [{"value": each, "synonyms": []} for each in ("交通", "住宿", "=餐饮")]
CLAIM = {
    "slug": "claim", "title": "报销", "triggers": ["报销"],
    "stages": [{"name": "待审"}, {"name": "退回", "frees": True}],
    "fields": [
        {"key": "lines", "label": "费用", "type": "items", "amounts": "money", "options": OPTIONS},
        {"key": "day", "label": "日期", "type": "date"},
        {"key": "total", "label": "合计", "type": "money", "compute": {"op": "sum", "of": ["lines"]}},
    ],
}  # fmt: skip


@pytest.fixture
def office(open_office):
    office = open_office(from_document(CLAIM))
    claims = {
        "a": "交通100.5，住宿300",
        "b": "交通100.5，住宿300",
        "c": "交通9，=餐饮1",
        "gone": "住宿7",
        "back": "住宿50",
    }
    for user, lines in claims.items():
        office.say(user, "我要报销", lines, "2031年3月5日", "确认")
    office.say("gone", "取消这个工单")
    office.say("unfinished", "我要报销", "交通8000")
    back = office.record("back")
    ticked = f"{back.number}:{editing.fingerprint(office.form.spec, back.ticket)}"
    office.ann.post(f"{office.url}move/", {"stage": "退回", "ticket": ticked})
    return office


def totals(office, query=""):
    return [(each.lines, each.in_all) for each in office.ann.get(office.url + query).context["totals"]]


def test_totals_leave_out_what_was_cancelled_rejected_or_never_submitted(office):
    assert totals(office) == [([("住宿", "600", 2), ("交通", "210", 3), ("=餐饮", "1", 1)], "811")]


def test_totals_count_what_was_last_confirmed_in_any_mixed_view(office):
    confirmed = totals(office)
    office.say("stuck", "我要报销", "交通70000", "转人工")
    office.say("a", "日期改成2031年3月6日", "住宿改成999")
    assert "999" in office.record("a").ticket.stored["lines"]
    assert totals(office) == totals(office, "?show=all") == confirmed
    assert "as last confirmed" in office.ann.get(office.url, headers={"Accept-Language": "en"}).text
    office.say("a", "确认")
    assert totals(office)[0][1] == "1510"


def test_totals_are_of_other_tickets_when_just_those_are_picked(office):
    office.say("stuck", "我要报销", "交通70000", "转人工")
    picked = ("?show=unfinished", "?state=handoff", "?state=failed", "?state=done")
    assert [totals(office, query)[0][1] for query in picked] == ["8000", "70000", "7", "811"]
    assert "as they stand" in office.ann.get(office.url + picked[0], headers={"Accept-Language": "en"}).text


def test_totals_follow_the_filter(office):
    assert totals(office, "?stage=退回") == [([("住宿", "50", 1)], "50")]
    assert totals(office, "?q=餐饮") == [([("交通", "9", 1), ("=餐饮", "1", 1)], "10")]
    assert totals(office, "?month=1999-01") == []


def test_the_download_has_a_line_for_each_item_and_no_total_to_count_twice(office):
    book = openpyxl.load_workbook(io.BytesIO(office.ann.get(f"{office.url}download/?q=餐饮").content))
    sheet = book["费用（逐项）"]
    lines = [(line[0], *line[-3:]) for line in sheet.values]
    number, day = office.record("c").number, dt.datetime(2031, 3, 5)
    assert lines == [("工单号", "日期", "费用", "金额"), (number, day, "交通", 9), (number, day, "=餐饮", 1)]
    assert {cell.data_type for cell in sheet[3]} == {"s", "d", "n"}
    assert book.worksheets[0].max_row == 2
