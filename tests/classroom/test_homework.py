from dataclasses import replace
from xml.etree import ElementTree

import pytest
from django.test import Client

from classroom import diagram, material
from classroom.progress import length
from conversations.engine import TRANSITIONS
from conversations.models import Turn
from desk.templatetags.desk import desk_link
from slots.catalog import by_slug, save_form
from slots.models import Form
from slots.platform.access import Role, watched_forms
from slots.spec import Action
from tests.botadmin.pages import inputs, logged_in
from tests.classroom.school import School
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
    closed += [school.url + page for page in ("", "codes/", "roster/", "change/", "questions/", question)]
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
    pupil.client.post(pupil.url, {"stuck": "他报了身份证号110101199003071234", "fixed": "改了问法", "essay": "字" * 90})
    assert left() == []
    assert "我想要三脚架" in pupil.client.get(pupil.url).text and "110101" not in pupil.work.stuck
    pupil.client.post(f"{pupil.url}tests/resume/", {"again": ""})
    assert left() == ["trials"]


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
    assert len(diagram.faults([*NEEDED, move])) == (end not in TRANSITIONS[start])
    assert len(diagram.faults([each for each in NEEDED if each != move])) == (move in NEEDED)


def test_an_essay_is_counted_in_characters_or_words():
    assert length("状态 isn't a chat-log。") == 5
