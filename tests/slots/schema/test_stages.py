"""Stages, staff fields and notices, in JSON, in a sheet and in the editor."""

import re
from dataclasses import replace

import pytest

from slots.catalog import save_form
from slots.checks import FormError, checked
from slots.denylist import BUILT_IN
from slots.document import to_document
from slots.editor import Editor
from slots.files import differences, prepare, write_json, write_workbook
from slots.schema import trust
from tests.slots.test_editor import SECRET, edited, field, shown, when
from tests.slots.test_files import read, refused, workbook

pytestmark = pytest.mark.django_db

ROBOT = "https://oapi.dingtalk.com/robot/send?access_token=hush"
DOCUMENT = {
    "slug": "leave",
    "title": "Leave",
    "fields": [field("days", "integer"), field("mail", "email"), field("note", "text", staff=True, shown=True)],
    "handoff": [when("days", ">", 20) | {"when": "complete", "message": "HR will call."}],
    "stages": [{"name": "New"}, {"name": "Cancelled", "tell": "No: {note}", "frees": True, "locked": True}],
    "notify": [
        {"on": ["submitted", "cancelled"], "via": "email", "to": "boss@example.com", "act": True},
        {"on": ["Cancelled"], "via": "email", "to": "{mail}", "if": when("days", ">", 3)},
        {"on": ["handoff"], "via": "dingtalk_group", "to": ROBOT + "1", "secret": "SEChush"},
        {"on": ["changed"], "via": "dingtalk_group", "to": ROBOT + "2"},
        {"on": ["New"], "via": "webhook", "to": "https://example.com/private", "secret": SECRET},
    ],
}
FORM = checked(DOCUMENT, BUILT_IN)


def notice(**settings):
    return {"notify": [{"on": ["submitted"], "via": "email", "to": "a@example.com"} | settings]}


@pytest.mark.parametrize(
    ("changed", "path", "words"),
    [
        ({"stages": [{"name": "A"}, {"name": "ａ"}], "notify": []}, ("stages", 1, "name"), "Another stage"),
        ({"stages": [{"name": "submitted"}], "notify": []}, ("stages", 0, "name"), "another name"),
        ({"stages": [{"name": "A", "tell": "{notes}"}], "notify": []}, ("stages", 0, "tell"), "Did you mean “note”"),
        (notice(on=["Nwe"]), ("notify", 0, "on"), "not a stage"),
        (notice(via="sms"), ("notify", 0, "via"), "cannot be “sms”"),
        (notice(to=""), ("notify", 0, "to"), "is empty"),
        (notice(to="a@example.com, b@example.com"), ("notify", 0, "to"), "not one email address"),
        (notice(to="{days}"), ("notify", 0, "to"), "cannot hold an email"),
        (notice(via="webhook", to="{mail}"), ("notify", 0, "to"), "needs a fixed address"),
        (notice(via="feishu_group", to="feishu"), ("notify", 0, "to"), "whole address"),
        ({"handoff": [{"keywords": ["x"], "when": "later"}]}, ("handoff", 0, "when"), "cannot be “later”"),
        (
            {"fields": [*DOCUMENT["fields"], field("x", "text", ask_if=when("note", "=", "a"))]},
            ("fields", 3, "ask_if"),
            "only another staff field",
        ),
    ],
)
def test_a_mistake_is_named_once_at_its_place(changed, path, words):
    with pytest.raises(FormError) as caught:
        checked(DOCUMENT | changed, BUILT_IN)
    assert [(problem.path, words in problem.message) for problem in caught.value.problems] == [(path, True)]


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize("trusted", [False, True])
@pytest.mark.parametrize(("name", "write"), [("a.json", write_json), ("a.xlsx", write_workbook)])
def test_an_export_hides_keys_and_comes_back_whole(language, trusted, name, write):
    form = replace(FORM, language=language)
    save_form(form)
    exported = read(write(form if trusted else trust.for_authors(form)), name)
    assert not re.search("hush|whsec" if trusted else "hush|whsec|private", str(to_document(exported, secrets=True)))
    assert prepare(replace(exported, notify=exported.notify[::-1]), trusted=trusted).notify == form.notify[::-1]
    assert prepare(exported, trusted=trusted) == form


def test_a_sheet_names_fields_by_their_labels():
    sheets = {
        "字段": [["字段", "类型", "运营人员填写"], ["邮箱", "邮箱"], ["意见", None, "√"]],
        "步骤": [["进度", "告知用户"], ["待审批"], ["已驳回", "原因：｛意见｝"]],
        "通讯录": [["地址", "方式"], ["北楼", "电话"]],
        "提醒": [["何时", "方式", "发给"], ["提交时，已驳回", "邮件", "邮箱"]],
    }
    form = read(workbook(**sheets), "a.xlsx")
    assert (form.fields[1].staff, form.stages[1].tell) == (True, "原因：{yi_jian}")
    assert (form.notify[0].on, form.notify[0].to_field) == (("submitted", "已驳回"), "you_xiang")
    assert "“提醒”, row 2: Notice 1" in refused(workbook(**sheets | {"步骤": sheets["步骤"][:2]}), "a.xlsx")


def test_a_sheet_without_a_quoted_field_keeps_the_stages():
    save_form(FORM)
    form = read("Field\nThe days\nThe mail", "leave.csv")
    assert form.stages == (FORM.stages[0], replace(FORM.stages[1], tell=""))


@pytest.mark.parametrize("trusted", [False, True])
def test_the_editor_shows_no_key_and_changes_nothing_by_itself(trusted):
    page = shown(Editor(FORM, None, trusted))
    assert not re.search("hush|whsec|{note}" + ("" if trusted else "|private"), page)
    assert edited(FORM, trusted).result == FORM


def test_notices_and_messages_follow_what_is_renamed():
    form = edited(FORM, form_s1__name="Refused", form_f2__label="Reason").result
    assert (form.notify[1].on, form.stages[1].tell) == (("Refused",), "No: {note}")
    assert "Stages: added “Refused → No: {Reason} → Locked → Frees its place”." in differences(FORM, form)


def test_only_an_administrator_sets_a_fixed_address():
    changed = {"form_n0__to": "me@example.org", "form_n4__to": "https://example.org/"}
    theirs, ours = edited(FORM, **changed).result, edited(FORM, True, **changed).result
    assert [each.waiting for each in theirs.notify] == [True, False, False, False, True]
    assert [(each.to, each.secret) for each in ours.notify[::4]] == [
        ("me@example.org", ""),
        ("https://example.org/", ""),
    ]
    assert all(each.waiting or each.to_field for each in prepare(FORM, trusted=False).notify)
