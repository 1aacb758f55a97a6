"""Each item's total over the tickets that a board shows."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Case, Count, Q, QuerySet, TextField, Value, When
from django.db.models.fields.json import KT, KeyTextTransform, KeyTransform
from django.db.models.functions import Cast, Coalesce

from conversations.models import TicketRecord
from desk.filters import Filter, Show
from slots.lines import lines_in, total
from slots.spec import FieldSpec, FieldType, FormSpec
from slots.vocabulary import State

MOST_SHOWN = 200  # the download has them all
_SUBMITTED = (State.DONE, State.EXECUTING)


@dataclass(frozen=True)
class Totals:
    field: FieldSpec
    lines: list[tuple[str, str, int]]  # an option, its total and the number of its tickets, the largest first
    more: int
    in_all: str  # of sums of money
    in_force: bool  # only such tickets were counted


def _picks_others(wanted: Filter) -> bool:
    """Whether the filter asks just for tickets that are unfinished, with staff, cancelled or rejected."""
    stage = wanted.form.spec.stage(wanted.stage or "")
    return wanted.show is Show.UNFINISHED or wanted.state not in ("", *_SUBMITTED) or bool(stage and stage.frees)


def _in_force(form: FormSpec, tickets: QuerySet[TicketRecord]) -> QuerySet[TicketRecord]:
    """During a correction, the stage that counts is the one that the ticket had."""
    off = [stage.name for stage in form.stages if stage.frees]
    had = Coalesce(Cast(KT("data__kept_stage"), TextField()), Value(""), output_field=TextField())
    submitted = tickets.filter(Q(data__in_force=True) | Q(state__in=_SUBMITTED))
    return submitted.alias(had=had).exclude(Q(stage__in=off) | Q(had__in=off))


def _cell(field: FieldSpec, answers: str) -> Cast:
    return Cast(KeyTextTransform("value", KeyTransform(field.key, KeyTransform(answers, "data"))), TextField())


def totals(wanted: Filter) -> list[Totals]:
    """Of what is submitted and in force, as last confirmed. If the filter picks just others, of those as they stand."""
    form = wanted.form.spec
    fields = [field for field in form.fields if field.type is FieldType.ITEMS]
    if not fields:
        return []
    others, tickets = _picks_others(wanted), wanted.tickets().order_by()
    tickets = tickets if others else _in_force(form, tickets)
    found = []
    for field in fields:
        shown = _cell(field, "answers")
        value = shown if others else Case(When(data__has_key="kept", then=_cell(field, "kept")), default=shown)
        sums: dict[str, Decimal] = defaultdict(Decimal)
        counts: Counter[str] = Counter()
        for cell, count in tickets.annotate(cell=value).values_list("cell").annotate(Count("pk")):
            for option, number in lines_in(cell or "").items():
                sums[option] += Decimal(number) * count
                counts[option] += count
        lines = [
            (option, total([str(sums[option])]), counts[option]) for option in sorted(sums, key=lambda o: (-sums[o], o))
        ]
        in_all = total(map(str, sums.values())) if field.amounts else ""
        found.append(Totals(field, lines[:MOST_SHOWN], max(len(lines) - MOST_SHOWN, 0), in_all, not others))
    return [each for each in found if each.lines]
