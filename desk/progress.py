"""How submitted work moves: counts by calendar month, and the time that tickets spend in each stage."""

import datetime as dt
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Case, Count, Q, QuerySet, When
from django.utils import timezone

from conversations.engine import EventKind
from conversations.models import JournalEntry, TicketRecord
from desk import periods
from desk.figures import percent
from slots.catalog import LiveForm
from slots.vocabulary import State

MONTHS = 12


def _median(spans: Sequence[dt.timedelta]) -> dt.timedelta | None:
    return dt.timedelta(seconds=statistics.median(span.total_seconds() for span in spans)) if spans else None


@dataclass
class Month:
    first: dt.date
    opened: int = 0
    stages: Counter[str] = field(default_factory=Counter)  # where the month's submitted tickets are now
    spans: list[dt.timedelta] = field(default_factory=list)  # from submitted to finished, of those that it finished
    width: int = 0  # of its bar, in percent of the longest

    @property
    def submitted(self) -> int:
        return self.stages.total()

    @property
    def finished(self) -> int:
        return len(self.spans)

    @property
    def median(self) -> dt.timedelta | None:
        return _median(self.spans)


@dataclass
class StageFigures:
    name: str
    now: int = 0
    stays: list[dt.timedelta] = field(default_factory=list)  # those that have ended
    longest_wait: dt.timedelta | None = None  # of the unfinished tickets that are in it now
    width: int = 0

    @property
    def median(self) -> dt.timedelta | None:
        return _median(self.stays)


def by_month(form: LiveForm) -> list[Month]:
    """The last twelve months, the newest first. Each date counts in the month in which it falls."""
    shown = periods.months_of(form.id)[:MONTHS]
    months = [Month(each.first) for each in shown]

    def by(column: str, *more: str) -> QuerySet[TicketRecord, Any]:
        """The place in `months` of each ticket's date, with its other columns."""
        place = Case(*(When(each.holds(column), then=number) for number, each in enumerate(shown)))
        dated = TicketRecord.objects.filter(form=form.id).annotate(place=place).filter(place__isnull=False)
        return dated.values_list("place", *more)

    for place, count in by("created_at").annotate(Count("pk")):
        months[place].opened = count
    for place, stage, count in by("submitted_at", "stage").annotate(Count("pk")):
        months[place].stages[stage] = count
    if form.spec.all_stages:  # without them a ticket is finished as it is submitted
        for place, start, end in by("finished_at", "submitted_at", "finished_at").exclude(submitted_at=None):
            months[place].spans.append(max(end - start, dt.timedelta()))
    most = max(each.submitted for each in months)
    for each in months:
        each.width = percent(each.submitted, most)
    return months


def by_stage(form: LiveForm, tickets: QuerySet[TicketRecord]) -> list[StageFigures]:
    """The form's stages, then any removed ones that these tickets have been in. A stay ends at a move or a failure."""
    stages = {stage.name: StageFigures(stage.name) for stage in form.spec.all_stages}
    stays: defaultdict[str, list[dt.timedelta]] = defaultdict(list)
    entered: dict[int, tuple[str, dt.datetime]] = {}
    moves = JournalEntry.objects.filter(Q(kind=EventKind.STAGED) | Q(kind=EventKind.MOVED, new=State.FAILED))
    staged = moves.filter(ticket__in=tickets.exclude(submitted_at=None)).order_by("pk")
    for ticket, kind, old, new, at in staged.values_list("ticket", "kind", "old", "new", "at"):
        if ticket in entered:
            name, since = entered.pop(ticket)
            # The name at leaving is the newer one, if the stage was renamed meanwhile.
            stays[(old if kind == EventKind.STAGED else None) or name].append(at - since)
        if kind == EventKind.STAGED:
            entered[ticket] = new or "", at
    for name, spans in stays.items():
        stages.setdefault(name, StageFigures(name)).stays = spans
    now = timezone.now()
    for ticket, name, finished in tickets.exclude(stage="").values_list("pk", "stage", "finished_at"):
        stage = stages.setdefault(name, StageFigures(name))
        stage.now += 1
        if finished is None and ticket in entered:
            stage.longest_wait = max(now - entered[ticket][1], stage.longest_wait or dt.timedelta())
    most = max((stage.now for stage in stages.values()), default=0)
    for stage in stages.values():
        stage.width = percent(stage.now, most)
    return list(stages.values())
