"""Classes, their homework and their quiz. A class is a `Course` here, since `class` is Python's word."""

import secrets
import zlib
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from slots.editor.editor import page_language
from slots.models import Form

_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # none that look alike on a projector


def class_code() -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(6))


def personal_code() -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(10))


def work_token() -> str:
    return secrets.token_hex(10)


class Course(models.Model):
    name = models.CharField(max_length=100)
    teacher = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    code = models.CharField(max_length=6, unique=True, default=class_code)
    joinable = models.BooleanField(default=True)  # by the class code; personal codes always work
    reading = models.JSONField(default=dict)  # by language, where the teacher has changed it

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def enrolled(self) -> "models.QuerySet[Student]":
        return self.students.filter(preview=False)


class Student(models.Model):
    """A place in a class. One from a roster has no account until its personal code is used."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="students")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=100)
    number = models.CharField(max_length=40, blank=True)
    code = models.CharField(max_length=10, unique=True, null=True, blank=True)  # works once
    made_account = models.BooleanField(default=False)  # the account was made by joining this class
    preview = models.BooleanField(default=False)  # a teacher's own, to try the homework. It is on no list.

    class Meta:
        ordering = ["number", "name", "id"]
        constraints = [models.UniqueConstraint(fields=["course", "user"], name="one_place_a_class")]

    def __str__(self) -> str:
        return self.name


class Assignment(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="assignments")
    title = models.CharField(max_length=100)
    instructions = models.TextField(blank=True)
    due_at = models.DateTimeField()
    weights = models.JSONField(default=dict)  # points beside the five, by the names in `gradebook.weighable`

    class Meta:
        ordering = ["due_at", "id"]

    def __str__(self) -> str:
        return self.title

    @property
    def overdue(self) -> bool:
        return timezone.now() > self.due_at


class Work(models.Model):
    """One student's homework as it is now."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="works")
    student = models.ForeignKey(Student, models.CASCADE, related_name="works")
    token = models.CharField(max_length=20, unique=True, default=work_token)  # in the guest's link and the form's slug
    form = models.OneToOneField(Form, models.SET_NULL, null=True, related_name="homework")
    diagram = models.JSONField(default=list)  # moves such as "collecting-confirming"
    stuck = models.TextField(blank=True)
    fixed = models.TextField(blank=True)
    essay = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "student"], name="one_work_a_student")]

    def __str__(self) -> str:
        return f"work {self.pk}"

    @property
    def slug(self) -> str:
        return f"homework-{self.token}"

    @property
    def begun(self) -> bool:
        return bool(self.form_id or self.diagram or self.stuck or self.fixed or self.essay or self.submissions.exists())


class Trial(models.Model):
    """One of the five test conversations. Only the latest attempt counts."""

    work = models.ForeignKey(Work, models.CASCADE, related_name="trials")
    kind = models.CharField(max_length=20)
    attempt = models.PositiveIntegerField(default=1)
    days = models.PositiveIntegerField(default=0)  # how far its clock is ahead
    prediction = models.JSONField(null=True)  # a `classroom.frozen.Prediction`
    predicted_after = models.BigIntegerField(default=0)  # the id of the last turn before it was written

    class Meta:
        constraints = [models.UniqueConstraint(fields=["work", "kind"], name="one_trial_a_kind")]

    def __str__(self) -> str:
        return self.user

    @property
    def user(self) -> str:
        return f"{self.kind}-{self.attempt}"


class Submission(models.Model):
    """A frozen copy with the marks that it earned then. Only the teacher's part changes afterwards."""

    work = models.ForeignKey(Work, models.CASCADE, related_name="submissions")
    submitted_at = models.DateTimeField(default=timezone.now)
    frozen = models.JSONField()  # a `classroom.frozen.Frozen`
    marks = models.JSONField()  # a `classroom.grading.Marks`
    overrides = models.JSONField(default=dict)  # the points and steps on which the teacher differs, true or false
    comment = models.TextField(blank=True)
    inherited = models.BooleanField(default=False)  # those two came from an earlier submission, and await a new look

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"submission {self.pk}"

    @property
    def automatic(self) -> dict[str, bool]:
        return {each["point"]: all(finding["good"] for finding in each["findings"]) for each in self.marks["points"]}

    @property
    def earned(self) -> dict[str, bool]:
        return {point: self.overrides.get(point, earned) for point, earned in self.automatic.items()}

    @property
    def score(self) -> int:
        return sum(self.earned.values())

    @property
    def to_check(self) -> list[Any]:
        """The findings that a person should look at."""
        return [each for point in self.marks["points"] for each in point["findings"] if each.get("tone") == "check"]

    @property
    def graded(self) -> bool:
        """Whether it holds anything of the teacher's."""
        return bool(self.overrides or self.comment)

    @property
    def late(self) -> bool:
        return self.submitted_at > self.work.assignment.due_at


class Question(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="questions")
    topic = models.CharField(max_length=20)
    wordings = models.JSONField(default=dict)  # by language: text, options and why
    answer = models.PositiveSmallIntegerField(default=0)  # counts the options from 0

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"question {self.pk}"

    @cached_property
    def wording(self) -> dict[str, Any]:
        """In the page's language, if the teacher wrote it in that one."""
        return self.wordings.get(page_language()) or next(iter(self.wordings.values()))

    @property
    def stamp(self) -> str:
        """Changes with the options, which a posted answer names only by their place."""
        return str(zlib.crc32(repr(sorted(each["options"] for each in self.wordings.values())).encode()))


class Choice(models.Model):
    """A student's first answer to a question."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="choices")
    student = models.ForeignKey(Student, models.CASCADE, related_name="choices")
    option = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "student"], name="one_choice_a_question")]

    def __str__(self) -> str:
        return f"choice {self.pk}"


class LabResult(models.Model):
    """What a student's run of a lab showed, and what they made of it. Only the latest is kept."""

    student = models.ForeignKey(Student, models.CASCADE, related_name="lab_results")
    lab = models.CharField(max_length=20)
    result = models.JSONField()  # the parts of the lab's sentence `result` in the material
    answer = models.TextField()
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["student", "lab"], name="one_result_a_lab")]

    def __str__(self) -> str:
        return f"lab result {self.pk}"
