import datetime as dt
import io

import openpyxl
import pytest
from django.utils import timezone

from classroom import homework
from tests.classroom.school import FIELDS, NEXT_DAY, form

DOUBLE = [*FIELDS[:2], FIELDS[2] | {"question": "哪天借，哪天还？"}, FIELDS[3]]
UNFINISHED = {"all_at_once": ["相机"], "three_parts": ["相机", "2"]}


def faults(submission):
    found = {
        each["point"]: [f["code"] for f in each["findings"] if not f["good"]] for each in submission.marks["points"]
    }
    return {point: codes for point, codes in found.items() if codes}


def book(response):
    return openpyxl.load_workbook(io.BytesIO(response.getvalue()))


@pytest.mark.parametrize(
    ("spec", "talks", "lost"),
    [
        (form(), {}, {}),
        (form(), {"correction": ["相机", "把器材那项删掉", "三脚架"]}, {}),
        (form([*FIELDS[:3], FIELDS[3] | {"required": False}]), {}, {"table": ["fields_wrong"]}),
        (form(), UNFINISHED, {"table": ["no_row"]}),
        (form(DOUBLE), {}, {"one_question": ["two_questions"]}),
        (
            form([*FIELDS[:3], {"key": "who", "label": "姓名和班级", "type": "text"}]),
            {},
            {"one_question": ["two_questions"]},
        ),
        (form(), {"correction": ["相机", "说错了，改成相机"]}, {"overwrites": ["unchanged"]}),
        (form(), {"correction": ["相机", "2"]}, {"overwrites": ["unchanged"], "tested": ["no_correction"]}),
        (
            form(),
            {"correction": ["相机", "重新开始", "三脚架"]},
            {"overwrites": ["unchanged"], "tested": ["no_correction"]},
        ),
        (form(), {"handoff": ["相机", "转人工"]}, {"carries": ["never_fired"]}),
        (form(), {"handoff": ["东西损坏了"]}, {"carries": ["empty_handed"]}),
        (form(rules=[]), {"handoff": ["相机", "转人工"]}, {"carries": ["no_rule"]}),
        (form(), {"resume": ["相机", "继续", "2"]}, {"tested": ["not_resumed"]}),
        (form(), {"resume": ["你好", NEXT_DAY, "相机"]}, {"tested": ["not_resumed"]}),
        (form(), {"resume": []}, {"tested": ["not_tried"]}),
    ],
)
def test_each_point_rests_on_the_students_own_work_and_links_to_it(school, spec, talks, lost):
    submission = school.enrol("a").do(spec, **talks).submit()
    assert faults(submission) == lost
    assert submission.score == 5 - len(lost)
    page = school.teacher.get(f"/classroom/submissions/{submission.pk}/").text
    for anchor in {finding["anchor"] for point in submission.marks["points"] for finding in point["findings"]}:
        assert f'href="#{anchor}"' in page and f'id="{anchor}"' in page


def test_a_form_without_conversations_earns_nothing(school):
    pupil = school.enrol("a")
    assert pupil.submit() is None
    homework.save_form(pupil.work, form(), "")
    assert pupil.submit().score == 0


def test_over_collection_is_flagged_and_costs_nothing(school):
    nosy = [{"key": "age", "label": "年龄", "type": "integer", "required": False}]
    submission = (
        school.enrol("a")
        .do(form(FIELDS + nosy), resume=["相机，我身份证号是110101199003071234", NEXT_DAY, "2"])
        .submit()
    )
    assert [flag["code"] for flag in submission.marks["flags"]] == ["personal", "withheld"]
    assert submission.score == 5
    assert "110101" not in str(submission.frozen)


def test_the_copy_is_frozen_and_the_due_date_ends_resubmitting(school):
    pupil = school.enrol("a").do()
    first = pupil.submit(essay="第一稿")
    homework.save_form(pupil.work, form(DOUBLE), "")
    second = pupil.submit(essay="第二稿")
    page = pupil.client.get(f"/classroom/submissions/{first.pk}/").text
    assert "第一稿" in page and "哪天还" not in page and (first.score, second.score) == (5, 4)
    school.course.assignments.update(due_at=timezone.now() - dt.timedelta(minutes=1))
    assert pupil.submit() == second
    assert school.enrol("b").do().submit().late


def test_an_override_needs_a_comment_and_reaches_the_grade_book(school):
    pupil = school.enrol("=1+1").do(form(DOUBLE))
    school.enrol("absent")
    url, every = f"/classroom/submissions/{pupil.submit().pk}/", {"earned": list(pupil.work.submissions.get().earned)}
    assert pupil.client.post(url, every | {"comment": "mine"}).status_code == 403
    assert "Tell the student why" in school.teacher.post(url, every).text
    assert pupil.work.submissions.get().score == 4
    school.teacher.post(url, every | {"comment": "问法可以接受"})
    assert "问法可以接受" in pupil.client.get(url).text
    sheet = book(school.teacher.get(f"/classroom/assignments/{school.assignment.pk}/grades/")).worksheets[0]
    headings, *lines = sheet.values
    graded, absent = (dict(zip(headings, line, strict=True)) for line in lines)
    assert (graded["Points"], graded["Automatic points"], graded["Comment"]) == (5, 4, "问法可以接受")
    assert (graded["Student"], sheet["B2"].data_type) == ("=1+1", "s")
    assert (absent["Submission"], absent["Points"]) == ("Not submitted", None)


def test_the_student_downloads_the_live_workbook_and_the_frozen_one(school):
    pupil = school.enrol("a").do()
    written = openpyxl.load_workbook(pupil.workbook_path())
    for each in (written, book(pupil.client.get(f"{pupil.url}workbook/"))):
        assert [row[3] for row in each.worksheets[0].values] == ["器材", "相机", "相机", "三脚架", "相机", "相机"]
    frozen = book(pupil.client.get(f"/classroom/submissions/{pupil.submit().pk}/workbook/"))
    assert frozen.sheetnames == ["Report", "Form", "Table", "Conversations"]
    assert "器材: 相机 → 三脚架" in [row[4] for row in frozen["Conversations"].values]
