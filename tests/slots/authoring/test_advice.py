from dataclasses import replace

import pytest

from slots.authoring.advice import advise
from slots.authoring.suggest import field_from_name, fields_from_list, new_key
from slots.checks import checked
from slots.denylist import BUILT_IN
from slots.examples import examples
from slots.spec import Action, Derivation, FieldSpec, FieldType, FormSpec, HandoffRule, Option

BASE = FormSpec("f", "F", (), handoff=(HandoffRule("r", keywords=("k",)),))


def codes(*fields, **more):
    return [(advice.code, advice.field) for advice in advise(replace(BASE, fields=fields, **more))]


def asking(question, kind=FieldType.TEXT):
    return FieldSpec("k", "L", kind, question)


def test_two_questions_in_one_are_advised_against():
    assert codes(asking("几个人，预算多少？")) == [("two_questions", "k")]


def test_the_examples_need_no_advice_on_their_fields():
    assert [advice for spec in examples() for advice in advise(spec) if advice.field] == []


def test_a_phrase_on_two_options_is_found():
    options = (Option("Tea", ("hot",)), Option("Coffee", ("HOT", "coffee")))
    assert codes(FieldSpec("k", "L", FieldType.CHOICE, options=options)) == [("shared_synonym", "k")]


def test_only_what_everyone_must_answer_counts_as_required():
    fields = [FieldSpec(key, key, FieldType.TEXT) for key in "abcdefg"]
    assert codes(*fields) == [("too_many_required", None)]
    assert codes(*fields[:6], replace(fields[6], required=False)) == []


def test_urgency_should_be_derived_and_from_every_value():
    source, urgent = FieldSpec("s", "全店停业", FieldType.BOOLEAN), asking("急不急？")
    assert codes(urgent) == [("should_be_derived", "k")]
    assert codes(FieldSpec("k", "紧急联系人", FieldType.TEXT)) == []
    assert codes(source, replace(urgent, derive=Derivation("s", (("yes", "高"),)))) == [("incomplete_mapping", "k")]


def test_other_advice():
    assert codes(handoff=()) == [("no_way_to_a_person", None)]
    assert codes(action=Action("webhook", "https://example.com")) == [("no_secret", None)]
    assert codes(FieldSpec("k", "手机号", FieldType.TEXT)) == [("loose_type", "k")]
    assert codes(FieldSpec("k", "L", FieldType.CHOICE, options=(Option("a"),))) == [("one_option", "k")]
    assert codes(asking(""), FieldSpec("m", "M", FieldType.TEXT, aliases=("l",))) == [("shared_alias", "m")]


@pytest.mark.parametrize(
    ("name", "language", "expected"),
    [
        ("姓名", "zh", {"type": "text", "question": "请问姓名是什么？"}),
        ("家长手机号", "zh", {"type": "phone"}),
        ("电话费", "zh", {"type": "money"}),
        ("手机型号", "zh", {"type": "text"}),
        ("是否需要发票", "zh", {"type": "boolean", "question": "请问是否需要发票？"}),
        ("请假天数", "zh", {"type": "integer", "unit": "天"}),
        ("入职时间", "zh", {"type": "date"}),
        ("尺码（S/M/L）", "zh", {"label": "尺码", "type": "choice", "options": [{"value": v} for v in "SML"]}),
        ("备注（选填）", "zh", {"label": "备注", "required": False}),
        ("Weight (kg)", "en", {"label": "Weight", "type": "number", "unit": "kg"}),
        ("Number of guests", "en", {"type": "integer", "question": "How many guests?"}),
        ("Order number", "en", {"type": "text", "question": "What is the order number?"}),
        ("Date of birth", "en", {"type": "date", "key": "date_of_birth"}),
    ],
)
def test_a_name_suggests_a_field(name, language, expected):
    assert expected.items() <= field_from_name(name, language).items()


@pytest.mark.parametrize(
    "text",
    [
        "1. 姓名\n2、性别（男/女）\n\n- 邮箱\n姓名",
        "姓名\t性别：男、女\t邮箱",
        "姓名，性别(男,女)、邮箱",
        "姓名 性别 邮箱",
    ],
)
def test_a_pasted_list_is_a_valid_form(text):
    spec = checked({"slug": "f", "title": "F", "fields": fields_from_list(text, "zh")}, BUILT_IN)
    assert [field.label for field in spec.fields] == ["姓名", "性别", "邮箱"]


def test_a_new_key_is_ascii_and_free():
    assert [new_key(label, {"xing_ming"}) for label in ("姓名", "Café time", "2nd", "？")] == [
        "xing_ming_2",
        "cafe_time",
        "field_2nd",
        "field",
    ]


@pytest.mark.parametrize(
    ("options", "advised"),
    [
        (["红，绿", "蓝"], True),
        (["red, green, blue"], True),
        (["Yes, please", "No, thanks"], False),
        (["Under 1,000", "More"], False),
        (["其他（水、电）", "网络"], False),
    ],
)
def test_several_options_typed_as_one(options, advised):
    field = FieldSpec("k", "K", FieldType.CHOICE, options=tuple(map(Option, options)))
    assert ("joined_options" in [each.code for each in advise(FormSpec("f", "F", (field,)))]) is advised
