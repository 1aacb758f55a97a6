"""A file over a stored form, and the commands that carry forms in and out."""

import io
import json
from dataclasses import replace

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from slots.catalog import by_slug, save_form
from slots.checks import FormError
from slots.examples import load_examples
from slots.files import differences, prepare, write_json, write_workbook
from slots.spec import Action, Allowance, FieldSpec, FieldType, Option, WeCom
from tests.slots.test_files import CSV, read, saved
from tests.support import example

pytestmark = pytest.mark.django_db

HOOK = Action("webhook", "https://example.com/hook", "whsec_aHVzaGh1c2g=")
WECOM = WeCom("ww1", "1000002", "hush-secret", "hushtoken", "h" * 43)


def test_a_sheet_over_a_stored_form_keeps_keys_and_what_it_has_no_column_for():
    old = example("credit-card")
    save_form(old)
    new = read("字段,选项\n期望额度,\n卡种,普卡、黑卡\nIdentity,", "credit-card.csv")
    limit, card, added = new.fields
    assert limit == old.by_key["limit"]
    assert (card.key, card.options) == ("card_type", (Option("普卡", ("普通卡",)), Option("黑卡")))
    assert added.key == "identity_2"  # not the removed field's key, whose values open tickets still hold
    assert replace(new, fields=old.fields) == old


def test_a_field_renamed_in_an_export_keeps_its_key_and_its_rules():
    old = example("credit-card")
    save_form(old)
    book = openpyxl.load_workbook(io.BytesIO(write_workbook(old)))
    book["字段"]["A5"] = "申请额度"
    new = read(saved(book), "a.xlsx")
    assert differences(old, new)[-1] == "Field “申请额度”: Label: “期望额度” becomes “申请额度”."
    assert (new.by_key.keys(), new.handoff) == (old.by_key.keys(), old.handoff)


def test_the_order_of_a_mapping_in_json_changes_nothing():
    spec = example("device-repair")
    assert read(json.dumps(json.loads(write_json(spec)), sort_keys=True), "a.json") == spec


def test_stored_settings_that_no_longer_fit_are_dropped_and_the_preview_says_so():
    old = example("device-repair")
    save_form(old)
    new = read("字段,类型\n联系电话,电话\n设备类型,文本", "device-repair.csv")
    assert (new.fields[0].ask_if, new.fields[1].options, new.handoff) == (None, (), old.handoff[1:])
    assert {
        "Handoff rules: removed “紧急度 = 高 → 全员受影响”.",
        "Field “联系电话”: Ask only if: removed “联系方式 = 电话”.",
        "Field “设备类型”: Type: “choice” becomes “text”.",
        "The field “型号” is removed.",
        "The fields are in a new order: 联系电话, 设备类型.",
    } <= set(differences(old, new))


def test_secrets_are_never_shown_and_an_import_keeps_them():
    spec = replace(example("spare-key"), action=HOOK, wecom=WECOM)
    save_form(spec)
    for name, content in (("a.json", write_json(spec)), ("a.xlsx", write_workbook(spec))):
        imported = read(content, name)
        assert (imported.action.secret, imported.wecom) == ("", WeCom("ww1", "1000002"))
        assert differences(spec, imported) == ["A secret is changed."]
        assert prepare(imported, trusted=True) == spec
    assert differences(spec, spec) == []


def test_an_untrusted_import_sets_no_action_wecom_or_exception():
    plain = example("spare-key")
    theirs = replace(plain, action=Action("webhook", "https://example.org/"), wecom=WeCom("ww2"))
    theirs = replace(theirs, allow=(Allowance("id_number", "mine"),))
    assert prepare(theirs, trusted=False) == plain
    stored = replace(plain, action=HOOK, wecom=WECOM)
    save_form(stored)
    assert prepare(theirs, trusted=False) == stored
    with pytest.raises(FormError, match="身份证号"):
        prepare(replace(theirs, fields=(FieldSpec("id", "身份证号", FieldType.TEXT),)), trusted=False)


def run(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def test_the_commands_carry_a_form_out_and_back(tmp_path):
    (tmp_path / "报名.csv").write_text(CSV, "gbk")
    assert run("import_form", tmp_path / "报名.csv").startswith("Created 报名")
    assert json.loads(run("export_form", "报名"))["fields"][0]["label"] == "姓名"
    for name in ("out.json", "out.xlsx"):
        run("export_form", "报名", "--output", tmp_path / name)
        assert run("import_form", tmp_path / name) == "Unchanged: 报名\n"
    for arguments, words in ((["none"], "The forms are: 报名"), (["报名", "--output", tmp_path / "a.doc"], "must end")):
        with pytest.raises(CommandError, match=words):
            run("export_form", *arguments)


@pytest.mark.parametrize(
    ("name", "words"),
    [("gone.csv", "cannot be opened"), ("good.txt", "is also the form"), ("GOOD.tsv", "only in capitals")],
)
def test_one_bad_file_of_several_changes_nothing(tmp_path, name, words):
    for each, label in (("good.csv", "甲"), ("good.txt", "乙"), ("GOOD.tsv", "丙")):
        (tmp_path / each).write_text(f"字段\n{label}", "utf-8")
    with pytest.raises(CommandError, match=f"{name}: .*{words}"):
        run("import_form", tmp_path / "good.csv", tmp_path / name)
    assert by_slug("good") is None


def test_examples_never_overwrite_a_form():
    save_form(replace(example("credit-card"), title="Mine"))
    load_examples()
    assert by_slug("credit-card").spec.title == "Mine"
    assert by_slug("meeting-room").spec == example("meeting-room")
