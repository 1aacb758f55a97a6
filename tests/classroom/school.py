"""A class, and students who do its homework through the pages."""

import datetime as dt
import io

import openpyxl
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from classroom import homework, quiz
from classroom.models import Course, Work
from conversations.tables.places import default_path
from conversations.tables.tasks import write_table
from slots.checks import checked
from slots.denylist import BUILT_IN
from slots.platform.access import Role
from tests.botadmin.pages import inputs, logged_in

NEXT_DAY = None
FIELDS = [
    {"key": "gear", "label": "器材", "type": "choice", "options": [{"value": "相机"}, {"value": "三脚架"}]},
    {"key": "count", "label": "数量", "type": "integer", "question": "要借几件？"},
    {"key": "day", "label": "借用日期", "type": "date", "question": "哪天借？"},
    {"key": "phone", "label": "联系电话", "type": "phone"},
]
RULES = [{"field": "count", "op": ">", "value": 5, "reason": "数量太多"}, {"keywords": ["损坏"], "reason": "损坏"}]


def expect(state="collecting", **cells):
    """A prediction: these cells change, and the others stay as they are."""
    return {"state": state} | {f"cell-{key}": value for key, value in cells.items()}


def explain(why):
    return {"why": why}


WHOLE = {"gear": "相机", "count": "2", "day": "明天", "phone": "13800138000"}
TALKS = {
    "all_at_once": [expect("confirming", **WHOLE), "借相机，数量是2，借用日期是明天，电话13800138000", "确认"],
    "three_parts": ["相机", "2", "明天", expect("confirming", phone="13800138000"), "13800138000"],
    "correction": ["相机", expect(gear="三脚架"), "说错了，改成三脚架"],
    "resume": ["相机", NEXT_DAY, expect(), "继续", "2"],
    "handoff": ["相机", expect("handoff", count="9"), "9"],
}


def form(fields=FIELDS, rules=RULES):
    return checked({"slug": "any", "title": "借器材", "fields": fields, "handoff": rules}, BUILT_IN)


def book(response):
    return openpyxl.load_workbook(io.BytesIO(response.getvalue()))


def upload(school, text):
    sent = {"roster": SimpleUploadedFile("名单.csv", text.encode("gb18030"))}
    return school.teacher.post(f"{school.url}roster/", sent, follow=True).text


class School:
    def __init__(self, name="teacher"):
        self.teacher = logged_in(Role.TEACHER, name=name)
        self.course = Course.objects.create(name="一班", teacher=self.teacher.user)
        quiz.install(self.course)
        self.assignment = self.course.assignments.create(title="作业", due_at=timezone.now() + dt.timedelta(days=1))
        self.url = f"/classroom/classes/{self.course.pk}/"
        self.glance = f"/classroom/assignments/{self.assignment.pk}/"

    def grades(self):
        """The exported grade book, by student."""
        headings, *lines = book(self.teacher.get(f"{self.glance}grades/")).worksheets[0].values
        return {line[1]: dict(zip(headings, line, strict=True)) for line in lines}

    def enrol(self, name):
        return Pupil(self, name)


class Pupil:
    def __init__(self, school, name):
        self.client = logged_in(Role.MEMBER, name=name.lstrip("="))
        self.student = school.course.students.create(user=self.client.user, name=name)
        self.url = f"/classroom/homework/{school.assignment.pk}/"
        assert self.client.get(self.url).status_code == 200

    @property
    def work(self):
        return Work.objects.get(student=self.student)

    def talk(self, kind, *texts):
        """Each is a message, `NEXT_DAY`, or something typed into the strip above the chat."""
        url = f"{self.url}tests/{kind}/"
        for text in texts:
            if isinstance(text, dict):
                shown = inputs(self.client.get(f"{url}coach/")).dict() if "state" in text else {}
                shown.pop("why", None)
                assert self.client.post(f"{url}coach/", shown | text).status_code == 302
            else:
                assert (
                    self.client.post(url, {"next_day": ""} if text is NEXT_DAY else {"text": text}).status_code == 302
                )

    def do(self, spec=None, **talks):
        homework.save_form(self.work, spec or form(), "")
        for kind, texts in (TALKS | talks).items():
            self.talk(kind, *texts)
        return self

    def workbook_path(self):
        """The real table, once its writer has had a round."""
        write_table(self.work.form_id)
        return default_path(self.work.slug)

    def submit(self, **notes):
        self.client.post(self.url, {"submit": "", **notes})
        return self.work.submissions.last()
