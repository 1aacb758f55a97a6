"""The model's part in a live turn, and in choosing the form for one."""

import datetime as dt
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db import DatabaseError

from conversations.turns.assist import records, setting
from slots.catalog import LiveForm
from slots.privacy import store
from understanding import meaning
from understanding.changes import Context, Reading
from understanding.model import Cause, Consultation, ModelError, Recent, Role, Settings, consult
from understanding.model.routing import choose_forms

logger = logging.getLogger(__name__)

# A server that keeps failing is left alone for a while, so that not every user waits out the deadline.
FAILURES_BEFORE_REST, REST = 3, 30.0
_OF_ONE_MESSAGE = (Cause.REFUSED, Cause.UNREADABLE, Cause.BAD_REQUEST)


@dataclass(frozen=True)
class _Outage:
    failures: int
    last: float
    cause: Cause


_outages: dict[Settings, _Outage] = {}


def refine(form: LiveForm, text: str, context: Context, offline: Reading, recent: Recent) -> Reading:
    if (settings := setting.current()) is None:
        return offline
    return _counted(settings, form.id, offline, lambda: consult(settings, form.spec, text, context, offline, recent))


def likely_forms(forms: Sequence[LiveForm], text: str, now: dt.datetime) -> list[LiveForm]:
    """The forms that a message, not yet redacted, may be for. A model that leads is asked unless one is plain."""
    specs = [form.spec for form in forms]
    likely, settings = meaning.route(specs, text, now), setting.current()
    if settings and settings.role is Role.LEAD and text and len(forms) > 1 and len(likely) != 1:

        def choose() -> Consultation:
            chosen, tokens = choose_forms(settings, specs, meaning.widened(store.current()).redact(text).text)
            likely[:] = chosen
            return Consultation(Reading(()), tokens)

        _counted(settings, forms[specs.index(likely[0]) if likely else 0].id, Reading(()), choose)
    return [forms[specs.index(spec)] for spec in likely]


def _counted(settings: Settings, form_id: int, offline: Reading, call: Callable[[], Consultation]) -> Reading:
    outage = _outages.get(settings)
    if outage and outage.failures >= FAILURES_BEFORE_REST and time.monotonic() - outage.last < REST:
        result, called = Consultation(offline, failure=outage.cause), False
    else:
        result, called = _watched(settings, offline, call), True
    try:
        records.record(form_id, result, called=called)
    except DatabaseError as error:
        logger.warning("The model's usage was not recorded: %s", type(error).__name__)
    return result.reading


def _watched(settings: Settings, offline: Reading, call: Callable[[], Consultation]) -> Consultation:
    try:
        result = call()
    except ModelError as error:
        result = Consultation(offline, error.tokens, error.cause)
    except Exception as error:  # no answer of a model may stop a turn; the error's text could quote the user
        logger.error("The model's answer could not be checked: %s", type(error).__name__)
        return Consultation(offline, failure=Cause.UNREADABLE)
    outage = _outages.pop(settings, None)
    if result.failure and result.failure not in _OF_ONE_MESSAGE:
        _outages[settings] = _Outage(outage.failures + 1 if outage else 1, time.monotonic(), result.failure)
        logger.warning("The model failed (%s), so the turn was read offline.", result.failure)
    return result
