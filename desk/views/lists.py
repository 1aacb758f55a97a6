"""The inbox, its count, and a form's board."""

from django.db.models import Count, Max
from django.http import HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from conversations.engine import Ticket
from conversations.engine.wording import listing
from conversations.models import TicketRecord, Turn
from conversations.tables import sync
from conversations.tickets.cards import card
from desk import board as boards
from desk.models import Claim
from desk.timeline import page_language, state_name
from desk.views.pages import Request, form_at, logged_in, my_forms, page, stamp_of, unchanged
from slots import catalog
from slots.models import Form
from slots.spec import FieldSpec, FormSpec
from slots.vocabulary import HEADINGS, STATUS_NAMES, State, Status

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def periods() -> dict[str, str]:
    return {"1": _("Today"), "7": _("Last 7 days"), "30": _("Last 30 days"), "": _("Any time")}


@logged_in
@require_safe
def count(request: Request) -> HttpResponse:
    return JsonResponse({"waiting": boards.handed_over(my_forms(request)).count()})


@logged_in
@require_safe
def inbox(request: Request) -> HttpResponse:
    form_ids = my_forms(request)
    waiting = boards.handed_over(form_ids)
    stamp = stamp_of(
        waiting.aggregate(Count("pk"), Max("updated_at")),
        Claim.objects.aggregate(Count("pk"), Max("at")),
        Turn.objects.aggregate(Max("pk")),
    )
    if answer := unchanged(request, stamp):
        return answer
    choices = {
        "": (_("All"), waiting),
        "free": (_("Unclaimed"), waiting.filter(claim=None)),
        "mine": (_("Mine"), waiting.filter(claim__user=request.user)),
    }
    show = request.GET.get("show", "") if request.GET.get("show") in choices else ""
    listed, found = boards.page_of(choices[show][1], request.GET.get("page"))
    records = list(boards.with_last_speaker(found))
    forms = {form.pk: catalog.live(form).spec for form in Form.objects.filter(pk__in={r.form_id for r in records})}
    return page(
        request,
        "inbox",
        stamp=stamp,
        listed=listed,
        rows=[(record, forms[record.form_id], card(forms[record.form_id], record.ticket)) for record in records],
        chips=[(key, name, tickets.count()) for key, (name, tickets) in choices.items()],
        show=show,
        has_forms=bool(form_ids),
    )


def _gap(ticket: Ticket, field: FieldSpec) -> str:
    status = ticket.answer(field.key).status
    plain = status in (Status.UNASKED, Status.ASKED, Status.FILLED)
    return field.label if plain else f"{field.label} ({STATUS_NAMES[page_language()][status]})"


def _row(form: FormSpec, record: TicketRecord) -> dict[str, object]:
    ticket = record.ticket
    return {
        "record": record,
        "state_name": state_name(record.state),
        "cells": boards.cells(form, ticket.values(form)),
        "missing": listing(form.language, [_gap(ticket, field) for field in ticket.missing(form)]),
        "differs": bool(boards.unsent_changes(form, ticket)),
        "reason": ticket.reason if ticket.state is State.HANDOFF else "",
    }


@logged_in
@require_safe
def board(request: Request, slug: str) -> HttpResponse:
    form = form_at(request, slug)
    table = sync.health(form.id)
    stamp = stamp_of(boards.stamp(form), table.cause, table.problems)
    if answer := unchanged(request, stamp):
        return answer
    search, state, days, order = (request.GET.get(name, "") for name in ("q", "state", "days", "order"))
    days = days if days in periods() else ""
    tickets = boards.found(form, search, int(days or 0))
    counts = boards.by_state(tickets)
    state = state if state in counts else ""
    tickets = tickets.filter(state=state) if state else tickets
    tickets = tickets.order_by("-updated_at", "-pk") if order == "changed" else tickets.order_by("-pk")
    listed, records = boards.page_of(tickets, request.GET.get("page"))
    return page(
        request,
        "board",
        form,
        stamp=stamp,
        listed=listed,
        table=table,
        rows=[_row(form.spec, record) for record in records],
        headings={heading.value: name for heading, name in HEADINGS[page_language()].items()},
        chips=[("", _("All"), sum(counts.values())), *((s.value, state_name(s), n) for s, n in counts.items())],
        periods=periods(),
        search=search,
        state=state,
        days=days,
        order=order,
    )


@logged_in
@require_safe
def download(request: Request, slug: str) -> HttpResponse:
    name = f"{slug}-{timezone.localdate()}.xlsx"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(sync.download(form_at(request, slug)), XLSX, headers=headers)
