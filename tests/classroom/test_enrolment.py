import io

import openpyxl
from django.contrib.auth.models import User
from django.test import Client

from classroom.views import joining
from slots.platform.access import Role, set_role
from tests.botadmin.pages import logged_in
from tests.classroom.school import upload

PASSWORD = "correct-horse-71"


def join(code, username="", client=None, password=PASSWORD, **more):
    passwords = dict.fromkeys(("password1", "password2", "new_password1", "new_password2"), password)
    return (client or Client()).post(f"/classroom/join/?code={code}", {"username": username, **passwords, **more})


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


def test_a_listed_student_needs_no_number_unless_the_name_is_shared(school):
    upload(school, "学号,姓名\n001,张三\n002,李四\n003,李四\n")
    assert join(school.course.code, "zhang", name="张三").status_code == 302
    for name in ("张三", "李四"):
        assert "Give your student number too" in join(school.course.code, "other", name=name).text
    assert join(school.course.code, "li", name="李四", number="003").status_code == 302
    assert list(school.course.students.values_list("user__username", flat=True)) == ["zhang", None, "li"]


def test_a_teacher_corrects_a_student_and_merges_two_with_their_work(school):
    upload(school, "学号,姓名\n001,张三\n")
    listed, double, other = school.course.students.get(), school.enrol("xiaozhang").do(), school.enrol("li").do()
    double.submit()
    double.client.post(f"{school.url}quiz/", {f"q{school.course.questions.first().pk}": 0})
    url = f"/classroom/students/{double.student.pk}/"
    assert "merge the two" in school.teacher.post(url, {"name": "张三", "number": "001"}).text
    assert "Both have work" in school.teacher.post(url, {"into": other.student.pk}).text
    school.teacher.post(url, {"into": listed.pk})
    school.teacher.post(f"/classroom/students/{other.student.pk}/", {"name": "李四", "number": "002"})
    assert [(name, row["Student number"], row["Points"]) for name, row in school.grades().items()] == [
        ("张三", "001", 5),
        ("李四", "002", None),
    ]
    assert listed.choices.count() == 1 and "Your last submission" in double.client.get(double.url).text
    assert join(listed.code).status_code == 404


def test_the_personal_codes_stay_folded(school):
    upload(school, "姓名\n张三\n")
    page = school.teacher.post(f"{school.url}change/", {"name": "二班", "joinable": "on"}, follow=True).text
    assert "Saved." in page and "<details><summary>Show the list, with personal codes" in page
