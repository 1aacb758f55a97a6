"""Reading a form from a sheet, as people save it."""

import datetime as dt
import io
import re
import zipfile

import openpyxl
import pytest

from slots.authoring import cells
from slots.checks import FormError
from slots.denylist import BUILT_IN
from slots.files import read_form, read_rows, write_workbook
from slots.spec import FieldSpec, FieldType, Op, Option
from tests.support import example

pytestmark = pytest.mark.django_db

CSV = "字段,类型,问题,选项,必填\n姓名,文本,您叫什么？,,是\n尺码,,要哪个尺码？,小、中、大,否\n"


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


@pytest.mark.parametrize("cell", ["□红 □绿", "□红□绿", "1.红 2.绿", "1、红；2、绿", "A. 红\nB. 绿", "①红②绿"])
def test_options_copied_from_a_paper_form(cell):
    assert cells.split_options(cell) == ["红", "绿"]
