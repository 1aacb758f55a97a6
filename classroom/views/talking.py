"""Conversations with a student's form: their own tests, and their guest's. All go through the real inbox."""

import datetime as dt

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from classroom import homework, material, report
from classroom.frozen import TRIALS, form_of
from classroom.grading import Examiner
from classroom.models import Trial, Work
from classroom.views.reach import own_work
from conversations.channels.web import page
from conversations.channels.web.visitors import with_visitor
from conversations.turns import inbox
from slots.catalog import LiveForm
from slots.platform.database import writing

MOST_DAYS = 400


def _trial(request: HttpRequest, assignment_id: int, kind: str) -> tuple[Trial, LiveForm]:
    work = own_work(request, assignment_id)
    if kind not in TRIALS or (form := homework.live_form(work)) is None:
        raise Http404
    if trial := work.trials.filter(kind=kind).first():
        return trial, form
    with writing():
        return work.trials.get_or_create(kind=kind)[0], form


def _send(request: HttpRequest, trial: Trial, form: LiveForm) -> None:
    """Like the chat page's own, but by the trial's clock. Raises `BadMessage`."""
    if not page.within_rate(request, trial.work.slug):
        raise inbox.BadMessage(_("That is too many messages at once. Wait a minute and send it again."))
    text, message_id = request.POST.get("text", ""), request.POST.get("message_id") or None
    sent_at = timezone.now() + dt.timedelta(days=trial.days)
    inbox.wait_for(inbox.accept(form, homework.CHANNEL, trial.user, text, message_id, sent_at), page.PAGE_WAIT)


@never_cache
@login_required
def converse(request: HttpRequest, assignment_id: int, kind: str) -> HttpResponse:
    trial, form = _trial(request, assignment_id, kind)
    if request.method != "POST":
        visit = page.Visit(form, homework.CHANNEL, trial.user, request.path, "classroom/trial.html", {"trial": trial})
        return page.serve(request, visit)
    same = Trial.objects.filter(pk=trial.pk)
    if "again" in request.POST:
        with writing():
            same.update(attempt=F("attempt") + 1, days=0)
    elif "next_day" in request.POST:
        with writing():
            same.filter(days__lt=MOST_DAYS).update(days=F("days") + 1)
    else:
        try:
            _send(request, trial, form)
        except inbox.BadMessage as error:
            if getattr(request, "htmx", False):
                return HttpResponse(str(error), "text/plain; charset=utf-8", status=400)
            messages.error(request, str(error))
    return redirect(request.path)


@never_cache
@login_required
def coach(request: HttpRequest, assignment_id: int, kind: str) -> HttpResponse:
    """The strip above a test conversation: what to do, whether it counts yet, and the row as the workbook has it."""
    trial, _form = _trial(request, assignment_id, kind)
    frozen = homework.freeze(trial.work)
    spec = form_of(frozen)
    assert spec is not None
    ticket = next((said["ticket"] for said in reversed(frozen["talks"].get(kind, [])) if said["ticket"]), None)
    headings, rows = report.table(frozen)
    context = {
        "trial": trial,
        "texts": material.load("homework")["trials"][kind],
        "finding": Examiner(spec, frozen).trial(kind),
        "rules": report.rules(spec) if kind == "handoff" else [],
        "table": (headings, [row for row in rows if ticket and row[0] == ticket["id"]]),
        "today": timezone.localdate() + dt.timedelta(days=trial.days),
        "following": next(iter(TRIALS[TRIALS.index(kind) + 1 :]), ""),
    }
    return render(request, "classroom/_coach.html", context)


@never_cache
@with_visitor
def guest(request: HttpRequest, user: str, token: str) -> HttpResponse:
    if (form := homework.live_form(get_object_or_404(Work, token=token))) is None:
        raise Http404
    name = f"guest-{user[-12:]}"
    return page.serve(request, page.Visit(form, homework.GUEST_CHANNEL, name, request.path, "classroom/guest.html"))
