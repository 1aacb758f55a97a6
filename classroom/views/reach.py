"""Who reaches what. Anything else is not found. A student's addresses name an assignment, never a person."""

import io
import re

from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404

from classroom.models import Assignment, Course, Student, Work
from slots.platform.access import Role, Visitor, is_administrator, role_of
from slots.platform.database import writing


def may_teach(user: Visitor) -> bool:
    return user.is_active and role_of(user) in (Role.ADMINISTRATOR, Role.TEACHER)


def taught(user: Visitor) -> QuerySet[Course]:
    if is_administrator(user):
        return Course.objects.all()
    return Course.objects.filter(teacher=user.pk) if may_teach(user) else Course.objects.none()


def taught_course(request: HttpRequest, course_id: int) -> Course:
    return get_object_or_404(taught(request.user), pk=course_id)


def taught_assignment(request: HttpRequest, assignment_id: int) -> Assignment:
    return get_object_or_404(Assignment, pk=assignment_id, course__in=taught(request.user))


def own_place(request: HttpRequest, course_id: int) -> Student:
    assert request.user.pk is not None  # or it would be any place that is not taken
    return get_object_or_404(Student, course=course_id, user=request.user.pk, preview=False)


def own_places(request: HttpRequest) -> QuerySet[Student]:
    return Student.objects.filter(user=request.user.pk, preview=False) if request.user.pk else Student.objects.none()


def _working_place(request: HttpRequest, course_id: int) -> Student:
    """A teacher who opens their class's homework gets a place of their own, to preview it."""
    assert request.user.pk is not None
    if student := own_places(request).filter(course=course_id).first():
        return student
    course, preview = taught_course(request, course_id), {"name": request.user.get_username()[:100], "preview": True}
    with writing():
        return course.students.get_or_create(user_id=request.user.pk, defaults=preview)[0]


def own_work(request: HttpRequest, assignment_id: int) -> Work:
    assignment = get_object_or_404(Assignment, pk=assignment_id)
    student = _working_place(request, assignment.course_id)
    if work := assignment.works.filter(student=student).first():
        return work
    with writing():
        return assignment.works.get_or_create(student=student)[0]


def attachment(content: bytes, name: str, ending: str = "xlsx") -> FileResponse:
    safe = "-".join(re.findall(r"\w+", name))[:80] or "download"
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=f"{safe}.{ending}")
