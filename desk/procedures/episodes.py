"""Closed tickets, read together with their steps."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Concat, Left

from conversations.engine import Ticket
from conversations.engine.ticket import CLOSED
from conversations.engine.wording import phrase, shown
from conversations.models import TicketRecord
from desk.timeline import state_name
from memory.episodes.likeness import ENOUGH, Search
from memory.episodes.models import Episode, Step
from slots import catalog
from slots.catalog import LiveForm
from slots.spec import FieldType, FormSpec
from slots.vocabulary import State

LATEST = 20_000  # episodes that a search or a report reads
SHOWN = 5
_SHORTLIST = 20
_BESIDE_THE_BEST = 0.6  # a case far behind the best one only distracts
_SEARCHED = 1000  # characters of an episode's values
_WITH_STEPS, _OTHER_FORM = 1.5, 0.8  # a case that says what was done is worth more than a closer one that does not


@dataclass(frozen=True)
class Case:
    record: TicketRecord
    form: FormSpec
    ticket: Ticket
    steps: list[str]

    @property
    def result(self) -> str:
        return state_name(self.record.state)

    @property
    def context(self) -> list[str]:
        values = self.ticket.stored
        told = (field for field in self.form.fields if field.type not in (FieldType.PHONE, FieldType.EMAIL))
        return [
            f"{field.label}: {shown(self.form.language, field, values[field.key])}"
            if field.type is FieldType.BOOLEAN
            else shown(self.form.language, field, values[field.key])
            for field in told
            if field.key in values and not field.sources
        ]


def closed(form_ids: Collection[int]) -> QuerySet[TicketRecord]:
    return TicketRecord.objects.filter(form__in=form_ids, state__in=CLOSED).order_by("-pk")


def withdrawals(form: FormSpec) -> set[str]:
    """The reasons of tickets that the user gave up. Those are no failure of a step or a procedure."""
    return {phrase(form.language, name) for name in ("reason_cancelled", "reason_restarted")}


def cases(records: QuerySet[TicketRecord]) -> list[Case]:
    found = list(records.defer("search"))
    forms = {form_id: catalog.required(form_id).spec for form_id in {record.form_id for record in found}}
    steps: dict[int, list[str]] = {record.pk: [] for record in found}
    for episode, text in Step.objects.filter(episode__in=list(steps)).values_list("episode", "text"):
        steps[episode].append(text)
    return [Case(record, forms[record.form_id], record.ticket, steps[record.pk]) for record in found]


def similar(form: LiveForm, record: TicketRecord, form_ids: Collection[int]) -> list[Case]:
    """The episodes of these forms that are most like the ticket, the best first."""
    others = closed(form_ids).exclude(pk=record.pk)
    # Sorting the ids alone, which an index has, is far cheaper than sorting the rows.
    oldest = others.values_list("pk", flat=True)[LATEST - 1 : LATEST].first() or 0
    lines = Concat(Left("search", _SEARCHED), Value("\n"), output_field=TextField())
    texts = dict(others.filter(pk__gte=oldest).order_by().values_list("pk", lines))
    search = Search(form.spec, record.ticket.values(form.spec), texts)
    worked = set(Episode.objects.filter(form__in=form_ids).exclude(signature="").values_list("pk", flat=True))
    ranked = []
    shortlist = {*search.shortlist(_SHORTLIST), *search.shortlist(_SHORTLIST, worked)}
    for case in cases(TicketRecord.objects.filter(pk__in=shortlist)):
        likeness = search.likeness(case.form, case.ticket.stored) * (case.record.form_id == form.id or _OTHER_FORM)
        if likeness >= ENOUGH and (case.steps or not _withdrawn(case)):
            ranked.append((likeness * (_WITH_STEPS if case.steps else 1), case.record.pk, case))
    ranked.sort(key=lambda each: each[:2], reverse=True)
    return [case for worth, _pk, case in ranked[:SHOWN] if worth >= ranked[0][0] * _BESIDE_THE_BEST]


def _withdrawn(case: Case) -> bool:
    return case.ticket.state is State.FAILED and case.ticket.reason in withdrawals(case.form)
