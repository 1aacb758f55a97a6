"""A teacher's class, its roster and its assignments."""

import datetime as dt
from collections import Counter

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classroom import enrolment, homework, material, roster, workbooks
from classroom.forms import AssignmentForm, CourseForm
from classroom.gradebook import standings
from classroom.models import Assignment, Course, Student, Work
from classroom.progress import progress
from classroom.views.reach import attachment, taught, taught_assignment, taught_course
from classroom.views.sharing import shared
from conversations.channels.links import public_url
from slots.checks import FormError
from slots.files.rows import MAX_BYTES
from slots.platform.database import writing
from slots.platform.refusals import Refused


@login_required
def course(request: HttpRequest, course_id: int) -> HttpResponse:
    found = taught_course(request, course_id)
    due = timezone.localtime().replace(hour=23, minute=59) + dt.timedelta(days=7)
    suggested = {"title": _("State lands in a table"), "due_at": due}
    posted = request.POST if request.method == "POST" else None
    new = AssignmentForm(posted, instance=Assignment(course=found), initial=suggested)
    if new.is_valid():
        with writing():
            new.save()
        return redirect("classroom:assignment", new.instance.pk)
    context = {
        "course": found,
        "new": new,
        "rename": CourseForm(instance=found),
        "students": found.students.select_related("user"),
        "share": shared(request, f"{reverse('classroom:join')}?code={found.code}"),
    }
    return render(request, "classroom/course.html", context)


@login_required
@require_POST
def change_course(request: HttpRequest, course_id: int) -> HttpResponse:
    found = taught_course(request, course_id)
    if "sure" in request.POST:
        with writing():
            homework.remove_forms(Work.objects.filter(assignment__course=found))
            found.delete()
        return redirect("classroom:home")
    renamed = CourseForm(request.POST)
    name = renamed.cleaned_data["name"] if renamed.is_valid() else found.name
    with writing():
        Course.objects.filter(pk=found.pk).update(name=name, joinable="joinable" in request.POST)
    messages.success(request, _("Saved."))
    return redirect("classroom:course", found.pk)


@login_required
@require_POST
def import_roster(request: HttpRequest, course_id: int) -> HttpResponse:
    found, upload = taught_course(request, course_id), request.FILES.get("roster")
    try:
        entries = roster.read(upload.name or "", upload.read(MAX_BYTES + 1)) if upload else roster.read("", b"")
        added = roster.add(found, entries)
    except FormError as error:
        messages.error(request, str(error))
    else:
        said = _("Students added: %(added)d. In the class already: %(known)d. Give each new one their personal code.")
        messages.success(request, said % {"added": added, "known": len(entries) - added})
    return redirect("classroom:course", found.pk)


@login_required
def personal_codes(request: HttpRequest, course_id: int) -> FileResponse:
    found = taught_course(request, course_id)
    book = workbooks.personal_codes(found, public_url(request, reverse("classroom:join")))
    return attachment(book, f"{found.name} {_('Personal code')}")


@login_required
@require_POST
def change_student(request: HttpRequest, student_id: int) -> HttpResponse:
    student = get_object_or_404(Student, pk=student_id, course__in=taught(request.user))
    if "sure" in request.POST:
        with writing():
            homework.remove_forms(student.works.all())
            student.delete()
    else:
        try:
            enrolment.issue_code(student)
        except Refused as refused:
            messages.error(request, str(refused))
        else:
            messages.success(
                request, _("%s has a new personal code below. It lets them choose a password.") % student.name
            )
    return redirect("classroom:course", student.course_id)


@login_required
def assignment(request: HttpRequest, assignment_id: int) -> HttpResponse:
    """The class at a glance."""
    found = taught_assignment(request, assignment_id)
    if "sure" in request.POST:
        with writing():
            homework.remove_forms(found.works.all())
            found.delete()
        return redirect("classroom:course", found.course_id)
    posted = request.POST if request.method == "POST" else None
    change = AssignmentForm(posted, instance=Assignment.objects.get(pk=found.pk))
    if change.is_valid():
        with writing():
            change.save()
        return redirect(request.path)
    everyone, texts = standings(found), material.load("homework")
    submissions = [each.submission for each in everyone if each.submission]
    earned = Counter(point for each in submissions for point, good in each.earned.items() if good)
    context = {
        "assignment": found,
        "change": change,
        "rows": [
            (each, each.work and not each.submission and progress(homework.freeze(each.work))) for each in everyone
        ],
        "submitted": len(submissions),
        "mean": earned.total() / (len(submissions) or 1),
        "points": [(title, earned[point]) for point, title in texts["points"].items()],
    }
    return render(request, "classroom/assignment.html", context)


@login_required
def grade_book(request: HttpRequest, assignment_id: int) -> FileResponse:
    found = taught_assignment(request, assignment_id)
    return attachment(workbooks.grade_book(found), f"{found.course.name} {found.title}")
