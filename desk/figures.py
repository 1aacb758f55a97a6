"""How a form is doing, counted in the database from the tickets opened in a period."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.engine import Actor, EventKind
from conversations.engine.ticket import OPEN
from conversations.models import JournalEntry, TicketRecord, Turn
from desk.periods import Period
from slots.catalog import LiveForm
from slots.vocabulary import State

IDLE = dt.timedelta(minutes=30)  # after which an open ticket counts as left
MOST_QUESTIONS = 12  # the last bar takes all above
MOST_COLUMNS = 31


def percent(part: float, whole: float) -> int:
    return round(100 * part / whole) if whole else 0


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    width: int  # in percent of the longest


@dataclass(frozen=True)
class Span:
    """The tickets opened on one day, or on a few."""

    first: dt.date
    total: int
    done: int
    handed_over: int

    @property
    def completion(self) -> int:
        return percent(self.done, self.total)

    @property
    def handoff(self) -> int:
        return percent(self.handed_over, self.total)


@dataclass(frozen=True)
class Figures:
    whole: Span
    spans: list[Span]
    mean_questions: float | None
    questions: list[Bar]
    left_at: list[Bar]
    repeated: list[Bar]


def _bars(counts: list[tuple[str, int]]) -> list[Bar]:
    longest = max((count for _label, count in counts), default=0)
    return [Bar(label, count, percent(count, longest)) for label, count in counts] if longest else []


def _spans(tickets: QuerySet[TicketRecord], period: Period) -> list[Span]:
    moves = JournalEntry.objects.filter(ticket__in=tickets, kind=EventKind.MOVED, new=State.HANDOFF)
    handed, start, step = set(moves.values_list("ticket", flat=True)), period.start, -(-period.days // MOST_COLUMNS)
    counts = [[0, 0, 0] for _day in range(0, period.days, step)]
    for pk, opened, state in tickets.values_list("pk", "created_at", "state"):
        column = counts[min((opened - start).days // step, len(counts) - 1)]
        column[0] += 1
        column[1] += state == State.DONE
        column[2] += pk in handed
    return [Span(start.date() + dt.timedelta(place * step), *column) for place, column in enumerate(counts)]


def _left_at(form: LiveForm, tickets: QuerySet[TicketRecord]) -> list[Bar]:
    """The last question of each ticket that went quiet, or that its user cancelled while the bot was leading."""
    cancels = JournalEntry.objects.filter(kind=EventKind.MOVED, actor=Actor.USER, old__in=OPEN, new=State.FAILED)
    last = Turn.objects.filter(ticket=OuterRef("pk")).exclude(asking="").order_by("-pk").values("asking")[:1]
    quiet = Q(state__in=OPEN, updated_at__lt=timezone.now() - IDLE)
    left = tickets.annotate(
        last=Subquery(last), cancelled=Subquery(cancels.filter(ticket=OuterRef("pk")).values("old")[:1])
    )
    left = left.filter(quiet | Q(state=State.FAILED, cancelled__isnull=False))
    counts = Counter(
        None if State.CONFIRMING in (state, cancelled) else key or ""
        for state, cancelled, key in left.values_list("state", "cancelled", "last")
    )
    places = [(field.label, counts[field.key]) for field in form.spec.fields if field.asked]
    return _bars([*places, (_("The read-back"), counts[None])])


def of_form(form: LiveForm, tickets: QuerySet[TicketRecord], period: Period) -> Figures:
    """`tickets` are those opened in the period."""
    spans = _spans(tickets, period)
    whole = Span(spans[0].first, *(sum(getattr(s, name) for s in spans) for name in ("total", "done", "handed_over")))
    asked = Turn.objects.filter(ticket__in=tickets).exclude(asking="")
    again = dict(asked.values_list("asking").annotate(again=Count("pk") - Count("ticket", distinct=True)))
    lengths = list(
        asked.filter(ticket__state=State.DONE).values("ticket").annotate(n=Count("pk")).values_list("n", flat=True)
    )
    spread = Counter(min(length, MOST_QUESTIONS) for length in lengths) + Counter({0: whole.done - len(lengths)})
    return Figures(
        whole,
        spans,
        sum(lengths) / whole.done if whole.done else None,
        _bars([(f"{n}+" if n == MOST_QUESTIONS else str(n), spread[n]) for n in range(max(spread, default=0) + 1)]),
        _left_at(form, tickets),
        _bars([(field.label, again.get(field.key, 0)) for field in form.spec.fields if field.asked]),
    )
