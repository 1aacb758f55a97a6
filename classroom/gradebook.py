"""A class's standing on one assignment: the five points, and whatever else its teacher gave a weight."""

from collections import Counter
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from classroom import material, quiz
from classroom.grading import POINTS, remarks
from classroom.labs import LABS
from classroom.models import Assignment, LabResult, Student, Submission, Work


def weighable() -> dict[str, str]:
    """What can be given a weight, and its title."""
    steps = {"diagram": _("State diagram"), "guest": _("A real person's try"), "essay": _("Short answer")}
    return steps | {"labs": _("Labs"), "quiz": _("Quiz")}


def steps_found(submission: Submission) -> dict[str, bool]:
    """Which steps were done. Marks from before these were stored have only those that the copy plainly shows."""
    return submission.marks.get("steps") or remarks.other_steps(submission.frozen)


def steps_done(submission: Submission) -> dict[str, bool]:
    """With the teacher's say."""
    return {name: submission.overrides.get(name, done) for name, done in steps_found(submission).items()}


def unfinished(submission: Submission) -> list[str]:
    done, steps = steps_done(submission), material.load("homework")["steps"]
    return [step["short"] for name, step in steps.items() if not done.get(name, True)]


def full_marks(assignment: Assignment) -> float:
    return float(len(POINTS) + sum(assignment.weights.values()))


@dataclass(frozen=True)
class Standing:
    student: Student
    work: Work | None
    submission: Submission | None  # the latest
    quiz: tuple[int, int] | None  # right, and answered
    labs: int = 0  # how many were done
    extras: dict[str, float] = field(default_factory=dict)  # what each weighted part earned

    @property
    def total(self) -> float:
        return round((self.submission.score if self.submission else 0) + sum(self.extras.values()), 2)

    @property
    def unfinished(self) -> list[str]:
        return unfinished(self.submission) if self.submission else []


class _Book:
    """What counts for every assignment of a class: its quiz and its labs."""

    def __init__(self, assignment: Assignment) -> None:
        course = assignment.course
        self.scores, self.questions = quiz.scores(course), course.questions.count()
        self.labs = Counter(LabResult.objects.filter(student__course=course).values_list("student", flat=True))
        self.weights = {name: assignment.weights[name] for name in weighable() if name in assignment.weights}

    def standing(self, student: Student, work: Work | None, submission: Submission | None) -> Standing:
        score, labs = self.scores.get(student.pk), self.labs[student.pk]
        shares = {"labs": labs / len(LABS), "quiz": score[0] / self.questions if score else 0}
        shares |= steps_done(submission) if submission and self.weights else {}
        extras = {name: round(weight * shares.get(name, 0), 2) for name, weight in self.weights.items()}
        return Standing(student, work, submission, score, labs, extras)


def standings(assignment: Assignment) -> list[Standing]:
    works, book = {work.student_id: work for work in assignment.works.all()}, _Book(assignment)
    submissions = Submission.objects.filter(work__assignment=assignment).select_related("work__assignment")
    latest = {submission.work.student_id: submission for submission in submissions.defer("frozen")}
    return [book.standing(each, works.get(each.pk), latest.get(each.pk)) for each in assignment.course.enrolled]


def standing_with(submission: Submission) -> Standing:
    """Its student's standing, if this is the submission that counts."""
    work = submission.work
    return _Book(work.assignment).standing(work.student, work, submission)
