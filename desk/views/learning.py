"""Misses and test cases: the pages on which a form gets better."""

import json
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count, F, Max, Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from conversations.engine.wording import shown
from conversations.models import Turn
from desk import board, cases, lessons, misses
from desk.models import Case, CaseRun, Lesson
from desk.tasks import run_cases
from desk.views.pages import Request, form_at, logged_in, may_edit, page, picked, stamp_of, ticket_at, unchanged
from desk.views.ticket import options_of
from slots.catalog import LiveForm
from slots.platform.database import after_commit, writing
from slots.platform.refusals import Refused
from slots.privacy import store
from slots.spec import FieldType, FormSpec
from slots.text import MAX_MESSAGE, clean
from slots.values import parse_value

MISSES_A_PAGE = 20
LESSONS_SHOWN = 20
CASES_A_PAGE = 50
RUNS_SHOWN = 30


def _meanings(form: FormSpec) -> dict[str, tuple[str, str]]:
    """Each option that words can be taught to mean, by the name that the page sends back."""
    pairs = [(field.key, value) for field in misses.teachable(form) for value, _name in options_of(form, field)]
    return {json.dumps(pair, ensure_ascii=False): pair for pair in pairs}


def _misses_page(request: Request, form: LiveForm, **context: Any) -> HttpResponse:
    spec = form.spec
    meanings = [
        {"id": name, "field": spec.by_key[key], "name": shown(spec.language, spec.by_key[key], value)}
        for name, (key, value) in _meanings(spec).items()
    ]
    listed = Paginator(misses.open_misses(form), MISSES_A_PAGE).get_page(request.GET.get("page"))
    taught = [(each, lessons.meaning_of(spec, each)) for each in lessons.of_form(form)[:LESSONS_SHOWN]]
    return page(request, "misses", form, listed=listed, meanings=meanings, taught=taught, **context)


def _lesson(request: Request, form: LiveForm, turn: Turn) -> Lesson:
    sent = request.POST
    lesson = Lesson(turn=turn, words=clean(sent.get("words", "")[:MAX_MESSAGE]), author=request.user.get_username())
    meaning = sent.get("meaning") or sent.get("other", "")
    if sent.get("do") == "faq":
        lesson.kind, lesson.meaning = Lesson.Kind.FAQ, sent.get("answer", "").strip() or sent.get("known", "")
    elif meaning == "trigger":
        lesson.kind = Lesson.Kind.TRIGGER
    elif meaning in (meanings := _meanings(form.spec)):
        lesson.kind, (lesson.field, lesson.meaning) = Lesson.Kind.SYNONYM, meanings[meaning]
    else:
        raise Refused(_("Choose what these words mean."))
    return lesson


def _undo(request: Request, form: LiveForm) -> None:
    number = request.POST.get("lesson", "")[:18]
    if lesson := lessons.of_form(form).filter(pk=number).first() if number.isdecimal() else None:
        lessons.undo(form, lesson, request.user.get_username())
        messages.success(request, _("“%s” was taken out of the form again.") % lesson.words)
        _run_soon(form)


def _report(request: Request, form: LiveForm, case: Case, done: str) -> None:
    if cases.check(form, case):
        messages.success(request, done + " " + _("Its test case passes."))
    else:
        messages.warning(request, done + " " + _("Its test case does not pass yet. See why under Test cases."))
    _run_soon(form)


def _run_soon(form: LiveForm) -> None:
    after_commit(lambda: run_cases.delay(form.id))


