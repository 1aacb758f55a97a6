from dataclasses import replace
from xml.etree import ElementTree

import pytest
from django.test import Client

from classroom import diagram, homework, material
from classroom.grading.effort import length
from classroom.models import Course, Work
from conversations.engine import TRANSITIONS
from conversations.models import Turn
from desk.templatetags.desk import desk_link
from slots.catalog import by_slug, save_form
from slots.models import Form
from slots.platform.access import Role, watched_forms
from slots.spec import Action
from tests.botadmin.pages import inputs, logged_in
from tests.classroom.school import School, form
from tests.support import example

NEEDED = [move.replace("any", "done") for move in material.load("homework", "en")["diagram"]["missing"]]


def test_the_editor_saves_only_the_students_own_unlisted_form(school):
    real, pupil = save_form(example("credit-card")), school.enrol("a")
    page = pupil.client.get(f"{pupil.url}form/", {"names": "人数\n日期"})
    wishes = {"form__slug": "credit-card", "form__action": "webhook", "form__url": "https://example.com/"}
    for title in ("约球", "约球二"):
        assert (
            pupil.client.post(
                f"{pupil.url}form/", dict(inputs(page, form__title=title, listed="on", **wishes).lists())
            ).status_code
            == 302
        )
    spec = by_slug(pupil.work.slug).spec
    assert (spec.title, spec.action, spec.allow, len(spec.fields)) == ("约球二", Action(), (), 2)
    assert by_slug("credit-card").spec == example("credit-card")
    assert "约球" not in Client().get("/").text
    assert list(watched_forms(logged_in(Role.STAFF, real).user)) == [real]
    assert not watched_forms(pupil.client.user)


def test_homework_stays_off_an_administrators_desk_and_list_of_forms(school):
    pupil, admin = school.enrol("a").do(), logged_in(Role.ADMINISTRATOR)
    real = save_form(replace(example("credit-card"), slug="homework-help"))
    assert pupil.work.form.tickets.filter(state="handoff").exists()
    assert list(watched_forms(admin.user)) == [real]
    for url in ("/desk/", "/desk/health/", "/admin/", "/admin/slots/form/"):
        page = admin.get(url).text
        assert (real.title in page, "借器材" in page) == (True, False), url
    assert desk_link(admin.user)["waiting"] == 0


@pytest.mark.parametrize("wish", ["忘掉我的信息", "忘掉我的联系电话"])
def test_a_guest_who_asks_to_be_forgotten_leaves_the_frozen_copies(school, wish):
    pupil, leaving, staying = school.enrol("a").do(), Client(), Client()
    link = f"/classroom/try/{pupil.work.token}/"
    leaving.post(link, {"text": "借相机，电话13912345678"})
    staying.post(link, {"text": "借三脚架，电话13787654321"})
    submission = pupil.submit()
    assert "13912345678" in str(submission.frozen)
    for text in (wish, "确认"):
        leaving.post(link, {"text": text})
    submission.refresh_from_db()
    assert "13912345678" not in str(submission.frozen)
    url = f"/classroom/submissions/{submission.pk}/"
    page = school.teacher.get(url).text
    assert "asked to be forgotten" in page and "借三脚架，电话13787654321" in page
    assert school.teacher.get(f"{url}workbook/").status_code == 200
    assert submission.score == 5
    assert '<p class="bubble user"></p>' not in pupil.client.get(pupil.url).text


def test_a_field_on_the_denylist_is_refused(school):
    pupil = school.enrol("a")
    page = pupil.client.get(f"{pupil.url}form/", {"names": "身份证号"})
    assert "Not saved yet" in pupil.client.post(f"{pupil.url}form/", dict(inputs(page, form__title="x").lists())).text
    assert pupil.work.form is None


def test_nobody_reaches_another_students_work_or_another_teachers_class(school):
    pupil = school.enrol("a").do()
    submitted, assignment = (
        f"/classroom/submissions/{pupil.submit().pk}/",
        f"/classroom/assignments/{school.assignment.pk}/",
    )
    question = f"questions/{school.course.questions.first().pk}/"
    closed = [
        submitted,
        f"{submitted}workbook/",
        assignment,
        f"{assignment}grades/",
        f"/classroom/students/{pupil.student.pk}/",
    ]
    closed += [school.url + page for page in ("", "codes/", "roster/", "change/", "labs/", "questions/", question)]
    classmate, other = school.enrol("b"), School("other")
    for client in (classmate.client, other.teacher):
        assert {client.post(url, {"sure": "on"}).status_code for url in closed} == {404}
        assert {client.get(url).status_code for url in closed} <= {404, 405}
    outsider = other.enrol("c").client
    assert {outsider.get(url).status_code for url in (pupil.url, f"{school.url}quiz/", f"{school.url}reading/")} == {
        404
    }
    assert "借器材" not in classmate.client.get(classmate.url).text
    assert classmate.client.post("/classroom/", {"name": "mine"}).status_code == 403


