"""Whether a worker is alive: one has lately finished a task. The sweeps see to it that there always is one."""

import time
from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError

from conversations.background import leases

NAME = "pulse"
SILENCE = 20.0  # seconds after which the workers count as dead
_finished = _shared = -SILENCE


def beat() -> None:
    """With a broker the web server may be another process, so it is told through the database."""
    global _finished, _shared
    _finished = now = time.monotonic()
    if settings.CELERY_BROKER_URL and now - _shared > SILENCE / 4:
        _shared = now
        with suppress(DatabaseError):
            leases.take(NAME, "any worker", SILENCE)


def alive() -> bool:
    return time.monotonic() - _finished < SILENCE or leases.is_held(NAME)
