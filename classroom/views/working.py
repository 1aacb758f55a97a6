"""The student's hour: the guided page, the form and the diagram."""

from dataclasses import replace

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classroom import diagram, enrolment, homework, material, notes, report
from classroom.forms import NotesForm
from classroom.frozen import form_of
from classroom.grading.effort import length
from classroom.models import Work
from classroom.progress import progress
from classroom.views.reach import attachment, own_work, taught_assignment
from classroom.views.sharing import shared
from conversations.tables.rows import download
from conversations.trials import preview as rehearsals
from conversations.trials.checking import check
from slots.authoring.suggest import fields_from_list
from slots.checks import MAX_FIELDS
from slots.document import from_document
from slots.editor import Editor
from slots.editor.editor import blank_form, page_language
from slots.platform.database import writing
from slots.platform.refusals import Refused
from slots.privacy import store
from slots.spec import Language
from slots.text import CUT, MAX_MESSAGE
from slots.vocabulary import STATE_NAMES, State


def _back(work: Work, step: str) -> HttpResponse:
    return redirect(f"{reverse('classroom:work', args=[work.assignment_id])}#{step}")


def _save_notes(request: HttpRequest, work: Work, written: NotesForm) -> notes.Saved:
    """Raises `Refused` if the page was opened under another account, as happens on a shared computer."""
    if request.POST.get("owner", work.token) != work.token:
        raise Refused(_("Not saved: someone else has logged in here. Copy your text, and log in again."), status=409)
    began = {name: request.POST[f"{name}_stamp"] for name in notes.NAMES if f"{name}_stamp" in request.POST}
    return notes.save(work, written.kept(), began)


def _cut_notice(written: NotesForm) -> str:
    if any(text != written.cleaned_data[name] for name, text in written.kept().items()):
        return _("Something on the denylist was cut from what you wrote.")
    return ""


@login_required
@require_POST
def autosave(request: HttpRequest, assignment_id: int) -> JsonResponse:
    """Says what was stored, and what the student must know of the rest."""
    work, written = own_work(request, assignment_id), NotesForm(request.POST)
    too_long = [f"{written[name].label} {errors[0]}" for name, errors in written.errors.items()]
    try:
        saved = _save_notes(request, work, written)
    except Refused as refused:
        return JsonResponse({"stamps": {}, "trouble": refused.cause, "notice": ""})
    trouble = _("Not saved: %s") % too_long[0] if too_long else ""
    if saved.clashes:
        trouble = _("Not saved: this text was changed in another tab. Press “Save what you wrote” to see both.")
    return JsonResponse({"stamps": saved.stamps, "trouble": trouble, "notice": _cut_notice(written)})


@login_required
def guide(request: HttpRequest, assignment_id: int) -> HttpResponse:
    work, clashes = own_work(request, assignment_id), {}
    written = NotesForm(request.POST if request.method == "POST" else None, initial=vars(work))
    stamps = {name: request.POST.get(f"{name}_stamp") or notes.stamp(getattr(work, name)) for name in notes.NAMES}
    if written.is_valid():
        try:
            saved = _save_notes(request, work, written)
        except Refused as refused:
            return HttpResponse(refused.cause, "text/plain; charset=utf-8", status=refused.status)
        if "typing" in request.POST and not saved.clashes:
            return HttpResponse(status=204)
        if notice := _cut_notice(written):
            messages.warning(request, notice)
        if not (clashes := saved.clashes):
            return _submit(request, work.assignment_id) if "submit" in request.POST else _back(work, "essay")
        # Now that the student sees both texts, saving again is their choice.
        stamps |= saved.stamps | {name: notes.stamp(text) for name, text in clashes.items()}
    if written.is_bound:
        messages.error(request, _("Not saved, and not submitted. See the note beside your text below."))
    frozen, texts = homework.freeze(work), material.load("homework")
    form, so_far = form_of(frozen), progress(frozen)
    context = {
        "work": work,
        "form": form,
        "progress": so_far,
        "steps": {name: step | {"name": name, "done": so_far.done[name]} for name, step in texts["steps"].items()},
        "trials": [(kind, texts["trials"][kind], finding) for kind, finding in so_far.trials.items()],
        "table": form and report.own_cells_first(form, frozen),
        "picture": diagram.picture(work.diagram),
        "share": shared(request, reverse("classroom:guest", args=[work.token])),
        "guests": report.guest_talks(form, frozen) if form else [],
        "notes": {name: (written[name], stamps[name], clashes.get(name)) for name in notes.NAMES},
        "cut": any(CUT in getattr(work, name) for name in notes.NAMES),
        "length": length(work.essay),
        "closed": homework.why_closed(work),
        "submission": work.submissions.defer("frozen").last(),
    }
    return render(request, "classroom/guide.html", context)


