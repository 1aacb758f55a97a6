import io

import openpyxl
import pytest

from classroom import roster
from tests.classroom.school import upload

LISTED = [("张三", "001"), ("李四", "002")]


@pytest.mark.parametrize(
    "text",
    [
        "一班名单\n\n序号;学号;姓 名;性别\n1;001;张三;男\n\n2;002;李四;女\n合计;2\n",
        "Student ID\tNAME\n001\t张三\n002\t李四\n002\t李四\n",
        "学号,姓,名\n００１,张,三\n002.0,李,四\n",
        "学号,姓名,,学号,姓名\n001,张三,,002,李四\n",
        "姓名1,学号1,姓名2,学号2\n张三,001,李四,002\n,,共2人,\n",
        "学号,姓名\n001,张三\n学号,姓名\n002,李四\n共 2 人\n班主任：王老师\n,2 students\n",
        "序号,学号,姓名\n1,001,张三\n2,002,李四\n人数,,2\n",
    ],
)
def test_rosters_as_people_save_them(text):
    assert roster.read("a.csv", text.encode("utf-8-sig")) == LISTED


def test_a_name_is_not_taken_for_a_footer():
    names = ["Count Basie", "Totala Reyes", "任人", "共青"]
    assert roster.read("a.csv", "\n".join(["Name", *names]).encode()) == [(name, "") for name in names]


def test_a_roster_in_a_workbook_has_its_numbers_as_they_are_shown():
    book = openpyxl.Workbook()
    for row in (["姓名", "学号"], ["张三", 20260101001], ["李四", 1234]):
        book.active.append(row)
    book.active["B3"].number_format = "000000"
    book.save(content := io.BytesIO())
    assert roster.read("a.xlsx", content.getvalue()) == [("张三", "20260101001"), ("李四", "001234")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("张三\n李四\n", "under the heading “Name”"),
        ("学号,姓名\n1,张三\n2,\n", "Row 3: There is a student number but no name"),
        ("学号,姓名\n1,张三\n1,李四\n", "Row 3: Two students have the number 1"),
        ("学号,姓名\n2.02601E+11,张三\n", "Row 2: The spreadsheet has turned a student number"),
        ("姓名\n张三\n张三\n", "listed twice"),
        ("学号,姓名,姓名\n1,张三,李四\n", "Row 1: Lists side by side need the same headings"),
    ],
)
def test_a_bad_roster_names_the_cause_and_adds_nobody(school, text, cause):
    assert cause in upload(school, text)
    assert not school.course.students.exists()


@pytest.mark.parametrize(
    ("text", "after", "said"),
    [
        ("1,张山\n2,李四\n3,王五", "张山1 李四2 王五3", "Corrected: 张三 1 → 张山 1; 王五 → 王五 3"),
        ("2,张三\n1,李四", "王五 李四1 张三2", "Corrected:"),
        ("001,张三", "王五 张三001 李四2", "Corrected: 张三 1 → 张三 001"),
        (",张三\n,赵六", "王五 赵六 张三1 李四2", "Students added: 1. In the class already: 1."),
        ("9,张三", "王五 张三1 李四2", "may be different people"),
        ("1,张七\n2,孙八", "王五 张三1 李四2", "张三 1 / 张七 1; 李四 2 / 孙八 2"),
        ("1,张三\n9,张三", "王五 张三1 李四2 张三9", "Students added: 1."),
    ],
)
def test_importing_again_mends_what_is_plainly_the_same_student(school, text, after, said):
    upload(school, "学号,姓名\n1,张三\n2,李四\n,王五")
    assert said in upload(school, f"学号,姓名\n{text}")
    assert " ".join(each.name + each.number for each in school.course.students.all()) == after
