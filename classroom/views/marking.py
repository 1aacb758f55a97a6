"""A submission: the report that its student and teacher read and print, and the teacher's say."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from classroom import diagram, homework, material, report, workbooks
from classroom.forms import CommentForm
from classroom.gradebook import full_marks, standing_with, standings, steps_done, steps_found, unfinished, weighable
from classroom.grading.effort import length
from classroom.models import Submission
from classroom.views.reach import attachment, taught
from slots.document import from_document


def _reached(request: HttpRequest, submission_id: int) -> Submission:
    reach = Q(work__student__user=request.user.pk) | Q(work__assignment__course__in=taught(request.user))
    return get_object_or_404(Submission.objects.filter(reach), pk=submission_id)


def _grade(request: HttpRequest, submission: Submission, comment: str) -> None:
    given, found = request.POST.getlist("earned"), steps_found(submission)
    automatic = submission.automatic | {name: found[name] for name in request.POST.getlist("step") if name in found}
    overrides = {name: value for name, value in submission.overrides.items() if name not in automatic}
    overrides |= {name: not earned for name, earned in automatic.items() if earned != (name in given)}
    if not homework.grade(submission, overrides, comment):
        messages.warning(request, _("Saved here only. A later submission counts, and you have graded that one too."))
    elif submission.work.submissions.filter(pk__gt=submission.pk).exists():
        said = _("Saved, but the student has submitted again. Your changes were copied to the new one: check it.")
        messages.warning(request, said)
    elif overrides and not comment:
        messages.warning(request, _("Saved without a comment. Add one, so that the student knows why."))
    else:
        messages.success(request, _("Saved."))


def _following(submission: Submission) -> Submission | None:
    latest = [each.submission for each in standings(submission.work.assignment) if each.submission]
    place = [each.work_id for each in latest].index(submission.work_id)
    return next(iter(latest[place + 1 :]), None)


def _weighted(submission: Submission) -> dict[str, object]:
    """What the assignment's weights add to this submission."""
    assignment, titles, done = submission.work.assignment, weighable(), steps_done(submission)
    extras = standing_with(submission).extras
    return {
        "extras": [(name, titles[name], extras[name], assignment.weights[name], done.get(name)) for name in extras],
        "total": submission.score + sum(extras.values()),
        "full_marks": full_marks(assignment),
    }


@login_required
def show(request: HttpRequest, submission_id: int) -> HttpResponse:
    submission = _reached(request, submission_id)
    work = submission.work
    teaching = not work.student.preview and taught(request.user).filter(pk=work.assignment.course_id).exists()
    comment = CommentForm(request.POST if request.method == "POST" else None, initial={"comment": submission.comment})
    if comment.is_bound and not teaching:
        raise PermissionDenied
    if comment.is_valid():
        _grade(request, submission, comment.cleaned_data["comment"])
        return redirect(request.path)
    if comment.is_bound:
        messages.error(request, _("Not saved. Shorten the comment, and tick the points again."))
    frozen, steps = submission.frozen, material.load("homework")["steps"]
    form = from_document(frozen["form"])
    context = {
        "submission": submission,
        "work": work,
        "later": work.submissions.filter(pk__gt=submission.pk).defer("frozen").last(),
        "others": submission.work.submissions.exclude(pk=submission.pk).defer("frozen"),
        "comment": comment if teaching else None,
        "following": teaching and _following(submission),
        "marks": report.marks(submission),
        "unfinished": unfinished(submission),
        "form": form,
        "field_headings": report.field_headings(),
        "fields": report.field_rows(form),
        "rules": report.rules(form),
        "table": report.own_cells_first(form, frozen),
        "picture": diagram.picture(frozen["diagram"]),
        "faults": diagram.faults(frozen["diagram"]),
        "trials": report.trial_talks(form, frozen),
        "guests": report.guest_talks(form, frozen),
        "frozen": frozen,
        "steps": steps,
        "length": length(frozen["essay"]),
    }
    return render(request, "classroom/submission.html", context | _weighted(submission))


@login_required
def workbook(request: HttpRequest, submission_id: int) -> FileResponse:
    submission = _reached(request, submission_id)
    student, assignment = submission.work.student, submission.work.assignment
    return attachment(workbooks.submission_book(submission), f"{assignment.title} {student.number} {student.name}")
