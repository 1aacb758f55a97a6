import datetime as dt
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slots.denylist import BUILT_IN, Denylist, Entry, Redacted
from slots.spec import Allowance, FieldSpec, FieldType, FormSpec, Option
from slots.text import CUT
from tests.support import ROOT, example

SALARY = Entry("salary", ("工资", ""), ("年终奖",), ("工资", "salary"), ("AB123456",), ("工资卡",))
OWN = Denylist((*BUILT_IN.entries, SALARY))


def form_with(*options):
    return FormSpec("f", "F", (FieldSpec("k", "K", FieldType.CHOICE, options=tuple(map(Option, options))),))


@pytest.mark.parametrize(
    ("kind", "marked"),
    [
        ("id_number", "我是学生[身份证号330106200304175923]想办金卡"),
        ("id_number", "是这个[４２０１１１１９９１０８２６８１５Ｘ]，额度２万"),
        ("id_number", "[身份证是 420111 19910826 7430] 13800138000"),
        ("id_number", "[320311770706001]"),
        ("id_number", "[我的身份证尾号5923]要金卡"),
        ("id_number", "[身分證字號A123456789]，謝謝"),
        ("id_number", "[My SSN is 219 09 9999] and we are 4"),
        ("id_number", "Ann, [Z683365(5)]"),
        ("address", "办卡[我家住杭州市西湖区梧桐栖路86号7栋2单元1103]我是自由职业"),
        ("address", "屏幕不亮[南京市鼓楼区中山北路200号5栋301]明天来"),
        ("address", "[我住幸福小区]想办普卡"),
        ("address", "[I live at 42 Maple Street, Springfield, IL 62704] and need a projector"),
        ("address", "[My mom lives at 15 Birch Lane], book for 3"),
        ("address", "[住在山水之间5-1-1802]，明天来"),
        ("address", "[家在幸福里三号楼二零一]"),
        ("illness", "我今天[头疼]想请假"),
        ("illness", "[头很晕]，想休息半天"),
        ("illness", "我昨晚[发烧到39.5度]，请两天"),
        ("illness", "[我是乙肝病毒携带者]"),
        ("illness", "[孩子烧到39度]"),
        ("illness", "[我胃不太舒服]想请半天"),
        ("illness", "[I caught a nasty cold], so Friday"),
        ("illness", "[my knee hurts] and I need a lift"),
        ("illness", "10个人[我妈有高血压]不吃辣"),
        ("illness", "[我得了川崎病]想改期"),
        ("illness", "[本人患有重症肌无力]，需要一楼"),
        ("illness", "[I was diagnosed with vertigo] so Room A please"),
        ("illness", "[my son has tonsillitis] and we need 4 seats"),
        ("id_number", "[my SS number is 219099999]"),
        ("id_number", "[ID号 E12 - 345 - 678]，3个人"),
        ("illness", "[因为过敏性紫癜]想请三天假"),
        ("illness", "[孩子鹅口疮]，下午不来"),
        ("illness", "市场部林岑[急性胆管炎]请假"),
        ("illness", "[最近内分泌失调]"),
        ("illness", "[Hashimoto's disease], so Friday"),
        ("illness", "[I have neutropenia] and need a lift"),
        ("salary", "[我的工资是8000元]想办金卡"),
        ("salary", "[My salary is $52,000] a year"),
        ("salary", "[工资很低]，要普卡"),
        ("salary", "等[年终奖]，编号[xy 654321]"),
    ],
)
def test_a_detail_goes_with_its_cue_and_the_rest_stays_as_typed(kind, marked):
    redacted = OWN.redact(re.sub(r"[\[\]]", "", marked))
    assert (redacted.text, redacted.kinds) == (re.sub(r"\[.*?\]", CUT, marked), (kind,))


@pytest.mark.parametrize("part", ["1-working", "4-fresh"])
def test_the_labelled_look_alikes_stay(part):
    lines = (ROOT / f"benchmarks/redaction_messages/{part}.txt").read_text("utf-8").splitlines()
    harmless = [line for line in lines if "⟦" not in line]
    assert len(harmless) > 30
    assert [line for line in harmless if BUILT_IN.redact(line).kinds] == []


def test_an_exception_and_a_longer_number_stay():
    assert OWN.redact("工资卡丢了 AB1234567").kinds == ()


def test_an_allowed_kind_stays_and_the_others_still_go():
    form = replace(example("credit-card"), allow=(Allowance("id_number", "The law requires it."),))
    assert BUILT_IN.redact("330106200304175923，我有哮喘", form).text == f"330106200304175923，{CUT}"


def test_the_forms_own_options_stay():
    form = form_with("糖尿病餐", "其他", "金卡", "1", "杭州市")
    assert BUILT_IN.redact("要糖尿病餐", form).kinds == ()
    assert BUILT_IN.redact("其他有哮喘", form).text == f"其他{CUT}"
    assert BUILT_IN.redact("确诊美尼尔金卡", form).text == f"{CUT}金卡"
    assert BUILT_IN.redact("我有糖尿病，家住杭州市梧桐路1号", form).text == f"{CUT}，{CUT}"


