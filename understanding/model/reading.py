"""One message through the model, and back to the offline reading on any failure."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass, field

from slots.spec import FieldSpec, FieldType, FormSpec
from understanding.changes import Context, Reading, Set, Unclear
from understanding.model import prompt
from understanding.model.client import Cause, ModelError, Tokens, ask
from understanding.model.evidence import supported
from understanding.model.leading import led, trusted
from understanding.model.merging import merged, with_doubts
from understanding.model.proposals import proposals_in
from understanding.model.servers import Role, Settings

Recent = Callable[[], list[tuple[str, str]]]  # the last few turns, redacted, each as (user, bot)


@dataclass(frozen=True)
class Consultation:
    reading: Reading
    tokens: Tokens = field(default_factory=Tokens)
    failure: Cause | None = None  # with a failure, `reading` is the offline one
    taken: int = 0  # proposals that added to the offline reading
    dropped: int = 0  # proposals that the message did not support


def consult(
    settings: Settings, form: FormSpec, text: str, context: Context, offline: Reading, recent: Recent
) -> Consultation:
    """Asks the model about a redacted message. It returns by the deadline, and a failure is an ordinary result."""
    role = settings.role
    try:
        answer = ask(settings, prompt.messages(form, text, context, recent(), role), prompt.schema(form, role))
    except ModelError as error:
        return Consultation(offline, error.tokens, error.cause)
    if (proposals := proposals_in(answer.text)) is None:
        return Consultation(offline, answer.tokens, Cause.UNREADABLE)
    check = trusted if role is Role.LEAD else supported
    checked = [(proposal, check(proposal, form, text, context)) for proposal in proposals]
    proposed = [change for _, change in checked if change]
    if role is Role.LEAD:
        changes = led(offline.changes, proposed, {each.field for each, change in checked if not change}, context)
    else:
        changes = merged(form, text, offline.changes, proposed)
    changes = with_doubts(offline.changes, changes)
    taken = sum(change not in (*offline.changes, Unclear()) for change in changes)
    reading = offline if tuple(changes) == offline.changes else Reading(tuple(changes), sure=offline.sure)
    return Consultation(reading, answer.tokens, None, taken, len(proposals) - len(proposed))


def read_with_model(
    settings: Settings, form_spec: FormSpec, text: str, context: Context, offline: Reading, recent: Recent
) -> Reading:
    """The reading of a live turn with this model, with nothing recorded."""
    return offline if offline.sure else consult(settings, form_spec, text, context, offline, recent).reading


def try_out(settings: Settings, now: dt.datetime) -> bool:
    """Whether the model reads one easy, made-up message correctly. Raises `ModelError` if it gives no usable answer."""
    form = FormSpec("trial", "Table booking", (FieldSpec("guests", "Guests", FieldType.INTEGER),), "en")
    result = consult(settings, form, "There will be 4 guests.", Context(now), Reading((), sure=False), list)
    if result.failure:
        raise ModelError(result.failure)
    return result.reading.changes == (Set("guests", "4"),)
