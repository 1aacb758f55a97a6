"""A cell, a bound or a model's proposal as one value of a field."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slots.bounds import well_formed
from slots.spec import FieldSpec, FieldType, Option
from slots.values import allows_past, parse_value
from tests.support import NOW

OPTIONS = (Option("金卡", ("gold", "贵的")), Option("白金卡", ("贵的",)), Option("A/B"), Option("和牛"), Option("C++"))
CELLS = {
    "text": {" 三楼\r\n东侧 ": "三楼\n东侧", "  ": None, "███": None},
    "choice": {" 白金卡 ": "白金卡", "GOLD": "金卡", "金　卡": "金卡", "贵的": None, "金卡、白金卡": None, "": None},
    "multichoice": {
        "白金卡,gold": "金卡、白金卡",
        "和牛\nA/B； c++": "A/B、和牛、C++",
        "金卡/和牛": "金卡、和牛",
        "金卡和白金卡": "金卡、白金卡",
        "金卡、银卡": None,
        "、": None,
    },
    "boolean": {"是": "yes", "Y": "yes", "TRUE": "yes", "√": "yes", "否": "no", "0": "no", "也许": None},
    "integer": {
        "2万": "20000",
        "12.0": "12",
        "十二人": "12",
        "1 200": "1200",
        "007": "7",
        "1.5": None,
        "3-5": None,
        "me plus 3": "4",
    },
    "number": {"半天": "0.5", "-1.50": "-1.5", "1e3": "1000", "0.30000000000000004": "0.3", "三点五": "3.5", "x": None},
    "money": {"¥1,200.00": "1200", "约两万五": "25000", "3 dollars": "3", "3个人": None, "9" * 30: None},
    "date": {
        "2026/3/5": "2026-03-05",
        "20260305": "2026-03-05",
        "2026年3月5日 星期四": "2026-03-05",
        "2026-03-05 00:00:00": "2026-03-05",
        "3.15": "2026-03-15",
        "25/03/2026": "2026-03-25",
        "5 Mar 2026": "2026-03-05",
        "03/04/2026": None,
        "0306": "2026-03-06",
        "明后两天": None,
        "2月30日": None,
        "明天或后天": None,
    },
    "time": {
        "6:30": "06:30",
        "6:30:00 PM": "18:30",
        "下午三点": "15:00",
        "0930": "09:30",
        "14": "14:00",
        "25:00": None,
    },
    "datetime": {"2026/3/5 6:30": "2026-03-05 06:30", "明天": "2026-03-05", "19:00": "19:00", "12": None},
    "phone": {"+86 138 0013 8000": "13800138000", "13800138000.0": "13800138000", "1380013800": None, "无": None},
    "email": {" A@Example.com ": "a@example.com", "mailto:a@b.cn": "a@b.cn", "a@b": None, "a@b.cn c@d.cn": None},
}


def field(kind, **more):
    return FieldSpec("key", "label", FieldType(kind), options=OPTIONS if "choice" in kind else (), **more)


@pytest.mark.parametrize(("kind", "text", "value"), [(kind, *cell) for kind in CELLS for cell in CELLS[kind].items()])
def test_a_cell(kind, text, value):
    assert parse_value(field(kind), text, NOW) == value
    assert value is None or parse_value(field(kind), value, NOW) == value


@pytest.mark.parametrize(
    ("unit", "text", "value"),
    [("天", "3天", "3"), ("天", "2周", None), ("hours", "30 minutes", None), ("坨", "三坨", "3"), ("万元", "3万", "3")],
)
def test_a_unit_is_the_fields_own(unit, text, value):
    assert parse_value(field("number", unit=unit), text, NOW) == value


@pytest.mark.parametrize(
    ("label", "unit", "text", "value"),
    [
        ("额度", "", "5万美元", None),
        ("额度", "元", "5万美元", None),
        ("额度", "元", "$500", None),
        ("额度", "元", "20新加坡元", None),
        ("额度", "", "人民币5万元", "50000"),
        ("额度", "万元", "5万元", "5"),
        ("额度（美元）", "", "5万美元", "50000"),
        ("额度", "美元", "500元", None),
        ("额度", "港币", "500块", "500"),
        ("Budget", "USD", "500 bucks", "500"),
        ("Budget", "USD", "500 Canadian dollars", None),
        ("Budget", "$", "€500", None),
        ("Budget", "", "€500", "500"),
    ],
)
def test_a_sum_is_in_the_fields_currency(label, unit, text, value):
    assert parse_value(FieldSpec("key", label, FieldType.MONEY, unit=unit), text, NOW) == value


def test_a_boolean_has_its_own_phrases():
    first_card = replace(field("boolean"), options=(Option("yes", ("首卡",)),))
    assert parse_value(first_card, "首卡", NOW) == "yes"


def test_bounds_are_not_checked_but_decide_the_year():
    future = field("date", min="today")
    assert parse_value(future, "2020-01-01", NOW) == "2020-01-01"
    assert (allows_past(future), parse_value(future, "2月20日", NOW)) == (False, "2027-02-20")
    assert parse_value(field("date"), "2月20日", NOW) == "2026-02-20"


@given(st.sampled_from(FieldType), st.text() | st.text("0123456789.-/:e 万点月日", max_size=30))
def test_any_text_gives_a_canonical_value_or_none(kind, text):
    value = parse_value(field(kind), text, NOW)
    halves = ("date", "time") if kind is FieldType.DATETIME else ()
    assert value is None or any(well_formed(field(each), value) for each in (kind, *halves))
