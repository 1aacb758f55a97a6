"""Items, as conversations: each case is what the user says, and the lines that the ticket then has."""

import re
from dataclasses import replace

import pytest

from conversations.trials.rehearsal import Rehearsal
from slots.document import from_document
from slots.values import parse_value
from tests.support import NOW


def form_with(options, *others, language="zh", limits=(), **settings):
    title, label = {"zh": ("领用", "物品"), "en": ("order", "Dishes")}[language]
    listed = [{"value": each, "synonyms": []} if isinstance(each, str) else each for each in options]
    field = {"key": "things", "label": label, "type": "items", "options": listed, **settings}
    document = {"slug": "f", "title": title, "triggers": [title], "language": language, "limits": list(limits)}
    return from_document(document | {"fields": [field, *others]})


THINGS = ["A4纸", "签字笔", "文件夹", "订书机", "橡皮", "5号电池"]
SUPPLIES = form_with(THINGS, max=50)
WITH_MORE = form_with(
    THINGS,
    {"key": "day", "label": "领取日期", "type": "date"},
    {"key": "people", "label": "使用人数", "type": "integer", "unit": "人"},
    {"key": "use", "label": "用途", "type": "text"},
)
COSTS = [{"value": "交通", "synonyms": ["打车", "高铁"]}, {"value": "住宿", "synonyms": ["酒店"]}, "餐饮"]
TOTAL = {"key": "total", "label": "合计", "type": "money", "compute": {"op": "sum", "of": ["things"]}}
CLAIM = form_with(COSTS, TOTAL, amounts="money")
TRIP = form_with([{"value": "Travel", "synonyms": ["taxi", "train"]}, "Hotel"], language="en", amounts="money")
LUNCH = form_with(["Soup", "Wrap", "Green salad", "Sandwich"], language="en")
STOCK = form_with(THINGS, limits=[{"type": "capacity", "same": ["things"], "max": {"订书机": 3, "橡皮": 0}}])
ALIKE = form_with(["手套", "N95口罩", "一次性口罩", "5号电池", "7号电池", "笔记本", "签字笔", "工作服L", "工作服XL"])
WRAPS = form_with(["Soup", "Chicken wrap", "Veggie wrap", "Sandwich"], language="en")
BOTH, MEAL = "2包A4纸和5支签字笔", "a soup and two wraps"


def talk(form, *texts, rehearsal=None):
    rehearsal = rehearsal or Rehearsal(form)
    return [rehearsal.say(text, NOW) for text in (form.triggers[0], *texts)][-1]


