"""How a procedure is doing."""

from dataclasses import dataclass
from functools import cached_property

from conversations.engine.wording import listing, shown
from desk.procedures.episodes import closed, withdrawals
from memory.episodes.models import Procedure
from slots.spec import FormSpec
from slots.vocabulary import State

RECENT_USES, TOO_MANY_FAILURES = 5, 2


@dataclass
class Standing:
    form: FormSpec
    procedure: Procedure

    @cached_property
    def recent(self) -> list[str]:
        """The results of the last tickets that followed this version."""
        uses = closed([self.procedure.form_id]).filter(episode__followed=self.procedure).order_by("-state_since")
        given_up = withdrawals(self.form)
        results = uses.values_list("state", "data__reason")[: RECENT_USES * 10]
        return [state for state, reason in results if str(reason) not in given_up][:RECENT_USES]

    @property
    def failures(self) -> int:
        return self.recent.count(State.FAILED)

    @property
    def failing(self) -> bool:
        return self.procedure.status == Procedure.Status.APPROVED and self.failures >= TOO_MANY_FAILURES

    @cached_property
    def lost(self) -> int:
        """How many of its supporting episodes have been forgotten."""
        return self.procedure.supported_by - self.procedure.support.count()

    @property
    def conditions(self) -> list[str]:
        lines = []
        for key, values in self.procedure.conditions.items():
            field = self.form.by_key.get(key)
            named = [shown(self.form.language, field, value) if field else value for value in values]
            lines.append(f"{field.label if field else key}: {listing(self.form.language, named)}")
        return lines
