"""A ticket's page, its buttons, and the editor of one cell."""

import uuid
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from django.db.models import Count, Max, Q
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from conversations.engine import Ticket
from conversations.files import choosing, serving
from conversations.models import TicketRecord, Turn
from conversations.outgoing import outbox
from conversations.tables import sync
from conversations.tickets import editing
from conversations.tickets.cards import card
from conversations.tickets.staff_inputs import options_of, staff_inputs, typed_values
from desk import board, health, timeline, work
from desk.models import Claim
from desk.procedures import recording
from desk.templatetags.desk import files_url
from desk.views.pages import Request, after_acting, logged_in, page, picked, stamp_of, ticket_at, unchanged
from slots import catalog
from slots.catalog import LiveForm
from slots.fieldtypes.attachments import ids_in
from slots.platform.refusals import Refused
from slots.spec import JOINER, FieldType, FormSpec, split_options
from slots.vocabulary import STATUS_NAMES, State, Status

RECENT = 100  # turns and journal entries shown until "all" is asked for


def _advance(request: Request, record: TicketRecord) -> None:
    typed = typed_values(catalog.required(record.form_id).spec, request.POST)
    work.advance(record, request.user, request.POST.get("stage", ""), typed, request.POST.get("seen", ""))


# Each button of the page, by the last part of its address.
ACTIONS: dict[str, Callable[[Request, TicketRecord], object]] = {
    "claim": lambda request, record: work.claim(record, request.user, request.POST.get("instead_of", "")),
    "release": lambda request, record: work.release(record, request.user),
    "take": lambda request, record: work.take_from_bot(record, request.user),
    "hand-back": lambda request, record: work.hand_back(record, request.user),
    "finish": lambda request, record: work.close(record, request.user, done=True),
    "fail": lambda request, record: work.close(record, request.user, done=False, reason=request.POST.get("reason", "")),
    "stage": _advance,
    "admit": lambda request, record: work.admit(record, request.user),
    "retry": lambda request, record: work.retry(record, request.user),
    "resend": lambda request, record: outbox.retry(
        picked(record.deliveries.exclude(kind=health.ACTION), request.POST.get("delivery"))
    ),
    "restore": lambda request, record: work.restore(
        record, request.user, picked(record.journal.all(), request.POST.get("entry"))
    ),
}


def _stage(form: FormSpec, ticket: Ticket) -> dict[str, Any]:
    onward = [stage.name for stage in form.stages if not stage.frees]
    return {
        "staging": bool(form.stages) and ticket.in_force and ticket.kept is None,
        "correcting": ticket.kept_stage,
        "may_admit": bool(ticket.waiting and ticket.stage) and not form.stages,
        "next_stage": dict(pairwise(["", *onward])).get("" if ticket.waiting else ticket.stage),
        "inputs": staff_inputs(form, ticket.values(form)),
        "seen": editing.fingerprint(form, ticket),
    }


def _card(form: LiveForm, record: TicketRecord) -> dict[str, Any]:
    ticket = record.ticket
    laid_out, cells = (
        card(form.spec, ticket, for_staff=True),
        {c.field.key: c for c in board.cells(form.spec, ticket.values(form.spec))},
    )
    stage = _stage(form.spec, ticket)
    names, quiet = STATUS_NAMES[timeline.page_language()], (Status.UNASKED, Status.ASKED, Status.FILLED)
    passed = record.journal.filter(kind__in=["unknown", "refused", "rejected"], actor="user").order_by("-pk")
    words = dict(reversed(passed.values_list("field", "words")[:RECENT]))
    return {
        "card": laid_out,
        "badges": board.badges(form.spec, ticket),
        "lines": [(line, cells[line.key]) for line in laid_out.lines if not (line.staff and stage["staging"])],
        **stage,
        "gaps": [
            (line.label, "" if line.status in quiet else names[line.status], words.get(line.key, ""))
            for line in laid_out.lines
            if not line.value and (line.missing or line.status not in quiet)
        ],
        "constraints": [(timeline.refused_way(way), said) for way, said in ticket.constraints.items()],
        "unsent_changes": board.unsent_changes(form.spec, ticket),
        "may_retry": ticket.result == State.FAILED and ticket.state in (State.FAILED, State.HANDOFF),
    }


