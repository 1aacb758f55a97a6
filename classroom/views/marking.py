"""A submission: the report that its student and teacher read and print, and the teacher's say."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from classroom import diagram, material, report, workbooks
from classroom.forms import CommentForm
from classroom.gradebook import standings
from classroom.models import Submission
from classroom.progress import length, progress
from classroom.views.reach import attachment, taught
from slots.document import from_document
from slots.platform.database import writing


def _reached(request: HttpRequest, submission_id: int) -> Submission:
    reach = Q(work__student__user=request.user.pk) | Q(work__assignment__course__in=taught(request.user))
    return get_object_or_404(Submission.objects.filter(reach), pk=submission_id)


def _override(request: HttpRequest, submission: Submission, comment: CommentForm) -> bool:
    given = request.POST.getlist("earned")
    overrides = {point: not earned for point, earned in submission.automatic.items() if earned != (point in given)}
    submission.overrides = overrides  # so that a refused page keeps the ticks
    if comment.is_valid() and overrides and not comment.cleaned_data["comment"]:
        comment.add_error("comment", _("Tell the student why you changed a point."))
    if comment.errors:
        return False
    with writing():
        Submission.objects.filter(pk=submission.pk).update(overrides=overrides, comment=comment.cleaned_data["comment"])
    return True


def _following(submission: Submission) -> Submission | None:
    latest = [each.submission for each in standings(submission.work.assignment) if each.submission]
    place = [each.work_id for each in latest].index(submission.work_id)
    return next(iter(latest[place + 1 :]), None)


@login_required
def show(request: HttpRequest, submission_id: int) -> HttpResponse:
    submission = _reached(request, submission_id)
    teaching = taught(request.user).filter(pk=submission.work.assignment.course_id).exists()
    comment = CommentForm(request.POST if request.method == "POST" else None, initial={"comment": submission.comment})
    if comment.is_bound and not teaching:
        raise PermissionDenied
    if comment.is_bound and _override(request, submission, comment):
        messages.success(request, _("Saved."))
        return redirect(request.path)
    frozen, steps = submission.frozen, material.load("homework")["steps"]
    form = from_document(frozen["form"])
    context = {
        "submission": submission,
        "work": submission.work,
        "others": submission.work.submissions.exclude(pk=submission.pk).defer("frozen"),
        "comment": comment if teaching else None,
        "following": teaching and _following(submission),
        "marks": report.marks(submission),
        "unfinished": [steps[name]["title"] for name, done in progress(frozen).done.items() if not done],
        "form": form,
        "field_headings": report.field_headings(),
        "fields": report.field_rows(form),
        "rules": report.rules(form),
        "table": report.table(frozen),
        "picture": diagram.picture(frozen["diagram"]),
        "faults": diagram.faults(frozen["diagram"]),
        "trials": report.trial_talks(form, frozen),
        "guests": report.guest_talks(form, frozen),
        "frozen": frozen,
        "steps": steps,
        "length": length(frozen["essay"]),
    }
    return render(request, "classroom/submission.html", context)


@login_required
def workbook(request: HttpRequest, submission_id: int) -> FileResponse:
    submission = _reached(request, submission_id)
    student, assignment = submission.work.student, submission.work.assignment
    return attachment(workbooks.submission_book(submission), f"{assignment.title} {student.number} {student.name}")
