"""The preview chat beside the editor. It follows unsaved edits, and stores nothing.

A page includes `editor/_preview.html` with `preview_url`. The view at that address checks access, builds an `Editor`
from the POST and returns `respond`. The browser keeps the author's steps and sends them all each time, so after an
edit they are played again: a new synonym shows at once on the message that was missed.
"""

import datetime as dt
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.engine import Actor
from conversations.engine.commands import SetStage
from conversations.engine.reply import welcome
from conversations.lists.following import prepare_for
from conversations.tickets.cards import card
from conversations.tickets.editing import typed
from conversations.trials.checking.speech import Speech
from conversations.trials.rehearsal import Rehearsal
from conversations.turns.attaching import file_fields
from slots.authoring.advice import advise
from slots.denylist import Denylist
from slots.editor import Editor
from slots.fieldtypes.attachments import counted, ids_in, sample_id
from slots.spec import FormSpec
from slots.text import MAX_MESSAGE, clean
from understanding import meaning
from understanding.changes import Change

MAX_STEPS = 60
NEXT_DAY = ""  # a step without text
AS_STAFF = "\t"  # begins a step of staff's, which is a query string; a message is trimmed, so it never does
A_PHOTO = " "  # a step in which the user sends a picture


@dataclass(frozen=True)
class Line:
    """One step as it is shown. With no `speaker`, the clock has moved."""

    now: dt.datetime
    speaker: str = ""
    text: str = ""
    reply: str | None = None


def _as_staff(rehearsal: Rehearsal, step: QueryDict, now: dt.datetime) -> Line:
    form, changes, said = rehearsal.form, list[Change](), []
    for field in form.fields:
        if field.staff and (text := step.get(f"field-{field.key}")) is not None:
            text = rehearsal.denylist.redact(clean(text), form).text
            changes.append(typed(field, text))
            said.append(f"{field.label} → {text or '—'}")
    if stage := step.get("stage"):
        changes.append(SetStage(stage))
        said.append(f"{_('Stage')} → {stage}")
    if rehearsal.ticket is None:  # an edit of the form has changed what the earlier steps do
        return Line(now, "staff", "\n".join(said))
    outcome = rehearsal.apply(changes, now, Actor.STAFF)
    return Line(now, "staff", "\n".join([*said, *(cause for _change, cause in outcome.rejected)]), outcome.reply)


def _played(form: FormSpec, denylist: Denylist, steps: list[str]) -> dict[str, Any]:
    rehearsal, now, lines = Rehearsal(form, denylist, read=meaning.read), timezone.localtime(), []
    if form.opens > f"{now:%Y-%m-%d %H:%M}":  # or the author could not try it beforehand
        now = dt.datetime.fromisoformat(form.opens).replace(tzinfo=now.tzinfo)
        lines.append(Line(now))
    for place, step in enumerate(steps):
        if step == NEXT_DAY:
            now += dt.timedelta(days=1)
            lines.append(Line(now))
        elif step == A_PHOTO:
            exchange = rehearsal.say("", now, [sample_id(place)])
            lines.append(Line(now, "user", f"[{counted([sample_id(place)], form.language)}]", exchange.reply))
        elif step.startswith(AS_STAFF):
            lines.append(_as_staff(rehearsal, QueryDict(step.removeprefix(AS_STAFF)), now))
        else:
            exchange = rehearsal.say(step, now)
            lines.append(Line(now, "user", exchange.text, exchange.reply))
    ticket = rehearsal.ticket
    played = {
        "welcome": welcome(form),
        "lines": lines,
        "buttons": rehearsal.buttons,
        "a_photo": A_PHOTO if file_fields(form) else "",
        "card": card(form, ticket, for_staff=True),
    }
    if ticket and ticket.in_force:
        played["stages"], played["stage"] = form.all_stages if ticket.kept is None else (), ticket.stage
        played["staff_fields"] = [(field, ticket.stored.get(field.key, "")) for field in form.fields if field.staff]
        if form.limits:
            same = {
                key: value
                for key, value in ticket.valid_values(form).items()
                if form.by_key[key].asked and not ids_in(value)
            }
            played["same_again"] = Speech(form).statement(same, Speech(form).request())
    return played


def respond(request: HttpRequest, editor: Editor) -> HttpResponse:
    steps = request.POST.getlist("preview")
    if len(steps) > MAX_STEPS or sum(map(len, steps)) > MAX_MESSAGE:
        cause = _("The preview holds %(steps)d messages and %(most)d characters in all. Start it over to go on.")
        text = cause % {"steps": MAX_STEPS, "most": MAX_MESSAGE}
        return HttpResponse(text, "text/plain; charset=utf-8", status=413)
    form, mistakes = editor.draft()
    context: dict[str, Any] = {"editor": editor, "mistakes": mistakes}
    if form:
        prepare_for(form, editor.lists)
        context |= _played(form, editor.denylist, steps)
        context["advice"] = [(advice.message, editor.input_of(advice.field)) for advice in advise(form)]
    return render(request, "editor/_rehearsal.html", context)
