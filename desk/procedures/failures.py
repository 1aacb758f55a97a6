"""At which step, and in which contexts, a form's tickets fail."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache

from conversations.engine import Ticket
from conversations.engine.wording import shown
from desk.procedures.episodes import LATEST, closed, withdrawals
from memory.episodes.models import Step
from memory.episodes.procedures import chosen, context_fields
from slots.catalog import LiveForm
from slots.vocabulary import State

_ROWS, _EXAMPLES = 20, 3


@dataclass
class Tally:
    label: str = ""
    total: int = 0
    failed: list[str] = field(default_factory=list)  # the tickets' numbers, the newest first
    contexts: Counter[str] = field(default_factory=Counter)  # of those that failed

    def count(self, number: str, contexts: Iterable[str], *, failed: bool) -> None:
        self.total += 1
        if failed:
            self.failed.append(number)
            self.contexts.update(contexts)

    @property
    def percent(self) -> int:
        return round(100 * len(self.failed) / self.total) if self.total else 0

    @property
    def examples(self) -> list[str]:
        return self.failed[:_EXAMPLES]

    @property
    def commonest(self) -> list[tuple[str, int]]:
        return self.contexts.most_common(_EXAMPLES)


@dataclass(frozen=True)
class Report:
    whole: Tally
    withdrawn: int
    without_steps: Tally
    steps: list[Tally]  # a ticket fails at the last step that was recorded on it
    contexts: list[Tally]


def report(form: LiveForm, since: dt.datetime | None = None) -> Report:
    records = closed([form.id]).filter(**{"state_since__gte": since} if since else {})
    ids = list(records.values_list("pk", flat=True)[:LATEST])
    oldest = min(ids, default=0)
    rows = records.filter(pk__gte=oldest).values_list("pk", "number", "state", "data").iterator()
    taken = defaultdict(list)
    recorded = Step.objects.filter(episode__form=form.id, episode__gte=oldest)
    for episode, text in recorded.values_list("episode", "text").iterator():
        taken[episode].append(text)
    fields, given_up = context_fields(form.spec), withdrawals(form.spec)
    whole, without_steps = Tally(), Tally()
    steps: dict[str, Tally] = defaultdict(Tally)
    contexts: dict[str, Tally] = defaultdict(Tally)
    withdrawn = 0

    @cache
    def named(key: str, value: str) -> list[str]:
        each = form.spec.by_key[key]
        return [f"{each.label}: {shown(form.spec.language, each, one)}" for one in chosen(each, {key: value})]

    for pk, number, state, data in rows:
        failed = state == State.FAILED
        if failed and data.get("reason") in given_up:
            withdrawn += 1
            continue
        values = Ticket.stored_in(data)
        labels = [label for each in fields if each.key in values for label in named(each.key, values[each.key])]
        whole.count(number, (), failed=failed)
        for label in labels:
            contexts[label].count(number, (), failed=failed)
        for text in taken[pk]:
            steps[text].count(number, labels, failed=failed and text == taken[pk][-1])
        if not taken[pk]:
            without_steps.count(number, labels, failed=failed)
    return Report(whole, withdrawn, without_steps, _worst(steps, whole), _worst(contexts, whole))


def _worst(tallies: dict[str, Tally], whole: Tally) -> list[Tally]:
    """By the failures beyond the form's own rate, so that neither 1 of 1 nor a merely common value leads."""
    failing = [replace(tally, label=label) for label, tally in tallies.items() if tally.failed]
    return sorted(failing, key=lambda each: each.total * len(whole.failed) / whole.total - len(each.failed))[:_ROWS]
