"""Feishu's long connection on loopback. It uses our own `Frame`, so running the official SDK against it checks both."""

import json
import secrets
import threading
import time
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from conversations.channels.feishu.frames import CONTROL, DATA, Frame, Header
from tests.fakes.feishu.server import Refusal
from tests.fakes.sockets import Sockets

SERVICE = 33554678


@dataclass
class Push:
    event: dict
    tries: int = 0
    sent_at: float = 0
    due: float = 0


class LongConnection:
    def __init__(self, feishu):
        self.feishu, self.sockets = feishu, Sockets(self._admit, self._hear)
        self.deadline = 3  # seconds for an acknowledgement
        self.pauses = [15, 300, 3600, 6 * 3600]  # before each further try. Reported, and not read in Feishu's docs.
        self.part_size = 500_000  # unconfirmed: the size above which an event is split
        self.ping_interval, self.answers_pings, self.most_connections = 120, True, 50
        self.waiting, self.acknowledged, self.refused, self.late = {}, [], 0, 0
        self.tickets, self.pings = [], 0
        self._lock, self._stopped = threading.RLock(), threading.Event()
        feishu.listeners.append(self.push)
        feishu.route("POST", "/callback/ws/endpoint", self._endpoint, signed=False)

    def start(self):
        self.sockets.start()
        threading.Thread(target=self._redeliver, daemon=True).start()

    def stop(self):
        self._stopped.set()
        self.sockets.stop()

    def push(self, event):
        with self._lock:
            self.waiting[name := secrets.token_hex(16)] = Push(event)
            self._send(name)

    def hurry(self):
        """Lets the time until the next tries pass."""
        with self._lock:
            for name in list(self.waiting):
                self._send(name)

    def _redeliver(self):
        while not self._stopped.wait(0.05):
            with self._lock:
                for name in [name for name, push in self.waiting.items() if push.due < time.monotonic()]:
                    self._send(name)

    def _send(self, name):
        push = self.waiting[name]
        # A press of a button is a callback, which gets one try.
        pauses = [] if push.event["header"]["event_type"] == "card.action.trigger" else self.pauses
        if push.tries > len(pauses):
            del self.waiting[name]
            return
        push.sent_at = time.monotonic()
        push.due, push.tries = push.sent_at + self.deadline + [*pauses, 0][push.tries], push.tries + 1
        payload = json.dumps(push.event, ensure_ascii=False).encode()
        parts = [payload[start : start + self.part_size] for start in range(0, len(payload), self.part_size)]
        headers = {"type": "event", "message_id": name, "trace_id": secrets.token_hex(16), "sum": len(parts)}
        frames = [_frame(DATA, headers | {"seq": place}, part) for place, part in enumerate(parts)]
        self.sockets.send(*reversed(frames))  # nothing promises their order

    def _config(self):
        return {
            "ReconnectCount": -1,
            "ReconnectInterval": 120,
            "ReconnectNonce": 30,
            "PingInterval": self.ping_interval,
        }

    def _endpoint(self, request):
        if (
            not request.body.get("AppSecret")
            or self.feishu.apps.get(request.body["AppID"]) != request.body["AppSecret"]
        ):
            raise Refusal(1000040345, "app_id or app_secret is invalid", 200)
        self.tickets.append(ticket := secrets.token_hex(16))
        query = f"fpid=493&device_id={secrets.randbits(62)}&service_id={SERVICE}&ticket={ticket}"
        return {"URL": f"{self.sockets.url}/ws/v2?{query}", "ClientConfig": self._config()}

    def _admit(self, connection, request):
        known = dict(parse_qsl(urlsplit(request.path).query)).get("ticket") in self.tickets
        if known and len(self.sockets.open) < self.most_connections:
            return None
        response = connection.respond(400, "")
        response.headers.update({"handshake-status": "514", "handshake-msg": "auth failed"})
        response.headers["handshake-autherrcode"] = "1000040350" if known else "1000040344"
        return response

    def _hear(self, connection, data):
        frame = Frame.loads(data)
        assert frame.service == SERVICE
        if frame.method == CONTROL:
            self.pings += frame.header("type") == "ping"
            if self.answers_pings:
                connection.send(_frame(CONTROL, {"type": "pong"}, json.dumps(self._config()).encode()))
            return
        with self._lock:
            if push := self.waiting.get(name := frame.header("message_id")):
                if json.loads(frame.payload)["code"] != 200:
                    self.refused += 1
                elif time.monotonic() > push.sent_at + self.deadline:
                    self.late += 1
                else:
                    self.acknowledged.append(self.waiting.pop(name).event)


def _frame(method, headers, payload):
    pairs = [Header(key, str(value)) for key, value in headers.items()]
    return bytes(Frame(secrets.randbits(32), secrets.randbits(64), SERVICE, method, pairs, payload=payload))
