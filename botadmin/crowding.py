"""What waitress does badly under pressure: too many idle connections, and a body that is too large."""

import json
import time
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

MAX_REQUEST = 20 * 2**20 + 2**16  # the largest file, and the message that it comes with
MOST_CONNECTIONS = 480  # Windows's select() takes 512 sockets
SPARE = 40  # places that are kept free for newcomers
GRACE = 0.2  # seconds in which a new connection may send its request


def install(server: Any) -> None:
    accepts = server.readable

    def makes_room_and_accepts() -> bool:  # the server's loop asks this on each of its rounds
        _make_room(server.active_channels.values())
        return bool(accepts())

    server.channel_class, server.readable = _Channel, makes_room_and_accepts


def _make_room(channels: Iterable[Any]) -> None:
    """Closes the connections that have been idle longest. A browser keeps up to six, and opens another when it must."""
    everyone = list(channels)
    if (surplus := len(everyone) - MOST_CONNECTIONS + SPARE) > 0:
        now = time.time()
        idle = [each for each in everyone if not (each.requests or each.total_outbufs_len)]
        for channel in sorted(idle, key=lambda each: each.last_activity)[:surplus]:
            channel.will_close |= abs(now - channel.last_activity) > GRACE


class _Body(OverflowableBuffer):
    """Reads a body to its end but keeps only so much. A client that is cut off while it sends never sees the answer."""

    size = 0

    def append(self, s: bytes) -> None:
        self.size += len(s)
        if self.size <= MAX_REQUEST:
            super().append(s)

    def __len__(self) -> int:
        return self.size


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(
                MAX_REQUEST + 1
            )  # spooled to disk, a body would lie there before the denylist saw it


class _Channel(HTTPChannel):
    parser_class = _Parser


def refusing_large_bodies(application: WSGIApplication) -> WSGIApplication:
    def guarded(request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if int(request.get("CONTENT_LENGTH") or 0) <= MAX_REQUEST:
            return application(request, start)
        size, api = f"{MAX_REQUEST // 2**20} MiB", request["PATH_INFO"].startswith("/api/")
        cause = f"The body is over {size}."
        body = json.dumps({"error": cause}) if api else f"That is too large: over {size}.\n内容太大，超过了 {size}。"
        start("413 Content Too Large", [("Content-Type", "application/json" if api else "text/plain; charset=utf-8")])
        return [body.encode()]

    return guarded
