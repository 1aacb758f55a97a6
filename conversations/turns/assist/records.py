"""Counts of calls, tokens and fallbacks."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import F, Sum
from django.utils import timezone

from conversations.turns.assist.models import FAILURES, DailyUsage
from slots.platform.database import writing
from understanding.model import Cause, Consultation

_COUNTS = ("calls", "prompt_tokens", "completion_tokens", "fallbacks", "taken", "dropped")


@dataclass(frozen=True)
class Usage:
    calls: int
    prompt_tokens: int
    completion_tokens: int
    fallbacks: int
    taken: int
    dropped: int
    last_failure: str  # a sentence in the active language, or empty

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


def record(form_id: int, result: Consultation, *, called: bool) -> None:
    counts = (
        called,
        result.tokens.prompt,
        result.tokens.completion,
        bool(result.failure),
        result.taken,
        result.dropped,
    )
    added = {name: F(name) + int(count) for name, count in zip(_COUNTS, counts, strict=True)}
    failure = {"last_failure": result.failure.value} if result.failure else {}
    with writing():
        row, _ = DailyUsage.objects.get_or_create(form_id=form_id, day=timezone.localdate())
        DailyUsage.objects.filter(pk=row.pk).update(**added, **failure)


def explained(failure: str) -> str:
    return str(FAILURES[Cause(failure)]) if failure else ""


def totals(form_ids: Iterable[int], days: int) -> Usage:
    rows = DailyUsage.objects.filter(form_id__in=list(form_ids), day__gt=timezone.localdate() - dt.timedelta(days))
    sums = rows.aggregate(*(Sum(name) for name in _COUNTS))
    failure = rows.exclude(last_failure="").values_list("last_failure", flat=True).first()
    return Usage(**{name: sums[f"{name}__sum"] or 0 for name in _COUNTS}, last_failure=explained(failure or ""))
