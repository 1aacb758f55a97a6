"""Rules, limits, computed fields and opening times, in JSON, in a sheet and in the editor."""

from dataclasses import replace

import pytest

from slots.authoring.advice import advise
from slots.catalog import save_form
from slots.checks import FormError, checked
from slots.denylist import BUILT_IN
from slots.files import differences, write_json, write_workbook
from slots.spec import Computation, Limit, Maximum, Op, Rule
from tests.slots.test_editor import edited, field
from tests.slots.test_files import read, refused, workbook

pytestmark = pytest.mark.django_db


def rule(one, op, other):
    return {"field": one, "op": op, "other": other}


def computed(op, *of):
    return {"compute": {"op": op, "of": list(of)}}


FIELDS = [
    field("room", "choice", options=["Oak, east", "<18", "Elm"]),
    field("day", "date", weekdays=[5, 1]),
    field("start", "time", hours=["08:00", "20:00"]),
    field("end", "time"),
    field("people", "integer", min=1, max=9),
    field("hours", "number", **computed("hours", "start", "end")),
    field("boss", "text", derive={"from": "hours", "map": {">5": "Head", "≤ 5": "Lead", "<3": "Nobody", "4": "Four"}}),
]
OVERLAP = {"type": "overlap", "same": ["room", "day"], "from": "start", "to": "end"}
CAPACITY = {"type": "capacity", "same": ["room"], "max": {"Oak, east": 3, "<18": 0}, "count": "people"}
DOCUMENT = {
    "slug": "rooms",
    "title": "Rooms",
    "fields": FIELDS,
    "rules": [rule("end", ">", "start") | {"message": "Later, please"}, rule("people", "!=", "hours")],
    "limits": [
        OVERLAP,
        CAPACITY | {"waitlist": True},
        {"type": "capacity", "max": 0},
        {"type": "unique", "per_user": True},
    ],
    "opens": "2026-03-01",
    "closes": "2026-03-09",
    "holidays": "fr",
}
FORM = checked(DOCUMENT, BUILT_IN)


def adding(*fields, **rest):
    return {"fields": [*FIELDS, *fields], **rest}


@pytest.mark.parametrize(
    ("changed", "path", "words"),
    [
        ({"rules": [rule("end", ">", "day")]}, ("rules", 0, "other"), "same type"),
        ({"rules": [rule("end", ">", "end")]}, ("rules", 0, "other"), "itself"),
        ({"rules": [rule("end", "??", "start")]}, ("rules", 0, "op"), "cannot be “??”"),
        ({"rules": [rule("ned", ">", "start")]}, ("rules", 0, "field"), "no field “ned”"),
        ({"rules": [rule("boss", ">", "room")]}, ("rules", 0, "op"), "cannot be more or less"),
        ({"rules": [rule("end", ">", "start"), rule("start", ">=", "end")]}, ("rules", 1, "op"), "nobody could"),
        ({"rules": [rule("end", "=", "start"), rule("start", "!=", "end")]}, ("rules", 1, "op"), "nobody could"),
        (
            adding(field("x", "time", max="08:00"), rules=[rule("end", ">", "start"), rule("x", ">=", "end")]),
            ("rules", 1, "op"),
            "nobody could",
        ),
        (
            adding(
                field("x", "date"), field("n", "number", **computed("days", "day", "x")), rules=[rule("x", "<", "day")]
            ),
            ("rules", 0, "op"),
            "nobody could",
        ),
        (adding(field("x", "text", **computed("sum", "people"))), ("fields", 7, "compute"), "must be one of these"),
        (adding(field("x", "number", **computed("days", "start", "end"))), ("fields", 7, "compute", "of"), "Date"),
        (adding(field("x", "number", **computed("hours", "start"))), ("fields", 7, "compute", "of"), "two different"),
        (adding(field("x", "number", **computed("mean", "people"))), ("fields", 7, "compute", "op"), "cannot be"),
        (adding(field("x", "number", **computed("sum", "people", "x"))), ("fields", 7, "compute"), "depends on itself"),
        (adding(field("x", "time", weekdays=[1])), ("fields", 7, "weekdays"), "must be one of these"),
        (adding(field("x", "date", weekdays=[0, True])), ("fields", 7, "weekdays"), "from 1 (Monday)"),
        (adding(field("x", "time", hours=["09:00"])), ("fields", 7, "hours"), "first and the last"),
        (adding(field("x", "time", min="19:00", hours=["09:00", "18:00"])), ("fields", 7, "hours"), "No time is both"),
        (
            adding(field("x", "text", derive={"from": "people", "map": {"<=3": "a", ">=3": "b"}})),
            ("fields", 7, "derive", "map"),
            "both “<=3” and “>=3”",
        ),
        ({"limits": [OVERLAP | {"to": "day"}]}, ("limits", 0, "to"), "same type"),
        ({"limits": [OVERLAP | {"to": None}]}, ("limits", 0, "to"), "the start and the end"),
        ({"limits": [OVERLAP | {"waitlist": True}]}, ("limits", 0, "waitlist"), "This kind of limit has no"),
        ({"limits": [OVERLAP, OVERLAP | {"same": ["day", "room"]}]}, ("limits", 1, "type"), "Keep one"),
        ({"limits": [CAPACITY | {"max": {"Ash": 3}}]}, ("limits", 0, "max"), "not an option"),
        ({"limits": [CAPACITY | {"same": ["day", "room"]}]}, ("limits", 0, "max"), "needs a choice"),
        ({"limits": [CAPACITY | {"max": 2.5}]}, ("limits", 0, "max"), "whole number"),
        ({"limits": [CAPACITY | {"max": None}]}, ("limits", 0, "max"), "how many"),
        ({"limits": [CAPACITY | {"count": "day"}]}, ("limits", 0, "count"), "must be one of these"),
        ({"limits": [{"type": "unique"}]}, ("limits", 0, "same"), "must not be repeated"),
        ({"opens": "2026-03-10 09:00"}, ("closes",), "before it closes"),
        ({"holidays": "XX"}, ("holidays",), "not known"),
    ],
)
def test_a_mistake_is_named_at_its_place(changed, path, words):
    with pytest.raises(FormError) as caught:
        checked(DOCUMENT | changed, BUILT_IN)
    assert {(problem.path, words in problem.message) for problem in caught.value.problems} == {(path, True)}


