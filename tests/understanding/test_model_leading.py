"""What a model that leads is trusted with, and what it is not."""

import pytest

from conversations.trials.rehearsal import Rehearsal
from slots.spec import Faq, FieldSpec, FieldType, FormSpec, Option
from tests.fakes.model_server import ModelServer
from tests.support import NOW
from understanding.changes import (
    AskProgress,
    Context,
    Human,
    Invalid,
    Question,
    Reading,
    Set,
    Start,
    Unclear,
    Undo,
    Yes,
)
from understanding.model import Role, Settings, read_with_model

FORM = FormSpec(
    "repair",
    "报修",
    (
        FieldSpec("kind", "类别", FieldType.CHOICE, options=(Option("水暖"), Option("电"), Option("弱电"))),
        FieldSpec("name", "姓名", FieldType.TEXT),
        FieldSpec("last", "结束日期", FieldType.DATE),
        FieldSpec("visit", "上门时间", FieldType.DATETIME),
        FieldSpec("people", "人数", FieldType.INTEGER, max="10"),
        FieldSpec("phone", "电话", FieldType.PHONE),
        FieldSpec("home", "有人在家", FieldType.BOOLEAN),
        FieldSpec("fitter", "师傅", FieldType.TEXT, staff=True),
    ),
    faqs=(Faq(("收费吗",), "不收。"),),
)


@pytest.fixture(scope="module")
def server():
    with ModelServer() as fake:
        yield fake


@pytest.fixture
def read(server):
    def read(text, *proposals, offline=(Unclear(),), context=Context(NOW)):  # noqa: B008
        server.propose(*proposals)
        model = Settings(server.url, "m", deadline=60, role=Role.LEAD)
        return list(read_with_model(model, FORM, text, context, Reading(tuple(offline), False), list).changes)

    return read


@pytest.mark.parametrize(
    ("text", "field", "value", "quote"),
    [
        ("花洒不出热水", "kind", "水暖", "花洒不出热水"),
        ("明天起三天", "last", "2026-03-07", "明天起三天"),
        ("对方3位我方4位", "people", "7", "对方3位我方4位"),
        ("白天都在上班", "home", "no", "白天都在上班"),
        ("明天来吧", "visit", "2026-03-05", "明天"),
        ("打138 0013 8000找我", "phone", "13800138000", "打138 0013 8000"),
    ],
)
def test_a_value_may_be_worked_out(read, text, field, value, quote):
    assert read(text, ("set", field, value, quote)) == [Set(field, value)]


@pytest.mark.parametrize(
    ("text", "field", "value", "quote"),
    [
        ("随便", "kind", "水暖", "漏水"),
        ("漏水", "kind", "管道", "漏水"),
        ("不是水暖", "kind", "水暖", "水暖"),
        ("弱电", "kind", "电", "弱电"),
        ("12个人", "people", "20", "12个人"),
        ("下周五", "last", "2026-03-06", "下周五"),
        ("2月30日", "last", "2026-03-02", "2月30日"),
        ("尾号8000", "phone", "13800138000", "尾号8000"),
        ("我姓王", "name", "王建国", "我姓王"),
        ("让老周来", "fitter", "老周", "老周"),
    ],
)
def test_a_value_that_its_quote_speaks_against_is_dropped(read, text, field, value, quote):
    assert read(text, ("set", field, value, quote)) == [Unclear()]


def test_the_models_reading_replaces_the_offline_one(read):
    offline = [Start(), Set("name", "替孟凡", words="替孟凡"), Set("people", "302", words="302")]
    assert read("替孟凡报修302", ("set", "name", "孟凡", "替孟凡"), offline=offline) == [Start(), Set("name", "孟凡")]


def test_what_the_offline_reader_worked_out_from_a_confirmed_value_stays(read):
    offline = [Set("visit", "2026-03-05", words="明天"), Set("last", "2026-03-05", words="明天")]
    assert set(read("明天那啥", ("set", "visit", "2026-03-05", "明天"), offline=offline)) == set(offline)


def test_an_answer_is_not_lost_to_the_models_silence_or_its_mistake(read):
    name, day, phone = Set("name", "阿古拉", words="阿古拉"), Set("last", "2026-03-13"), Invalid("phone", words="138")
    assert read("阿古拉", offline=[name], context=Context(NOW, asked=("name",))) == [name]
    assert read("下周五，138", ("set", "last", "2026-03-06", "下周五"), offline=[day, phone]) == [day, phone]


def test_a_command_that_the_offline_reader_found_stands(read):
    assert read("撤销刚才那个3", ("set", "people", "3", "3"), offline=[Undo()]) == [Undo()]


@pytest.mark.parametrize(("name", "change"), [("human", Human()), ("progress", AskProgress()), ("yes", Unclear())])
def test_it_may_name_a_command_but_never_says_yes(read, name, change):
    assert read("有个活的没", ("command", "", name, "活的")) == [change]


def test_it_lifts_no_doubt_beside_a_yes(read):
    assert Unclear() in read("行吧，要钱不", ("faq", "", "0", "要钱不"), offline=[Yes(), Unclear()])
    assert read("要钱不", ("faq", "", "0", "要钱不"), offline=[Question(None, words="要钱不")]) == [Question(0)]


def test_its_values_keep_to_the_bounds_and_its_cancel_needs_a_yes(server):
    model = Settings(server.url, "m", deadline=60, role=Role.LEAD)
    unsure = Reading((Unclear(),), sure=False)
    chat = Rehearsal(FORM, read=lambda form, text, context: read_with_model(model, form, text, context, unsure, list))
    server.propose(("set", "kind", "水暖", "漏水"), ("set", "people", "16", "两桌各8人"))
    assert chat.say("漏水，两桌各8人", NOW).ticket["values"] == {"kind": "水暖"}
    server.propose(("command", "", "cancel", "自己弄好了"))
    assert chat.say("自己弄好了", NOW).ticket["state"] == "collecting"
    assert chat.say("是的", NOW).ticket["state"] == "failed"
