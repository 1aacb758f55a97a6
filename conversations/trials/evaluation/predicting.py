"""Plays an evaluation's texts through a live turn's pipeline."""

import datetime as dt
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from conversations.engine import Outcome, Ticket, merge
from conversations.trials.evaluation.folder import Dialogue, SingleValue
from conversations.trials.rehearsal import Rehearsal
from conversations.turns import screening
from conversations.turns.pipeline import take_turn
from slots.denylist import Denylist
from slots.spec import FieldSpec, FormSpec
from understanding import meaning
from understanding.changes import Change, Context, Reading
from understanding.model import Settings, consult

History = list[tuple[str, str]]  # each of the user's messages, with the reply to it


def _merge_only(form: FormSpec, ticket: Ticket, changes: Iterable[Change], now: dt.datetime, *_: object) -> Outcome:
    """Stands in for `decide`: the data's own bot asks the questions, and its dialogue goes on after a yes."""
    return Outcome(merge(form, ticket, changes, now), (), None)


@dataclass
class Predictor:
    """It never sees a label. With `model`, it counts the calls, and those that fell back to the offline reading."""

    denylist: Denylist
    model: Settings | None = None
    calls: int = 0
    fallbacks: int = 0

    def states(self, dialogue: Dialogue) -> Iterator[dict[str, str]]:
        """The values after each turn. The data's question stands in for ours, and our own values are the state."""
        form, now, ticket = dialogue.form, dialogue.now, Ticket(dialogue.id)
        history: History = []
        said = ""
        for turn in dialogue.turns:
            bot = screening.screen(form, self.denylist, turn.bot, now).text
            history += [(said, bot)] if said else []
            said, ticket = self._play(form, ticket, turn.user, Context(now, asked=turn.asked, bot_said=bot), history)
            yield ticket.values(form)

    def value(self, case: SingleValue) -> str | None:
        """The text, read as the answer to a question for its type."""
        form = FormSpec("value", "-", (FieldSpec("value", "-", case.type),), case.language)
        _, ticket = self._play(form, Ticket("value"), case.text, Context(case.now, asked=("value",)), [])
        return ticket.answer("value").value

    def _play(self, form: FormSpec, ticket: Ticket, text: str, given: Context, history: History) -> tuple[str, Ticket]:
        """The screened text, and the ticket after it."""

        def read(form: FormSpec, text: str, context: Context) -> Reading:
            return self._read(form, text, replace(context, asked=given.asked, bot_said=given.bot_said), history)

        scene = replace(Rehearsal(form, self.denylist, ticket, read=read).scene(given.now), decide=_merge_only)
        screened = screening.screen(form, self.denylist, text, given.now)
        return screened.text, take_turn(scene, screened.text, screened.withheld).in_hand or ticket

    def _read(self, form: FormSpec, text: str, context: Context, history: History) -> Reading:
        reading = meaning.read(form, text, context)
        if self.model is None or reading.sure:
            return reading
        consultation = consult(self.model, form, text, context, reading, lambda: history[-3:])
        self.calls += 1
        self.fallbacks += consultation.failure is not None
        return consultation.reading
