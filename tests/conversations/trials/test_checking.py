import json
from io import StringIO

import pytest
from django.core.management import call_command

from conversations.models import TicketRecord, Turn
from conversations.trials.checking import check
from slots.catalog import save_form
from slots.checks import checked
from slots.denylist import BUILT_IN
from slots.examples import examples
from slots.platform.access import Role
from tests.botadmin.pages import logged_in
from tests.support import NOW, example, with_sample_lists

LABELS = {
    "zh": "活动名称 场地 器材 是否供餐 人数 时长 经费 活动日期 开始时间 布置时间 联系电话 邮箱 级别",
    "en": "Event Venue Equipment Catering Guests Hours Budget Day Start Setup Phone Email Level",
}
OPTIONS = {"zh": "礼堂 操场 教室 音响 投影 高 低", "en": "hall field studio speakers projector high low"}


def form(fields, language="zh", **more):
    keyed = [{"key": f"f{place}", **field} for place, field in enumerate(fields)]
    return checked({"slug": "x", "title": "Club", "language": language, "fields": keyed, **more}, BUILT_IN)


def every_type(language):
    hall, field, studio, speakers, projector, high, low = OPTIONS[language].split()
    settings = [
        {"type": "text"},
        {"type": "choice", "options": [{"value": each} for each in (field, hall, studio)]},
        {"type": "multichoice", "options": [{"value": speakers}, {"value": projector}], "required": False},
        {"type": "boolean", "expires_after_days": 1},
        {"type": "integer", "min": 20, "max": 300},
        {"type": "number", "min": 0.5, "max": 1.5},
        {"type": "money", "ask_if": {"field": "f3", "op": "=", "value": "yes"}},
        {"type": "date", "min": "today"},
        {"type": "time", "min": "08:00", "max": "09:00"},
        {"type": "datetime", "max": "today"},
        {"type": "phone"},
        {"type": "email"},
        {"type": "text", "derive": {"from": "f1", "map": {hall: high, field: low, studio: low}}},
    ]
    rules = [("f12", "=", high), ("f4", "<", 100), ("f6", ">=", 50)]
    return form(
        [{"label": label, **each} for label, each in zip(LABELS[language].split(), settings, strict=True)],
        language,
        handoff=[{"field": key, "op": op, "value": value, "reason": "r"} for key, op, value in rules],
    )


def causes(spec):
    return [result.cause for result in check(spec, NOW)]


@pytest.mark.parametrize("spec", [*examples(), every_type("zh"), every_type("en")], ids=lambda spec: spec.slug)
def test_a_sound_form_passes(spec):
    assert causes(with_sample_lists(spec)) == [""] * 4


def pair(kind, op, *more, first=None, second=None):
    ends = [{"label": "开始", "type": kind, **(first or {})}, {"label": "结束", "type": kind, **(second or {})}]
    return [*ends, *more], {"rules": [{"field": "f1", "op": op, "other": "f0"}]}


def total(op, **bounds):
    return {"label": "合计", "type": "number", "compute": {"op": op, "of": ["f0", "f1"]}, **bounds}


GRADED = {"label": "级别", "type": "text", "derive": {"from": "f2", "map": {"<=3": "低", ">3": "高"}}}


@pytest.mark.parametrize(
    ("fields", "more"),
    [
        pair("date", "<", first={"weekdays": [7]}, second={"weekdays": [3]}),
        pair("date", ">", total("workdays", min=10), GRADED),
        pair("time", ">", total("hours", max=0.5), first={"hours": ["06:00", "07:00"]}),
        pair("datetime", ">", first={"weekdays": [6], "hours": ["22:00", "23:00"]}),
        pair("integer", "<", total("sum", min=500)),
        ([{"label": "人数", "type": "integer"}], {"limits": [{"type": "capacity", "max": 2, "count": "f0"}]}),
        ([{"label": "人数", "type": "integer"}], {"opens": "2099-01-01"}),
        ([{"label": "人数", "type": "integer"}], {"closes": "2001-01-01"}),
    ],
)
def test_samples_keep_the_rules(fields, more):
    assert causes(form(fields, **more)) == [""] * 4


