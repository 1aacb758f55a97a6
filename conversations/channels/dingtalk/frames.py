"""The JSON frames of DingTalk's Stream mode."""

import json
from dataclasses import dataclass
from typing import Any

MESSAGES, PING, DISCONNECT = "/v1.0/im/bot/messages/get", "ping", "disconnect"


@dataclass(frozen=True)
class Frame:
    topic: str
    id: str  # of this push, and not of the user's message
    data: dict[str, Any]


def read(text: str | bytes) -> Frame:
    """Raises ValueError."""
    match json.loads(text):
        case {"headers": {"topic": str(topic), **headers}, "data": str(data)} if isinstance(
            found := json.loads(data), dict
        ):
            return Frame(topic, str(headers.get("messageId", "")), found)
    raise ValueError("the frame has no topic or no data")


def acknowledgement(frame: Frame) -> str:
    """A ping gets its own data back."""
    headers = {"messageId": frame.id, "contentType": "application/json"}
    data = frame.data if frame.topic == PING else {"response": None}
    return json.dumps({"code": 200, "headers": headers, "message": "OK", "data": json.dumps(data)})
