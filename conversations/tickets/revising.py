"""What a new version of a form does to its tickets: said before it is saved, and done in the saving's transaction."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.engine import Actor, Outcome, Ticket
from conversations.engine.ticket import OPEN, Answer
from conversations.models import TicketRecord
from conversations.tickets.breaking import breakers
from conversations.tickets.storing import Origin, store_outcome
from slots.authoring.renames import Renames
from slots.bounds import fault_of
from slots.catalog import LiveForm
from slots.spec import FormSpec, options_in

_UNFINISHED = Q(finished_at=None)  # finished tickets keep the answers that they had, but for `_placing`
MOST_NAMED = 20  # tickets, in one message


def _tickets(form: LiveForm) -> QuerySet[TicketRecord]:
    return TicketRecord.objects.filter(form_id=form.id)


def _placing(form: FormSpec) -> set[str]:
    """The fields that say which place a ticket holds. Under a room's old name, its bookings would block nothing."""
    return {key for limit in form.limits for key in limit.same}


def _renamed(ticket: Ticket, old: FormSpec, new: FormSpec, renames: Renames, *, finished: bool = False) -> Ticket:
    following = _placing(new) if finished else renames.options.keys()

    def value(key: str, text: Any) -> Any:
        if key not in following or not text or not renames.options.get(key) or key not in new.by_key:
            return text
        return renames.value(old.by_key[key], new.by_key[key], text)

    def values(given: Any) -> Any:
        return given and {renames.keys.get(key, key): value(key, text) for key, text in given.items()}

    def answers(given: Mapping[str, Answer]) -> dict[str, Answer]:
        moved = {
            key: replace(each, value=value(key, each.value), held=value(key, each.held)) for key, each in given.items()
        }
        return moved | {renames.keys[key]: each for key, each in moved.items() if key in renames.keys}

    return replace(
        ticket,
        answers=answers(ticket.answers),
        kept=ticket.kept and answers(ticket.kept),
        steps=tuple(map(answers, ticket.steps)),
        offer=values(ticket.offer),
        read_back=values(ticket.read_back),
        submitted=values(ticket.submitted),
        stage=renames.stages.get(ticket.stage, ticket.stage),
        kept_stage=renames.stages.get(ticket.kept_stage, ticket.kept_stage),
    )


def follow(form: LiveForm, before: FormSpec | None, renames: Renames, author: str, **_sent: Any) -> None:
    """Gives the tickets the form's new names. Nobody is told, since nothing has changed for them."""
    if before is None or not renames:
        return
    every = renames.keys or _placing(form.spec) & renames.options.keys()
    concerned = Q() if every else _UNFINISHED | Q(stage__in=list(renames.stages))
    records = _tickets(form).filter(concerned).select_for_update(of=["self"]).select_related("conversation")
    for record in records.order_by("id"):  # which is the order of a waiting list
        after = _renamed(record.ticket, before, form.spec, renames, finished=record.finished_at is not None)
        store_outcome(form, record.conversation, record, Outcome(after, (), None), Origin(Actor.STAFF, "form", author))


def _on_answers(ticket: Ticket, old: FormSpec, new: FormSpec, renames: Renames, now: dt.datetime) -> Iterator[str]:
    after = _renamed(ticket, old, new, renames)
    for key, value in ticket.valid_values(old).items():
        was, field = old.by_key[key], new.by_key.get(renames.keys.get(key, key))
        if field is None:
            yield _("Their answer to “%s” stays in the table, but the bot no longer uses it.") % was.label
        elif (renamed := after.stored[field.key]) != value:
            for option in set(options_in(was, value)) & renames.options[key].keys():
                names = {"label": field.label, "old": option, "new": renames.options[key][option]}
                yield _("Their answer to “%(label)s” changes from “%(old)s” to “%(new)s”.") % names
        elif fault_of(field, renamed, now) and not fault_of(was, value, now):
            if ticket.state in OPEN:
                yield _("Their answer to “%s” no longer fits, and will be asked for again.") % field.label
            else:
                yield _("Their answer to “%s” no longer fits. It stays in the table as it is.") % field.label
    if ticket.state in OPEN:
        known = {*after.stored, *(field.key for field in ticket.missing(old))}
        for field in after.missing(new):
            if field.key not in known:
                yield _("They will also be asked for “%s”.") % field.label


def _on_places(form: LiveForm, new: FormSpec, renames: Renames) -> Iterator[tuple[str, int]]:
    """Of submitted tickets: those that break a new limit, and finished ones whose place gets a new name."""
    old, renamed = form.spec, _placing(new) & renames.options.keys()
    if not renamed and set(new.limits) <= set(old.limits):
        return
    moved = 0

    def followed() -> Iterator[tuple[int, Ticket]]:
        nonlocal moved
        rows = _tickets(form).order_by("id").values_list("conversation", "data", "finished_at")
        for user, data, finished_at in rows.iterator():
            ticket = Ticket.from_json(data)
            after = _renamed(ticket, old, new, renames, finished=finished_at is not None)
            moved += finished_at is not None and any(after.answer(key) != ticket.answer(key) for key in renamed)
            yield user, after

    for limit, numbers in breakers(new, followed()).items():
        if limit not in old.limits:
            message = _("They already break limit %(place)d, and stay as they are: %(numbers)s.")
            named = ", ".join(numbers[:MOST_NAMED]) + ("…" if len(numbers) > MOST_NAMED else "")
            yield message % {"place": new.limits.index(limit) + 1, "numbers": named}, len(numbers)
    if moved:
        yield _("They are finished, but take the option's new name too, since a limit counts by it."), moved


def effects(form: LiveForm, new: FormSpec, renames: Renames) -> list[tuple[int, str]]:
    """How many tickets saving `new` would affect, and how. Empty if it affects none."""
    old, now = form.spec, timezone.localtime()
    found: Counter[str] = Counter()
    if old.fields != new.fields:
        for data in _tickets(form).filter(_UNFINISHED).values_list("data", flat=True).iterator():
            found.update(_on_answers(Ticket.from_json(data), old, new, renames, now))
    found.update(dict(_on_places(form, new, renames)))
    changed = [stage.name for stage in old.stages if stage.name in renames.stages or not new.stage(stage.name)]
    for name, count in _tickets(form).filter(stage__in=changed).values_list("stage").annotate(Count("pk")):
        if name in renames.stages:
            found[_("Their stage “%(old)s” is now called “%(new)s”.") % {"old": name, "new": renames.stages[name]}] = (
                count
            )
        else:
            found[_("They stay in the removed stage “%s” until staff move them.") % name] = count
    return [(count, effect) for effect, count in found.most_common()]
