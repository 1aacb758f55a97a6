"""A form's board: its tickets as rows or as columns of cards, a change to many at once, and the download."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from conversations.engine import Ticket
from conversations.engine.wording import listing
from conversations.models import TicketRecord
from conversations.tables import sync
from conversations.tickets import editing
from conversations.tickets.staff_inputs import staff_inputs, typed_values
from desk import board as boards
from desk import filters, periods, work
from desk.filters import Filter, Show, Tally
from desk.own_rows import Own
from desk.timeline import page_language, state_name
from desk.totals import totals
from desk.views.pages import Request, form_at, logged_in, page, plain, stamp_of, unchanged
from slots.platform.refusals import Refused
from slots.spec import FieldSpec, FormSpec
from slots.vocabulary import HEADINGS, STATUS_NAMES, State, Status

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
CARDS = 25  # in a column, until its own list is opened
CARD_VALUES = 5
MOST_AT_ONCE = 500


@dataclass(frozen=True)
class Chip:
    name: str
    count: int
    state: str | None = None
    stage: str | None = None


def _stage_chips(form: FormSpec, tallies: list[Tally]) -> list[Chip]:
    """The form's stages, then removed ones that still have tickets. First come any tickets that are in none."""
    counts: Counter[str] = Counter()
    for tally in tallies:
        counts[tally.stage] += tally.count * (tally.state != State.FAILED)
    names = dict.fromkeys([*(stage.name for stage in form.all_stages), *sorted(filter(None, counts))])
    if not names:
        return []
    unstaged = [Chip(_("No stage"), counts[""], stage="")] if counts[""] else []
    return unstaged + [Chip(name, counts[name], stage=name) for name in names]


def _state_chips(tallies: list[Tally], wanted: Filter, *, staged: bool) -> list[Chip]:
    counts = {state: sum(tally.count for tally in tallies if tally.state == state) for state in State}
    if staged:  # the stages say more
        counts[State.DONE] = 0
    return [Chip(state_name(s), n, state=s.value) for s, n in counts.items() if n or s == wanted.state]


def _gap(ticket: Ticket, field: FieldSpec) -> str:
    status = ticket.answer(field.key).status
    plain = status in (Status.UNASKED, Status.ASKED, Status.FILLED)
    return field.label if plain else f"{field.label} ({STATUS_NAMES[page_language()][status]})"


def _row(form: FormSpec, record: TicketRecord, questioned: set[str]) -> dict[str, Any]:
    ticket = record.ticket
    return {
        "record": record,
        "badges": boards.badges(form, ticket),
        "cells": boards.cells(form, ticket.values(form)),
        "missing": listing(form.language, [_gap(ticket, field) for field in ticket.missing(form)]),
        "differs": bool(boards.unsent_changes(form, ticket)),
        "questioned": record.number in questioned,
        "reason": ticket.reason if ticket.state is State.HANDOFF else "",
        "seen": editing.fingerprint(form, ticket) if ticket.in_force else "",
    }


def _column(form: FormSpec, chip: Chip, tickets: QuerySet[TicketRecord], questioned: set[str]) -> dict[str, Any]:
    records = boards.first_of(filters.in_stage(tickets, chip.stage or ""), CARDS)
    cards = [_row(form, record, questioned) for record in records]
    for card in cards:
        card["badges"] = card["badges"][bool(chip.stage) :]  # the column names the stage
        filled = [cell for cell in card["cells"] if cell.text]
        card["cells"] = [cell for cell in filled if not cell.field.staff][:CARD_VALUES]
        card["cells"] += [cell for cell in filled if cell.field.staff]
    return {"chip": chip, "cards": cards, "more": chip.count > CARDS, "open": form.stage(chip.stage) is not None}


