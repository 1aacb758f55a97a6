import re
from dataclasses import replace

import pytest
from django.template.loader import render_to_string
from hypothesis import given
from hypothesis import strategies as st

from conversations.trials.rehearsal import Rehearsal
from slots.authoring import phrases
from slots.catalog import save_form
from slots.checks import checked
from slots.denylist import BUILT_IN
from slots.editor import Editor
from slots.examples import examples
from slots.spec import Action, Condition, FieldType, Op
from tests.botadmin.pages import inputs
from tests.support import NOW, example

pytestmark = pytest.mark.django_db

SECRET = "whsec_c2VjcmV0c2VjcmV0"
AWKWARD = ["a, b", '"quoted"', "甲、乙", "<b>&amp;", "x；y"]


def field(key, kind, **settings):
    return {"key": key, "label": f"The {key}", "type": kind, **settings}


def when(key, op, value):
    return {"field": key, "op": op, "value": value}


EVERYTHING = checked(
    {
        "slug": "全部",
        "title": 'All "fourteen" <types>',
        "triggers": AWKWARD,
        "fields": [
            field("text", "text", question="Two\nlines?", aliases=AWKWARD, unit="pages", expires_after_days=3),
            field("choice", "choice", options=[{"value": each, "synonyms": [f"{each},2"]} for each in AWKWARD]),
            field("several", "multichoice", options=["x", "y、z", "w"], required=False, remember=True),
            field("flag", "boolean", options=[{"value": "no", "synonyms": ["nay"]}, {"value": "yes"}]),
            field("count", "integer", min=0, max=10, unit="人", ask_if=when("choice", "in", AWKWARD[::-2])),
            field("size", "number", min=-1.5, max=0.25, ask_if=when("flag", "=", "no")),
            field("price", "money", max=1_000_000, derive={"from": "count", "map": {"1": 9.5, "0": 0}}),
            field("day", "date", min="today", max="2030-01-01", ask_if=when("text", "in", AWKWARD)),
            field("hour", "time", min="09:00", max="17:30", ask_if=when("text", "!=", "a, b")),
            field("moment", "datetime", min="2026-01-01", max="2030-01-01 08:00", ask_if=when("several", "=", "y、z")),
            field("phone", "phone", ask_if=when("email", "=", "Name@Example.com")),
            field("email", "email", ask_if=when("count", ">", 2.5)),
            field("kit", "multichoice", options=["p", "q"], derive={"from": "several", "map": {"x、y、z": "p、q"}}),
            field("big", "boolean", question="Unused?", derive={"from": "flag", "map": {"no": "yes"}}),
            field("goods", "items", options=["pen", "ink"], min=2, max=20),
            field("costs", "items", options=["fare", "bed"], amounts="money", max=99.5),
            field("photo", "file", required=False),
        ],
        "handoff": [
            when("moment", ">=", "2027-01-01") | {"reason": "late"},
            when("size", "in", [0, 0.1]),
            when("several", "in", ["w", "x"]),
            {"keywords": AWKWARD, "reason": "said"},
        ],
        "faqs": [{"questions": AWKWARD, "answer": "One.\n\nTwo."}],
        "allow": [{"kind": "address", "reason": "We deliver."}],
        "action": {"type": "webhook", "url": "https://example.com/hook", "secret": SECRET},
        "wecom": {"corp_id": "ww1", "agent_id": "7", "secret": "wecom-secret", "token": "tok", "aes_key": "k" * 43},
    },
    BUILT_IN,
)


def shown(editor):
    return render_to_string("editor/_editor.html", {"editor": editor})


def edited(spec, trusted=False, **changed):
    return Editor(spec, inputs(shown(Editor(spec, None, trusted)), **changed), trusted)


@pytest.mark.parametrize("trusted", [False, True])
@pytest.mark.parametrize("spec", [EVERYTHING, *examples()], ids=lambda spec: spec.slug)
def test_saving_a_form_unchanged_changes_nothing(spec, trusted):
    assert {each.type for each in EVERYTHING.fields} == set(FieldType)
    editor = edited(spec, trusted)
    assert (editor.mistakes, editor.result) == ([], spec)


@given(st.lists(st.text('ab "，,;、').map(str.strip).filter(bool)))
def test_any_phrases_survive_one_line(given):
    assert phrases.split(phrases.join(given)) == given


def test_phrases_are_split_as_people_type_them():
    assert phrases.split('在读，大学生、 上学;; 15" screen ,') == ["在读", "大学生", "上学", '15" screen']


