"""Plays an evaluation's texts through the redaction, the reader and the merge of a live turn."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from conversations.engine import Ticket, context_of, merge
from conversations.trials.evaluation.folder import Dialogue, SingleValue
from slots.denylist import Denylist
from slots.spec import NUMERIC, FieldSpec, FormSpec
from slots.text import clean
from slots.values import find_values, parse_value
from understanding.changes import Context, Reading, Set
from understanding.model import Settings, consult
from understanding.offline import read


@dataclass
class Predictor:
    """It never sees a label. With `model`, it counts the calls, and those that fell back to the offline reading."""

    denylist: Denylist
    model: Settings | None = None
    calls: int = 0
    fallbacks: int = 0

    def states(self, dialogue: Dialogue) -> Iterator[dict[str, str]]:
        """The values after each turn. The data's question stands in for ours, and our own values are the state."""
        form, ticket = dialogue.form, Ticket(dialogue.id)
        history: list[tuple[str, str]] = []
        said = ""
        for turn in dialogue.turns:
            bot = self._redacted(turn.bot, form)
            history += [(said, bot)] if said else []
            said = self._redacted(turn.user, form)
            context = replace(context_of(form, ticket, dialogue.now), asked=turn.asked, bot_said=bot)
            ticket = merge(form, ticket, self._read(form, said, context, history).changes, dialogue.now)
            yield ticket.values(form)

    def value(self, case: SingleValue) -> str | None:
        """The text read as the answer to a question for its type, or else the one such value that it contains."""
        field = FieldSpec("value", "-", case.type)
        form = FormSpec("value", "-", (field,), case.language)
        text = self._redacted(case.text, form)
        reading = self._read(form, text, Context(case.now, asked=(field.key,)), [])
        if answer := next((change.value for change in reading.changes if isinstance(change, Set)), None):
            return answer
        if whole := parse_value(field, text, case.now):
            return whole
        kinds = ("number", "money") if case.type in NUMERIC else (case.type.value, "datetime")
        found = [each for each in find_values(text, case.now) if each.valid and each.kind in kinds]
        return parse_value(field, found[0].value, case.now) if len(found) == 1 else None

    def _redacted(self, text: str, form: FormSpec) -> str:
        return self.denylist.redact(clean(text), form).text

    def _read(self, form: FormSpec, text: str, context: Context, history: list[tuple[str, str]]) -> Reading:
        offline = read(form, text, context)
        if self.model is None or offline.sure:
            return offline
        consultation = consult(self.model, form, text, context, offline, lambda: history[-3:])
        self.calls += 1
        self.fallbacks += consultation.failure is not None
        return consultation.reading
