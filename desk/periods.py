"""Runs of whole days, in the server's time zone."""

import calendar
import datetime as dt
from dataclasses import dataclass

from django.db.models import Min, Q
from django.utils import timezone

from conversations.models import TicketRecord

YEARS = range(1970, 3000)


def midnight(day: dt.date) -> dt.datetime:
    return timezone.make_aware(dt.datetime.combine(day, dt.time.min))


@dataclass(frozen=True)
class Period:
    first: dt.date
    days: int

    @property
    def last(self) -> dt.date:
        return self.first + dt.timedelta(self.days - 1)

    @property
    def start(self) -> dt.datetime:
        return midnight(self.first)

    def holds(self, column: str) -> Q:
        return Q(**{f"{column}__gte": self.start, f"{column}__lt": midnight(self.last + dt.timedelta(1))})


def last_days(days: int) -> Period:
    """Today included."""
    return Period(timezone.localdate() - dt.timedelta(days - 1), days)


def month_of(day: dt.date) -> Period:
    return Period(day.replace(day=1), calendar.monthrange(day.year, day.month)[1])


def months_of(form_id: int) -> list[Period]:
    """This month, and each before it back to the form's first ticket."""
    first = TicketRecord.objects.filter(form=form_id).aggregate(first=Min("pk"))["first"]  # read from an index alone
    oldest = TicketRecord.objects.filter(pk=first).values_list("created_at", flat=True).first()
    months = [month_of(timezone.localdate())]
    while oldest and oldest < months[-1].start:
        months.append(month_of(months[-1].first - dt.timedelta(1)))
    return months
