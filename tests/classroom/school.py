"""A class, and students who do its homework through the pages."""

import datetime as dt

from django.utils import timezone

from classroom import homework, quiz
from classroom.models import Course, Work
from conversations.tables.places import default_path
from conversations.tables.tasks import write_table
from slots.checks import checked
from slots.denylist import BUILT_IN
from slots.platform.access import Role
from tests.botadmin.pages import logged_in

NEXT_DAY = None
FIELDS = [
    {"key": "gear", "label": "器材", "type": "choice", "options": [{"value": "相机"}, {"value": "三脚架"}]},
    {"key": "count", "label": "数量", "type": "integer", "question": "要借几件？"},
    {"key": "day", "label": "借用日期", "type": "date", "question": "哪天借？"},
    {"key": "phone", "label": "联系电话", "type": "phone"},
]
RULES = [{"field": "count", "op": ">", "value": 5, "reason": "数量太多"}, {"keywords": ["损坏"], "reason": "损坏"}]
TALKS = {
    "all_at_once": ["借相机，数量是2，借用日期是明天，电话13800138000", "确认"],
    "three_parts": ["相机", "2", "明天", "13800138000"],
    "correction": ["相机", "说错了，改成三脚架"],
    "resume": ["相机", NEXT_DAY, "继续", "2"],
    "handoff": ["相机", "9"],
}


def form(fields=FIELDS, rules=RULES):
    return checked({"slug": "any", "title": "借器材", "fields": fields, "handoff": rules}, BUILT_IN)


class School:
    def __init__(self, name="teacher"):
        self.teacher = logged_in(Role.TEACHER, name=name)
        self.course = Course.objects.create(name="一班", teacher=self.teacher.user)
        quiz.install(self.course)
        self.assignment = self.course.assignments.create(title="作业", due_at=timezone.now() + dt.timedelta(days=1))
        self.url = f"/classroom/classes/{self.course.pk}/"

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
        for text in texts:
            sent = {"next_day": ""} if text is NEXT_DAY else {"text": text}
            assert self.client.post(f"{self.url}tests/{kind}/", sent).status_code == 302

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
