"""What `serve` and `worker` share: the database made ready, and parts that run until a signal."""

import gc
import importlib.util
import logging
import threading
from collections.abc import Sequence
from typing import Protocol

from django.conf import settings
from django.core.management.base import CommandError
from django.db import OperationalError

from botadmin import logs, stopping
from slots.platform import vault
from slots.platform.database import migrate

logger = logging.getLogger(__name__)


class Part(Protocol):
    def running(self) -> bool: ...
    def stop(self) -> None: ...


def prepare() -> None:
    if settings.CELERY_BROKER_URL.startswith("redis") and not importlib.util.find_spec("redis"):
        raise CommandError("Redis needs its driver: pip install 'slotsheet[server]'")
    try:
        migrate()
    except OperationalError as error:
        raise CommandError(f"Cannot use the database: {error}") from None
    logs.log_threads_errors()
    if settings.SLOTSHEET_OLD_KEYS:
        vault.reseal()
    if warning := vault.warning():
        logger.error("%s", warning)


def run(parts: Sequence[Part], stop: threading.Event) -> None:
    """Stops the parts in their order. If one dies, the process ends with an error, so that it can be restarted."""
    gc.freeze()  # the collector need not walk the loaded modules again and again
    stopping.wait(stop, lambda: all(part.running() for part in parts))
    for part in parts:
        if part.running():
            part.stop()
    if not stop.is_set():
        raise CommandError("A part of Slotsheet stopped by itself; the log above says why. Start it again.")
