"""Each item's total over the tickets that a board shows."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Count, TextField
from django.db.models.fields.json import KeyTextTransform, KeyTransform
from django.db.models.functions import Cast

from desk.filters import Filter
from slots.lines import lines_in, total
from slots.spec import FieldSpec, FieldType
from slots.vocabulary import State

MOST_SHOWN = 200  # the download has them all


@dataclass(frozen=True)
class Totals:
    field: FieldSpec
    lines: list[tuple[str, str, int]]  # an option, its total and the number of its tickets, the largest first
    more: int
    in_all: str  # of sums of money


def totals(wanted: Filter) -> list[Totals]:
    """Cancelled and rejected tickets are left out, unless the filter asks for just those."""
    form = wanted.form.spec
    fields = [field for field in form.fields if field.type is FieldType.ITEMS]
    if not fields:
        return []
    tickets = wanted.tickets().order_by()
    if wanted.state != State.FAILED:
        tickets = tickets.exclude(state=State.FAILED)
    if wanted.stage is None:
        tickets = tickets.exclude(stage__in=[stage.name for stage in form.stages if stage.frees])
    found = []
    for field in fields:
        value = KeyTextTransform("value", KeyTransform(field.key, KeyTransform("answers", "data")))
        sums: dict[str, Decimal] = defaultdict(Decimal)
        counts: Counter[str] = Counter()
        for cell, count in tickets.annotate(cell=Cast(value, TextField())).values_list("cell").annotate(Count("pk")):
            for option, number in lines_in(cell or "").items():
                sums[option] += Decimal(number) * count
                counts[option] += count
        lines = [
            (option, total([str(sums[option])]), counts[option]) for option in sorted(sums, key=lambda o: (-sums[o], o))
        ]
        in_all = total(map(str, sums.values())) if field.amounts else ""
        found.append(Totals(field, lines[:MOST_SHOWN], max(len(lines) - MOST_SHOWN, 0), in_all))
    return [each for each in found if each.lines]
