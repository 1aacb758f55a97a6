"""Forms from and to spreadsheets. An import first shows what it will change."""

import secrets
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from typing import Any

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from botadmin.admin.pages import (
    NEW,
    Overtaken,
    editable,
    page,
    prepared,
    require_author,
    saved_already,
    slug_taken,
    store,
)
from conversations.tickets.revising import effects
from slots import files
from slots.authoring.advice import Advice, advise
from slots.authoring.renames import stated_renames
from slots.catalog import live
from slots.checks import FormError, Problem
from slots.document import from_document, to_document
from slots.editor.editor import free_slug, page_language
from slots.models import Form
from slots.platform import vault
from slots.platform.access import editable_forms, is_administrator
from slots.platform.database import writing
from slots.privacy import store as denylists
from slots.schema import trust
from slots.spec import FormSpec

# The file waits sealed in the session, not in the page, since an administrator's may hold secrets.
_WAITING = "form_import"


def _refusal(message: str) -> FormError:
    return FormError([Problem((), message)])


@dataclass(frozen=True)
class Offer:
    """One thing that can be done with the file: make a new form, or change the one that is `replaced`."""

    token: str
    slug: str
    replaced: Form | None
    changes: list[str]
    effects: list[tuple[int, str]]
    advice: list[Advice]


def _offer(request: HttpRequest, read: FormSpec, replaced: Form | None, waiting: dict[str, Any]) -> Offer:
    spec, token = prepared(request, read), secrets.token_urlsafe()
    waiting[token] = {
        "document": to_document(read, secrets=True),
        "version": str(replaced.version) if replaced else NEW,
    }
    old = live(replaced) if replaced else None
    affected = effects(old, spec, stated_renames(old.spec, spec)) if old else []
    seen = (lambda form: form) if is_administrator(request.user) else trust.for_authors
    changes = files.differences(seen(old.spec) if old else None, seen(spec))
    return Offer(token, spec.slug, replaced, changes, affected, advise(spec))


def _show_changes(request: HttpRequest, into: Form | None) -> HttpResponse:
    upload = request.FILES.get("file")
    if upload is None:
        raise _refusal(_("Choose a file first."))
    read = partial(files.read_form, upload.name or "", upload.read(files.MAX_BYTES + 1), denylists.current())
    waiting: dict[str, Any] = {}

    def as_new() -> list[Offer]:
        spec = read(alone=True)
        slug = free_slug(spec.slug, slug_taken) if slug_taken(spec.slug) else spec.slug
        return [_offer(request, replace(spec, slug=slug), None, waiting)]

    def as_change() -> list[Offer]:
        spec = read(slug=into.slug if into else "")
        return [_offer(request, spec, own, waiting) for own in editable_forms(request.user).filter(slug=spec.slug)]

    offers, errors = [], []
    for way in [as_change] if into else [as_new, as_change]:
        try:
            offers += way()
        except FormError as error:
            errors.append(error)
    if not offers:
        raise errors[0]
    request.session[_WAITING] = vault.seal(waiting)
    return page(request, "import_changes", _("What will change"), into, offers=offers)


def _apply(request: HttpRequest) -> Form:
    sealed = request.session.get(_WAITING)
    waiting = ((isinstance(sealed, str) and vault.unseal(sealed)) or {}).get(request.POST["token"])
    if not waiting:
        raise _refusal(_("That preview is out of date. Choose the file again."))
    del request.session[_WAITING]
    spec = from_document(waiting["document"])
    if waiting["version"] != NEW:
        get_object_or_404(editable_forms(request.user), slug=spec.slug)
    try:
        return store(request, prepared(request, spec), waiting["version"])
    except Overtaken:
        message = _("Someone changed the form meanwhile. Choose the file again to see what will change.")
        raise _refusal(message) from None


def _imported_page(request: HttpRequest) -> HttpResponse:
    with writing():
        form = saved_already(request) or _apply(request)
    messages.success(request, _("“%s” is imported.") % form.title)
    return redirect("admin:slots_form_change", form.pk)


def import_form(request: HttpRequest, object_id: str | None = None) -> HttpResponse:
    require_author(request)
    into = None if object_id is None else editable(request, object_id)
    problems = []
    if request.method == "POST":
        try:
            return _imported_page(request) if "token" in request.POST else _show_changes(request, into)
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
