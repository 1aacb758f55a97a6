import io

import openpyxl
import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from classroom import roster
from classroom.views import joining
from slots.platform.access import Role, set_role
from tests.botadmin.pages import logged_in

PASSWORD = "correct-horse-71"
LISTED = [("张三", "001"), ("李四", "002")]


def join(code, username="", client=None, password=PASSWORD, **more):
    passwords = dict.fromkeys(("password1", "password2", "new_password1", "new_password2"), password)
    return (client or Client()).post(f"/classroom/join/?code={code}", {"username": username, **passwords, **more})


def upload(school, text):
    sent = {"roster": SimpleUploadedFile("名单.csv", text.encode("gb18030"))}
    return school.teacher.post(f"{school.url}roster/", sent, follow=True).text


def test_fifty_join_from_one_address_and_each_mistypes_first(school):
    for number in range(50):
        assert join("WRONG1").status_code == 404
        assert join(f" {school.course.code.lower()}", f"s{number}", name=f"学生{number}").status_code == 302
    assert school.course.students.filter(user__is_staff=False).count() == 50


def test_wrong_codes_are_throttled_and_the_class_code_can_be_switched_off(school, monkeypatch):
    monkeypatch.setattr(joining, "WRONG_CODES", "2/hour")
    school.teacher.post(f"{school.url}change/", {"name": "二班"})
    assert [join(school.course.code, "s", name="张三").status_code for _ in range(3)] == [404, 404, 429]


def test_a_roster_gives_codes_that_work_once(school):
    assert "Students added: 2." in upload(school, "学号,姓名\n001,张三\n002,李四\n")
    assert "Students added: 1. In the class already: 1." in upload(school, "学号,姓名\n002,李四\n003,王五\n")
    assert User.objects.count() == 1
    sheet = openpyxl.load_workbook(io.BytesIO(school.teacher.get(f"{school.url}codes/").getvalue())).worksheets[0]
    assert [join(sheet["C2"].value, name).status_code for name in ("zhang", "again")] == [302, 404]
    assert join(school.course.code, "li", name="李 四", number="002").status_code == 302
    assert "has this student number" in join(school.course.code, "li2", name="李四", number="002").text
    assert list(school.course.students.values_list("user__username", flat=True)) == ["zhang", "li", None]


def test_a_teacher_resets_only_an_account_that_opens_nothing_else(school):
    def new_code(name):
        student = school.course.students.get(name=name)
        school.teacher.post(f"/classroom/students/{student.pk}/")
        student.refresh_from_db()
        return student.code

    join(school.course.code, "zhang", name="张三")
    join(new_code("张三"), password="another-horse-72")
    assert User.objects.get(username="zhang").check_password("another-horse-72")
    code = new_code("张三")
    set_role(User.objects.get(username="zhang"), Role.AUTHOR)
    assert join(code).status_code == 404
    join(school.course.code, client=logged_in(Role.MEMBER), name="李四")
    assert new_code("李四") is None


@pytest.mark.parametrize(
    "text",
    [
        "一班名单\n\n序号;学号;姓 名;性别\n1;001;张三;男\n\n2;002;李四;女\n合计;2\n",
        "Student ID\tNAME\n001\t张三\n002\t李四\n002\t李四\n",
        "学号,姓,名\n００１,张,三\n002.0,李,四\n",
    ],
)
def test_rosters_as_people_save_them(text):
    assert roster.read("a.csv", text.encode("utf-8-sig")) == LISTED


def test_a_roster_in_a_workbook():
    book = openpyxl.Workbook()
    for row in (["姓名", "学号"], ["张三", 20260101001]):
        book.active.append(row)
    book.save(content := io.BytesIO())
    assert roster.read("a.xlsx", content.getvalue()) == [("张三", "20260101001")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("张三\n李四\n", "under the heading “Name”"),
        ("学号,姓名\n1,张三\n2,\n", "Row 3: There is a student number but no name"),
        ("学号,姓名\n1,张三\n1,李四\n", "Row 3: Two students have the number 1"),
        ("学号,姓名\n2.02601E+11,张三\n", "Row 2: The spreadsheet has turned a student number"),
        ("姓名\n张三\n张三\n", "listed twice"),
    ],
)
def test_a_bad_roster_names_the_cause_and_adds_nobody(school, text, cause):
    assert cause in upload(school, text)
    assert not school.course.students.exists()
