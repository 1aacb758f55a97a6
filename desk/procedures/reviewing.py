"""A form's procedures and its report of failures. All its staff read them; whoever may edit the form decides."""

import datetime as dt
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from conversations.models import TicketRecord
from desk.procedures import episodes, failures
from desk.procedures.forms import DraftForm, PolicyForm
from desk.procedures.standing import Standing
from desk.views.pages import Request, form_at, logged_in, may_edit, page, picked
from memory.episodes import procedures, steps
from memory.episodes.models import Episode, Procedure, Step
from memory.episodes.procedures import Draft, Status
from slots.catalog import LiveForm
from slots.platform.database import writing

_PROPOSALS, _CASES, _COMPARED, _NOTE = 20, 10, 200, 1000


def _page(request: Request, name: str, form: LiveForm, **context: Any) -> HttpResponse:
    return page(request, name, form, folder="procedures", **context)


def _form(request: Request, slug: str) -> LiveForm:
    form = form_at(request, slug)
    if request.method == "POST" and not may_edit(request, form):
        raise PermissionDenied
    return form


def _tickets(among: QuerySet[Episode]) -> QuerySet[TicketRecord]:
    return TicketRecord.objects.filter(episode__in=among).order_by("-pk")


def _steps(form: LiveForm, signature: str) -> list[str]:
    example = Episode.objects.filter(form=form.id, signature=signature).values("pk")[:1]
    return list(Step.objects.filter(episode__in=example).values_list("text", flat=True))


def _proposed(form: LiveForm, signature: str, support: list[episodes.Case]) -> Draft:
    """It is for tickets that have the values which all its episodes share."""
    conditions = {}
    for field in procedures.context_fields(form.spec):
        held = [set(procedures.chosen(field, case.ticket.stored)) for case in support]
        if not field.sources and held and (shared := set.intersection(*held)):
            conditions[field.key] = sorted(shared)
    return Draft("", _steps(form, signature), conditions, [])


def _decided(request: Request, form: LiveForm, decide: Callable[[], object], said: str) -> HttpResponse:
    try:
        decide()
        messages.success(request, said)
    except procedures.Outdated:
        messages.error(request, _("Nothing was saved: somebody has reviewed this meanwhile, or its support is gone."))
    return redirect("desk:procedures", form.spec.slug)


@logged_in
@require_http_methods(["GET", "POST"])
def overview(request: Request, slug: str) -> HttpResponse:
    form = _form(request, slug)
    policy = PolicyForm(request.POST or None, instance=procedures.policy_of(form.id), label_suffix="")
    if policy.is_valid():
        with writing():
            policy.save()
        messages.success(request, _("Saved."))
        return redirect(request.path)
    waiting = list(procedures.proposals(form.id).items())[:_PROPOSALS]
    latest = {each.number: each for each in Procedure.objects.filter(form=form.id).order_by("number", "version")}
    standings = [Standing(form.spec, each) for each in latest.values()]
    return _page(
        request,
        "procedures",
        form,
        policy=policy,
        rules=procedures.policy_of(form.id),
        proposals=[(signature, times, _steps(form, signature)) for signature, times in waiting],
        in_force=[each for each in standings if each.procedure.status == Status.APPROVED],
        retired=[each for each in standings if each.procedure.status != Status.APPROVED],
    )


@logged_in
@require_http_methods(["GET", "POST"])
def first_version(request: Request, slug: str, signature: str = "") -> HttpResponse:
    """Reviews a proposal or, without a `signature`, writes a procedure from nothing."""
    form, author = _form(request, slug), request.user.get_username()
    times = procedures.proposals(form.id).get(signature, 0)
    if signature and not times:
        messages.error(request, _("This proposal has been reviewed, or its support is gone."))
        return redirect("desk:procedures", slug)
    support = episodes.cases(_tickets(procedures.successes(form.id).filter(signature=signature))[:_COMPARED])
    proposed = _proposed(form, signature, support)
    if signature and "decline" in request.POST:
        declined = Draft(" → ".join(proposed.steps), proposed.steps, proposed.conditions, [])
        return _decided(
            request, form, lambda: procedures.review(form.id, declined, author, signature, Status.DECLINED), _("Saved.")
        )
    editor = DraftForm(form.spec, request.POST or None, proposed)
    if editor.is_valid():
        return _decided(request, form, lambda: procedures.review(form.id, editor.draft, author, signature), _approved())
    return _page(request, "proposal", form, editor=editor, proposed=proposed, times=times, cases=support[:_CASES])


def _approved() -> str:
    return _("Approved. It is now a checklist on each ticket that it fits.")


@logged_in
@require_http_methods(["GET", "POST"])
def version(request: Request, slug: str, pk: str) -> HttpResponse:
    form, author = _form(request, slug), request.user.get_username()
    procedure = picked(Procedure.objects.filter(form=form.id), pk)
    deprecating = "note" in request.POST
    if deprecating:
        if note := steps.screened(form.spec, request.POST["note"][:_NOTE]):
            return _decided(request, form, lambda: procedures.deprecate(procedure, note, author), _("Saved."))
        messages.error(request, _("Say why it is deprecated."))
    current = Draft(procedure.name, procedure.steps, procedure.conditions, procedure.keywords)
    editor = DraftForm(form.spec, None if deprecating else request.POST or None, current)
    if editor.is_valid():
        return _decided(request, form, lambda: procedures.revise(procedure, editor.draft, author), _approved())
    return _page(
        request,
        "procedure",
        form,
        editor=editor,
        procedure=procedure,
        standing=Standing(form.spec, procedure),
        versions=Procedure.objects.filter(form=form.id, number=procedure.number).order_by("-version"),
        support=episodes.cases(_tickets(procedure.support.all())[:_CASES]),
        uses=episodes.cases(episodes.closed([form.id]).filter(episode__followed=procedure)[:_CASES]),
    )


@logged_in
@require_safe
def failure_report(request: Request, slug: str) -> HttpResponse:
    form = form_at(request, slug)
    periods = {"7": _("Last 7 days"), "30": _("Last 30 days"), "all": _("All time")}
    days = request.GET["days"] if request.GET.get("days") in periods else "all"
    since = None if days == "all" else timezone.now() - dt.timedelta(days=int(days))
    return _page(request, "failures", form, periods=periods, days=days, report=failures.report(form, since))
