"""The offline reader on single messages. Whole conversations are in tests/conversations/cases/."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slots import fieldtypes
from slots.bounds import well_formed
from slots.spec import Computation, FieldSpec, FieldType, FormSpec, Option
from slots.text import CUT, clean
from tests.support import NOW, example
from understanding import changes as said
from understanding import offline
from understanding.changes import Context, Set
from understanding.offline import asks_for, read, route
from understanding.offline.lexicon import FILES, Phrases

SLUGS = ("class-dinner", "credit-card", "device-repair", "exam-paper", "meeting-room", "spare-key")
FORMS = [example(slug) for slug in SLUGS]
DINNER, CARD, REPAIR, PAPER, ROOM, KEY = FORMS
CARD_ASKED = Context(NOW, {"identity": "学生"}, ("card_type",))
ROOM_ASKED = Context(NOW, {"day": "2026-03-06"}, ("start",))
CARD_READ_BACK = Context(
    NOW, {"identity": "学生", "card_type": "金卡", "first_card": "yes", "limit": "5000"}, confirming=True
)


def kinds(text, chinese=CARD_ASKED):
    form, context = (ROOM, ROOM_ASKED) if text.isascii() else (CARD, chinese)
    return {type(change) for change in read(form, text, context).changes}


def values(form, text, *asked, **held):
    changes = read(form, text, Context(NOW, held, asked)).changes
    return {change.field: change.value for change in changes if isinstance(change, Set)}


def each_wording(table):
    return [(kind, text) for kind, texts in table.items() for text in texts.split("|")]


@pytest.mark.parametrize(
    ("kind", "text"),
    each_wording(
        {
            said.Human: "人工|有没有真人|找个人跟我聊|可以转人工吗|agent|Is there a person I can talk to?",
            said.Pause: "算了|下次再说吧|我明天再继续|我还有事，先走了|not now|can we continue later?",
            said.Cancel: "取消|这个单子作废|撤销申请|不要了，取消吧|Can you cancel this?|withdraw my booking",
            said.Restart: "重来|能重新开始吗|Let's start again|can we start from scratch?",
            said.Undo: "撤销上一步|刚才那条不算|取消刚才的修改|take that back|ignore my last message",
            said.Unknown: "我也不知道啊|不知道选哪个|还在考虑|dunno|I really don't know what time",
            said.Refuse: "保密|可以不填吗|这个就别问了|I prefer not to share that|skip this one",
            said.Undecided: "金卡还是白金卡呢|普卡金卡都行|金卡吧，或者白金卡也行|10 or 11am",
            said.AskOptions: "有哪些选项|都能选什么",
            said.AskProgress: "我都填了些什么|what do you have so far?",
            said.SmallTalk: "哈哈哈|你是机器人吗|等我问一下|Nice weather today|one sec",
            said.Question: "金卡能取现吗|积分能换什么|Is the projector HD?",
            said.Suggest: "白今卡|浦卡",
            said.Invalid: "钻石卡|banana",
        }
    ),
)
def test_a_message_is_read_as_its_kind_and_nothing_else(kind, text):
    assert kinds(text) - {said.SmallTalk, said.Correcting} | (kinds(text) & {kind}) == {kind}


@pytest.mark.parametrize(
    ("kind", "text"),
    each_wording(
        {
            said.Human: "没必要转人工|我是做人工智能的|你是真人吗|No need to transfer me to a human|are you a human?",
            said.Cancel: "别取消|我没说要取消|办了以后可以取消吗|Can I cancel later?",
            said.Keyword: "我不是要投诉|没有盗刷",
            Set: "金卡挺好看的|我朋友有张白金卡|学生能办白金卡吗|金卡广告到处都是|Friday is my birthday",
        }
    ),
)
def test_words_that_only_look_like_it_are_not(kind, text):
    assert kind not in kinds(text)


@pytest.mark.parametrize("text", ["对对对", "信息无误", "好的，麻烦了", "没有要改的", "👍", "Nothing to change"])
def test_a_yes_to_a_read_back(text):
    assert said.Yes() in read(CARD, text, CARD_READ_BACK).changes


@pytest.mark.parametrize(
    "text", ["对吗", "好的，稍等", "对，不过我想再想想", "对了，年费多少", "对不起", "可以先不提交吗", "ok hold on"]
)
def test_no_yes_to_a_read_back(text):
    assert said.Yes() not in read(CARD, text, CARD_READ_BACK).changes


def choice(key, label, question, *options):
    return FieldSpec(key, label, FieldType.CHOICE, question, options=tuple(map(Option, options)))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("一万到两万之间吧", "1万到2万"),
        ("五千以内", "5000元以下"),
        ("8000", "5000-10000元"),
        ("5000到10000块", "5000-10000元"),
    ],
)
def test_an_amount_picks_the_option_whose_range_it_is_in(text, value):
    form = FormSpec("pc", "买电脑", (choice("price", "价位", "预算多少？", "5000元以下", "5000-10000元", "1万到2万"),))
    assert values(form, text, "price") == {"price": value}


def test_an_option_of_two_fields_is_left_alone_without_a_sign_of_which():
    stops = ("Leeds", "York")
    form = FormSpec("bus", "Bus", (choice("a", "From", "", *stops), choice("b", "To", "", *stops)), "en")
    assert values(form, "York") == {}
    assert values(form, "York", "b") == {"b": "York"}
    assert values(form, "to Leeds, leaving York", "a") == {"a": "York", "b": "Leeds"}


def test_places_in_lower_case_are_found_by_from_and_to():
    start = FieldSpec("a", "Pick-up place", FieldType.TEXT, "Where should we pick you up?")
    end = FieldSpec("b", "Destination", FieldType.TEXT, "Where are you going?")
    form = FormSpec("taxi", "Book a taxi", (start, end), "en")
    assert values(form, "I need a taxi from harbour gate to elm court") == {"a": "harbour gate", "b": "elm court"}


def test_a_field_that_staff_fill_in_is_never_taken_from_the_users_words():
    fields = (FieldSpec("fault", "故障", FieldType.TEXT), FieldSpec("cost", "费用", FieldType.MONEY, staff=True))
    assert values(FormSpec("fix", "报修", fields), "故障是漏水，费用200元").keys() == {"fault"}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [("明天开始请三天", {"days": "3"}), ("明天请假", {"end": "2026-03-05"}), ("明天到周五", {"end": "2026-03-06"})],
)
def test_a_length_goes_to_its_computed_field_and_leaves_the_end_to_the_engine(text, wanted):
    dates = (FieldSpec("start", "开始日期", FieldType.DATE), FieldSpec("end", "结束日期", FieldType.DATE))
    days = FieldSpec("days", "天数", FieldType.NUMBER, compute=Computation("workdays", ("start", "end")))
    assert values(FormSpec("leave", "请假", (*dates, days)), text) == {"start": "2026-03-05", **wanted}


def test_a_field_of_an_unknown_type_is_read_by_its_own_parser(monkeypatch):
    class Shelf(fieldtypes.FieldKind):
        def parse(self, field, text, now):
            return text.upper() if re.fullmatch(r"[a-z]/\d", text) else None

    monkeypatch.setitem(fieldtypes.kinds(), "shelf", Shelf())
    form = FormSpec("store", "入库", (FieldSpec("at", "货架", "shelf"),))
    assert values(form, "b/7", "at") == values(form, "入库，货架是b/7") == {"at": "B/7"}
    assert values(form, "b7", "at") == {}


def test_text_keeps_the_users_own_characters():
    assert values(REPAIR, "型號是ＸＰＳ 13 銀色", "model") == {"model": "ＸＰＳ 13 銀色"}


@pytest.mark.parametrize("text", [f"充不进电，我的{CUT}，{CUT}", f"{CUT}，充不进电", f"充不进电，另外我家在{CUT}"])
def test_a_cut_and_its_lead_in_are_no_part_of_a_value(text):
    assert values(REPAIR, text, "symptom") == {"symptom": "充不进电"}


@pytest.mark.parametrize(("text", "sure"), [("金卡", True), ("办卡要多久", True), ("给我来个闪亮亮的那种", False)])
def test_a_reading_is_sure_only_if_it_accounts_for_the_whole_message(text, sure):
    assert read(CARD, text, CARD_ASKED).sure is sure


@pytest.mark.parametrize(
    ("text", "slugs"),
    [
        ("我想办张信用卡", ["credit-card"]),
        ("打印机坏了", ["device-repair"]),
        ("I need a meeting room", ["meeting-room"]),
        ("想组织聚餐，还要登记钥匙", ["spare-key", "class-dinner"]),
        ("你好", []),
    ],
)
def test_route(text, slugs):
    assert [form.slug for form in route(FORMS, text, NOW)] == slugs


@pytest.mark.parametrize(
    ("text", "asks"),
    [("对了，我还要报修", True), ("帮我报个修", True), ("不用报修了", False), ("报修要多久", False), ("打印机", False)],
)
def test_asks_for(text, asks):
    assert asks_for(REPAIR, text) is asks


def test_every_entry_of_the_word_files_compiles_and_repeats_nothing_without_bound():
    for name in FILES.names():
        assert not re.search(r"(?<!\\)[*+]|\{\d*,\}", Phrases(name).pattern.pattern), name


def test_the_rules_use_every_entry_of_the_word_files_and_no_other():
    folder = Path(offline.__file__).parent
    code = "".join(file.read_text("utf-8") for file in folder.rglob("*.py"))
    data = "".join(file.read_text("utf-8") for file in folder.rglob("*.toml"))
    named = {*re.findall(r"\bWORDS\.(\w+)", code), *re.findall(r'^"[<>=$](\w+)', data, re.MULTILINE)}
    assert named <= set(FILES.names())
    assert set(FILES.names()) <= {*named, *re.findall(r'"(\w+)"', code), *re.findall(r"\{(\w+)\}", data)}


CHINESE_PIECES = """金卡 蓝柜 笔记本 不吃辣 初二 型号 领取人 人数 额度 范围 是 不是 改成 或者 再加 不要 从 到
周禾 王 明天 6点 2月30日 12 两个人 0 提前 半小时 13800138000 a@b.co 吗 的 撤销"""
ENGLISH_PIECES = ["not ", "Friday", "3pm", " for ", "projector", "make it ", "Sam", "later"]
PIECES = [*CHINESE_PIECES.split(), *ENGLISH_PIECES, *'，？。 \n"İ😀', CUT]
FILLED = {
    "class-dinner": {"when": "2026-03-07 18:00", "people": "10", "diet": "不吃辣"},
    "credit-card": {"card_type": "金卡", "limit": "5000"},
    "device-repair": {"device": "笔记本", "model": "12"},
    "exam-paper": {"scope": "函数"},
    "meeting-room": {"day": "2026-03-06", "start": "10:00"},
    "spare-key": {"collector": "周禾", "day": "2026-03-06"},
}


@settings(max_examples=600, deadline=None, derandomize=True)
@given(st.sampled_from(FORMS), st.lists(st.sampled_from(PIECES), max_size=10), st.integers(0, 7), st.booleans())
def test_any_message_gives_changes_that_the_form_can_take(form, pieces, asked, filled):
    text, held = clean("".join(pieces)), FILLED[form.slug] if filled else {}
    context = Context(NOW, held, tuple(each.key for each in form.fields[asked : asked + 1]), last_set=tuple(held)[-1:])
    changes = read(form, text, context).changes
    assert changes
    for change in changes:
        spec = form.by_key[change.field] if getattr(change, "field", None) else None
        assert spec is None or spec.derive is None
        if isinstance(change, Set) and (spec.type is FieldType.TEXT or spec.options):
            assert well_formed(spec, change.value)
            assert CUT not in change.value


@pytest.mark.parametrize(
    ("text", "new"),
    [
        ("I have never skated before", "yes"),
        ("it will be her first lesson", "yes"),
        ("this is not my first go", "no"),
        ("I've been skating here since May", "no"),
        ("do skaters need a helmet?", None),
    ],
)
def test_a_first_message_tells_whether_this_is_a_first_time(text, new):
    field = FieldSpec("new", "First time skating", FieldType.BOOLEAN, question="Is this your first time skating?")
    assert values(FormSpec("rink", "Skate hire", (field,), language="en"), text).get("new") == new


def test_an_english_word_in_a_chinese_message_may_name_a_field_by_its_key():
    form = FormSpec("rink", "滑冰预约", (FieldSpec("coach", "是否需要教练", FieldType.BOOLEAN),))
    assert values(form, "滑冰预约，不需要coach") == {"coach": "no"}
