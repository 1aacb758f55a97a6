import pytest

from slots.authoring.doubles import Asks, asks
from slots.spec import FieldSpec, FieldType


def verdict(question, kind=FieldType.TEXT, label="L"):
    return asks(FieldSpec("k", label, kind, question))


@pytest.mark.parametrize(
    "question",
    [
        "您叫什么？电话是多少？",
        "几个人，预算多少？",
        "什么时候在哪里见面？",
        "请提供您的姓名和联系电话。",
        "您的部门、职位是什么？",
        "要发票吗，抬头写什么？",
        "要不要加辣？几份？",
        "大杯还是小杯？加冰还是不加冰？",
        "堂食还是外带，几位？",
        "What is your name? Where do you live?",
        "What broke, and when did it happen?",
        "How many people, what budget?",
        "Please tell me your name and student ID.",
        "打印多少页，单面还是双面？",
        "请描述故障，并说明发生时间。",
        "Where and when shall we meet?",
        "What is your name and phone number?",
        "Please give your name and email.",
        "Do you need parking, and will you stay for lunch?",
    ],
)
def test_two_questions_in_one_are_found(question):
    assert verdict(question) is Asks.TWO


@pytest.mark.parametrize(
    "question",
    [
        "红茶、绿茶还是咖啡？",
        "您要红茶，绿茶，还是咖啡？",
        "要哪种？红茶还是咖啡？",
        "有什么要求吗？",
        "请问，您是哪个部门的？",
        "方便告诉我吗，您在哪个部门？",
        "您和家人一共几位？",
        "想吃什么？什么都可以说。",
        "出了什么问题？比如开不了机？",
        "几月几号出发？",
        "哪里不对（屏幕？键盘？）",
        "还有几个问题，您贵姓？",
        "想吃什么？火锅、烧烤、炒菜？",
        "要几份，一份还是两份？",
        "请选择校区：东区、西区",
        "And where should it go?",
        "Tea, coffee or juice?",
        "Which size? Small or large?",
        "Do you accept the terms and conditions?",
        "What is your first and last name?",
        "When you arrive, who should we call?",
        "Could you tell me what happened?",
        "What went wrong? For example, did it crash?",
    ],
)
def test_one_question_is_left_alone(question):
    assert verdict(question) is Asks.ONE


@pytest.mark.parametrize(
    "question", ["哪天几点？", "日期和时间是？", "What date and time?", "Which day, and at what time?"]
)
def test_a_day_and_its_hour_are_one_question_only_for_a_datetime(question):
    assert verdict(question, FieldType.DATETIME) is Asks.ONE
    assert verdict(question, FieldType.DATE) is Asks.TWO


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("书名和作者|楼栋和房间号|姓名和微信|姓名/电话|姓名学号|Name and student ID|Team, captain", Asks.TWO),
        ("电话号码|部门电话|班级名称|学号/工号|与学生的关系|参与人数|意见和建议|Company name", Asks.ONE),
        ("宿舍楼/床位|Lab in Science and Engineering", Asks.UNSURE),
    ],
)
def test_a_field_without_a_question_is_judged_by_its_label(labels, expected):
    assert {label: verdict("", label=label) for label in labels.split("|")} == dict.fromkeys(
        labels.split("|"), expected
    )


def test_doubt_is_left_to_a_person():
    assert verdict("是否同意条款和条件？", FieldType.BOOLEAN) is Asks.UNSURE
    assert verdict("你是谁？", label="姓名和班级") is Asks.UNSURE
