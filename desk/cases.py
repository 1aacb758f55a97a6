"""Saved conversations, played again after each change to their form."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.engine import Actor, EventKind, commands
from conversations.engine.wording import shown
from conversations.files.serving import with_files
from conversations.models import JournalEntry, Turn
from conversations.trials.rehearsal import Exchange, Rehearsal, is_miss
from desk.models import Case, CaseRun
from slots import catalog
from slots.catalog import LiveForm
from slots.platform.database import writing
from slots.platform.refusals import Refused
from slots.privacy import store
from slots.spec import FormSpec
from slots.vocabulary import State
from understanding import meaning
from understanding.changes import Change, Clear, Invalid, Question, Set

MOST_TURNS = 200
MOST_CASES = 1000
Step = dict[str, Any]


@dataclass(frozen=True)
class Result:
    exchanges: list[Exchange]
    values: Mapping[str, str]
    problems: list[str]  # none if the case passes


def of_form(form_id: int) -> QuerySet[Case]:
    return Case.objects.filter(conversation__form_id=form_id)


def steps_until(last: Turn) -> list[Step]:
    """The ticket's messages up to `last`, with what staff did between them.

    A step has `at` and one of: `text`, with any `files`; `field` and `value`; `moved`, a pair of states.
    """
    earlier = Turn.objects.filter(conversation_id=last.conversation_id, ticket_id=last.ticket_id, pk__lte=last.pk)
    turns = list(earlier.filter(speaker=Turn.Speaker.USER).defer("answer").order_by("pk")[: MOST_TURNS + 1])
    if len(turns) > MOST_TURNS:
        raise Refused(_("A test case can hold at most %d messages.") % MOST_TURNS)
    entries = JournalEntry.objects.filter(ticket=last.ticket_id or 0, actor=Actor.STAFF, at__lt=last.received_at)
    timed: list[tuple[dt.datetime, Step]] = [
        (turn.received_at, {"at": turn.sent_at.isoformat(), "text": turn.text} | ({"files": files} if files else {}))
        for turn, files in with_files(turns)
    ]
    for entry in entries.order_by("pk"):
        if entry.kind in (EventKind.SET, EventKind.CLEARED):
            timed.append((entry.at, {"at": entry.at.isoformat(), "field": entry.field, "value": entry.new}))
        elif entry.kind == EventKind.MOVED and State.HANDOFF in (entry.old, entry.new):
            timed.append((entry.at, {"at": entry.at.isoformat(), "moved": [entry.old, entry.new]}))
    return [step for _at, step in sorted(timed, key=lambda pair: pair[0])]


def _by_staff(step: Step) -> Change:
    if "field" in step:
        return Clear(step["field"]) if step["value"] is None else Set(step["field"], step["value"])
    moves = {State.HANDOFF: commands.HandOver(), State.DONE: commands.Finish(), State.FAILED: commands.Fail()}
    return moves.get(step["moved"][1], commands.HandBack())


def play(form: FormSpec, case: Case) -> Result:
    """Plays the case without a language model, with the clock as it was."""
    rehearsal = Rehearsal(form, store.current(), read=meaning.read)
    for step in case.steps:
        now = timezone.localtime(dt.datetime.fromisoformat(step["at"]))
        if "text" in step:
            rehearsal.say(step["text"], now, step.get("files", ()))
        elif rehearsal.ticket:
            rehearsal.apply([_by_staff(step)], now, Actor.STAFF)
    last, problems = list(rehearsal.exchanges[-1].changes), []
    values = rehearsal.ticket.values(form) if rehearsal.ticket else {}
    if case.answered and not any(isinstance(change, Question) and change.faq is not None for change in last):
        problems.append(_("No FAQ answers the last message."))
    elif is_miss(last) or any(isinstance(change, Invalid) for change in last):
        problems.append(_("The last message is not understood."))
    for field in form.fields:
        wanted, got = case.expected.get(field.key), values.get(field.key)
        if wanted is not None and got != wanted:
            parts = {"label": field.label, "wanted": shown(form.language, field, wanted)}
            if got is None:
                problems.append(_("%(label)s should be “%(wanted)s”, but is empty.") % parts)
            else:
                parts["got"] = shown(form.language, field, got)
                problems.append(_("%(label)s should be “%(wanted)s”, but is “%(got)s”.") % parts)
    return Result(rehearsal.exchanges, values, problems)


def save(form: LiveForm, last: Turn, author: str, expected: Mapping[str, str] = {}, *, answered: bool = False) -> Case:
    """Saves the conversation up to `last`. It expects the values that the ticket then had, and `expected` over them."""
    values = {**(last.answer or {}).get("values", {}), **expected}
    details = {"steps": steps_until(last), "expected": values, "answered": answered, "author": author, "version": 0}
    with writing():
        require_room(form, last)
        return Case.objects.update_or_create(turn=last, conversation_id=last.conversation_id, defaults=details)[0]


def require_room(form: LiveForm, last: Turn) -> None:
    if of_form(form.id).exclude(turn=last).count() >= MOST_CASES:
        raise Refused(_("A form can have at most %d test cases. Delete some first.") % MOST_CASES)


def check(form: LiveForm, case: Case) -> bool:
    """Plays the case and stores whether it passed, unless it was changed or played on a newer form meanwhile."""
    passed = not play(form.spec, case).problems
    with writing():
        now = Case.objects.select_for_update().filter(pk=case.pk, version__lte=form.version).first()
        if now and (now.expected, now.answered) == (case.expected, case.answered):
            Case.objects.filter(pk=case.pk).update(passed=passed, version=form.version)
    return passed


def run(form_id: int) -> None:
    """Plays each case that has not met this version of the form, and notes the pass rate if that is news."""
    form = catalog.by_id(form_id)
    if form is None:
        return
    for case in of_form(form_id).filter(version__lt=form.version):
        check(form, case)
    with writing():
        counts = of_form(form_id).aggregate(
            total=Count("pk"), good=Count("pk", Q(passed=True)), due=Count("pk", ~Q(version=form.version))
        )
        result = {"version": form.version, "passed": counts["good"], "total": counts["total"]}
        before = CaseRun.objects.filter(form_id=form_id).order_by("pk").values(*result).last()
        if counts["total"] and not counts["due"] and before != result:
            CaseRun.objects.create(form_id=form_id, **result)
