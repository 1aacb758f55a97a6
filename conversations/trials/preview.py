"""The preview chat beside the editor. It follows unsaved edits, and stores nothing.

A page includes `editor/_preview.html` with `preview_url`. The view at that address checks access, builds an `Editor`
from the POST and returns `respond`. The browser keeps the author's messages and sends them all each time, so after an
edit they are played again: a new synonym shows at once on the message that was missed.
"""

import datetime as dt
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.engine.reply import welcome
from conversations.tickets.cards import card
from conversations.trials.rehearsal import Exchange, Rehearsal
from slots.authoring.advice import advise
from slots.denylist import Denylist
from slots.editor import Editor
from slots.spec import FormSpec
from slots.text import MAX_MESSAGE
from understanding import meaning

MAX_STEPS = 60
NEXT_DAY = ""  # a step without text


def _played(form: FormSpec, denylist: Denylist, steps: list[str]) -> dict[str, Any]:
    rehearsal, now = Rehearsal(form, denylist, read=meaning.read), timezone.localtime()
    lines: list[tuple[dt.datetime, Exchange | None]] = []
    for step in steps:
        if step == NEXT_DAY:
            now += dt.timedelta(days=1)
        lines.append((now, None if step == NEXT_DAY else rehearsal.say(step, now)))
    return {
        "welcome": welcome(form),
        "lines": lines,
        "buttons": rehearsal.buttons,
        "card": card(form, rehearsal.ticket),
    }


def respond(request: HttpRequest, editor: Editor) -> HttpResponse:
    steps = request.POST.getlist("preview")
    if len(steps) > MAX_STEPS or sum(map(len, steps)) > MAX_MESSAGE:
        cause = _("The preview holds %(steps)d messages and %(most)d characters in all. Start it over to go on.")
        text = cause % {"steps": MAX_STEPS, "most": MAX_MESSAGE}
        return HttpResponse(text, "text/plain; charset=utf-8", status=413)
    form, mistakes = editor.draft()
    context: dict[str, Any] = {"editor": editor, "mistakes": mistakes}
    if form:
        context |= _played(form, editor.denylist, steps)
        context["advice"] = [(advice.message, editor.input_of(advice.field)) for advice in advise(form)]
    return render(request, "editor/_rehearsal.html", context)
