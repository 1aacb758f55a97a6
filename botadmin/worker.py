"""A real Celery worker, with its timers, in threads of this process."""

import socket
import threading
import uuid
from typing import Any

from celery.signals import task_failure
from django.db import close_old_connections

from botadmin.celery import app
from conversations import outbox, timers

THREADS = 8


@task_failure.connect
def _reconnect(**_: Any) -> None:
    close_old_connections()


class Worker:
    def __init__(self, *, alone: bool, threads: int = THREADS) -> None:
        self._alone, self._stop = alone, threading.Event()
        self._celery = app.WorkController(
            pool_cls="threads",
            concurrency=threads,
            hostname=f"{uuid.uuid4().hex[:8]}@{socket.gethostname()}",
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
            use_eventloop=False,
        )

    def start(self) -> None:
        threading.Thread(target=self._celery.start, name="celery", daemon=True).start()
        threading.Thread(
            target=timers.keep_time, args=[self._stop], kwargs={"alone": self._alone}, name="timers", daemon=True
        ).start()

    def stop(self) -> None:
        """Finishes the tasks in hand."""
        self._stop.set()
        self._celery.pool.stop()
        outbox.stop()