def test_values_are_made_canonical():
    assert (FORM.opens, FORM.closes, FORM.holidays) == ("2026-03-01 00:00", "2026-03-09 23:59", "FR")
    assert [cause for cause, _effect in FORM.by_key["boss"].derive.pairs] == ["<3", "4", "<=5", ">5"]


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize(("name", "write"), [("a.json", write_json), ("a.xlsx", write_workbook)])
def test_an_export_comes_back_whole(language, name, write):
    form = replace(FORM, language=language)
    assert read(write(form), name) == form


def test_a_sheet_is_read_as_people_type_it():
    form = read(
        workbook(
            字段=[
                ["字段", "类型", "选项", "可选星期", "可选时段", "计算方式", "计算依据"],
                ["场次", None, "上午场、下午场"],
                ["到", "日期时间", None, "周五至周一，周三", "9:00～18：00"],
                ["离", "日期时间"],
                ["天", "数字", None, None, None, "工作日", "到，离"],
            ],
            规则=[["被检查的字段", "必须", "另一字段"], ["离", "≥", "到"]],
            名额=[["限制", "同一", "名额", "可候补"], ["名额", "场次", "上午场：30人；下午场：20", "是"]],
            设置=[["设置项", "内容"], ["节假日", "中国"], ["截止时间", "2026/3/9 18:00"]],
        ),
        "a.xlsx",
    )
    session, start, _end, days = form.fields
    assert (start.weekdays, start.hours) == ((1, 3, 5, 6, 7), ("09:00", "18:00"))
    assert (days.compute, form.rules) == (Computation("workdays", ("dao", "li")), (Rule("li", Op.GE, "dao"),))
    most = Maximum(by_option=(("上午场", 30), ("下午场", 20)))
    assert form.limits == (Limit("capacity", (session.key,), max=most, waitlist=True),)
    assert (form.holidays, form.closes) == ("CN", "2026-03-09 18:00")


def test_a_sheet_of_fields_never_drops_a_limit():
    save_form(replace(FORM, rules=(), limits=FORM.limits[1:2]))
    assert "Change it in the editor first" in refused("Field,Options\nThe room,Elm|<18\nThe people,", "rooms.csv")
    renamed = read('Field,Options,Synonyms\nThe room,Ash|<18,"Ash = ""Oak, east"""\nThe people,,', "rooms.csv")
    assert dict(renamed.limits[0].max.by_option) == {"Ash": 3, "<18": 0}


def test_the_editor_changes_nothing_by_itself():
    assert edited(FORM).result == FORM


def test_limits_follow_what_is_renamed():
    form = edited(FORM, form_f0_o0__value="Ash", form_f3__label="Finish").result
    assert (dict(form.limits[1].max.by_option), form.rules) == ({"Ash": 3, "<18": 0}, FORM.rules)
    assert "Rules: added “Finish → more than → The start → Later, please”." in differences(FORM, form)


def test_removing_a_field_is_refused_by_all_that_names_it():
    editor = edited(FORM, form__fields=[f"form_f{number}" for number in (0, 2, 4, 5, 6)])
    assert {mistake.input_id for mistake in editor.mistakes if "removed" in mistake.message} == {
        "id_form_f5-of",
        "id_form_r0-field",
        "id_form_l0-same",
        "id_form_l0-to",
    }


def test_what_belongs_to_another_kind_of_limit_is_left_out():
    assert edited(FORM, form_l1__kind="unique").result.limits[1] == Limit("unique", ("room",))


def test_advice_names_a_gap_in_ranges_and_an_overlap_without_its_day():
    gap = field("x", "text", derive={"from": "hours", "map": {"<=3": "a", "<10": "b"}})
    whole = field("y", "text", derive={"from": "people", "map": {"<=9": "a"}})
    form = checked(DOCUMENT | adding(gap, whole, limits=[OVERLAP | {"same": ["room"]}]), BUILT_IN)
    found = {advice.code: advice for advice in advise(form)}
    assert set(found) == {"incomplete_mapping", "every_day", "joined_options", "no_way_to_a_person"}
    assert "“The x” stays empty when “The hours” is >=10" in found["incomplete_mapping"].message
