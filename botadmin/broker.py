"""The embedded broker: kombu's in-memory one, but woken by each task instead of polling for it."""

import threading
import time
from queue import Empty
from typing import Any

from kombu.transport import memory

_published = threading.Event()


class Channel(memory.Channel):
    body_encoding = ""  # a message never leaves this process

    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        super()._put(queue, message, **kwargs)
        _published.set()


class Transport(memory.Transport):
    Channel = Channel
    cycle: Any

    def drain_events(self, connection: Any, timeout: float | None = None, **kwargs: Any) -> None:
        deadline = time.monotonic() + min(timeout or 0.2, 0.2)  # short, so that the worker notices a stop
        while True:
            _published.clear()
            try:
                self.cycle.get(self._deliver, timeout=timeout)
            except Empty:
                if not _published.wait(deadline - time.monotonic()):
                    raise TimeoutError from None
            else:
                return
