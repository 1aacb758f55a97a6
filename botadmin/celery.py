"""The Celery app. The broker only wakes workers: the database holds the work, so losing a task loses nothing."""

import logging
import time
from concurrent.futures import Executor
from contextlib import suppress
from functools import cached_property
from typing import Any

from celery import Celery
from django.conf import settings
from kombu.exceptions import OperationalError

logger = logging.getLogger(__name__)
REST = 3.0  # seconds without the broker after it failed, so that not every message waits for its time-out


class App(Celery):
    """Queueing never fails. With the broker down, a worker runs the task itself, and others leave it to a sweep."""

    own_threads: Executor | None = None
    _broker_failed = -REST

    @cached_property
    def _shortcuts(self) -> dict[str, Any]:
        """They save much of a wake-up's cost. Workers declare the queue, and the embedded broker needs no pool."""
        producer = None if settings.CELERY_BROKER_URL else self.amqp.Producer(self.connection_for_write().channel())
        return {"declare": [], "argsrepr": "", "kwargsrepr": "", "producer": producer}

    def send_task(self, name: str, args: Any = None, kwargs: Any = None, *more: Any, **options: Any) -> Any:
        if time.monotonic() - self._broker_failed >= REST:
            try:
                return super().send_task(name, args, kwargs, *more, **options | self._shortcuts)
            except OperationalError:
                self._broker_failed = time.monotonic()
                logger.warning("The broker does not answer. Workers find their work in the database meanwhile.")
        if self.own_threads:
            with suppress(RuntimeError):  # the worker is stopping
                self.own_threads.submit(self.tasks[name].apply, args, kwargs)
        return None


app = App("slotsheet", fixups=[])  # Celery's Django fix-up would reconnect to the database around every task
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL or "memory://localhost",
    broker_transport=None if settings.CELERY_BROKER_URL else "botadmin.broker:Transport",
    broker_transport_options={"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 5},
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_default_queue="slotsheet",
    task_publish_retry=False,
    task_ignore_result=True,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    # With a limit, the threads pool fetches no more until the consumer's loop next wakes, up to 2 s later.
    worker_prefetch_multiplier=0,
)
app.set_default()