def _history(form: LiveForm, record: TicketRecord, most: int | None) -> dict[str, Any]:
    turns = list(record.conversation.turns.filter(_belongs(record)).defer("answer").order_by("-pk")[:most])
    entries = list(record.journal.order_by("-pk")[:most])
    return {
        "turns": serving.with_tiles(turns[::-1]),
        "files_url": files_url(record.number),
        "moments": timeline.moments(form.spec, record.ticket, entries),
        "shortened": most in (len(turns), len(entries)),
    }


def _belongs(record: TicketRecord) -> Q:
    """The ticket's turns, with those before the user's first ticket and those not yet answered."""
    if record.conversation.ticket_id == record.pk:
        return Q(ticket=record) | Q(ticket=None)
    return Q(ticket=record) | Q(ticket=None, received_at__lte=record.created_at)


@logged_in
@require_safe
def show(request: Request, number: str) -> HttpResponse:
    form, record = ticket_at(request, number)
    holder = Claim.objects.filter(ticket=record).values_list("user__username", flat=True).first()
    talk = record.conversation.turns.aggregate(Max("pk"), waiting=Count("pk", filter=Q(status=Turn.Status.PENDING)))
    unsent = health.unsent(record)
    tries = [(each.pk, each.status, each.attempts) for each in unsent]
    table, problems = sync.health(form.id), sync.ticket_problems(record)
    work_done = (record.revision, record.behind, holder, recording.stamp(record))
    stamp = stamp_of(form.version, work_done, talk, tries, table.cause, problems)
    if answer := unchanged(request, stamp):
        return answer
    return page(
        request,
        "ticket",
        form,
        stamp=stamp,
        record=record,
        table=table,
        problems=problems,
        reply_id=uuid.uuid4().hex,
        holder=holder,
        unsent=unsent,
        mine=holder == request.user.get_username(),
        others=record.conversation.tickets.exclude(pk=record.pk).order_by("-pk").values_list("number", flat=True)[:5],
        **_card(form, record),
        **recording.panel(form, record),
        **_history(form, record, None if "all" in request.GET else RECENT),
    )


@logged_in
@require_safe
def file(request: Request, number: str, name: str) -> FileResponse:
    return serving.respond(request, name, conversation=ticket_at(request, number)[1].conversation_id)


@logged_in
@require_POST
def act(request: Request, number: str, action: str) -> HttpResponse:
    _form, record = ticket_at(request, number)
    if action not in ACTIONS:
        raise Http404
    back = reverse("desk:ticket", args=[number])
    try:
        ACTIONS[action](request, record)
    except Refused as refusal:
        return after_acting(request, back, str(refusal))
    return after_acting(request, back)


@logged_in
@require_http_methods(["GET", "POST"])
def cell(request: Request, number: str) -> HttpResponse:
    form, record = ticket_at(request, number)
    field = form.spec.by_key.get(request.GET.get("field", ""))
    if field is None:
        raise Http404(_("The form no longer has this field."))
    typed, refusal = None, ""
    if request.method == "POST":
        typed = JOINER.join(request.POST.getlist("value"))
        try:
            work.edit(record, request.user, field, typed, request.POST.get("seen", ""))
        except Refused as refused:
            refusal = str(refused)
        form, record = ticket_at(request, number)
    values = record.ticket.values(form.spec)
    if typed is not None and not refusal:
        if not request.htmx:
            return after_acting(request, reverse("desk:ticket", args=[number]))
        saved = next(each for each in board.cells(form.spec, values) if each.field.key == field.key)
        response = render(request, "desk/_saved_cell.html", {"record": record, "cell": saved})
        response["HX-Retarget"], response["HX-Reswap"] = "closest td", "innerHTML"
        response["HX-Trigger-After-Settle"] = '{"changed": {"target": "body"}}'
        return response
    seen = values.get(field.key, "")
    typed = seen if typed is None else typed
    context: dict[str, Any] = {
        "record": record,
        "field": field,
        "seen": seen,
        "typed": typed,
        "chosen": split_options(field, typed) if field.type is FieldType.MULTICHOICE else [typed],
        "options": options_of(form.spec, field),
        "lines": "\n" in typed,
        "refusal": refusal,
        "already_sent": bool(record.ticket.runs) and record.ticket.result != State.FAILED and not field.staff,
    }
    if field.type is FieldType.FILE:
        context |= {"files": choosing.of_ticket(record), "chosen": ids_in(typed), "files_url": files_url(number)}
    return render(request, "desk/_editor.html", context) if request.htmx else page(request, "cell", form, **context)
