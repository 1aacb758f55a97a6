"""Jobs that run on a timer: each once a period across all workers, and first when a worker starts."""

import logging
import threading
import time
import uuid
from collections.abc import Callable

from celery import Task
from django.db import close_old_connections

from conversations.background import leases

logger = logging.getLogger(__name__)
TICK = 0.25
_periods: dict[Task, float] = {}


def every(seconds: float) -> Callable[[Task], Task]:
    """Decorates a Celery task without arguments, in an app's `tasks.py`."""

    def register(task: Task) -> Task:
        _periods[task] = seconds
        return task

    return register


def keep_time(stop: threading.Event, *, alone: bool) -> None:
    """Queues each job when it is due, until `stop`. A worker that is not `alone` first takes the period's lease."""
    due: dict[Task, float] = {}
    while True:
        for task, seconds in list(_periods.items()):
            if time.monotonic() < due.get(task, 0):
                continue
            due[task] = time.monotonic() + seconds
            try:
                if alone or leases.take(f"timer:{task.name}", uuid.uuid4().hex, seconds * 0.9):
                    task.apply_async(expires=max(seconds * 2, 10))
            except Exception as error:  # the broker or the database is down; the next period tries again
                logger.warning("Could not queue %s: %s", task.name, type(error).__name__)
                close_old_connections()
        if stop.wait(TICK):
            return