def test_renaming_and_moving_keep_keys_and_links():
    order = [f"form_f{index}" for index in (5, 6, 0, 1, 2, 3, 4)]
    changes = {"form_f5__label": "怎么联系", "form_f5_o0__value": "打电话", "form_f4_o2__value": "特急"}
    form = edited(example("device-repair"), form__fields=order, **changes).result
    assert [(each.key, each.label) for each in form.fields[:2]] == [("channel", "怎么联系"), ("phone", "联系电话")]
    assert form.by_key["phone"].ask_if == Condition("channel", Op.EQ, ("打电话",))
    assert ("全员", "特急") in form.by_key["urgency"].derive.pairs
    assert form.handoff[0].condition.values == ("特急",)


def test_an_open_ticket_goes_on_with_the_edited_form():
    chat = Rehearsal(example("spare-key"))
    chat.say("放蓝柜，一共3把", NOW)
    changes = {
        "form__fields": ["form_f3", "form_f0", "form_f2"],
        "form_f3__label": "把数",
        "form_f0_o0__value": "一号柜",
    }
    chat.form = edited(chat.form, **changes).result
    ticket = chat.say("明天来领", NOW).ticket
    assert (ticket["values"], ticket["asking"]) == ({"count": "3", "day": "2026-03-05"}, "cabinet")


def test_a_new_field_takes_the_key_of_an_earlier_one_only_under_the_same_name():
    form = example("spare-key")
    first, second = form.fields[:2]
    save_form(form)
    save_form(form := replace(form, fields=form.fields[1:]))
    labels = {"n1__label": first.key, "n2__label": first.label, "n3__label": second.label}
    fields = edited(form, form__fields=["n1", "n2", "n3"], **labels).result.fields
    assert [each.key for each in fields] == [f"{first.key}_2", first.key, second.key]


def test_bounds_and_values_are_read_as_people_write_them():
    form = edited(
        EVERYTHING, form_f6__max="2万", form_f7__min="今天", form_f8__max="下午6点", form_f4__max="二十"
    ).result
    assert [form.fields[6].max, form.fields[7].min, form.fields[8].max, form.fields[4].max] == [
        *("20000", "today", "18:00", "20")
    ]


def test_settings_that_do_not_fit_a_new_type_are_dropped():
    form = edited(example("spare-key"), form_f0__type="text", form_f3__type="text").result
    assert (form.fields[0].options, form.fields[3].min, form.fields[3].unit) == ((), None, "")


@pytest.mark.parametrize(
    ("changed", "beside"),
    [
        ({"form__title": ""}, "form-title"),
        ({"form_f1__label": "状态"}, "form_f1-label"),
        ({"form_f1__label": "身份证号"}, "form_f1-label"),
        ({"form_f0_o1__value": "笔记本"}, "form_f0_o1-value"),
        ({"form_f1__type": "choice"}, "form_f1-type"),
        ({"form_f1__type": "integer", "form_f1__min": "lots"}, "form_f1-min"),
        ({"form_f1__expires": "soon"}, "form_f1-expires"),
        ({"form_f6__value_picks": []}, "form_f6-value"),
        ({"form_f6__on": "removed"}, "form_f6-on"),
        ({"form_f4__pairs": []}, "form_f4-source"),
        ({"form_h1__keywords": ""}, "form_h1-keywords"),
        ({"form__faqs": ["n1"], "n1__questions": "多久？"}, "n1-answer"),
        ({"form__action": "webhook", "form__url": "nowhere", "form__secret": SECRET}, "form-url"),
        ({"form__allow": ["n1"], "n1__entry": "address"}, "n1-reason"),
    ],
)
def test_a_mistake_stands_beside_its_input_and_nothing_typed_is_lost(changed, beside):
    editor = edited(example("device-repair"), trusted=True, form__triggers="还在", **changed)
    assert editor.result is None
    page = shown(editor)
    assert re.findall(r'class="errorlist" id="id_(.+?)_error"', page) == [beside]
    again = inputs(page)
    assert again["form-triggers"] == "还在"
    assert {name: again.getlist(name.replace("__", "-")) for name in changed} == {
        name: value if isinstance(value, list) else [value] for name, value in changed.items()
    }


def test_only_administrators_see_or_set_the_action_and_exceptions():
    assert not re.search("example.com/hook|We deliver", shown(Editor(EVERYTHING)))
    sent = {"form__action": "webhook", "form__url": "https://other.example/", "form__allow": ["n1"]}
    sent |= {"n1__entry": "illness", "n1__reason": "Why not", "form__slug": "other"}
    assert edited(EVERYTHING, **sent).result == EVERYTHING
    form = edited(EVERYTHING, trusted=True, **sent).result
    assert (form.action, form.allow[0].kind) == (Action("webhook", "https://other.example/", SECRET), "illness")
    assert replace(form, action=EVERYTHING.action, allow=EVERYTHING.allow) == EVERYTHING


def test_no_stored_secret_is_shown():
    assert not re.search(f"{SECRET}|wecom-secret", shown(Editor(EVERYTHING, None, True)))
