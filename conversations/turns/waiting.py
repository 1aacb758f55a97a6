"""How a request learns that its turn is done: at once from a worker in this process, else by asking the database."""

import queue
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings

from conversations.models import Turn

_lock = threading.Lock()
_listeners: dict[int, list["Listener"]] = {}
_just_done: OrderedDict[tuple[int, object], Turn] = OrderedDict()  # a quick worker finishes before the request listens
_KEPT = 64


class Listener:
    def __init__(self) -> None:
        self.done: queue.SimpleQueue[Turn] = queue.SimpleQueue()

    def wait(self, seconds: float) -> Turn | None:
        with suppress(queue.Empty):
            return self.done.get(timeout=seconds)
        return None


@contextmanager
def listen(turn: Turn) -> Iterator[Listener]:
    listener = Listener()
    with _lock:
        _listeners.setdefault(turn.pk, []).append(listener)
        if done := _just_done.get((turn.pk, turn.received_at)):
            listener.done.put(done)
    try:
        yield listener
    finally:
        with _lock:
            _listeners[turn.pk].remove(listener)
            if not _listeners[turn.pk]:
                del _listeners[turn.pk]


def announce(turn: Turn) -> None:
    with _lock:
        for listener in _listeners.get(turn.pk, ()):
            listener.done.put(turn)
        _just_done[turn.pk, turn.received_at] = turn
        if len(_just_done) > _KEPT:
            _just_done.popitem(last=False)


def pauses() -> Iterator[float]:
    """How long to listen before each look at the database."""
    pause = 0.01 if settings.CELERY_BROKER_URL else 1.0
    while True:
        yield pause
        pause = max(pause, min(pause * 1.3, 0.25))