def _submit(request: HttpRequest, assignment_id: int) -> HttpResponse:
    work = own_work(request, assignment_id)  # again, with the notes just saved
    try:
        submission = homework.submit(work)
    except Refused as refused:
        messages.error(request, str(refused))
        return redirect("classroom:work", assignment_id)
    messages.success(request, _("Submitted. This copy is frozen: later changes to your work do not touch it."))
    return redirect("classroom:submission", submission.pk)


@login_required
@require_POST
def end_preview(request: HttpRequest, assignment_id: int) -> HttpResponse:
    course = taught_assignment(request, assignment_id).course
    assert request.user.pk is not None
    enrolment.end_preview(course, request.user.pk)
    return redirect("classroom:assignment", assignment_id)


def _editor(request: HttpRequest, work: Work) -> Editor:
    form = homework.live_form(work)
    if form or request.method == "POST":
        return Editor(form.spec if form else blank_form(work.slug), request.POST if request.method == "POST" else None)
    names = request.GET.get("names", "")[:MAX_MESSAGE]
    language: Language = page_language() if not names else "en" if names.isascii() else "zh"
    draft = {"slug": work.slug, "title": "", "fields": fields_from_list(names, language)[:MAX_FIELDS]}
    return Editor(replace(from_document(draft), language=language))


@login_required
def edit_form(request: HttpRequest, assignment_id: int) -> HttpResponse:
    work = own_work(request, assignment_id)
    editor = _editor(request, work)
    if editor.submitted and editor.result:
        homework.save_form(work, editor.result, request.user.get_username())
        results = check(editor.result, timezone.localtime(), store.current())
        if cause := next((result.cause for result in results if result.cause), ""):
            messages.warning(request, _("Saved, but an automatic test could not fill it in. %s") % cause)
        return redirect("classroom:work", assignment_id)
    context = {
        "work": work,
        "editor": editor,
        "step": material.load("homework")["steps"]["form"],
        "preview_url": reverse("classroom:preview", args=[assignment_id]),
    }
    return render(request, "classroom/editor.html", context)


@login_required
@require_POST
def preview(request: HttpRequest, assignment_id: int) -> HttpResponse:
    return rehearsals.respond(request, _editor(request, own_work(request, assignment_id)))


@login_required
def workbook(request: HttpRequest, assignment_id: int) -> FileResponse:
    if (form := homework.live_form(own_work(request, assignment_id))) is None:
        raise Http404
    return attachment(download(form), form.spec.title)


@login_required
def draw(request: HttpRequest, assignment_id: int) -> HttpResponse:
    """Each tick is saved and drawn at once. What is wrong is told only when asked, so that there is time to think."""
    work, checked = own_work(request, assignment_id), "check" in request.POST
    if request.method == "POST":
        work.diagram = [move for move in diagram.MOVES if move in request.POST.getlist("move")]
        with writing():
            work.save(update_fields=["diagram"])
    names, texts = STATE_NAMES[page_language()], material.load("homework")
    ends = {start: [(move, names[end]) for move, (at, end) in diagram.MOVES.items() if at is start] for start in State}
    context = {
        "work": work,
        "step": texts["steps"]["diagram"],
        "states": [(state, names[state], texts["diagram"]["meanings"][state], ends[state]) for state in State],
        "picture": diagram.picture(work.diagram),
        "checked": checked,
        "faults": diagram.faults(work.diagram) if checked else [],
    }
    return render(request, "classroom/diagram.html", context)


@login_required
def diagram_file(request: HttpRequest, assignment_id: int) -> FileResponse:
    context = {"picture": diagram.picture(own_work(request, assignment_id).diagram), "checked": True}
    return attachment(render_to_string("classroom/_diagram.html", context).strip().encode(), _("State diagram"), "svg")
