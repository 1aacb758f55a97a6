import datetime as dt
import io
import json
import re
import zipfile
from dataclasses import replace

import openpyxl
import pytest
from django.core.management import CommandError, call_command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from slots.authoring import cells
from slots.catalog import by_slug, save_form
from slots.checks import FormError, checked
from slots.denylist import BUILT_IN
from slots.examples import examples, load_examples
from slots.files import differences, prepare, read_form, read_rows, template, write_json, write_workbook
from slots.spec import Action, Allowance, FieldSpec, FieldType, Op, Option, WeCom
from slots.text import clean, fold
from tests.support import example

pytestmark = pytest.mark.django_db

CSV = "字段,类型,问题,选项,必填\n姓名,文本,您叫什么？,,是\n尺码,,要哪个尺码？,小、中、大,否\n"
HOOK = Action("webhook", "https://example.com/hook", "whsec_aHVzaGh1c2g=")
WECOM = WeCom("ww1", "1000002", "hush-secret", "hushtoken", "h" * 43)


def read(content, name="报名.csv"):
    return read_form(name, content.encode() if isinstance(content, str) else content, BUILT_IN)


def refused(content, name="报名.csv"):
    with pytest.raises(FormError) as caught:
        read(content, name)
    return str(caught.value)


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def test_a_plain_sheet_is_a_form_named_after_its_file():
    spec = read(CSV, "报名表 (1).CSV")
    assert (spec.slug, spec.title, spec.language) == ("报名表-1", "报名表 (1)", "zh")
    assert spec.fields == (
        FieldSpec("xing_ming", "姓名", FieldType.TEXT, "您叫什么？"),
        FieldSpec(
            "chi_ma", "尺码", FieldType.CHOICE, "要哪个尺码？", options=tuple(map(Option, "小中大")), required=False
        ),
    )


@pytest.mark.parametrize(
    "content",
    [
        *(CSV.replace("\n", "\r\n").encode(encoding) for encoding in ("gbk", "utf-8-sig", "utf-16")),
        *(CSV.replace(",", separator) for separator in (";", "\t", "|", "，", " , ")),
        *(
            CSV.replace("小、中、大", options)
            for options in ('"小,中,大"', '"小\n中\n大"', "小；中；大", "小/中/大", "小 中 大")
        ),
        CSV.replace(",", ";").replace("、", ","),
        f"```csv\n{CSV}```\n注：尺码以实物为准",
        "报名表，2026,,\n\n" + CSV.replace("\n", "\n,,,,\n"),
        "序号,REQUIRED *,Options,Field:,Question\n1,√,-,姓名,您叫什么？\n2,,小、中、大,尺码,要哪个尺码？",
        CSV.replace("小、中、大", "小") + ",,,中,\n,,,大,\n",
    ],
)
def test_a_csv_file_reads_the_same_however_it_was_saved(content):
    assert read(content) == read(CSV)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_english_sheet_gives_an_english_form(encoding):
    spec = read("Field,Question,Options\nPrice,What’s your budget?,£5;€10\n".encode(encoding))
    assert (spec.language, spec.fields[0].question) == ("en", "What’s your budget?")
    assert [option.value for option in spec.fields[0].options] == ["£5", "€10"]


@pytest.mark.parametrize(
    ("cell", "options"),
    [
        ("100,200,300", ["100", "200", "300"]),
        ("under 1,000, 1,000 or more", ["under 1,000", "1,000 or more"]),
        ("套餐A（米饭、汤），套餐B", ["套餐A（米饭、汤）", "套餐B"]),
        ("Yes, please\nNo, thanks", ["Yes, please", "No, thanks"]),
        ('"Yes, please", N/A', ["Yes, please", "N/A"]),
    ],
)
def test_options_hold_together_where_people_mean_them_to(cell, options):
    assert cells.split_options(cell) == options


def test_a_workbook_is_found_under_a_title_and_among_other_sheets():
    rows = [
        ["活动报名"],
        [],
        [None, "字段", "类型", "最小值", "最大值", "必填", "提问条件"],
        [None, "人数", "整数", 1, 20.0, True],
        [None, "日期", "日期", "今天", dt.datetime(2030, 1, 2), False, "人数≥１０"],
        [None, "到场", "时间", dt.time(9), None, None, None, "a note"],
    ]
    people, day, arrival = read(workbook(说明=[["请填写"]], 表=rows), "a.xlsx").fields
    assert (people.min, people.max, day.min, day.max, arrival.min) == ("1", "20", "today", "2030-01-02", "09:00")
    assert (day.required, day.ask_if.field, day.ask_if.op, day.ask_if.values) == (False, people.key, Op.GE, ("10",))