@pytest.mark.parametrize(
    ("form", "texts", "lines"),
    [
        (SUPPLIES, ["两包A4纸、签字笔×5"], "A4纸×2、签字笔×5"),
        (SUPPLIES, ["2包A4纸5支签字笔"], "A4纸×2、签字笔×5"),
        (SUPPLIES, ["A4纸2包签字笔5支"], "A4纸×2、签字笔×5"),
        (SUPPLIES, ["签字笔 5 a4纸 2"], "A4纸×2、签字笔×5"),
        (SUPPLIES, ["签字笔x12，文件夹*3"], "签字笔×12、文件夹×3"),
        (SUPPLIES, ["麻烦给我拿三支黑色的签字笔，再来一个订书机"], "签字笔×3、订书机×1"),
        (SUPPLIES, ["签字笔和文件夹各两个"], "签字笔×2、文件夹×2"),
        (SUPPLIES, ["4节5号电池，5块橡皮"], "橡皮×5、5号电池×4"),
        (SUPPLIES, ["两包纸五支笔"], "A4纸×2、签字笔×5"),
        (SUPPLIES, ["上次领的签字笔不好用，这次要2个文件夹"], "文件夹×2"),
        (SUPPLIES, ["10个文件夹10支笔，谢谢"], "签字笔×10、文件夹×10"),
        (SUPPLIES, ["一打签字笔"], "签字笔×12"),
        (SUPPLIES, ["签字笔，来5支吧"], "签字笔×5"),
        (SUPPLIES, ["1. A4纸 2包\n2. 签字笔 5支"], "A4纸×2、签字笔×5"),
        (SUPPLIES, ["5支签字笔，不对，3支"], "签字笔×3"),
        (SUPPLIES, ["签字笔", "4支"], "签字笔×4"),
        (SUPPLIES, ["签字笔", "4"], "签字笔×4"),
        (SUPPLIES, ["A4纸和签字笔", "两包", "来五支吧"], "A4纸×2、签字笔×5"),
        (SUPPLIES, ["A4纸和签字笔", "各3个"], "A4纸×3、签字笔×3"),
        (SUPPLIES, ["2包A4纸和签字笔", "不要了"], "A4纸×2"),
        (SUPPLIES, ["2包A4纸和签字笔", "不知道"], "A4纸×2"),
        (SUPPLIES, [BOTH, "再加两个文件夹"], "A4纸×2、签字笔×5、文件夹×2"),
        (SUPPLIES, [BOTH, "再加个文件夹"], "A4纸×2、签字笔×5、文件夹×1"),
        (SUPPLIES, [BOTH, "还要3个文件夹"], "A4纸×2、签字笔×5、文件夹×3"),
        (SUPPLIES, [BOTH, "签字笔再加2支"], "A4纸×2、签字笔×7"),
        (SUPPLIES, [BOTH, "再加一包A4纸和两支签字笔"], "A4纸×3、签字笔×7"),
        (SUPPLIES, [BOTH, "再加点签字笔", "7支"], "A4纸×2、签字笔×7"),
        (SUPPLIES, [BOTH, "签字笔加到8支"], "A4纸×2、签字笔×8"),
        (SUPPLIES, [BOTH, "签字笔少两支"], "A4纸×2、签字笔×3"),
        (SUPPLIES, [BOTH, "去掉一包A4纸"], "A4纸×1、签字笔×5"),
        (SUPPLIES, [BOTH, "签字笔改成3支，A4纸不要了"], "签字笔×3"),
        (SUPPLIES, [BOTH, "签字笔不是5支，是3支"], "A4纸×2、签字笔×3"),
        (SUPPLIES, [BOTH, "不要签字笔了"], "A4纸×2"),
        (SUPPLIES, [BOTH, "笔不要了"], "A4纸×2"),
        (SUPPLIES, [BOTH, "取消A4纸"], "签字笔×5"),
        (SUPPLIES, [BOTH, "只要签字笔"], "签字笔×5"),
        (SUPPLIES, [BOTH, "签字笔只要3支"], "A4纸×2、签字笔×3"),
        (SUPPLIES, [BOTH, "把签字笔换成文件夹"], "A4纸×2、文件夹×5"),
        (SUPPLIES, [BOTH, "A4纸换成3个文件夹"], "签字笔×5、文件夹×3"),
        (SUPPLIES, [BOTH, "改成3支", "签字笔", "3"], "A4纸×2、签字笔×3"),
        (SUPPLIES, [BOTH, "A4纸不要了", "撤回"], "A4纸×2、签字笔×5"),
        (SUPPLIES, [BOTH, "1个橡皮", "A4纸和签字笔都不要了"], "橡皮×1"),
        (SUPPLIES, [BOTH, "签字笔改成80支"], "A4纸×2、签字笔×5"),
        (SUPPLIES, [BOTH, "文件夹是什么颜色的？"], "A4纸×2、签字笔×5"),
        (SUPPLIES, ["5支签字笔", "改成3支"], "签字笔×3"),
        (SUPPLIES, [BOTH, "确认", "再加两个文件夹"], "A4纸×2、签字笔×5、文件夹×2"),
        (SUPPLIES, [BOTH, "确认", "A4纸不要了"], "签字笔×5"),
        (SUPPLIES, [BOTH, "确认", "我要再领用两个文件夹"], "文件夹×2"),
        (CLAIM, ["住宿760，交通553.5"], "交通=553.5、住宿=760"),
        (CLAIM, ["高铁553酒店760"], "交通=553、住宿=760"),
        (CLAIM, ["3月5日酒店住了两晚一共760元，餐饮花了1,200"], "住宿=760、餐饮=1200"),
        (CLAIM, ["85块的打车费"], "交通=85"),
        (CLAIM, ["打车35，回来打车40，高铁500"], "交通=575"),
        (CLAIM, ["打车去机场，花了85"], "交通=85"),
        (CLAIM, ["酒店每晚380", "760"], "住宿=760"),
        (CLAIM, ["住宿和交通一共1300", "500", "800"], "交通=500、住宿=800"),
        (CLAIM, ["住宿760，交通553，一共1313"], "交通=553、住宿=760"),
        (CLAIM, ["住宿760，交通553", "住宿写错了，是670"], "交通=553、住宿=670"),
        (CLAIM, ["高铁553", "打车35"], "交通=588"),
        (CLAIM, ["交通553", "还有打车35"], "交通=588"),
        (CLAIM, ["交通553", "另外打车35", "打车不报了"], "交通=553"),
        (CLAIM, ["高铁553，打车35", "打车改成38"], "交通=591"),
        (CLAIM, ["高铁553，打车35", "打车是38不是35"], "交通=591"),
        (CLAIM, ["高铁553，打车35", "还有打车20", "撤回", "高铁不报了"], "交通=35"),
        (CLAIM, ["高铁553，打车35", "交通改成600"], "交通=600"),
        (CLAIM, ["住宿760", "酒店改成670"], "住宿=670"),
        (CLAIM, ["酒店760", "酒店670"], "住宿=670"),
        (CLAIM, ["高铁往返各553", "1106"], "交通=1106"),
        (CLAIM, ["酒店一间380，高铁两张1106"], "交通=1106、住宿=380"),
        (CLAIM, ["酒店一晚380，两晚一共760"], "住宿=760"),
        (CLAIM, ["打车35", "确认", "再报一笔", "酒店760"], "住宿=760"),
        (CLAIM, ["打车35和42，餐饮28"], "交通=77、餐饮=28"),
        (CLAIM, ["高铁500", "还有打车35.5、42"], "交通=577.5"),
        (CLAIM, ["打车30", "确认", "另外还有一单，打车50"], "交通=50"),
        (CLAIM, ["住宿600，打车35", "住宿少写了个0", "住宿6000"], "交通=35、住宿=6000"),
        (TRIP, ["taxi 35 and 42, hotel 380"], "Travel=77、Hotel=380"),
        (SUPPLIES, ["6支签字笔", "确认", "领用", "两包A4纸", "上一单的签字笔改成10支", "1"], "签字笔×10"),
        (CLAIM, ["打车35和42一共77"], "交通=77"),
        (CLAIM, ["打车35，42", "70"], "交通=70"),
        (TRIP, ["taxi between 30 and 40", "36"], "Travel=36"),
        (
            TRIP,
            ["taxi 30", "yes", "order", "hotel 380", "on the previous ticket the taxi should be 35", "1"],
            "Travel=35",
        ),
        (SUPPLIES, ["6支签字笔", "确认", "领用", "两包A4纸", "前面提交的那个签字笔改4支", "1"], "签字笔×4"),
        (SUPPLIES, ["上一单忘了领文件夹，这次加2个文件夹"], "文件夹×2"),
        (SUPPLIES, ["1. 签字笔5支 2. A4纸3包"], "A4纸×3、签字笔×5"),
        (SUPPLIES, ["1、签字笔5\n2、A4纸3"], "A4纸×3、签字笔×5"),
        (SUPPLIES, ["A4纸1、签字笔2、文件夹3"], "A4纸×1、签字笔×2、文件夹×3"),
        (CLAIM, ["1.打车35，2.酒店380"], "交通=35、住宿=380"),
        (SUPPLIES, ["文件夹红的2个蓝的3个"], "文件夹×5"),
        (SUPPLIES, ["文件夹2个和3个笔筒"], "文件夹×2"),
        (SUPPLIES, ["两包A4纸", "给同事也带一包A4纸"], "A4纸×3"),
        (TRIP, ["taxi and hotel 100 each"], "Travel=100、Hotel=100"),
        (TRIP, ["2 train tickets 110, hotel 380 for 2 nights"], "Travel=110、Hotel=380"),
        (SUPPLIES, ["2包A4纸和5支签子笔", "是的"], "A4纸×2、签字笔×5"),
        (SUPPLIES, ["2包A4纸和5支签子笔", "不是"], "A4纸×2"),
        (SUPPLIES, ["给302会议室送文件夹", "3个"], "文件夹×3"),
        (SUPPLIES, ["每人两支签字笔", "24"], "签字笔×24"),
        (SUPPLIES, ["上次领了10支签字笔，这次要5支"], "签字笔×5"),
        (SUPPLIES, ["纸和笔各两个"], "A4纸×2、签字笔×2"),
        (ALIKE, ["笔记本1本，笔2支"], "笔记本×1、签字笔×2"),
        (ALIKE, ["手套5双，口罩20个", "一次性的"], "手套×5、一次性口罩×20"),
        (ALIKE, ["手套5双，口罩20个", "这项不要了"], "手套×5"),
        (ALIKE, ["电池10节", "5号"], "5号电池×10"),
        (ALIKE, ["电池10节", "7号电池", "电池改成4节"], "7号电池×4"),
        (ALIKE, ["工作服两件", "XL"], "工作服XL×2"),
        (ALIKE, ["手套、签字笔", "5", "7"], "手套×5、签字笔×7"),
        (ALIKE, ["手套、签字笔、笔记本", "5、2、50"], "手套×5、笔记本×2、签字笔×50"),
        (WRAPS, [MEAL, "chicken"], "Soup×1、Chicken wrap×2"),
        (WRAPS, [MEAL, "the veggie ones", "make it 3 wraps"], "Soup×1、Veggie wrap×3"),
        (WRAPS, ["2 chicken wraps", "one wrap fewer"], "Chicken wrap×1"),
        (WRAPS, ["a chicken sandwich"], "Sandwich×1"),
        (WRAPS, ["2 sandwhiches", "yes"], "Sandwich×2"),
        (WRAPS, ["a couple of soups", "2"], "Soup×2"),
        (LUNCH, [MEAL], "Soup×1、Wrap×2"),
        (LUNCH, ["2x soup, sandwiches x3"], "Soup×2、Sandwich×3"),
        (LUNCH, ["can I get a large salad and 3 boxes of sandwiches please?"], "Green salad×1、Sandwich×3"),
        (LUNCH, ["wraps", "three please"], "Wrap×3"),
        (LUNCH, [MEAL, "add another soup"], "Soup×2、Wrap×2"),
        (LUNCH, [MEAL, "two more wraps"], "Soup×1、Wrap×4"),
        (LUNCH, [MEAL, "make it 3 wraps"], "Soup×1、Wrap×3"),
        (LUNCH, [MEAL, "change the wraps to 5"], "Soup×1、Wrap×5"),
        (LUNCH, [MEAL, "actually no soup"], "Wrap×2"),
        (LUNCH, [MEAL, "cancel the soup"], "Wrap×2"),
        (LUNCH, [MEAL, "remove one wrap"], "Soup×1、Wrap×1"),
        (LUNCH, [MEAL, "swap the soup for a salad"], "Wrap×2、Green salad×1"),
        (LUNCH, [MEAL, "sandwiches instead of the wraps"], "Soup×1、Sandwich×2"),
        (STOCK, ["5支签字笔和4个订书机", "那就1个订书机"], "签字笔×5、订书机×1"),
        (STOCK, ["5支签字笔和4个订书机", "3个吧"], "签字笔×5、订书机×3"),
        (STOCK, ["5支签字笔和1块橡皮", "这项不要了"], "签字笔×5"),
        (STOCK, ["5支签字笔和1块橡皮", "换成2个文件夹"], "签字笔×5、文件夹×2"),
    ],
)
def test_the_lines_that_are_read_back(form, texts, lines):
    ticket = talk(form, *texts).ticket
    assert (ticket["values"].get("things"), ticket["state"]) == (lines, "confirming")


