"""The model's part in a live turn."""

import logging
import time
from dataclasses import dataclass

from django.db import DatabaseError

from conversations.turns.assist import records, setting
from slots.catalog import LiveForm
from understanding.changes import Context, Reading
from understanding.model import Cause, Consultation, Recent, Settings, consult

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
    outage = _outages.get(settings)
    if outage and outage.failures >= FAILURES_BEFORE_REST and time.monotonic() - outage.last < REST:
        result, called = Consultation(offline, failure=outage.cause), False
    else:
        result, called = _consult(settings, form, text, context, offline, recent), True
    try:
        records.record(form.id, result, called=called)
    except DatabaseError as error:
        logger.warning("The model's usage was not recorded: %s", type(error).__name__)
    return result.reading


def _consult(
    settings: Settings, form: LiveForm, text: str, context: Context, offline: Reading, recent: Recent
) -> Consultation:
    try:
        result = consult(settings, form.spec, text, context, offline, recent)
    except Exception as error:  # no answer of a model may stop a turn; the error's text could quote the user
        logger.error("The model's answer could not be checked: %s", type(error).__name__)
        return Consultation(offline, failure=Cause.UNREADABLE)
    outage = _outages.pop(settings, None)
    if result.failure and result.failure not in _OF_ONE_MESSAGE:
        _outages[settings] = _Outage(outage.failures + 1 if outage else 1, time.monotonic(), result.failure)
        logger.warning("The model failed (%s), so the turn was read offline.", result.failure)
    return result