def test_an_entry_that_is_switched_off_does_nothing():
    denylist = Denylist((replace(SALARY, active=False),))
    assert denylist.redact("工资8000").kinds == denylist.asked_by(FieldSpec("k", "工资", FieldType.MONEY)) == ()


@pytest.mark.parametrize(
    ("kinds", "labels"),
    [
        (("id_number",), ["身份证号", "身份證號碼", "证件号码", "Passport number", "SSN"]),
        (("address",), ["家庭住址", "地址", "收货地址", "Home address", "Address", "Where do you live?"]),
        (("illness",), ["病史", "您得过什么病？", "Medical conditions"]),
        (("id_number",), ["护照", "ID号", "请提供您的护照", "港澳通行证", "驾照（必填）", "Passport", "SS#"]),
        (("illness",), ["医院诊断", "诊断结果", "体检报告", "Diagnosis", "Medical records"]),
        ((), ["护照有效期", "证件类型", "员工ID号", "Name on passport", "Ticket ID", "故障诊断", "Fault diagnosis"]),
        (("salary",), ["每月工资"]),
        (
            (),
            ["IP地址", "邮箱地址", "公司详细地址", "Email address", "What is your email address?", "故障现象", "身份"],
        ),
        ((), ["Employee ID number", "Restaurant address", "准考证号", "病假天数", "设备有什么毛病？", "工资卡"]),
    ],
)
def test_what_a_field_asks_for(kinds, labels):
    blank = FieldSpec("k", "K", FieldType.TEXT)
    for label in labels:
        for field in (replace(blank, label=label), replace(blank, aliases=(label,)), replace(blank, question=label)):
            assert OWN.asked_by(field) == kinds, label


def test_names():
    assert [OWN.name("id_number", "zh"), OWN.name("id_number", "en")] == ["身份证号", "ID number"]
    assert [OWN.name("salary", "en"), OWN.name("deleted", "zh")] == ["工资", "deleted"]


PIECES = (
    "我|有|家住|身份证|号|是|330106200304175923|219-09-9999|杭州市|梧桐路|86号|7栋|2单元|1103|"
    "糖尿病|确诊|病|毒|胃|炎|了|，| |\n|１|Ｘ|證|İ|"
    f"I live at |12 |Elm St|flu|sick|I have |and |工资|卡|AB123456|金卡|{CUT}"
)
MESSAGES = st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=2), max_size=14).map("".join)


@settings(max_examples=400)
@given(MESSAGES, st.sampled_from([None, form_with("金卡", "是", "糖尿病了")]))
def test_redacting_is_idempotent_and_changes_nothing_outside_the_cuts(text, form):
    once = OWN.redact(text, form)
    again = OWN.redact(once.text, form)
    assert (again.text, again.kinds) == (once.text, ())
    assert re.fullmatch(".+".join(map(re.escape, once.text.split(CUT))), text, re.DOTALL)
    assert bool(once.kinds) == (once.text != text)


@given(
    st.dates(dt.date(1900, 1, 1), dt.date(2050, 1, 1)), st.sampled_from(["", " ", "-"]), st.sampled_from("0123456789Xx")
)
def test_any_birthday_and_any_check_digit(day, gap, check):
    assert BUILT_IN.redact(f"好{gap.join(['510107', f'{day:%Y%m%d}', f'964{check}'])}的").text == f"好{CUT}的"


def test_a_field_that_cannot_hold_the_detail_does_not_ask_for_it():
    assert BUILT_IN.asked_by(FieldSpec("k", "是否带了身份证", FieldType.BOOLEAN)) == ()
    assert BUILT_IN.asked_by(FieldSpec("k", "地址", FieldType.TEXT, question="餐厅在哪里？")) == ()
    assert BUILT_IN.asked_by(FieldSpec("k", "是否有心脏病", FieldType.BOOLEAN)) == ("illness",)


@pytest.mark.parametrize(
    "text",
    [
        "我想住酒店式公寓",
        "I'd like to live on Elm Street",
        "有什么毛病",
        "电脑的发热很严重",
        "这事真让我头痛",
        "椅子腿有问题",
        "我们头疼的是预算",
        "我住朝阳区预算300-500",
        "我家孩子上3-101教室",
        "CPU烧到40度",
        "关于传染病的卷子",
        "头疼，又卡纸了",
        "I have a bad cold start problem",
        "我住的地方预算100-200元",
    ],
)
def test_a_wish_is_no_address_and_a_machine_has_no_illness(text):
    assert BUILT_IN.redact(text).text == text


def test_a_finder_cuts_more_under_the_same_exceptions():
    def finder(text):
        return [found.span() for found in re.finditer("蛇缠腰|拖延症", text)]

    denylist = BUILT_IN.with_finder("illness", finder)
    assert denylist.redact("我妈得了蛇缠腰，我有拖延症") == Redacted("███，我有拖延症", ("illness",))
