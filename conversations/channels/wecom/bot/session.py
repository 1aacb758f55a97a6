"""Commands over the bot's socket. Any thread may send one, and the reading thread brings its answer."""

import json
import uuid
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING

from conversations.channels.connections.incoming import Json

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

DEADLINE = 10.0


class Unanswered(Exception):
    """The command may or may not have arrived."""


def parsed(frame: str | bytes) -> Json:
    """Empty unless the frame is a JSON object."""
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(frame), dict):
            return found
    return {}


class Session:
    def __init__(self, socket: "ClientConnection") -> None:
        self._socket = socket
        self._awaited: dict[str, Future[int]] = {}

    def tell(self, command: str, body: Json | None = None, req_id: str = "") -> None:
        frame = {"cmd": command, "headers": {"req_id": req_id or f"{command}_{uuid.uuid4().hex}"}}
        self._socket.send(json.dumps(frame | ({"body": body} if body else {}), ensure_ascii=False))

    def ask(self, command: str, body: Json, req_id: str = "") -> int:
        """WeCom's error code, or 0. Raises `Unanswered`."""
        from websockets.exceptions import WebSocketException

        req_id = req_id or f"{command}_{uuid.uuid4().hex}"
        answer = self._awaited[req_id] = Future()
        try:
            self.tell(command, body, req_id)
            return answer.result(DEADLINE)
        except (OSError, WebSocketException):  # a time-out too
            raise Unanswered from None
        finally:
            self._awaited.pop(req_id, None)

    def answered(self, req_id: str, code: int) -> None:
        if answer := self._awaited.pop(req_id, None):
            answer.set_result(code)

    def end(self) -> None:
        for req_id in list(self._awaited):
            if answer := self._awaited.pop(req_id, None):
                answer.set_exception(Unanswered())
