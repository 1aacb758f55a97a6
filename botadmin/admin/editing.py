"""Making and changing a form: the ways to start, and the editor with its preview."""

from dataclasses import replace

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from botadmin.admin import drafting, notices
from botadmin.admin.history import changes_between
from botadmin.admin.pages import (
    NEW,
    Overtaken,
    editable,
    may_delete,
    page,
    require_author,
    saved_already,
    slug_taken,
    store,
    unaccepted,
)
from conversations.lists import standing
from conversations.trials import preview as rehearsals
from conversations.turns.assist import current_settings
from slots.authoring.suggest import fields_from_list
from slots.catalog import live
from slots.checks import MAX_FIELDS
from slots.document import from_document, to_document
from slots.editor import Editor
from slots.editor.editor import blank_form, page_language
from slots.examples import examples
from slots.lists import samples
from slots.lists.uses import reach_of
from slots.models import Form
from slots.platform.access import editable_forms, is_administrator
from slots.platform.database import writing
from slots.platform.refusals import Refused
from slots.privacy import store as denylists
from slots.schema import trust
from slots.spec import FormSpec, Language

MAX_PASTED = 20_000


def _start_page(request: HttpRequest, **context: str) -> HttpResponse:
    own_language_first = sorted(examples(), key=lambda example: example.language != page_language())
    forms = editable_forms(request.user).defer("definition")
    context["model"] = model.model if (model := current_settings()) else ""
    return page(request, "start", _("New form"), None, examples=own_language_first, forms=forms, **context)


def start(request: HttpRequest) -> HttpResponse:
    require_author(request)
    if request.method != "POST":
        return _start_page(request)
    names = request.POST.get("description", request.POST.get("names", ""))
    language: Language = "zh" if any("\u4e00" <= char <= "\u9fff" for char in names) else "en"
    if "description" in request.POST:
        try:
            draft = drafting.drafted(request, names, language)
        except Refused as refusal:
            return _start_page(request, description=names, refusal=str(refusal))
        messages.info(request, _("This is the model's draft. Check it and save, or leave the page to drop it."))
        return _editor_page(request, _editor(request, None, draft), None)
    fields = fields_from_list(names, language) if len(names) <= MAX_PASTED else []
    if not 0 < len(fields) <= MAX_FIELDS:
        return _start_page(request, names=names, mistake=_("Type from 1 to %d field names, one a line.") % MAX_FIELDS)
    draft = from_document({"slug": "", "title": "", "language": language, "fields": fields})
    messages.info(request, _("Kinds of answer and questions are suggestions. Check them, add a title and save."))
    return _editor_page(request, _editor(request, None, draft), None)


def _draft(request: HttpRequest) -> FormSpec:
    """What a new form starts from. A copy has no secrets, and an author's has nothing that is for administrators."""
    if slug := request.GET.get("example"):
        found = [example for example in examples() if example.slug == slug]
        if not found:
            raise Http404
        samples.add_for(found[0])
        return replace(found[0], slug="")
    if not request.GET.get("copy"):
        return blank_form()
    source = from_document(to_document(live(editable(request, request.GET["copy"])).spec))
    copy = replace(trust.unconnected(source), slug="", title=_("%s (copy)") % source.title, action=source.action)
    return trust.over(blank_form(), copy, denylists.current(), trusted=is_administrator(request.user))


def _editor(request: HttpRequest, form: Form | None, draft: FormSpec | None = None) -> Editor:
    data = request.POST if request.method == "POST" and draft is None else None
    spec = live(form).spec if form else draft
    trusted, lists = is_administrator(request.user), reach_of(request.user)
    return Editor(spec, data, trusted, slug_taken=None if form else slug_taken, lists=lists)


def _editor_page(request: HttpRequest, editor: Editor, form: Form | None, **context: object) -> HttpResponse:
    version, listed = str(form.version) if form else NEW, form.listed if form else True
    if editor.submitted:
        version, listed = request.POST.get("version", ""), "listed" in request.POST
    preview_url = reverse("admin:slots_form_preview", args=[form.pk] if form else [])
    context = {"editor": editor, "version": version, "listed": listed, "preview_url": preview_url} | context
    context["test_url"] = reverse("admin:slots_form_test_notice", args=[form.pk] if form else [])
    context["deletable"] = form and may_delete(request, form)
    return page(request, "edit", form.title if form else _("New form"), form, **context)


def _overtaken_page(request: HttpRequest, editor: Editor, form: Form) -> HttpResponse:
    """Says what the other person changed. The page then carries their version, so saving again replaces it."""
    form.refresh_from_db()
    versions = {str(each.number): each for each in form.versions.order_by("number")}
    seen, latest = versions.get(request.POST.get("version", "")), versions[str(form.version)]
    changes = changes_between(request, seen, latest) if seen else []
    return _editor_page(request, editor, form, version=form.version, overtaken_by=latest, their_changes=changes)


def _saved_page(request: HttpRequest, saved: Form) -> HttpResponse:
    share = reverse("admin:slots_form_share", args=[saved.pk])
    said = _("“%s” is saved, and the bot uses it from now on.") % saved.title
    messages.success(request, format_html('{} <a href="{}">{}</a>', said, share, _("Get the link and QR code")))
    for fault in standing.faults_of([live(saved).spec], uploads_only=True):
        messages.warning(request, fault.message)
    return redirect("admin:slots_form_change", saved.pk)


def _save(request: HttpRequest, form: Form | None) -> HttpResponse:
    if saved := saved_already(request):
        return _saved_page(request, saved)
    editor, seen_version = _editor(request, form), request.POST.get("version", "") if form else NEW
    if editor.result is None:
        return _editor_page(request, editor, form)
    if form and str(form.version) != seen_version:
        return _overtaken_page(request, editor, form)
    if asking := unaccepted(request, form, editor.result, editor.renames()):
        return _editor_page(request, editor, form, **asking)
    try:
        saved = store(request, editor.result, seen_version, editor.renames(), listed="listed" in request.POST)
    except Overtaken:
        return _overtaken_page(request, editor, form) if form else _editor_page(request, _editor(request, None), None)
    return _saved_page(request, saved)


def edit(request: HttpRequest, object_id: str | None) -> HttpResponse:
    require_author(request)
    if request.method == "POST":
        with writing():
            return _save(request, None if object_id is None else editable(request, object_id))
    form = None if object_id is None else editable(request, object_id)
    return _editor_page(request, _editor(request, form, None if form else _draft(request)), form)


@require_POST
def test_notice(request: HttpRequest, object_id: str | None = None) -> HttpResponse:
    require_author(request)
    return notices.test_notice(request, _editor(request, None if object_id is None else editable(request, object_id)))


@require_POST
def preview(request: HttpRequest, object_id: str | None = None) -> HttpResponse:
    require_author(request)
    return rehearsals.respond(request, _editor(request, None if object_id is None else editable(request, object_id)))
