"""The protobuf frames of Feishu's long connection. No specification is published: they are as its SDK reads them."""

import json
from dataclasses import dataclass, field, replace
from typing import Annotated

from pure_protobuf.annotations import Field, uint
from pure_protobuf.message import BaseMessage

CONTROL, DATA = 0, 1
MOST_UNFINISHED = 20  # events of which only some parts have come. Feishu sends a dropped one again.
MOST_PARTS = 100


@dataclass
class Header(BaseMessage):
    key: Annotated[str, Field(1)] = ""
    value: Annotated[str, Field(2)] = ""


@dataclass
class Frame(BaseMessage):
    sequence: Annotated[uint, Field(1)] = uint(0)  # noqa: RUF009 (a number)
    log_id: Annotated[uint, Field(2)] = uint(0)  # noqa: RUF009
    service: Annotated[int, Field(3)] = 0
    method: Annotated[int, Field(4)] = CONTROL
    headers: Annotated[list[Header], Field(5)] = field(default_factory=list)
    payload_encoding: Annotated[str | None, Field(6)] = None
    payload_type: Annotated[str | None, Field(7)] = None
    payload: Annotated[bytes | None, Field(8)] = None
    new_log_id: Annotated[str | None, Field(9)] = None

    def header(self, key: str) -> str:
        return next((header.value for header in self.headers if header.key == key), "")


def read(data: bytes | str) -> Frame:
    """Raises ValueError."""
    if isinstance(data, str):
        raise ValueError("a frame is binary")
    try:
        return Frame.loads(data)
    except EOFError:
        raise ValueError("the frame is cut short") from None


def ping(service: int) -> bytes:
    return bytes(Frame(service=service, headers=[Header("type", "ping")]))


def acknowledgement(frame: Frame, *, stored: bool) -> bytes:
    """Feishu sends an event again unless it was stored."""
    return bytes(replace(frame, payload=json.dumps({"code": 200 if stored else 500}).encode()))


class Parts:
    """Joins the frames that a large event is split into. They may come in any order, and between others."""

    def __init__(self) -> None:
        self._unfinished: dict[str, dict[int, bytes]] = {}

    def whole(self, frame: Frame) -> bytes | None:
        """The event, once this frame completes it. Raises ValueError."""
        name, count, place = frame.header("message_id"), int(frame.header("sum") or 1), int(frame.header("seq") or 0)
        if not 0 <= place < count <= MOST_PARTS:
            raise ValueError("the frame has no place in its event")
        parts = self._unfinished.pop(name, {}) | {place: frame.payload or b""}
        if parts.keys() >= set(range(count)):
            return b"".join(parts[each] for each in range(count))
        self._unfinished[name] = parts
        if len(self._unfinished) > MOST_UNFINISHED:
            del self._unfinished[next(iter(self._unfinished))]
        return None
