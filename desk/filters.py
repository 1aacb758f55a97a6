"""Which tickets a board shows. Its download takes the same ones."""

import datetime as dt
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from django import forms
from django.db.models import BooleanField, Case, Count, Q, QuerySet, TextField, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.models import TicketRecord
from desk import periods, search
from desk.procedures.episodes import withdrawals
from slots.catalog import LiveForm
from slots.spec import FormSpec
from slots.text import clean
from slots.vocabulary import State

DATES = {"opened": "created_at", "submitted": "submitted_at", "finished": "finished_at"}
DATE_NAMES = {"opened": _("Date opened"), "submitted": _("Date submitted"), "finished": _("Date finished")}
CHANGED = {"": _("Any time"), "1": _("Today"), "7": _("Last 7 days"), "30": _("Last 30 days")}


class Show(StrEnum):
    WORK = "work"  # submitted, or with staff
    UNFINISHED = "unfinished"  # chats that are still going on, or that their users gave up
    ALL = "all"


class Dates(forms.Form):
    month = forms.DateField(label=_("Month"), required=False, input_formats=["%Y-%m"])
    first = forms.DateField(label=_("On or after"), required=False)
    last = forms.DateField(label=_("On or before"), required=False)

    def clean(self) -> dict[str, Any]:
        days = self.cleaned_data
        if any(day and day.year not in periods.YEARS for day in days.values()):
            raise forms.ValidationError(gettext("Give the year with four digits, such as 2026."))
        if days.get("first") and days.get("last") and days["first"] > days["last"]:
            raise forms.ValidationError(gettext("The first day is after the last day."))
        return days


@dataclass(frozen=True)
class Tally:
    """How many tickets are alike in all that the board's chips tell apart."""

    work: bool
    state: str
    stage: str
    count: int


class Filter:
    """Read from a page's address. A choice that does not exist counts as not made, but a bad date is an error."""

    def __init__(self, form: LiveForm, query: QueryDict, default: Show = Show.WORK) -> None:
        def choice(name: str, among: Any) -> str:
            return str(query[name]) if query.get(name) in list(among) else ""

        self.form, self.words = form, query.get("q", "")[: search.LONGEST]
        self.state, self.days, self.date = choice("state", State), choice("days", CHANGED), choice("date", DATES)
        self.stage = clean(str(query["stage"])) if "stage" in query else None  # empty: submitted, but in no stage
        self.chosen = choice("show", Show)
        # Whoever looks for a ticket or a state wants it wherever it is.
        self.show = Show(self.chosen or (Show.ALL if self.words.strip() or self.state else default))
        self.dates = Dates(query)

    @property
    def errors(self) -> list[str]:
        labels = {name: f"{field.label}: " for name, field in self.dates.fields.items()}
        return [f"{labels.get(name, '')}{each}" for name, errors in self.dates.errors.items() for each in errors]

    @property
    def dated(self) -> bool:
        return any(map(self.dates.data.get, Dates.base_fields))

    @property
    def narrowed(self) -> bool:
        return bool(self.words or self.state or self.days or self.stage is not None or self.dated)

    def found(self) -> QuerySet[TicketRecord]:
        """The tickets that fit the words and the dates, whichever chip is picked."""
        tickets = search.matching(self.form.spec, TicketRecord.objects.filter(form_id=self.form.id), self.words)
        if self.errors:
            return tickets.none()
        if self.days:
            tickets = tickets.filter(updated_at__gte=periods.last_days(int(self.days)).start)
        column, days = DATES[self.date or "opened"], self.dates.cleaned_data
        if days["month"]:
            tickets = tickets.filter(periods.month_of(days["month"]).holds(column))
        if days["first"]:
            tickets = tickets.filter(**{f"{column}__gte": periods.midnight(days["first"])})
        if days["last"]:
            tickets = tickets.filter(**{f"{column}__lt": periods.midnight(days["last"] + dt.timedelta(1))})
        return tickets

    def tallies(self) -> list[Tally]:
        alike = _with_work(self.form.spec, self.found()).order_by().values_list("work", "state", "stage")
        return [Tally(*row) for row in alike.annotate(Count("pk"))]

    def shows(self, tally: Tally) -> bool:
        return self.show is Show.ALL or tally.work == (self.show is Show.WORK)

    def tickets(self) -> QuerySet[TicketRecord]:
        tickets = self.found()
        if self.show is not Show.ALL:
            tickets = _with_work(self.form.spec, tickets).filter(work=self.show is Show.WORK)
        if self.state:
            tickets = tickets.filter(state=self.state)
        return tickets if self.stage is None else in_stage(tickets, self.stage)


def in_stage(tickets: QuerySet[TicketRecord], stage: str) -> QuerySet[TicketRecord]:
    """With an empty `stage`, those that are in none and have not failed."""
    return tickets.filter(stage=stage).exclude(state=State.FAILED)


def _with_work(form: FormSpec, tickets: QuerySet[TicketRecord]) -> QuerySet[Any]:
    work = Case(
        When(Q(submitted_at__isnull=False) | Q(state__in=[State.EXECUTING, State.DONE, State.HANDOFF]), then=True),
        When(~Q(state=State.FAILED) | Q(ending__in=withdrawals(form)), then=False),
        default=True,
        output_field=BooleanField(),
    )
    return tickets.alias(ending=Cast(KT("data__reason"), TextField())).annotate(work=work)
