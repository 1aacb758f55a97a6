"""A real Celery worker, with its timers, in threads of this process."""

import logging
import os
import socket
import threading
import uuid
from typing import Any

from celery.signals import task_prerun, task_success
from celery.worker import state
from django.conf import settings
from django.db import DatabaseError, close_old_connections, connection

from botadmin import pulse
from botadmin.celery import app
from conversations.background import timers
from conversations.channels.connections import holding
from conversations.outgoing import outbox
from conversations.tables import sync, watching
from understanding import meaning

logger = logging.getLogger(__name__)
PATIENCE = 30  # seconds that a stop waits for the tasks in hand


def _check_connection(**_: Any) -> None:
    close_old_connections()


@task_success.connect
def _beat(**_: Any) -> None:
    pulse.beat()


class Worker:
    def __init__(self, *, alone: bool, threads: int | None = None) -> None:
        self._alone, self._stop = alone, threading.Event()
        self._celery: Any = app.WorkController(
            pool_cls="threads",
            concurrency=threads or settings.SLOTSHEET_WORKER_THREADS,
            hostname=f"{uuid.uuid4().hex[:8]}@{socket.gethostname()}",
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
            use_eventloop=False,
        )
        self._consumer = threading.Thread(target=self._celery.start, name="celery", daemon=True)

    def start(self) -> None:
        if connection.vendor != "sqlite":  # after the database restarts, every thread holds a dead connection
            task_prerun.connect(_check_connection)
        app.own_threads = self._celery.pool.executor
        self._consumer.start()
        meaning.state()  # begins to load its model, if one is set
        pulse.beat()  # it has until the first silence to take a task
        threading.Thread(
            target=timers.keep_time, args=[self._stop], kwargs={"alone": self._alone}, name="timers", daemon=True
        ).start()
        threading.Thread(target=watching.keep_watch, args=[self._stop], name="tables", daemon=True).start()

    def running(self) -> bool:
        return self._consumer.is_alive()

    def stop(self) -> None:
        """Finishes the tasks in hand and writes the tables. What was only queued stays in the database."""
        self._stop.set()
        state.should_stop = True  # type: ignore[assignment]  # as Celery's own signal handler does
        self._consumer.join(PATIENCE)
        outbox.stop()
        holding.stop()
        try:
            close_old_connections()
            sync.flush()
        except DatabaseError:
            logger.exception("The tables were not written. They catch up at the next start.")
        if self.running():
            logger.error("A task did not end within %s s. Its work is taken up again at the next start.", PATIENCE)
            os._exit(1)  # Python would wait for its thread for ever
