"""The labs' pages. The browser sends the whole experiment each time, and only a student's result is kept."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from classroom import material
from classroom.forms import LabAnswerForm, Lines, Text
from classroom.grading.effort import says_enough
from classroom.labs import compression, history, lab_form, pairs, results, retraction
from classroom.models import LabResult
from classroom.views.reach import own_places
from conversations.tickets.cards import card
from conversations.turns import assist
from slots.platform import throttle
from slots.privacy import store
from slots.spec import FormSpec
from slots.text import clean
from understanding.model import ModelError, Settings

MOST_LINES, LONGEST_LINE = 40, 200
WINDOW = 8
RATE, MODEL_RATE = "1200/minute", "200/hour"  # for an address, and for an account
LONGEST_REPLY = 2000
SHORTEST_ANSWER = 4  # words, or Chinese characters
Lab = Callable[[HttpRequest, dict[str, Any]], dict[str, Any]]


def lab(name: str) -> Callable[[Lab], Callable[[HttpRequest], HttpResponse]]:
    """Makes a page of a function from the request and the lab's material to its template's context.

    Once the lab has been run, the context's `result` holds the parts of its sentence in the material.
    """

    def decorate(compute: Lab) -> Callable[[HttpRequest], HttpResponse]:
        @wraps(compute)
        def view(request: HttpRequest) -> HttpResponse:
            if not throttle.allow("lab", throttle.address(request), RATE):
                cause = _("That is too many messages at once. Wait a minute and send it again.")
                return HttpResponse(cause, "text/plain; charset=utf-8", status=429)
            texts = material.load("labs")[name]
            context = {"lab": texts} | compute(request, texts)
            context |= _keeping(request, name, context.get("result"))
            return render(request, f"classroom/labs/{name}.html", context)

        return view

    return decorate


def _keeping(request: HttpRequest, name: str, result: dict[str, object] | None) -> dict[str, Any]:
    """The lab's question, for someone who is in a class. Their answer is kept, with the result, when they save it."""
    if not (places := list(own_places(request))):
        return {}
    kept = LabResult.objects.filter(student__in=places, lab=name).order_by("saved_at")
    earlier = kept.last()
    answer = LabAnswerForm(
        request.POST if "seen" in request.POST else None, initial={"seen": earlier and earlier.answer}
    )
    if "keep" in request.POST and answer.is_valid():
        if not result:
            answer.add_error("seen", _("Not saved: run the lab first."))
        elif not says_enough(answer.cleaned_data["seen"], SHORTEST_ANSWER):
            answer.add_error("seen", _("Not saved: answer in a sentence of your own."))
        else:
            results.keep(places, name, result, store.current().redact(answer.cleaned_data["seen"]).text)
    return {"seen": answer["seen"], "kept": kept.last()}


class Script(forms.Form):
    lines = Lines(gettext_lazy("One a line"), MOST_LINES, LONGEST_LINE, 7)

    def __init__(self, request: HttpRequest, lines: list[str]) -> None:
        super().__init__(request.POST or {"lines": "\n".join(lines), "window": WINDOW}, label_suffix="")


class WindowedScript(Script):
    window = forms.IntegerField(
        label=gettext_lazy("Turns in the first bot's window"), min_value=1, max_value=MOST_LINES
    )


