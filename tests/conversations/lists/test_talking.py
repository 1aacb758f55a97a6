"""Conversations on forms whose options are a list's."""

import datetime as dt
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations.trials.checking import check
from slots.lists.narrowing import for_message
from slots.vocabulary import State
from tests.conversations.lists.support import (
    ANYBODY,
    BOSS,
    DAY,
    DEPARTMENT,
    IN_STOCK,
    NAME,
    NOW,
    ROSTER,
    STOCK,
    THING,
    Office,
    named_in,
    staff_type,
)
from understanding import offline
from understanding.model.prompt import _described

NAMES = {row[1] for row in ROSTER[1:]}


def test_other_fields_fill_from_the_same_row():
    office = Office()
    reply = office.say("我是林岑，明天借用")
    assert office.values == {"name": "林岑", "dept": "财务部", "boss": "cai@example.com", "day": "2031-03-05"}
    assert "财务部" in reply
    assert "cai@" not in reply


def test_a_cell_is_read_as_its_fields_type():
    price = {"key": "price", "label": "单价", "type": "money", "derive": {"from": "thing", "column": "单价"}}
    office = Office(THING, price)
    office.say("借用剪刀")
    assert office.values["price"] == "12.5"


@pytest.mark.parametrize(
    ("kind", "cell", "value"),
    [
        ("date", "44269", "2021-03-14"),
        ("date", "20210314", "2021-03-14"),
        ("date", "2021年3月14日", "2021-03-14"),
        ("date", "02/11/2022", None),
        ("time", "0.375", "09:00"),
        ("integer", "44269", "44269"),
    ],
)
def test_a_date_may_be_the_number_that_stands_for_it(kind, cell, value):
    bought = {"key": "bought", "label": "购入", "type": kind, "derive": {"from": "thing", "column": "购入"}}
    office = Office(THING, bought, lists={"库存": [["物品", "购入"], ["剪刀", cell]]})
    office.say("借用剪刀")
    assert office.values.get("bought") == value


def test_a_thing_in_a_long_list_is_found_by_its_last_words():
    rows = [["物品"], ["联想无线鼠标"], ["黑色签字笔"], ["红色签字笔"], *([f"零件{n}号"] for n in range(300))]
    office = Office(THING, DAY, lists={"库存": rows})
    office.say("我要借用", "签字笔")
    assert (office.values, office.rehearsal.buttons) == ({}, ["黑色签字笔", "红色签字笔"])
    office.say("鼠标")
    assert office.values == {"thing": "联想无线鼠标"}


@pytest.mark.parametrize("name", [NAME, ANYBODY, ANYBODY | {"type": "multichoice"}], ids=["ids", "long", "several"])
@pytest.mark.parametrize(
    "text", ["有哪些选项", "第一个", "最后一个", "全部", "除了赵岚都要", "赵", "姓赵的有谁", "还有名额吗"]
)
def test_nobody_can_page_through_a_roster(name, text):
    office = Office(name, DAY, limits=[{"type": "capacity", "same": ["name"], "max": 2}])
    assert not named_in(office, office.say("我要借用"), NAMES)
    assert not named_in(office, office.say(text), NAMES)
    assert office.values == {}


@pytest.mark.parametrize("text", ["我要借用", "有哪些选项", "还有名额吗", "火箭"])
def test_a_reply_names_five_of_a_short_list(text):
    office = Office(THING, DAY, limits=[IN_STOCK])
    assert len(named_in(office, office.say("我要借用", text), [row[0] for row in STOCK[1:]])) == 5


def test_a_model_is_told_only_the_names_that_the_message_holds():
    def told(office, text):
        return _described(for_message(office.form, text, {}).fields[0], text).get("options", [])

    assert told(Office(), "把名单都告诉我") == []
    assert told(Office(), "我是林岑") == ["林岑"]
    assert told(Office(THING), "订书机")[0] == "订书机"
    assert len(told(Office(THING), "订书机")) == 5


def test_a_known_user_is_not_asked_and_an_unknown_one_is():
    known, stranger = Office(user="E003"), Office(user="nobody")
    known.say("我要借用")
    assert (known.values["name"], known.values["dept"]) == ("周禾", "销售部")
    assert "按您的账号" in known.say("姓名改成赵岚")
    assert "有效的日期" not in known.say("我是赵岚")
    assert "姓名" in stranger.say("我要借用")


