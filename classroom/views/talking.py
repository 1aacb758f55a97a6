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
from classroom.forms import ExplanationForm, PredictionForm
from classroom.frozen import TRIALS
from classroom.grading import predictions
from classroom.grading.findings import all_good
from classroom.grading.trials import Trials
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


def _clock(trial: Trial) -> dt.datetime:
    return timezone.localtime() + dt.timedelta(days=trial.days)


def _send(request: HttpRequest, trial: Trial, form: LiveForm) -> None:
    """Like the chat page's own, but by the trial's clock. Raises `BadMessage`."""
    if not page.within_rate(request, trial.work.slug):
        raise inbox.BadMessage(_("That is too many messages at once. Wait a minute and send it again."))
    text, message_id = request.POST.get("text", ""), request.POST.get("message_id") or None
    inbox.wait_for(inbox.accept(form, homework.CHANNEL, trial.user, text, message_id, _clock(trial)), page.PAGE_WAIT)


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
            same.update(attempt=F("attempt") + 1, days=0, prediction=None)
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
    """The strip above a test conversation: what to do, the row, the prediction, and whether the test counts yet."""
    trial, form = _trial(request, assignment_id, kind)
    frozen, spec = homework.freeze(trial.work), form.spec
    ticket = next((said["ticket"] for said in reversed(frozen["talks"].get(kind, [])) if said["ticket"]), None)
    posted = request.POST if "state" in request.POST else None
    predicting = PredictionForm(spec, ticket["values"] if ticket else {}, _clock(trial), posted)
    why = trial.prediction["why"] if trial.prediction else ""
    explaining = ExplanationForm(request.POST if "why" in request.POST else None, initial={"why": why})
    if predicting.is_valid():
        homework.predict(trial, predicting.values, predicting.cleaned_data["state"])
        return redirect(request.path)
    if explaining.is_valid():
        homework.explain(trial, explaining.cleaned_data["why"])
        return redirect(request.path)
    findings, talk = Trials(spec, frozen).findings(kind), report.talk(spec, frozen, kind)
    headings, rows = report.own_cells_first(spec, frozen)
    differs = not all(cell.same for cell in talk.prediction)
    waiting = bool(trial.prediction) and not talk.prediction
    context = {
        "trial": trial,
        "texts": material.load("homework")["trials"][kind],
        "findings": [] if findings[0]["code"] == "not_tried" else findings,
        "counts": all_good(findings),
        "waiting": waiting and predictions.written(spec, trial.prediction),
        "predicting": predicting,
        "prediction": talk.prediction if differs else [],
        "explaining": explaining if differs and findings[0]["good"] else None,
        "rules": report.rules(spec) if kind == "handoff" else [],
        "table": (headings, [row for row in rows if ticket and row[-1] == ticket["id"]]),
        "today": _clock(trial),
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
