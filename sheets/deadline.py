"""File calls with a deadline. On a network folder that has stalled, even a `stat` may never return."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import TypeVar

from sheets.backend import Cause, Trouble

Result = TypeVar("Result")
SECONDS = 4.0
BYTES_A_SECOND = 500_000  # the slowest link that a large file is given time for

_overdue: set[Hashable] = set()


def within(subject: Hashable, call: Callable[[], Result], *, size: int = 0) -> Result:
    """Gives what `call` gives, or raises Trouble if it takes too long to handle `size` bytes.

    A call cannot be interrupted, so it runs in a thread of its own. Until a late one returns, other calls about the
    same `subject` are refused at once: only the first caller waits, and threads do not pile up.
    """
    if subject in _overdue:
        raise Trouble(Cause.STALLED)
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="file", daemon=True).start()
    if not wait([outcome], SECONDS + size / BYTES_A_SECOND).done:
        _overdue.add(subject)
        outcome.add_done_callback(lambda _: _overdue.discard(subject))
        raise Trouble(Cause.STALLED)
    return outcome.result()
