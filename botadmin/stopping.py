"""Waiting for Ctrl+C or SIGTERM."""

import signal
import threading
from collections.abc import Callable


def stop_event() -> threading.Event:
    stop = threading.Event()
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):  # the last is Windows's, for a closed console
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: stop.set())
    return stop


def wait(stop: threading.Event, running: Callable[[], bool] = lambda: True) -> None:
    """Until the signal, or until a part is no longer `running`."""
    while running() and not stop.wait(0.5):  # on Windows a wait without a time-out ignores Ctrl+C
        pass