def test_a_first_message_gives_lines_beside_other_values():
    ticket = talk(WITH_MORE, "重新开始", "我们3个人要领用2包A4纸和5支签字笔，3月20日领").ticket
    assert {key: value[-5:] for key, value in ticket["values"].items()} == {
        "things": "签字笔×5",
        "people": "3",
        "day": "03-20",
    }


def test_a_thing_in_the_answer_to_another_question_is_no_line():
    values = talk(WITH_MORE, BOTH, "3月20日", "3人", "整理文件夹里的合同").ticket["values"]
    assert (values["things"], values["use"]) == ("A4纸×2、签字笔×5", "整理文件夹里的合同")


@pytest.mark.parametrize(
    ("form", "text", "lines", "refused"),
    [
        (SUPPLIES, "2包A4纸和3个鼠标", "A4纸×2", "3个鼠标"),
        (SUPPLIES, "签字笔2支，胶带，剪刀", "签字笔×2", "胶带、剪刀"),
        (SUPPLIES, "2包A4纸，订书钉两盒", "A4纸×2", "订书钉两盒"),
        (ALIKE, "手套5双还有笔记本电脑一台", "手套×5", "笔记本电脑一台"),
        (LUNCH, "a pizza and 2 wraps", "Wrap×2", "a pizza"),
        (SUPPLIES, "A4纸2包 每包500张，急用，谢谢", "A4纸×2", None),
    ],
)
def test_a_thing_that_is_no_option_is_refused_by_name(form, text, lines, refused):
    exchange = talk(form, text)
    assert exchange.ticket["values"] == {"things": lines}
    assert re.findall("“(.+?)”(?=没有记下|\\. Dishes)", exchange.reply) == ([refused] if refused else [])