@logged_in
@require_http_methods(["GET", "POST"])
def not_understood(request: Request, slug: str) -> HttpResponse:
    form = form_at(request, slug)
    if request.method == "GET":
        return _misses_page(request, form)
    do = request.POST.get("do", "teach")
    if do not in ("case", "dismiss") and not may_edit(request, form):
        raise PermissionDenied
    said = Turn.objects.filter(conversation__form_id=form.id, speaker=Turn.Speaker.USER)
    turn = None if do == "undo" else picked(said, request.POST.get("turn"))
    try:
        if turn is None:
            _undo(request, form)
        elif do == "dismiss":
            misses.dismiss(form, turn)
        elif do == "case":  # it stays on the list until the bot has learnt it
            _report(request, form, cases.save(form, turn, request.user.get_username()), _("Saved."))
        else:
            _report(request, *lessons.teach(form, _lesson(request, form, turn)), _("The form has learnt it."))
    except Refused as refusal:
        return _misses_page(request, form, refusal=str(refusal), refused_turn=turn and turn.pk, sent=request.POST)
    return redirect(request.get_full_path())


@logged_in
@require_POST
def save_ticket(request: Request, number: str) -> HttpResponse:
    form, record = ticket_at(request, number)
    answered = record.turns.filter(speaker=Turn.Speaker.USER, status=Turn.Status.DONE).exclude(reply="")
    last = answered.order_by("pk").last()
    try:
        if last is None:
            raise Refused(_("This ticket has no messages to save."))
        case = cases.save(form, last, request.user.get_username())
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("desk:ticket", number)
    cases.check(form, case)
    _run_soon(form)
    return redirect("desk:case", form.spec.slug, case.pk)


@logged_in
@require_http_methods(["GET", "POST"])
def case_list(request: Request, slug: str) -> HttpResponse:
    form = form_at(request, slug)
    saved = cases.of_form(form.id)
    if request.method == "POST":
        with writing():
            saved.update(version=0)
            _run_soon(form)
        return redirect("desk:cases", slug)
    runs = CaseRun.objects.filter(form_id=form.id)
    counts = saved.aggregate(
        total=Count("pk"), good=Count("pk", Q(passed=True)), due=Count("pk", Q(version__lt=form.version))
    )
    stamp = stamp_of(counts, runs.aggregate(Max("pk")))
    if answer := unchanged(request, stamp):
        return answer
    rows = saved.annotate(text=F("turn__text")).defer("steps").order_by("passed", "-pk")
    return page(
        request,
        "cases",
        form,
        stamp=stamp,
        counts=counts,
        percent=100 * counts["good"] // max(counts["total"], 1),
        version=form.version,
        runs=list(runs.order_by("-pk")[:RUNS_SHOWN])[::-1],
        listed=Paginator(rows, CASES_A_PAGE).get_page(request.GET.get("page")),
    )


def _expected(request: Request, form: FormSpec) -> tuple[dict[str, str], list[str]]:
    """The values typed on a case's page, and the labels of those that are no value of their field."""
    values, wrong = {}, []
    for field in form.fields:
        if text := clean(request.POST.get(f"value-{field.key}", "")[:MAX_MESSAGE]):
            value = parse_value(field, store.current().redact(text, form).text, timezone.localtime())
            if value is None:
                wrong.append(field.label)
            else:
                values[field.key] = value
    return values, wrong


@logged_in
@require_http_methods(["GET", "POST"])
def one_case(request: Request, slug: str, pk: str) -> HttpResponse:
    form = form_at(request, slug)
    case, wrong = picked(cases.of_form(form.id), pk), list[str]()
    if request.method == "POST" and "delete" in request.POST:
        with writing():
            case.delete()
            _run_soon(form)
        return redirect("desk:cases", slug)
    if request.method == "POST":
        expected, wrong = _expected(request, form.spec)
        if not wrong:
            with writing():
                Case.objects.filter(pk=pk).update(expected=expected, answered="answered" in request.POST, version=0)
                _run_soon(form)
            return redirect("desk:case", slug, pk)
    result = cases.play(form.spec, case)
    wanted = {cell.field.key: cell.text for cell in board.cells(form.spec, case.expected)}
    lines = [
        (cell, request.POST.get(f"value-{cell.field.key}", wanted[cell.field.key]))
        for cell in board.cells(form.spec, result.values)
        if cell.field.type is not FieldType.FILE  # no typed words can expect a file
    ]
    return page(request, "case", form, case=case, result=result, lines=lines, wrong=wrong)
