"""Waiting for Ctrl+C, SIGTERM or the closing of Windows's console."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial

CONSOLE_CLOSED, SHUTTING_DOWN = 2, 6
LAST_WAIT = 30.0  # seconds; the process ends sooner, once its parts have stopped
_handlers: list[object] = []  # Windows holds only a pointer, which must stay good


def stop_event() -> threading.Event:
    stop = threading.Event()
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):  # the last is Windows's Ctrl+Break
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: stop.set())
    if sys.platform == "win32":
        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(partial(on_console_event, stop))
        _handlers.append(handler)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
    return stop


def on_console_event(stop: threading.Event, event: int) -> bool:
    """Windows ends the process as soon as this returns, or after about five seconds, so it waits for the clean stop."""
    if event not in (CONSOLE_CLOSED, SHUTTING_DOWN):
        return False  # Python's own handler makes a signal of it
    stop.set()
    time.sleep(LAST_WAIT)
    return True


def wait(stop: threading.Event, running: Callable[[], bool] = lambda: True) -> None:
    """Until the signal, or until a part is no longer `running`."""
    while running() and not stop.wait(0.5):  # on Windows a wait without a time-out ignores Ctrl+C
        pass
