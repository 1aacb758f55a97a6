"""The one door for HTTP calls to other systems.

Every call has a deadline, follows no redirect, and reaches this computer and its network without a proxy. Addresses
often hold a key, so no error quotes one. A vendor's SDK keeps its own transport, and takes the same rules from
`client_options`, `proxy_for` and `within`.
"""

import asyncio
import email.utils
import ipaddress
import json
import logging
import ssl
import threading
import time
import urllib.request
from collections.abc import Coroutine, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

T = TypeVar("T")
DEADLINE = 20.0  # seconds for a whole call. Standard Webhooks asks for 15 to 30.
_starting = threading.Lock()


class Failure(Enum):
    TIMEOUT = auto()
    BAD_ADDRESS = auto()
    UNREACHABLE = auto()


class NoAnswer(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.name)
        self.failure = failure


@dataclass(frozen=True)
class Answer:
    status: int
    body: bytes
    retry_after: float  # the seconds that the server asked us to wait, or 0

    def json(self) -> dict[str, Any]:
        """Empty unless the body is a JSON object: a gateway in between may answer with a page of its own."""
        try:
            found = json.loads(self.body)
        except (ValueError, RecursionError):
            return {}
        return found if isinstance(found, dict) else {}


def is_passing(status: int) -> bool:
    """Whether the same call may succeed later."""
    return status in (408, 429) or status >= 500


def encode(payload: object) -> bytes:
    """JSON as plain UTF-8, since WeCom refuses escaped characters."""
    return json.dumps(payload, ensure_ascii=False).encode()


def call(
    method: str,
    url: str,
    body: bytes | None = None,
    *,
    headers: Mapping[str, str] | None = None,
    deadline: float = DEADLINE,
    most_bytes: int = 0,
) -> Answer:
    """Sends a JSON body, and reads up to `most_bytes` of the answer's. Raises `NoAnswer`."""
    import httpx2

    async def exchange(options: dict[str, Any]) -> Answer:
        sent = {"Content-Type": "application/json", "User-Agent": "Slotsheet", **(headers or {})}
        async with (
            httpx2.AsyncClient(timeout=None, **options) as client,
            client.stream(method, url, content=body, headers=sent) as response,
        ):
            content = bytearray()
            if most_bytes:
                async for part in response.aiter_bytes():
                    content += part
                    if len(content) >= most_bytes:
                        break
            return Answer(response.status_code, bytes(content), _seconds(response.headers.get("Retry-After", "")))

    try:
        return within(deadline, exchange(client_options(url)))
    except TimeoutError:
        raise NoAnswer(Failure.TIMEOUT) from None
    except (httpx2.HTTPError, ssl.SSLError) as error:
        unusable = isinstance(error, httpx2.UnsupportedProtocol)
        raise NoAnswer(Failure.BAD_ADDRESS if unusable else Failure.UNREACHABLE) from None
    except (httpx2.InvalidURL, ValueError):
        raise NoAnswer(Failure.BAD_ADDRESS) from None


def _seconds(retry_after: str) -> float:
    """The header holds a number of seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    date = email.utils.parsedate_tz(retry_after)
    return max(email.utils.mktime_tz(date) - time.time(), 0) if date else 0


def client_options(url: str) -> dict[str, Any]:
    """The keywords for an httpx2 client that will call this address."""
    for name in ("httpx2", "httpcore2"):
        logging.getLogger(name).setLevel(logging.WARNING)  # below that they log each address
    return {"follow_redirects": False, "trust_env": False, "proxy": proxy_for(url), "verify": _certificates()}


@cache
def _certificates() -> ssl.SSLContext:
    import httpx2

    return httpx2.create_ssl_context()


def proxy_for(url: str) -> str | None:
    """The system's proxy for this address. httpx reads those of Windows and macOS, but not their exceptions."""
    parts = urlsplit(url)
    if is_local(parts.hostname or "") or urllib.request.proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def is_local(host: str) -> bool:
    """Whether the host is this computer, or has an address of a private network."""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return host.rpartition(".")[2] in ("localhost", "local")


def within(seconds: float, work: Coroutine[Any, Any, T]) -> T:
    """The coroutine's result, or `TimeoutError`.

    An HTTP library's time-out is for each read, so a server that trickles bytes never meets it. A coroutine can be
    cancelled, which also closes its connection.
    """
    with _starting:
        loop = _loop()
    running = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return running.result(seconds)
    finally:
        running.cancel()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="outbound", daemon=True).start()
    return loop