def test_an_open_line_is_finished_before_an_earlier_field():
    rehearsal = Rehearsal(replace(WITH_MORE, fields=WITH_MORE.fields[::-1]))
    rehearsal.say("领用2包A4纸和签字笔", NOW)
    assert rehearsal.say("10", NOW).ticket["values"] == {"things": "A4纸×2、签字笔×10"}


def test_a_second_cost_of_one_kind_is_shown_as_a_sum():
    assert "交通是高铁 553 + 打车 35。" in talk(CLAIM, "高铁553", "打车35").reply


def test_a_whole_new_request_does_not_overwrite_one_under_correction():
    first = ("2包A4纸，3月20日领，3人，用途是培训", "确认", "再加1包A4纸")
    ticket = talk(WITH_MORE, *first, "5支签字笔，3月25日领，4人，用途是开会").ticket
    assert (ticket["values"]["things"], ticket["submitted_at"]) == ("签字笔×5", None)


def test_a_line_past_its_bound_is_named_and_asked_for_again():
    exchange = talk(SUPPLIES, "2包A4纸和80支签字笔")
    assert (exchange.ticket["values"], exchange.ticket["asking"]) == ({}, "things")
    assert exchange.reply == "签字笔不能超过 50。已记下A4纸×2。签字笔一共要多少？"


