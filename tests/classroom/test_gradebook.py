"""The teacher's say, weights, and marks from an earlier release."""

import json
from pathlib import Path

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from classroom import homework
from classroom.grading import POINTS
from classroom.models import Submission
from tests.classroom.school import FIELDS, book, form

DOUBLE = [*FIELDS[:2], FIELDS[2] | {"question": "哪天借，哪天还？"}, FIELDS[3]]
ESSAY = (
    "聊天记录里新旧说法并排放着，表里只有现在算数的那一个。" * 2
    + "第二天回来，机器人看一眼那一行就知道还缺什么，不用从头再读。转人工时也是这样。"
)


def page_of(submission):
    return f"/classroom/submissions/{submission.pk}/"


def grade(school, submission, comment, earned=POINTS, **more):
    return school.teacher.post(page_of(submission), {"earned": earned, "comment": comment, **more}, follow=True).text


def test_an_override_is_saved_with_or_without_a_comment_and_reaches_the_grade_book(school):
    pupil = school.enrol("=1+1").do(form(DOUBLE))
    school.enrol("absent")
    submission = pupil.submit()
    assert pupil.client.post(page_of(submission), {"earned": POINTS}).status_code == 403
    refused = grade(school, submission, "长" * 4001)
    assert "Not saved" in refused and "<b>4 / 5</b>" in refused
    assert "Saved without a comment" in grade(school, submission, "")
    assert pupil.work.submissions.get().score == 5
    grade(school, submission, "问法可以接受")
    assert "问法可以接受" in pupil.client.get(page_of(submission)).text
    graded, absent = school.grades().values()
    assert (graded["Points"], graded["Automatic points"], graded["Comment"]) == (5, 4, "问法可以接受")
    assert graded["Student"] == "=1+1" and (absent["Submission"], absent["Points"]) == ("Not submitted", None)
    assert book(school.teacher.get(f"{school.glance}grades/")).worksheets[0]["B2"].data_type == "s"


def test_submitting_again_keeps_the_teachers_say_and_asks_for_another_look(school):
    pupil = school.enrol("a").do(form(DOUBLE))
    first = pupil.submit()
    assert pupil.submit() == first  # a double click
    grade(school, first, "可以")
    second = pupil.submit(essay="第二稿")
    assert (second.score, second.comment) == (5, "可以")
    assert "Submitted again since you graded it" in school.teacher.get(school.glance).text
    assert "copied to the new one" in grade(school, first, "再想想", earned=POINTS[2:])
    assert (school.grades()["a"]["Points"], school.grades()["a"]["Comment"]) == (3, "再想想")
    grade(school, second, "好了")
    assert "Submitted again" not in school.teacher.get(school.glance).text
    page = grade(school, first, "旧的", earned=[])
    assert "Saved here only" in page and "no longer counts" in page
    assert (school.grades()["a"]["Points"], school.grades()["a"]["Comment"]) == (5, "好了")


def test_steps_labs_and_the_quiz_count_by_their_weights(school):
    pupil = school.enrol("a").do()
    submission = pupil.submit(essay=ESSAY)
    pupil.client.post(f"{school.url}quiz/", {f"q{each.pk}": each.answer for each in school.course.questions.all()[:3]})
    pupil.client.post("/classroom/labs/retraction/", {"lines": "The key is in the safe", "keep": "", "seen": ESSAY})
    assert "Total with weights" not in school.grades()["a"]
    assert "3 / 15" in school.teacher.get(school.glance).text
    assert "greater than or equal to 0" in school.teacher.post(school.glance, {"weigh": "", "essay": "-1"}).text
    school.teacher.post(school.glance, {"weigh": "", "diagram": "1", "essay": "2", "labs": "1", "quiz": "5"})
    row = school.grades()["a"]
    parts = [row[name] for name in ("Points", "State diagram (1)", "Short answer (2)", "Labs (1)", "Quiz (5)")]
    assert (parts, row["Total with weights"]) == ([5, 0, 2, 0.25, 1], 8.25)
    grade(school, submission, "简答是抄的", step=["diagram", "essay"])
    assert "6.25 / 14" in pupil.client.get(page_of(submission)).text
    assert school.grades()["a"]["Points"] == 5


def test_marks_of_the_first_release_stay_as_they_are(school):
    """The file is a submission that that release stored: 5 of 5, with no prediction."""
    pupil, stored = school.enrol("a").do(), json.loads(Path(__file__).with_name("released.json").read_text("utf-8"))
    work_id, released = pupil.work.pk, [("classroom", "0001_initial")]
    old = MigrationExecutor(connection).migrate(released).apps.get_model("classroom", "Submission")
    old.objects.create(work_id=work_id, **stored, overrides={"carries": False}, comment="规则太随意")
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())

    submission = Submission.objects.get()
    assert (submission.marks, submission.frozen) == (stored["marks"], stored["frozen"])
    row = school.grades()["a"]
    assert (row["Points"], row["Automatic points"], row["Comment"]) == (4, 5, "规则太随意")
    assert row["Unfinished steps"] == "Diagram, Guest, Short answer"
    page = school.teacher.get(page_of(submission)).text
    assert "holds every required value" in page and "<b>4 / 5</b>" in page
    assert school.teacher.get(f"{page_of(submission)}workbook/").status_code == 200
    assert homework.submit(pupil.work).comment == "规则太随意"