def _count(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 4 else 0


def _model_replies(
    request: HttpRequest, settings: Settings, form: FormSpec, messages: list[str], window: int
) -> tuple[list[str], str]:
    """The replies so far and at most one more, so that no request waits long; and the cause if that one failed."""
    replies = [] if "restart" in request.POST else request.POST.getlist("reply")[: len(messages)]
    replies = [clean(reply)[:LONGEST_REPLY] for reply in replies]
    if len(replies) == len(messages) or not request.POST.keys() & {"next", "all"}:
        return replies, ""
    if not throttle.allow("lab model", str(request.user.pk), MODEL_RATE):
        return replies, _("You have used the model a lot this hour. Go on with the simulation.")
    safe = [[store.current().redact(text).text for text in texts] for texts in (messages, replies)]
    try:
        return [*replies, clean(history.ask_model(settings, form, safe[0], safe[1], window))[:LONGEST_REPLY]], ""
    except ModelError as error:
        return replies, _("The model gave no answer (%s). Try again, or use the simulation.") % error.cause


@lab("history")
def history_lab(request: HttpRequest, texts: dict[str, Any]) -> dict[str, Any]:
    script, form, now = WindowedScript(request, texts["messages"]), lab_form("dinner"), timezone.localtime()
    offered = assist.current_settings() if request.user.is_authenticated else None
    settings = None if "simulate" in request.GET else offered
    context: dict[str, Any] = {"script": script, "offered": bool(offered), "model": settings and settings.model}
    if not script.is_valid():
        return context
    messages, window = script.cleaned_data["lines"], script.cleaned_data["window"]
    if settings:
        replies, context["trouble"] = _model_replies(request, settings, form, messages, window)
        guesses = [history.Guess(reply) for reply in replies]
    else:
        shown = 0 if "restart" in request.POST else _count(request.POST.get("shown", "")) + ("next" in request.POST)
        guesses = history.simulate(form, messages if "all" in request.POST else messages[:shown], window, now)
    rounds, more = history.side_by_side(form, messages, guesses, now), len(guesses) < len(messages)
    asked = {
        "theirs": history.questions_in([each.guess.reply for each in rounds]),
        "ours": history.questions_in([each.reply for each in rounds]),
    }
    return context | {
        "rounds": rounds[::-1],
        "total": len(messages),
        "more": more,
        "running": more and "all" in request.POST and not context.get("trouble"),
        "window": window,
        "row": rounds[-1].row if rounds else card(form, None),
        "result": rounds and {"turns": len(rounds), "window": window, **asked},
        **asked,
    }


@lab("retraction")
def retraction_lab(request: HttpRequest, texts: dict[str, Any]) -> dict[str, Any]:
    script = Script(request, texts["records"])
    if not script.is_valid():
        return {"script": script}
    records = retraction.read(script.cleaned_data["lines"], texts)
    similar, summaries = retraction.by_similarity(records, texts["question"]), retraction.by_summary(records)
    answers = {
        "similarity": similar[0][0].place,
        "summary": summaries[-1][1] if summaries else "",
        "state": retraction.by_state(records),
    }
    return {
        "script": script,
        "records": records,
        "in_force": retraction.in_force(records),
        "similar": similar[:3],
        "summaries": summaries,
        "result": {"records": len(records), **{memory: place or "—" for memory, place in answers.items()}},
        **{f"by_{memory}": place for memory, place in answers.items()},
    }


@lab("compression")
def compression_lab(request: HttpRequest, texts: dict[str, Any]) -> dict[str, Any]:
    script, form, now = Script(request, texts["messages"]), lab_form("repair"), timezone.localtime()
    if not script.is_valid():
        return {"script": script}
    messages = script.cleaned_data["lines"]
    lines, full = compression.cut(form, messages, now), compression.replay(form, messages, now)
    summary, goal = compression.careless_summary(form, full), compression.essence(form, full)
    titles = (_("Full history"), _("Cut in three tiers"), _("A careless summary"))
    rebuilt = []
    for title, version in zip(titles, (messages, [line.short for line in lines], [summary]), strict=True):
        rehearsal = compression.replay(form, version, now)
        essence = compression.essence(form, rehearsal)
        rebuilt.append(
            {
                "title": title,
                "size": sum(map(len, version)),
                "card": card(form, rehearsal.ticket),
                "refusals": list(essence[1].values()),
                "lost": [words for way, words in goal[1].items() if way not in essence[1]],
                "same": essence == goal,
                "reply": rehearsal.exchanges[-1].reply if rehearsal.exchanges else "",
            }
        )
    result = dict(zip(("full", "short", "careless"), (each["size"] for each in rebuilt), strict=True))
    return {"script": script, "lines": lines, "summary": summary, "rebuilt": rebuilt, "result": result}


class Pair(forms.Form):
    opening = Text(gettext_lazy("User: your first message"), LONGEST_LINE)


@lab("pairs")
def pairs_lab(request: HttpRequest, texts: dict[str, Any]) -> dict[str, Any]:
    start, form, now = Pair(request.POST or None), lab_form("dinner"), timezone.localtime()
    if not start.is_valid():
        return {"start": start}
    opening, columns = start.cleaned_data["opening"], map(request.POST.getlist, ("field", "question", "answer"))
    typed = [[clean(text)[:LONGEST_LINE] for text in each] for each in zip(*columns, strict=False)]
    rounds = [
        pairs.Round(each[0], each[1], each[2]) for each in typed[:MOST_LINES] if each[0] in form.by_key and all(each)
    ]
    pairs.judge(form, opening, rounds, now)
    bot, asked = pairs.play_bot(form, opening, rounds, now)
    faults = {"double": sum(each.double for each in rounds), "needless": sum(each.needless for each in rounds)}
    return {
        "result": rounds and {"theirs": len(rounds), "ours": asked, **faults},
        "opening": opening,
        "rounds": rounds,
        "full": len(rounds) >= MOST_LINES,
        "cells": [(field, request.POST.get(f"cell-{field.key}", "")[:LONGEST_LINE]) for field in form.fields],
        "bot": bot,
        "asked": asked,
        "card": card(form, bot.ticket),
        "longest": LONGEST_LINE,
    }