@pytest.mark.parametrize(
    ("texts", "lines"),
    [
        (["2包A4纸和签字笔"], "A4纸×2"),
        ([BOTH, "签字笔减半"], "A4纸×2、签字笔×5"),
        ([BOTH, "签字笔减半", "再加一个文件夹"], "A4纸×2、签字笔×5、文件夹×1"),
        ([BOTH, "签字笔不要了", "再加签字笔"], "A4纸×2"),
    ],
)
def test_staff_get_the_lines_that_had_a_number_and_hear_of_the_open_one(texts, lines):
    ticket = talk(SUPPLIES, *texts, "转人工").ticket
    assert (ticket["state"], ticket["values"]) == ("handoff", {"things": lines})
    assert "还没说定：签字笔" in ticket["handoff_reason"]


def test_amounts_are_summed():
    assert talk(CLAIM, "住宿760，交通553.5").ticket["values"]["total"] == "1313.5"


def test_stock_runs_out_and_says_what_is_left():
    rehearsal = Rehearsal(STOCK)
    assert talk(STOCK, "2个订书机", "确认", rehearsal=rehearsal).ticket["state"] == "done"
    assert rehearsal.say("订书机还有多少", NOW).reply == "订书机还剩 1。"
    second = talk(STOCK, "2个订书机", rehearsal=rehearsal)
    assert (second.ticket["statuses"]["things"], second.reply) == ("invalid", "订书机只剩 1。订书机一共要多少？")


@pytest.mark.parametrize(
    ("form", "cell", "value"),
    [
        (SUPPLIES, "签字笔*2，文件夹 1个", "签字笔×2、文件夹×1"),
        (SUPPLIES, "文件夹 x 1\nａ4纸Ｘ２", "A4纸×2、文件夹×1"),
        (SUPPLIES, "2包A4纸; 签字笔（5支）", "A4纸×2、签字笔×5"),
        (SUPPLIES, "签字笔×2、签字笔×3", "签字笔×5"),
        (SUPPLIES, "签字笔", None),
        (SUPPLIES, "签字笔×0", None),
        (SUPPLIES, "签字笔×2、鼠标×1", None),
        (SUPPLIES, "签字笔×2、鼠标", None),
        (CLAIM, "住宿：1,200元 打车 35.5", "交通=35.5、住宿=1200"),
        (LUNCH, "2 wraps, Soup x1", "Soup×1、Wrap×2"),
        (LUNCH, "2 wraps, pizza", None),
    ],
)
def test_a_cell_as_staff_type_it(form, cell, value):
    assert parse_value(form.fields[0], cell, NOW) == value


@pytest.mark.parametrize(
    ("form", "text"),
    [
        *((CLAIM, each) for each in ["酒店380×2", "酒店380*2晚", "酒店一晚上380住了3晚", "住宿一间380开了两间"]),
        *((CLAIM, each) for each in ["酒店住了两晚，一晚380", "住宿380一间，两间", "酒店每晚380共两晚"]),
        *(
            (TRIP, each)
            for each in ["hotel 2 nights at 380", "hotel 2 x 380", "hotel 380/night", "2 hotel rooms 95 each"]
        ),
    ],
)
def test_the_price_of_one_is_not_the_cost_of_several_nor_a_name(form, text):
    name = from_document({"slug": "f", "title": "f", "fields": [{"key": "name", "label": "姓名", "type": "text"}]})
    form = replace(form, fields=(*name.fields, *form.fields))
    assert talk(form, text).ticket["values"] == {}
    assert talk(form, text, "760").ticket["values"]["things"] in ("住宿=760", "Hotel=760")
