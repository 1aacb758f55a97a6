"""Waking a table's writer: soon after the first change, and then at a steady pace however many follow."""

import logging
import threading
import time
from typing import Any

from celery import current_app

from slots.catalog import LiveForm
from slots.platform.database import after_commit

logger = logging.getLogger(__name__)
TASK = "conversations.tables.tasks.write_table"
PACE = 0.5  # seconds between saves. With the save itself, a row shows a turn within 1 s.
DELAY = 0.03  # lets the turn's reply leave first

_lock = threading.Lock()
_due: dict[int, float] = {}  # by form: when the last task was, or will be, sent


def on_change(form: LiveForm, **_: Any) -> None:
    after_commit(lambda: wake(form.id))


def wake(form_id: int) -> None:
    now = time.monotonic()
    with _lock:
        last = _due.get(form_id, -PACE)
        if last > now:
            return
        due = _due[form_id] = max(now + DELAY, last + PACE)
    timer = threading.Timer(due - now, _send, [form_id])
    timer.daemon = True
    timer.start()


def _send(form_id: int) -> None:
    try:
        current_app.send_task(TASK, [form_id], expires=10, ignore_result=True)
    except Exception as error:  # the broker is down; the sweep will find the rows that are behind
        logger.warning("Could not wake a table's writer: %s", type(error).__name__)