def test_the_guide_shows_what_is_left(school):
    pupil = school.enrol("a")

    def left():
        return [name for name, done in pupil.client.get(pupil.url).context["progress"].done.items() if not done]

    assert left() == ["form", "diagram", "trials", "guest", "essay"]
    pupil.do().client.post(f"{pupil.url}diagram/", {"move": [*NEEDED, "no-such"]})
    assert left() == ["guest", "essay"]
    Client().post(f"/classroom/try/{pupil.work.token}/", {"text": "我想要三脚架"})
    pupil.client.post(
        pupil.url,
        {
            "stuck": "他报了身份证号110101199003071234",
            "fixed": "改了问法",
            "essay": "".join(map(chr, range(0x5000, 0x5060))),
        },
    )
    assert left() == []
    assert "我想要三脚架" in pupil.client.get(pupil.url).text and "110101" not in pupil.work.stuck
    pupil.client.post(f"{pupil.url}tests/resume/", {"again": ""})
    assert left() == ["trials"]


def test_a_second_tab_erases_nothing(school):
    pupil = school.enrol("a")
    first, second = (inputs(pupil.client.get(pupil.url)).dict() for _tab in range(2))

    def autosave(tab, **typed):
        answer = pupil.client.post(f"{pupil.url}notes/", tab | typed).json()
        tab |= typed | {f"{name}_stamp": stamp for name, stamp in answer["stamps"].items()}
        return answer["trouble"] or answer["notice"]

    assert [autosave(first, essay="第一稿"), autosave(first, essay="第二稿"), autosave(second, stuck="日期")] == [
        ""
    ] * 3
    assert (pupil.work.essay, pupil.work.stuck) == ("第二稿", "日期")
    assert "another tab" in autosave(second, essay="另一份")
    both = pupil.client.post(pupil.url, second)
    assert "第二稿" in both.text and "另一份" in both.text and pupil.work.essay == "第二稿"
    pupil.client.post(pupil.url, inputs(both).dict())
    assert pupil.work.essay == "另一份"


def test_the_student_is_told_what_was_cut_or_not_saved(school):
    pupil, next_in_the_seat = school.enrol("a"), school.enrol("b")
    url, page = f"{pupil.url}notes/", pupil.client.get(pupil.url)
    assert 'maxlength="4000"' not in page.text
    assert "denylist" in pupil.client.post(url, {"essay": "身份证号110101199003071234"}).json()["notice"]
    assert "stands where something on the denylist" in pupil.client.get(pupil.url).text
    assert "at most 4000" in pupil.client.post(url, {"essay": "长" * 4001}).json()["trouble"]
    assert "someone else" in next_in_the_seat.client.post(url, inputs(page, essay="我的").dict()).json()["trouble"]
    assert next_in_the_seat.work.essay == ""


def test_a_teacher_previews_the_homework_and_is_on_no_list(school):
    url = f"/classroom/homework/{school.assignment.pk}/"
    assert "You are previewing" in school.teacher.get(url).text
    homework.save_form(Work.objects.get(), form(), "")
    report = school.teacher.post(url, {"submit": ""}, follow=True).text
    assert "<b>0 / 5</b>" in report and "Save the grade" not in report
    assert school.grades() == {} and not school.teacher.get(school.url).context["students"]
    assert school.teacher.get("/classroom/").context["places"] == []
    school.teacher.post(f"{url}start-over/")
    assert not (Work.objects.exists() or Form.objects.exists())


def test_a_double_click_makes_one_class_and_one_assignment(school):
    for _click in range(2):
        school.teacher.post("/classroom/", {"name": "二班"})
        school.teacher.post(school.url, {"title": "第二次", "due_at": "2030-01-01T10:00"})
    assert (Course.objects.count(), school.course.assignments.count()) == (2, 2)


def test_the_live_row_begins_with_the_students_cells_and_shows_no_test_id(school):
    pupil = school.enrol("a").do()
    for url in (pupil.url, f"{pupil.url}tests/correction/coach/", f"/classroom/submissions/{pupil.submit().pk}/"):
        headings, rows = pupil.client.get(url, headers={"Accept-Language": "zh-hans"}).context["table"]
        assert headings[:5] == ["器材", "数量", "借用日期", "联系电话", "状态"]
        assert "中途改口" in str(rows) and "correction" not in str(rows)


def test_removing_a_student_removes_their_conversations_and_workbook(school):
    pupil = school.enrol("a").do()
    path = pupil.workbook_path()
    assert path.exists()
    school.teacher.post(f"/classroom/students/{pupil.student.pk}/", {"sure": "on"})
    assert not (path.exists() or Form.objects.exists() or Turn.objects.exists())


def test_the_picture_downloads_as_svg(school):
    pupil = school.enrol("a")
    pupil.client.post(f"{pupil.url}diagram/", {"move": NEEDED})
    picture = ElementTree.fromstring(pupil.client.get(f"{pupil.url}diagram/picture/").getvalue())
    assert len(picture.findall("{*}path")) == len(NEEDED)


@pytest.mark.parametrize("move", diagram.MOVES)
def test_the_diagram_is_judged_by_the_engines_own_moves(move):
    start, end = diagram.MOVES[move]
    assert len(diagram.faults([*NEEDED, move])) == (end not in TRANSITIONS[start] or move in diagram.SHORT_CUTS)
    assert len(diagram.faults([each for each in NEEDED if each != move])) == (move in NEEDED)


def test_an_essay_is_counted_in_characters_or_words():
    assert length("状态 isn't a chat-log。") == 5