def bomb():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(21 * 2**20))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "姓名\n电话", "Row 1: No row of headings"),
        ("a.csv", "字段,字段名\na,b", "Row 1: Two columns"),
        ("a.csv", "字段,类型\n\n甲,单先", "Row 3: Field “甲”: “Type” cannot be “单先”"),
        ("a.csv", "字段,必填\n甲,也许", "Row 2: “也许” is neither"),
        ("a.csv", "字段,选项\n甲,红,绿", "Row 2: “绿” is under no heading"),
        ("a.csv", '字段,问题\n甲,"好吗\n乙,好', "Row 2: A quotation mark"),
        ("a.csv", "字段,问题\n,好吗", "Row 2: Field 1: “Label” is empty"),
        ("a.csv", "字段,提问条件\n甲,有时", "Row 2: “有时” is not a condition"),
        ("a.csv", "字段,选项,同义词\n甲,红、绿,蓝=青", "Row 2: “蓝” has synonyms"),
        ("a.csv", "字段\n" + "a\n" * 10_001, "more than 10000 rows"),
        ("a.csv", b"a" * (5 * 2**20 + 1), "larger than 5 MB"),
        ("a.xls", "a", "save it as .xlsx"),
        ("a.xlsx", CSV, "not an .xlsx file"),
        ("a.xlsx", bomb(), "unpacks to more than 20 MB"),
        ("a.xlsx", workbook(表=[["字段"], ["甲"], [], ["甲"]]), "Sheet “表”, row 4: Field “甲”: Another field"),
        ("a.xlsx", workbook(一=[["字段"], ["甲"]], 二=[["字段"], ["乙"]]), "Keep one form in a file"),
        ("a.xlsx", workbook(表=[["字段"], ["甲"]], 转人工=[["投诉"]]), "Sheet “转人工”, row 1: The headings"),
        ("a.xlsx", workbook(表=[["字段"], ["甲"]], 规则=[["条件", "原因"], ["乙=1"]]), "“规则”, row 2: Handoff rule 1"),
        ("a.json", '{\n"slug": }', "Line 2, column 9"),
        ("a.json", '{"slug": "a", "slug": "b"}', "“slug” is given twice"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"slug": "a", "title": "b", "fields": [{"key": "k", "label": "L"}]}', "fields[0].type: Field “L”"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_place_and_cause(name, content, words):
    assert words in refused(content, name)


def rewritten(content, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return buffer.getvalue()


def test_a_strict_workbook_reads_like_an_ordinary_one():
    def strict(part):
        usual = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
        return re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", part)

    spec = example("device-repair")
    assert read(rewritten(write_workbook(spec), strict), "a.xlsx") == spec


@pytest.mark.parametrize(
    ("before", "added"), [(b"</row>", b"<c/>" * 700_000), (b"</cellXfs>", b"<xf/>" * 150_000)], ids=["cells", "styles"]
)
def test_a_small_workbook_of_very_many_parts_is_refused(before, added):
    content = rewritten(workbook(表=[["字段"], ["甲"]]), lambda part: part.replace(before, added + before, 1))
    assert "too many cells or formats" in refused(content, "a.xlsx")


def test_a_number_in_a_semicolon_file_is_not_guessed_at():
    for number in ("2.500", "2,500"):
        assert "Write 2500, or 2.5." in refused(f"Field;Type;Max\nBudget;money;{number}")
    assert read("Field;Type;Min;Max\nBudget;money;0,125;2.50").fields[0].min == "0.125"
    assert read("Field,Type,Max\nBudget,money,2.500").fields[0].max == "2.5"


def test_rows_keep_their_numbers_and_long_numbers_their_digits():
    [_empty, sheet] = read_rows("a.xlsx", workbook(名单=[[], ["学号", "姓名"], [20260001001.0, " 王芳 ", None]]))
    assert [(row.number, row.cells) for row in sheet.rows] == [(2, ("学号", "姓名")), (3, ("20260001001", "王芳"))]


@pytest.mark.parametrize("spec", examples(), ids=lambda spec: spec.slug)
def test_an_example_comes_back_from_either_export(spec):
    assert read(write_json(spec), "other.json") == read(write_workbook(spec), "other.xlsx") == spec


def test_an_export_reads_like_something_a_person_typed():
    book = openpyxl.load_workbook(io.BytesIO(write_workbook(example("device-repair"))))
    written = {cell for sheet in book for row in sheet.values for cell in row}
    assert {
        "个人、多人、全员",
        "企业微信 = 企微、微信",
        "联系方式 = 电话",
        "个人 → 低\n多人 → 中\n全员 → 高",
    } <= written


@pytest.mark.parametrize("language", ["zh", "en"])
def test_the_template_imports_as_it_is(language):
    spec = read(template(language), "mine.xlsx")
    assert (spec.slug, spec.title, spec.language, len(spec.fields)) == ("mine", "mine", language, 3)


def test_options_too_long_for_one_cell_go_on_in_the_next_rows():
    options = tuple(Option(f"{number}, {'x' * 60}", (f"{number}{'y' * 60}",)) for number in range(600))
    spec = replace(example("spare-key"), fields=(FieldSpec("k", "K", FieldType.CHOICE, options=options),))
    assert read(write_workbook(spec), "a.xlsx") == spec


PIECES = [
    *"=、,，;；|/\"'()（）:：→<>!-无 ab1甲",
    " in ",
    "属于",
    "000",
    "_x000D_",
    "x005F_",
    "#N/A",
    "字段",
    "TRUE",
    "😀",
]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join).map(clean).filter(bool)
LINES = st.lists(TEXT, min_size=1, max_size=2).map("\n".join)
TEXTS = st.lists(TEXT, max_size=3)