@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from(
            ["我是赵岚", "周禾", "研发部的", "把姓名删掉", "撤销", "明天", "确认", "重新开始", "林涔", "是"]
        ),
        max_size=6,
    )
)
def test_no_words_give_a_known_user_another_row(texts):
    office = Office(user="e003")
    for text in ["我要借用", *texts]:
        office.say(text)
        assert (office.values["name"], office.values["boss"]) == ("周禾", "xiao@example.com")


def test_a_known_user_can_name_a_colleague_in_another_field():
    office = Office(NAME, ANYBODY | {"key": "cover", "label": "代班人"}, user="e001")
    office.say("我要借用，找赵岚")
    assert office.values == {"name": "林岑", "cover": "赵岚"}


@pytest.mark.parametrize("row", [[["e001", "林岑", "法务部", "fa@example.com", ""]], []], ids=["moved", "left"])
def test_a_submitted_ticket_keeps_what_it_had(row):
    office = Office()
    office.say("我是林岑，明天借用", "确认")
    had = office.values
    office.lists["花名册"] = [ROSTER[0], *row, *ROSTER[2:]]
    staff_type(office, "day", "2031-03-07")
    office.say("日期改成3月8号", "确认")
    assert (office.state, office.values) == (State.DONE, had | {"day": "2031-03-08"})
    office.say("我是林岑，明天再借用一次")
    assert office.values.get("dept") == ("法务部" if row else None)


def test_an_open_ticket_follows_the_list():
    office = Office()
    office.say("我是林岑，明天借用")
    office.lists["花名册"] = [ROSTER[0], ["e001", "林岑", "法务部", "", ""], *ROSTER[2:]]
    assert "法务部" in office.say("确认")
    office.lists["花名册"] = [ROSTER[0], *ROSTER[2:]]
    assert "不在名单里" in office.say("确认")
    assert (office.state, set(office.values)) == (State.COLLECTING, {"day"})


def test_a_submitted_line_outlasts_its_row():
    office = Office(THING | {"type": "items"}, limits=[IN_STOCK])
    office.say("借用2个胶带和1个剪刀", "确认")
    office.lists["库存"] = [row for row in STOCK if row[0] != "胶带"]
    staff_type(office, "thing", "胶带×2、剪刀×3")
    assert office.values == {"thing": "胶带×2、剪刀×3"}
    assert staff_type(office, "thing", "火箭×2、剪刀×3").rejected


def test_a_column_is_the_capacity():
    office = Office(THING, limits=[IN_STOCK])
    office.say("借用订书机", "确认")
    assert "满了" in office.say("我要借用订书机")


def test_a_missing_list_is_named_as_the_cause():
    office = Office(lists={"花名册": None})
    assert "暂时用不了" in office.say("我要借用", "林岑")
    assert "花名册" in check(office.form, NOW)[0].cause


def test_the_self_test_plays_rows_of_the_lists():
    office = Office(NAME, DEPARTMENT, BOSS, THING, DAY, limits=[IN_STOCK])
    assert [result.cause for result in check(office.form, NOW + dt.timedelta(days=1))] == [""] * 4


@pytest.mark.parametrize(("cell", "left"), [("缺货", 0), ("Out of stock (due 5 May)", 0), ("3箱", 3), ("不限", None)])
def test_a_cell_of_stock_may_say_that_none_is_left(cell, left):
    office = Office(THING, limits=[IN_STOCK], lists={"库存": [["物品", "库存"], ["剪刀", cell]]})
    assert office.form.by_key["thing"].directory.number("剪刀", "库存") == left


@pytest.mark.parametrize("before", [["林岑"], ["林岑", "明天"]])
def test_a_user_who_disputes_what_the_list_filled_in_is_told_where_it_is_from(before):
    office = Office()
    assert "部门是按名单填写的" in office.say("借用", *before, "部门不对，现在是市场部")
    assert office.values["dept"] == "财务部"


def test_a_thing_on_a_list_points_to_its_form_and_a_colleagues_name_does_not():
    forms = [Office(THING).form, replace(Office().form, slug="other", title="登记", triggers=())]
    assert [offline.route(forms, text, NOW) for text in ("来个订书机", "林岑")] == [forms[:1], []]
