"""One long connection to Feishu, from asking for its address until it ends."""

import json
import logging
from functools import cache, partial
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit

from django import db

from conversations.channels.connections.incoming import Incoming
from conversations.channels.connections.link import Link
from conversations.channels.connections.service import Trouble
from conversations.channels.feishu import errors, events, frames
from conversations.channels.feishu.signals import event_received
from slots.platform import feishu

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

logger = logging.getLogger(__name__)
PING_INTERVAL = 120  # seconds, unless Feishu names another


def listen(link: Link, app: feishu.App) -> None:
    address, interval = _endpoint(app)
    ping = frames.ping(int(parse_qs(urlsplit(address).query)["service_id"][0]))
    with link.socket(address) as socket:
        socket.send(ping)
        link.opened()
        listener = _Listener(link, app, socket)
        for data in link.frames(socket, partial(socket.send, ping), interval):
            listener.hear(data)


def _endpoint(app: feishu.App) -> tuple[str, float]:
    try:
        found = feishu.post(app, "/callback/ws/endpoint", {"AppID": app.id, "AppSecret": app.secret})["data"]
    except feishu.FeishuError as error:
        raise Trouble(errors.not_connected(error), error.retry_after) from None
    return found["URL"], (found.get("ClientConfig") or {}).get("PingInterval") or PING_INTERVAL


class _Listener:
    def __init__(self, link: Link, app: feishu.App, socket: "ClientConnection") -> None:
        self.link, self.socket, self.parts = link, socket, frames.Parts()
        self.own_id = cache(lambda: feishu.call(app, "GET", "bot/v3/info")["bot"]["open_id"])

    def hear(self, data: bytes | str) -> None:
        try:
            frame = frames.read(data)
            payload = self.parts.whole(frame) if frame.header("type") == "event" else None
        except ValueError:
            logger.warning("Passed over a frame of connection %s, which is not Feishu's", self.link.connection.pk)
            return
        if payload is None:
            return
        acknowledge = partial(self.socket.send, frames.acknowledgement(frame, stored=True))
        try:
            db.close_old_connections()
            message = self._message_in(json.loads(payload))
        except Exception as error:  # one event must not end the connection. Its words stay out of the log.
            logger.warning("Refused an event of connection %s: %s", self.link.connection.pk, type(error).__name__)
            self.socket.send(frames.acknowledgement(frame, stored=False))
            return
        if message:
            self.link.take(message, acknowledge)
        else:
            acknowledge()

    def _message_in(self, body: feishu.Json) -> Incoming | None:
        """Any other event goes to those who listen for it."""
        header, event = body.get("header") or {}, body["event"]
        kind = header.get("event_type") or event["type"]  # events of the first version have no header
        if kind == events.MESSAGE:
            return events.written(header, event, self.own_id)
        if kind == events.PRESS:
            return events.pressed(header, event)
        event_received.send(None, account=self.link.connection.account, kind=kind, event=event)
        return None