@logged_in
@require_safe
def show(request: Request, slug: str) -> HttpResponse:
    form = form_at(request, slug)
    table = sync.health(form.id)
    own = Own.of(form)
    stamp = stamp_of(boards.stamp(form), own.changes, table.cause, table.problems)
    if answer := unchanged(request, stamp):
        return answer
    wanted, order = Filter(form, request.GET), request.GET.get("order", "")
    tallies, questioned = wanted.tallies(), {problem.number for problem in table.problems}
    shown = [tally for tally in tallies if wanted.shows(tally)]
    stages = [] if wanted.show is Show.UNFINISHED else _stage_chips(form.spec, shown)
    tickets = wanted.tickets().order_by(*(["-updated_at", "-pk"] if order == "changed" else ["-pk"]))
    content: dict[str, Any]
    if stages and request.GET.get("layout") == "cards":
        if wanted.state:
            stages = _stage_chips(form.spec, [tally for tally in shown if tally.state == wanted.state])
        picked = [chip for chip in stages if wanted.stage in (None, chip.stage)]
        content = {"cards": True, "columns": [_column(form.spec, chip, tickets, questioned) for chip in picked]}
    else:
        listed, records = boards.page_of(tickets, request.GET.get("page"))
        notes = own.cells(listed.object_list)
        rows = [_row(form.spec, record, questioned) | {"own": notes[record.pk]} for record in records]
        content = {"listed": listed, "rows": rows, "own_headings": own.headings}
    total, unfinished = sum(each.count for each in tallies), sum(each.count for each in tallies if not each.work)
    return page(
        request,
        "board",
        form,
        stamp=stamp,
        table=table,
        wanted=wanted,
        order=order,
        totals=totals(wanted),
        passed_totals=own.passed,
        own=own.listing(wanted, request.GET.get("own")),
        scopes=[
            (Show.WORK.value, _("Submitted or with staff"), total - unfinished),
            (Show.UNFINISHED.value, _("Unfinished chats"), unfinished),
            (Show.ALL.value, _("Everything"), total),
        ],
        unfinished=unfinished,
        staged=bool(stages),
        chips=[
            Chip(_("All"), sum(tally.count for tally in shown)),
            *stages,
            *_state_chips(shown, wanted, staged=bool(stages)),
        ],
        months=[f"{month.first:%Y-%m}" for month in periods.months_of(form.id)],
        date_names=filters.DATE_NAMES,
        changed=filters.CHANGED,
        inputs=staff_inputs(form.spec, {}),
        headings={heading.value: name for heading, name in HEADINGS[page_language()].items()},
        **content,
    )


@logged_in
@require_POST
def move(request: Request, slug: str) -> HttpResponse:
    """Each ticket is a change of its own, so one that is refused holds up no other."""
    form, stage = form_at(request, slug), request.POST.get("stage", "")
    back = redirect(f"{reverse('desk:board', args=[slug])}?{request.GET.urlencode()}")
    seen = dict(each.replace("\0", "").partition(":")[::2] for each in request.POST.getlist("ticket"))
    if not seen or not stage or len(seen) > MOST_AT_ONCE:
        messages.error(request, _("Tick 1 to %d tickets, and pick a stage.") % MOST_AT_ONCE)
        return back
    typed = {key: (text, None) for key, (text, _seen) in typed_values(form.spec, request.POST).items() if text.strip()}
    records = {each.number: each for each in TicketRecord.objects.filter(form=form.id, number__in=seen)}
    refusals: dict[str, list[str]] = {}
    for number, fingerprint in seen.items():
        try:
            if number not in records:
                raise Refused(_("This ticket has been deleted."))
            work.advance(records[number], request.user, stage, typed, fingerprint)
        except Refused as refusal:
            refusals.setdefault(str(refusal), []).append(number)
    if moved := len(seen) - sum(map(len, refusals.values())):
        messages.success(request, _("Tickets moved to “%(stage)s”: %(moved)d.") % {"stage": stage, "moved": moved})
    for cause, numbers in refusals.items():
        messages.error(
            request, _("Not moved: %(numbers)s. %(cause)s") % {"numbers": ", ".join(numbers), "cause": cause}
        )
    return back


@logged_in
@require_safe
def download(request: Request, slug: str) -> HttpResponse:
    """The tickets that the board shows at the same address. With no filter at all, every ticket."""
    form = form_at(request, slug)
    wanted = Filter(form, request.GET, default=Show.ALL)
    if wanted.errors:
        return plain(" ".join(wanted.errors), 400)
    name = f"{slug}-{request.GET.get('month') or timezone.localdate()}.xlsx"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(sync.download(form, wanted.tickets()), XLSX, headers=headers)
