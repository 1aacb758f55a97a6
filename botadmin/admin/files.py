"""Forms from and to spreadsheets. An import first shows what it will change."""

import secrets
from dataclasses import replace
from io import BytesIO
from pathlib import PurePath

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from botadmin.admin.pages import NEW, Overtaken, editable, page, require_author, store
from slots import files
from slots.authoring.advice import advise
from slots.catalog import live
from slots.checks import FormError, Problem
from slots.document import from_document, to_document
from slots.editor.editor import page_language
from slots.models import Form
from slots.platform.access import editable_forms, is_administrator
from slots.privacy import store as denylists
from slots.schema import trust
from slots.spec import FormSpec

# The file waits in the session, not in the page, since an administrator's may hold secrets.
_WAITING = "form_import"


def _refusal(message: str) -> FormError:
    return FormError([Problem((), message)])


def _stored(request: HttpRequest, slug: str) -> Form | None:
    form = Form.objects.filter(slug=slug).first()
    if form and not editable_forms(request.user).filter(pk=form.pk).exists():
        message = _(
            "The short name “%s” belongs to someone else's form. Rename the file, or change the name inside it."
        )
        raise _refusal(message % slug)
    return form


def _read(request: HttpRequest, into: Form | None) -> FormSpec:
    upload = request.FILES.get("file")
    if upload is None:
        raise _refusal(_("Choose a file first."))
    name = PurePath(upload.name or "")
    content = upload.read(files.MAX_BYTES + 1)
    spec = files.read_form(into.slug + name.suffix if into else name.name, content, denylists.current())
    _stored(request, spec.slug)  # a sheet takes what it lacks from the stored form of its slug
    return replace(spec, slug=into.slug) if into else spec


def _show_changes(request: HttpRequest, into: Form | None) -> HttpResponse:
    read = _read(request, into)
    stored, spec = _stored(request, read.slug), files.prepare(read, trusted=is_administrator(request.user))
    waiting = {
        "token": secrets.token_urlsafe(),
        "document": to_document(read, secrets=True),
        "version": str(stored.version) if stored else NEW,
    }
    request.session[_WAITING] = waiting
    changes = files.differences(live(stored).spec if stored else None, spec)
    context = {"token": waiting["token"], "changes": changes, "advice": advise(spec), "replaced": stored}
    return page(request, "import_changes", _("What will change"), into, **context)


def _apply(request: HttpRequest) -> HttpResponse:
    waiting = request.session.get(_WAITING)
    if not waiting or waiting["token"] != request.POST["token"]:
        raise _refusal(_("That preview is out of date. Choose the file again."))
    del request.session[_WAITING]
    spec = from_document(waiting["document"])
    _stored(request, spec.slug)
    try:
        form = store(request, files.prepare(spec, trusted=is_administrator(request.user)), waiting["version"])
    except Overtaken:
        raise _refusal(
            _("Someone changed the form meanwhile. Choose the file again to see what will change.")
        ) from None
    messages.success(request, _("“%s” is imported.") % form.title)
    return redirect("admin:slots_form_change", form.pk)


def import_form(request: HttpRequest, object_id: str | None = None) -> HttpResponse:
    require_author(request)
    into = None if object_id is None else editable(request, object_id)
    problems = []
    if request.method == "POST":
        try:
            return _apply(request) if "token" in request.POST else _show_changes(request, into)
        except FormError as error:
            problems = error.problems
    title = _("Import and export") if into else _("New form from a spreadsheet")
    return page(request, "import", title, into, problems=problems, most_megabytes=files.MAX_BYTES // 2**20)


def _download(content: bytes, name: str) -> FileResponse:
    return FileResponse(BytesIO(content), as_attachment=True, filename=name)


def template(request: HttpRequest) -> FileResponse:
    require_author(request)
    return _download(files.template(page_language()), _("form-template") + ".xlsx")


def export(request: HttpRequest, object_id: str, ending: str) -> FileResponse:
    spec = live(editable(request, object_id)).spec
    if not is_administrator(request.user):  # a webhook's address can itself be a credential
        spec = trust.for_authors(spec)
    return _download((files.write_json if ending == "json" else files.write_workbook)(spec), f"{spec.slug}.{ending}")
