"""Log lines that carry no user's text, id or secret.

An exception's message or a request's path can hold any of them, and libraries log both. So an exception is shown by
its type and place, a request by its route, and a library's own message without the text that it would fill in.
"""

import errno
import logging
import threading
import traceback
from collections.abc import Mapping

OWN = ("botadmin", "classroom", "conversations", "desk", "memory", "sheets", "slots", "understanding")
_PLAIN = ("waitress", "celery")  # their messages without arguments are fixed sentences


def name_of(error: BaseException) -> str:
    """With the system's code, which tells a full disk from a lost connection."""
    code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None)
    if isinstance(error, OSError) and error.errno:
        code = errno.errorcode.get(error.errno)
    return f"{type(error).__name__} ({code})" if code else type(error).__name__


def _shown(value: object, *, trusted: bool) -> object:
    if isinstance(value, BaseException):
        return name_of(value)
    return value if trusted or isinstance(value, int | float) else "…"


def _message(record: logging.LogRecord) -> str:
    package = record.name.partition(".")[0]
    trusted, args = package in OWN, record.args
    if record.name == "django.security.DisallowedHost":
        return "Refused a request for an unknown host. Name it in SLOTSHEET_URL or SLOTSHEET_ALLOWED_HOSTS."
    if request := getattr(record, "request", None):
        route = getattr(getattr(request, "resolver_match", None), "route", "…")
        return f"/{route} answered {getattr(record, 'status_code', 'with an error')}"
    if isinstance(args, Mapping):
        if record.name == "celery.app.trace":
            return f"Task {args.get('name')} failed"
        return str(record.msg) % {key: _shown(value, trusted=trusted) for key, value in args.items()}
    if args:
        return str(record.msg) % tuple(_shown(value, trusted=trusted) for value in args)
    if (trusted or package in _PLAIN) and isinstance(record.msg, str):
        return record.msg
    return f"see {record.pathname}, line {record.lineno}"


def _trace(error: BaseException | None) -> list[str]:
    lines: list[str] = []
    while error is not None and len(lines) < 5:
        place = "".join(traceback.format_tb(error.__traceback__))
        lines.append(f"{'Caused by' if lines else 'Raised'} {name_of(error)}\n{place}".rstrip())
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return lines


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        try:
            message = _message(record)
        except (TypeError, ValueError, KeyError):  # logging's own report of this would print the arguments
            message = f"see {record.pathname}, line {record.lineno}"
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: {message}"
        return "\n".join([line, *_trace(record.exc_info[1] if record.exc_info else None)])


def log_threads_errors() -> None:
    """Python would print them whole."""

    def log(ended: threading.ExceptHookArgs) -> None:
        logging.getLogger(__name__).error("A thread ended", exc_info=ended.exc_value)

    threading.excepthook = log
