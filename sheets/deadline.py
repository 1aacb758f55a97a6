"""File calls with a deadline. On a network folder that has stalled, even a `stat` may never return."""

import threading
from collections.abc import Callable, Hashable
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from sheets.backend import Cause, Trouble

Result = TypeVar("Result")
Answer = SimpleQueue[tuple[Any, BaseException | None]]
Inbox = SimpleQueue[tuple[Callable[[], object], Answer]]

SECONDS = 4.0
BYTES_A_SECOND = 500_000  # the slowest link that a large file is given time for

_overdue: dict[Hashable, Answer] = {}
_idle: list[Inbox] = []  # every turn makes a call, so threads are used again


def within(subject: Hashable, call: Callable[[], Result], *, size: int = 0) -> Result:
    """Gives what `call` gives, or raises Trouble if it takes too long to handle `size` bytes.

    A call cannot be interrupted, so it runs in another thread. Until a late one returns, other calls about the same
    `subject` are refused at once: only the first caller waits, and threads do not pile up.
    """
    if (late := _overdue.get(subject)) and late.empty():
        raise Trouble(Cause.STALLED)
    answer = Answer()
    _free_thread().put((call, answer))
    try:
        result, error = answer.get(timeout=SECONDS + size / BYTES_A_SECOND)
    except Empty:
        _overdue[subject] = answer
        raise Trouble(Cause.STALLED) from None
    if late:
        _overdue.pop(subject, None)
    if error:
        raise error
    return result


def _free_thread() -> Inbox:
    try:
        return _idle.pop()
    except IndexError:
        inbox = Inbox()
        # Not a ThreadPoolExecutor: Python waits for its threads at exit, and one that hangs would prevent a stop.
        threading.Thread(target=_serve, args=[inbox], name="files", daemon=True).start()
        return inbox


def _serve(inbox: Inbox) -> None:
    while True:
        _answer(*inbox.get())
        _idle.append(inbox)


def _answer(call: Callable[[], object], answer: Answer) -> None:
    try:
        answer.put((call(), None))
    except BaseException as error:
        answer.put((None, error))
