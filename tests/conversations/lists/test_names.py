"""Finding the right person on a roster: namesakes, homophones and similar names."""

import pytest

from slots.vocabulary import State
from tests.conversations.lists.support import (
    ANYBODY,
    DAY,
    DEPARTMENT,
    NAME,
    ROSTER,
    THING,
    Office,
    named_in,
    staff_type,
)


def test_namesakes_are_told_apart_by_asking_and_can_be_corrected():
    office = Office()
    assert "部门" in office.say("我要借用", "周禾")
    assert (office.values, office.rehearsal.buttons) == ({}, ["研发部", "销售部"])
    office.say("销售的", "明天")
    assert (office.values["dept"], office.values["boss"]) == ("销售部", "xiao@example.com")
    office.say("不对，是研发部的", "确认")
    assert (office.state, office.values["boss"]) == (State.DONE, "yan@example.com")


def test_a_namesake_who_names_their_department_is_not_asked():
    office = Office()
    office.say("我是销售部的周禾，明天借用")
    assert (office.state, office.values["dept"]) == (State.CONFIRMING, "销售部")


def test_namesakes_of_one_department_are_asked_for_an_id_that_is_never_shown():
    office = Office(lists={"花名册": [*ROSTER, ["e005", "周禾", "销售部", "other@example.com", ""]]})
    reply = office.say("我要借用", "周禾", "销售部")
    assert "账号" in reply
    assert not named_in(office, reply, ["e003", "e005"])
    office.say("E005")
    assert office.values["boss"] == "other@example.com"


def test_staff_name_a_namesake_with_a_cell_of_the_row_and_nothing_is_guessed_without():
    office = Office()
    office.say("我是林岑，明天借用", "确认")
    staff_type(office, "name", "周禾")
    assert office.values == {"name": "周禾", "day": "2031-03-05"}
    staff_type(office, "name", "周禾（研发部）")
    assert office.values["dept"] == "研发部"
    assert staff_type(office, "name", "没这人").rejected


@pytest.mark.parametrize(("typo", "meant"), [("林涔", "林岑"), ("临涔", "林岑"), ("我叫王晓明", "王小明")])
def test_a_homophone_is_taken_only_after_asking(typo, meant):
    office = Office(lists={"花名册": [*ROSTER, ["e006", "王晓", "行政部", "", ""]]})
    assert meant in office.say("我要借用", typo)
    assert office.values == {}
    office.say("是")
    assert office.values["name"] == meant


def test_of_many_names_that_sound_alike_the_closest_are_offered():
    alike = ["李静", "李婧", "李靖", "黎静", "黎晶", "厉京", "利敬"]
    office = Office(lists={"花名册": [ROSTER[0], *([name, name, "", "", ""] for name in alike)]})
    office.say("我要借用", "李净")
    assert office.rehearsal.buttons == alike[:3]


def test_an_english_roster():
    rows = [["账号", "姓名", "部门"], ["a", "John Smith", "Sales"], ["b", "Ann Lee", "IT"], ["c", "Ann Lee", "Legal"]]
    fields = NAME | {"label": "Name"}, DEPARTMENT | {"label": "Team"}
    office = Office(*fields, language="en", title="Loan", triggers=["borrow"], lists={"花名册": rows})
    assert "John Smith" in office.say("I want to borrow", "jon smyth")
    office.say("no", "ann lee", "legal")
    assert office.values == {"name": "Ann Lee", "dept": "Legal"}


FEW = [["姓名", "名字"], *([name, name] for name in ["林岑", "周禾", "欧思琪", "Ann Weber"])]


def few(column, label="借用人"):
    field = {"key": "name", "label": label, "type": "choice", "list": {"name": "少数", "column": column}}
    return Office(field, DAY, lists={"少数": FEW})


@pytest.mark.parametrize("column", ["姓名", "名字"])
@pytest.mark.parametrize(
    "text", ["林岑怡", "我是周禾明", "林岑岑", "我是欧思远，明天", "我是欧思奇，明天", "Kim Weber"]
)
def test_somebody_with_a_similar_name_is_not_taken_for_a_colleague(column, text):
    office = few(column)
    office.say("借用", text)
    assert "name" not in office.values


@pytest.mark.parametrize(
    "text",
    ["林岑", "林岑明天借用", "林岑姐", "林岑老师要借", "我是林岑啊", "林岑下周一", "林岑开会用", "借用人林岑，谢谢"],
)
def test_other_words_may_follow_a_name(text):
    office = few("姓名")
    office.say("借用", text)
    assert office.values["name"] == "林岑"


@pytest.mark.parametrize(("column", "label"), [("姓名", "同事"), ("名字", "借用人"), ("名字", "Your name")])
def test_a_short_roster_is_not_read_out_either(column, label):
    office = few(column, label)
    assert not named_in(office, office.say("借用"), {row[0] for row in FEW[1:]})
    office.say("第一个")
    assert not office.values


def test_a_short_list_of_things_is_read_out():
    office = Office(
        THING | {"label": "Room", "list": {"name": "少数", "column": "Name"}},
        lists={"少数": [["Name"], ["Oak"], ["Elm"]]},
    )
    assert named_in(office, office.say("借用"), {"Oak", "Elm"}) == {"Oak", "Elm"}


@pytest.mark.parametrize(
    "texts", [["不是研发部"], ["我不是研发的"], ["不是研发部，是销售部"], ["研发部", "不是研发部，是销售部"]]
)
def test_the_namesake_who_is_denied_is_not_chosen(texts):
    office = Office()
    office.say("借用", "周禾", *texts)
    assert office.values["dept"] == "销售部"


@pytest.mark.parametrize("text", ["研发部不对", "研发部的不是我", "我刚从研发部调走", "不是研发部吗"])
def test_a_doubtful_word_about_a_department_chooses_no_namesake(text):
    office = Office()
    office.say("借用", "周禾", text)
    assert office.values == {}


@pytest.mark.parametrize("text", ["I'm not in Legal", "I don't work in Sales", "I left Sales last year"])
def test_to_deny_one_of_three_namesakes_chooses_none(text):
    rows = [["账号", "姓名", "部门"], *([team, "Ann Lee", team] for team in ("Sales", "Legal", "Audit"))]
    office = Office(ANYBODY, DEPARTMENT, language="en", triggers=["borrow"], lists={"花名册": rows})
    office.say("borrow", "ann lee", text)
    assert office.values == {}


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (["我是研发部的李明"], None),
        (["我是研发部的李明", "是"], "黎明"),
        (["我是研发部的李明", "不是", "李明"], "李明"),
        (["我是销售部的李明"], "李明"),
        (["我是财务部的李明"], "李明"),
        (["我是李明，给研发部借的"], "李明"),
    ],
)
def test_a_listed_name_with_its_homophones_department_is_asked_about(texts, name):
    rows = [ROSTER[0], ["a", "李明", "销售部", "", ""], ["b", "黎明", "研发部", "", ""], ROSTER[1]]
    office = Office(lists={"花名册": rows})
    office.say("借用", *texts)
    assert office.values.get("name") == name


def test_namesakes_staff_numbers_are_not_read_out():
    number = {"key": "no", "label": "工号", "type": "text", "derive": {"from": "name", "column": "账号"}}
    office = Office(ANYBODY, number)
    assert not named_in(office, office.say("借用", "周禾"), {"e002", "e003"})
    office.say("e003")
    assert office.values == {"name": "周禾", "no": "e003"}
