"""The pages: name a ledger, check its columns, and see where it now is."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from botadmin.admin.ledgers import drafting, waiting
from botadmin.admin.ledgers.waiting import Waiting
from botadmin.admin.pages import NEW, require_author, slug_taken, store
from conversations.tables import places, sync
from conversations.tables.ledger import matching, sources, using
from conversations.tables.ledger.models import Ledger
from conversations.tables.ledger.sources import Opened
from conversations.tables.models import Table
from conversations.tables.views import XLSX
from sheets.merge import digest
from slots import catalog
from slots.authoring import ledgers
from slots.catalog import LiveForm
from slots.checks import FormError
from slots.editor.editor import free_slug
from slots.editor.tabs import author_page
from slots.files import kept
from slots.files.rows import MIB, refusal
from slots.models import Form
from slots.platform.access import is_administrator
from slots.platform.database import exclusive, writing
from slots.privacy import store as denylists
from slots.text import clean

Step = Callable[[HttpRequest, Form | None, Waiting], HttpResponse]


def _page(request: HttpRequest, name: str, stored: Form | None, /, **context: Any) -> HttpResponse:
    context |= {"title": _("Ledger") if stored else _("New form from your ledger"), "original": stored}
    context |= {"administrator": is_administrator(request.user)}
    return TemplateResponse(request, f"admin/ledger/{name}.html", admin.site.each_context(request) | context)


def start(request: HttpRequest) -> HttpResponse:
    require_author(request)
    return _steps(request, None, _draft)


@author_page
def of_form(request: HttpRequest, stored: Form) -> HttpResponse:
    if "download" in request.GET:
        return _download(request, stored)
    if (request.method == "POST" or "ledger" in request.GET) and not is_administrator(request.user):
        raise PermissionDenied
    return _steps(request, stored, _match)


def _steps(request: HttpRequest, stored: Form | None, second: Step) -> HttpResponse:
    form, token, problems = catalog.live(stored) if stored else None, request.GET.get("ledger", ""), []
    try:
        if token and request.method == "POST":
            with exclusive("ledgers"):  # the second of a double click waits here, and then finds it done
                if done := Ledger.objects.filter(request=clean(token), author=request.user.pk).first():
                    return redirect("form_ledger", done.form.slug)
                return second(request, stored, waiting.current(request, form, token))
        if token:
            return second(request, stored, waiting.current(request, form, token))
        if request.method == "POST":
            return redirect(f"{request.path}?{urlencode({'ledger': waiting.begin(request, form).token})}")
    except FormError as error:
        problems = error.problems
    limits = {"most_megabytes": kept.MAX_BYTES // MIB, "most_rows": f"{kept.MAX_ROWS:,}"}
    status = _status(request, form) if form else {}
    return _page(request, "start", stored, problems=problems, where=request.POST.get("where", ""), **limits, **status)


def _status(request: HttpRequest, form: LiveForm) -> dict[str, Any]:
    if (ledger := Ledger.objects.filter(pk=form.id).first()) is None:
        return {}
    health, columns = sync.health(form.id), matching.matchable(form.spec)
    return {
        "ledger": ledger,
        "health": health,
        "pairs": [(column.heading, ledger.theirs[key]) for key, column in columns.items() if key in ledger.theirs],
        "may_download": _may_download(request, ledger),
        "uploaded": Path(health.location).parent == places.default_path(form.spec.slug).parent,
    }


def _may_download(request: HttpRequest, ledger: Ledger) -> bool:
    """The file has columns that the desk does not show."""
    return is_administrator(request.user) or ledger.author_id == request.user.pk


def _download(request: HttpRequest, stored: Form) -> HttpResponse:
    ledger, table = Ledger.objects.filter(pk=stored.pk).first(), Table.objects.filter(pk=stored.pk).first()
    if ledger is None or table is None:
        raise Http404
    if not _may_download(request, ledger):
        raise PermissionDenied
    original = request.GET["download"] == "original"
    path = using.originals() / ledger.original if original else places.path_of(stored.slug, table)
    if (table.spreadsheet and not original) or not path.is_file():
        raise Http404
    # Read whole, since Windows would not let the writer replace a file that is being sent.
    name = content_disposition_header(True, path.name) or ""
    return HttpResponse(path.read_bytes(), XLSX, headers={"Content-Disposition": name})


def _layout(opened: Opened) -> str:
    """Names what the page was drawn from. Its inputs go by column, so they mean nothing once columns have moved."""
    return digest(opened.table.sheet, *opened.table.headings)


def _check_layout(request: HttpRequest, opened: Opened) -> None:
    if request.POST.get("layout") != _layout(opened):
        raise refusal(_("The ledger's headings have changed meanwhile. Choose it again."))


def _found(opened: Opened, named: Waiting) -> dict[str, Any]:
    return {"opened": opened, "named": named, "layout": _layout(opened), "top": opened.table.heading_rows.start + 1}


def _done(request: HttpRequest, slug: str, opened: Opened) -> HttpResponse:
    waiting.drop(request)
    message = _("The ledger is now this form's table. Its rows (%d) stay as they are, and tickets go below them.")
    messages.success(request, message % len(opened.table.rows))
    return redirect("form_ledger", slug)


def _draft(request: HttpRequest, _stored: Form | None, named: Waiting) -> HttpResponse:
    opened, denylist, problems = sources.open_ledger(named.place, request.GET.get("sheet", "")), denylists.current(), []
    title = ledgers.task_in(opened.table.title or named.name)[:100]
    found = drafting.proposals(opened, title, denylist)
    if request.method == "POST":
        _check_layout(request, opened)
        title = clean(request.POST.get("name", ""))
        drafting.take_changes(found, request.POST)
        try:
            language = ledgers.language_of(opened.table.headings)
            spec, choice = drafting.form_of(free_slug(title, slug_taken), title, found, language, denylist)
            with waiting.in_its_place(named, opened, spec.slug) as placed:
                prepared = using.prepare(spec, placed, choice)
                with writing():
                    form = catalog.live(store(request, spec, NEW))
                    using.attach(form, prepared, request=named.token, author_id=request.user.pk)
            return _done(request, spec.slug, opened)
        except FormError as error:
            problems = error.problems
    choices = {"roles": drafting.ROLE_NAMES.items(), "types": drafting.type_choices()}
    return _page(
        request, "draft", None, name=title, columns=found, problems=problems, **choices, **_found(opened, named)
    )


def _match(request: HttpRequest, stored: Form | None, named: Waiting) -> HttpResponse:
    assert stored is not None
    form, before, problems = catalog.live(stored), Ledger.match_of(stored.pk), []
    opened = sources.open_ledger(named.place, request.GET.get("sheet", ""), matching.sought(form.spec, before))
    table, columns = opened.table, matching.matchable(form.spec)
    choice = matching.with_likely(form.spec, table, matching.by_heading(form.spec, table, {}, before))
    offered = list(map(str, matching.open_columns(form.spec, table)))
    if request.method == "POST":
        _check_layout(request, opened)
        choice = {key: int(at) for key in columns if (at := request.POST.get(f"column-{key}", "")) in offered}
        try:
            with waiting.in_its_place(named, opened, stored.slug) as placed:
                using.use(form, placed, choice, request=named.token, author_id=request.user.pk)
            return _done(request, stored.slug, opened)
        except FormError as error:
            problems = error.problems
    options = [(at, _described(opened, int(at))) for at in offered]
    rows = [(key, column.heading, str(choice.get(key, ""))) for key, column in columns.items()]
    return _page(request, "match", stored, rows=rows, options=options, problems=problems, **_found(opened, named))


def _described(opened: Opened, place: int) -> str:
    heading, denylist = opened.table.headings[place], denylists.current()
    if ledgers.denied_kind(heading, opened.values(place), denylist):
        return heading
    samples = [_("a formula")] if opened.is_formula(place) else drafting.samples_of(opened, place, denylist)[:2]
    return f"{heading} ({', '.join(samples)})" if samples else heading