def distinct(least, most):
    return st.lists(TEXT, min_size=least, max_size=most, unique_by=lambda text: fold(text).replace(" ", ""))


@st.composite
def awkward_forms(draw):
    keys, labels, values = draw(distinct(4, 4)), draw(distinct(4, 4)), draw(distinct(1, 3))
    test = draw(
        st.sampled_from(
            [
                {"field": keys[0], "op": "in", "value": values},
                {"field": keys[0], "op": "!=", "value": values[0]},
                {"field": keys[1], "op": "=", "value": "no"},
            ]
        )
    )
    kinds = [
        {"type": "multichoice", "options": [{"value": value, "synonyms": draw(TEXTS)} for value in values]},
        {"type": "boolean", "options": [{"value": "no", "synonyms": draw(TEXTS)}], "required": False},
        {"type": "number", "min": -0.25, "max": 10**14, "ask_if": test, "expires_after_days": 3, "remember": True},
        {"type": "text", "derive": {"from": keys[0], "map": {value: draw(TEXT) for value in values}}},
    ]
    fields = [
        {"key": key, "label": label, "question": draw(LINES), "aliases": draw(TEXTS), "unit": draw(TEXT), **kind}
        for key, label, kind in zip(keys, labels, kinds, strict=True)
    ]
    document = {
        "slug": "001",
        "title": draw(TEXT),
        "language": draw(st.sampled_from(["zh", "en"])),
        "triggers": draw(TEXTS),
        "fields": fields,
        "handoff": [test | {"reason": draw(TEXT)}, {"keywords": draw(distinct(1, 3))}],
        "faqs": [{"questions": draw(distinct(1, 3)), "answer": draw(LINES)}],
        "allow": [{"kind": "illness", "reason": draw(LINES)}],
        "action": {"type": "webhook", "url": HOOK.url},
        "wecom": {"corp_id": "ww1", "agent_id": "007"},
    }
    return checked(document, BUILT_IN)


@settings(max_examples=40, suppress_health_check=[HealthCheck.too_slow])
@given(awkward_forms())
def test_any_form_comes_back_from_its_workbook(spec):
    content = write_workbook(spec)
    assert read(content, "other.xlsx") == spec
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


@settings(max_examples=500)
@given(TEXT, distinct(1, 3), st.sampled_from(["、", ", "]), st.sampled_from(Op))
def test_any_cell_reads_back_as_written(name, items, joiner, op):
    assert cells.split_list(cells.join_list(items, joiner)) == items
    assert cells.split_options(cells.join_list(items, joiner, options=True)) == items
    values = items if op is Op.IN else items[:1]
    assert cells.split_condition(cells.join_condition(name, op, values, joiner)) == (name, op, values)
    [line] = cells.pair_lines(cells.join_pair(name, "=", items, joiner))
    left, right = cells.split_pair(line)
    assert (left, cells.split_list(right)) == (name, items)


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


@pytest.mark.parametrize("cell", ["□红 □绿", "□红□绿", "1.红 2.绿", "1、红；2、绿", "A. 红\nB. 绿", "①红②绿"])
def test_options_copied_from_a_paper_form(cell):
    assert cells.split_options(cell) == ["红", "绿"]


@pytest.mark.parametrize("items", [["1.5升", "2.5升"], ["A", "B", "C"], ["1", "2"], ["A. 红", "B. 绿"], ["□红", "□绿"]])
@pytest.mark.parametrize("joiner", ["、", ", "])
def test_options_that_look_like_marks_survive_an_export(items, joiner):
    assert cells.split_options(cells.join_list(items, joiner, options=True)) == items