def test_the_tests_do_what_they_are_named_for():
    at_once, parts, corrected, resumed = check(example("credit-card"), NOW)
    assert [line.ticket["state"] for line in at_once.lines] == ["confirming", "done"]
    assert [len(line.ticket["values"]) for line in parts.lines] == [1, 2, 4, 4]
    assert len({line.ticket["values"].get("identity") for line in corrected.lines} - {None}) == 2
    night = resumed.lines.index(None)
    assert resumed.lines[night - 1].ticket["values"] == resumed.lines[night + 1].ticket["values"] != {}


def test_the_user_speaks_naturally_and_leaves_staff_fields_alone():
    fields = [
        {"label": "姓名", "type": "text"},
        {"label": "日期", "type": "date"},
        {"label": "故障现象", "type": "text"},
        {"label": "维修人", "type": "text", "staff": True},
    ]
    at_once = check(form(fields, triggers=["报修"]), NOW)[0]
    assert at_once.passed
    assert at_once.lines[0].text.endswith("，我叫张三，3月8日，开机以后没有反应")


def test_one_field_that_takes_only_today_is_enough():
    fields = [{"label": "人数", "type": "integer"}, {"label": "日期", "type": "date", "min": "today", "max": "today"}]
    assert causes(form(fields)) == causes(form(fields[:1])) == [""] * 4


def test_a_description_and_a_label_that_is_a_question_are_said_as_people_would():
    types = {"备注": "text", "班级": "text", "要不要加冰": "boolean"}
    assert causes(form([{"label": label, "type": kind} for label, kind in types.items()])) == [""] * 4


def test_an_option_that_is_a_handoff_keyword_is_avoided():
    options = [{"value": each} for each in ("投诉", "咨询", "建议")]
    spec = form(
        [{"label": "来意", "type": "choice", "options": options}], handoff=[{"keywords": ["投诉"], "reason": "r"}]
    )
    assert causes(spec) == [""] * 4


ALWAYS = {"handoff": [{"field": "f0", "op": ">", "value": 0, "reason": "太多"}]}


@pytest.mark.parametrize(
    ("field", "more", "cause"),
    [
        ({"type": "integer", "min": 1}, ALWAYS, "a handoff rule fires (太多)"),
        ({"type": "date", "min": "today", "max": "2020-01-01"}, {}, "within its limits"),
        (
            {"type": "integer"},
            {"triggers": ["退款"], "handoff": [{"keywords": ["退款"], "reason": "钱"}]},
            "person (钱)",
        ),
    ],
)
def test_a_form_that_nobody_can_finish_fails_with_the_cause(field, more, cause):
    assert all(cause in each for each in causes(form([{"label": "数目", **field}], **more)))


def test_the_command_ends_with_its_results_and_stores_nothing(db):
    save_form(example("class-dinner"))
    save_form(form([{"label": "数目", "type": "integer", "min": 1}], **ALWAYS))
    call_command("check_form", "class-dinner", stdout=(good := StringIO()))
    with pytest.raises(SystemExit, match="1"):
        call_command("check_form", "x", stdout=(bad := StringIO()))
    names = ["all_at_once", "three_parts", "correction", "resume"]
    assert json.loads(good.getvalue().splitlines()[-1]) == dict.fromkeys(names, True)
    assert json.loads(bad.getvalue().splitlines()[-1]) == dict.fromkeys(names, False)
    assert not Turn.objects.exists() and not TicketRecord.objects.exists()


def test_the_page_is_a_tab_for_those_who_may_edit_the_form(db):
    stored = save_form(example("class-dinner"))
    author = logged_in(Role.AUTHOR, stored)
    assert "/admin/check/class-dinner/" in author.get(f"/admin/slots/form/{stored.pk}/change/").text
    assert "All four passed" in author.get("/admin/check/class-dinner/").text
    assert logged_in(Role.AUTHOR, name="other").get("/admin/check/class-dinner/").status_code == 404
