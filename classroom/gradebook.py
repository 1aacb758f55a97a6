"""A class's standing on one assignment."""

from dataclasses import dataclass

from classroom import quiz
from classroom.models import Assignment, Student, Submission, Work


@dataclass(frozen=True)
class Standing:
    student: Student
    work: Work | None
    submission: Submission | None  # the latest
    quiz: tuple[int, int] | None  # right, and answered


def standings(assignment: Assignment) -> list[Standing]:
    works = {work.student_id: work for work in assignment.works.all()}
    submissions = Submission.objects.filter(work__assignment=assignment).select_related("work__assignment")
    latest = {submission.work.student_id: submission for submission in submissions.defer("frozen")}
    scores = quiz.scores(assignment.course)
    return [
        Standing(student, works.get(student.pk), latest.get(student.pk), scores.get(student.pk))
        for student in assignment.course.students.all()
    ]
