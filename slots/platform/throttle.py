"""Rate limits, counted in this process's memory. A rate reads like `30/minute` or `5/15 minutes`."""

import hashlib
import time
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.http import HttpRequest

if TYPE_CHECKING:
    from limits import RateLimitItem
    from limits.strategies import RateLimiter


_last_used = 0.0


def _limiter() -> "RateLimiter":
    """Its windows end by the wall clock. If that is set back they would last too long, so counting starts again."""
    global _last_used
    before, _last_used = _last_used, time.time()
    if _last_used < before - 1:
        _counters().storage.reset()
    return _counters()


@cache
def _counters() -> "RateLimiter":
    from limits import storage, strategies

    return strategies.FixedWindowRateLimiter(storage.MemoryStorage())


@cache
def _rate(text: str) -> "RateLimitItem":
    from limits import parse

    return parse(text)


def _counter(name: str, key: str, rate: str) -> tuple["RateLimitItem", str, str]:
    # A visitor chooses the key, so it is kept at a fixed size.
    return _rate(rate), name, hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]


def allow(name: str, key: str, rate: str) -> bool:
    """Counts one use of the limit `name` by `key`, and says whether it is within the rate."""
    return _limiter().hit(*_counter(name, key, rate))


def exhausted(name: str, key: str, rate: str) -> bool:
    """Whether the next use would be refused. Counts nothing."""
    return not _limiter().test(*_counter(name, key, rate))


def forgive(name: str, key: str, rate: str) -> None:
    _limiter().clear(*_counter(name, key, rate))


def reset() -> None:
    _limiter().storage.reset()


def address(request: HttpRequest) -> str:
    """The visitor's network address. Behind the proxy of an https site, it is the one that the proxy added last."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.SECURE_PROXY_SSL_HEADER else ""
    return forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", "")
