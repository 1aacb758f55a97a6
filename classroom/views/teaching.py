"""A teacher's class and its assignments."""

import datetime as dt
from collections import Counter
from copy import copy

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from classroom import enrolment, homework, material, roster, workbooks
from classroom.forms import AssignmentForm, CourseForm, ListedStudentForm, WeightsForm
from classroom.gradebook import full_marks, standings
from classroom.labs import LABS, results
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
            Course.objects.select_for_update().get(pk=found.pk)
            made = found.assignments.filter(**new.cleaned_data).first() or new.save()  # once, on a double click
        return redirect("classroom:assignment", made.pk)
    context = {
        "course": found,
        "new": new,
        "rename": CourseForm(instance=found),
        "students": found.enrolled.select_related("user"),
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
    if renamed.is_valid():
        found.name, found.joinable = renamed.cleaned_data["name"], "joinable" in request.POST
        with writing():
            found.save(update_fields=["name", "joinable"])
        messages.success(request, _("Saved."))
    else:
        messages.error(request, _("Not saved: the class needs a name."))
    return redirect("classroom:course", found.pk)


@login_required
@require_POST
def import_roster(request: HttpRequest, course_id: int) -> HttpResponse:
    found, upload = taught_course(request, course_id), request.FILES.get("roster")
    try:
        entries = roster.read(upload.name or "", upload.read(MAX_BYTES + 1)) if upload else roster.read("", b"")
        update = roster.update(found, entries)
    except FormError as error:
        messages.error(request, str(error))
    else:
        said = _("Students added: %(added)d. In the class already: %(known)d. Give each new one their personal code.")
        messages.success(
            request, said % {"added": update.added, "known": len(entries) - update.added - len(update.unclear)}
        )
        if update.mended:
            messages.success(request, _("Corrected: %s") % "; ".join(map(" → ".join, update.mended)))
        if update.unclear:
            said = _("Not imported, as these may be different people (in the class / in the file): %s")
            messages.warning(request, said % "; ".join(map(" / ".join, update.unclear)))
    return redirect("classroom:course", found.pk)


@login_required
def personal_codes(request: HttpRequest, course_id: int) -> FileResponse:
    found = taught_course(request, course_id)
    book = workbooks.personal_codes(found, public_url(request, reverse("classroom:join")))
    return attachment(book, f"{found.name} {_('Personal code')}")


@never_cache
@login_required
def change_student(request: HttpRequest, student_id: int) -> HttpResponse:
    """One student's page, so that the teacher's changes show nobody else's personal code."""
    student = get_object_or_404(Student, pk=student_id, course__in=taught(request.user), preview=False)
    others = student.course.enrolled.exclude(pk=student.pk).select_related("user")
    change = ListedStudentForm(request.POST if "name" in request.POST else None, instance=copy(student))
    try:
        if "sure" in request.POST:
            enrolment.remove(student)
            return redirect("classroom:course", student.course_id)
        if "into" in request.POST:
            kept = get_object_or_404(others, pk=request.POST["into"] if request.POST["into"].isdecimal() else 0)
            enrolment.merge(student, kept)
            messages.success(request, _("The two are now one student."))
            return redirect("classroom:student", kept.pk)
        if change.is_valid():
            enrolment.correct(change.instance)
            messages.success(request, _("Saved."))
            return redirect(request.path)
        if request.method == "POST" and not change.is_bound:
            enrolment.issue_code(student)
            said = _("%s has a new personal code below. It lets them choose a password.")
            messages.success(request, said % student.name)
            return redirect(request.path)
    except Refused as refused:
        messages.error(request, str(refused))
    return render(request, "classroom/student.html", {"student": student, "others": others, "change": change})


@login_required
def lab_results(request: HttpRequest, course_id: int) -> HttpResponse:
    found, texts = taught_course(request, course_id), material.load("labs")
    rows = results.by_student(found)
    labs = [(texts[name], sum(bool(done[at]) for _student, done in rows)) for at, name in enumerate(LABS)]
    return render(request, "classroom/lab_results.html", {"course": found, "labs": labs, "rows": rows})


@login_required
def assignment(request: HttpRequest, assignment_id: int) -> HttpResponse:
    """The class at a glance."""
    found = taught_assignment(request, assignment_id)
    if "sure" in request.POST:
        with writing():
            homework.remove_forms(found.works.all())
            found.delete()
        return redirect("classroom:course", found.course_id)
    weighing = "weigh" in request.POST
    change = AssignmentForm(request.POST if request.method == "POST" and not weighing else None, instance=copy(found))
    weights = WeightsForm(found, request.POST if weighing else None)
    if change.is_valid() or weights.is_valid():
        changed = {"weights": weights.weights()} if weighing else change.cleaned_data
        with writing():
            Assignment.objects.filter(pk=found.pk).update(**changed)
        messages.success(request, _("Saved."))
        return redirect(request.path)
    everyone, texts = standings(found), material.load("homework")
    submissions = [each.submission for each in everyone if each.submission]
    earned = Counter(point for each in submissions for point, good in each.earned.items() if good)
    context = {
        "assignment": found,
        "change": change,
        "weights": weights,
        "full_marks": full_marks(found),
        "questions": found.course.questions.count(),
        "labs": len(LABS),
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
