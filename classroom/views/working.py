"""The student's hour: the guided page, the form and the diagram."""

from dataclasses import replace

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classroom import diagram, homework, material, report
from classroom.forms import NotesForm
from classroom.frozen import form_of
from classroom.models import Work
from classroom.progress import length, progress
from classroom.views.reach import attachment, own_work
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
from slots.text import MAX_MESSAGE
from slots.vocabulary import STATE_NAMES, State


def _back(work: Work, step: str) -> HttpResponse:
    return redirect(f"{reverse('classroom:work', args=[work.assignment_id])}#{step}")


@login_required
def guide(request: HttpRequest, assignment_id: int) -> HttpResponse:
    work = own_work(request, assignment_id)
    notes = NotesForm(request.POST if request.method == "POST" else None, initial=vars(work))
    if notes.is_valid():
        kept = notes.kept()
        with writing():
            Work.objects.filter(pk=work.pk).update(**kept)
        if "typing" in request.POST:
            return HttpResponse(status=204)
        if any(text != notes.cleaned_data[name] for name, text in kept.items()):
            messages.warning(request, _("Something on the denylist was cut from what you wrote."))
        return _submit(request, work.assignment_id) if "submit" in request.POST else _back(work, "essay")
    frozen, texts = homework.freeze(work), material.load("homework")
    form, so_far = form_of(frozen), progress(frozen)
    context = {
        "work": work,
        "form": form,
        "progress": so_far,
        "steps": {name: step | {"name": name, "done": so_far.done[name]} for name, step in texts["steps"].items()},
        "trials": [(kind, texts["trials"][kind], finding) for kind, finding in so_far.trials.items()],
        "table": report.table(frozen),
        "picture": diagram.picture(work.diagram),
        "share": shared(request, reverse("classroom:guest", args=[work.token])),
        "guests": report.guest_talks(form, frozen) if form else [],
        "notes": notes,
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
