"""Feishu's gateway on loopback: tokens, the monthly quota, rates and faults. Each API is a part that adds its routes.

    with FakeFeishu() as feishu:
        settings.SLOTSHEET_FEISHU_API = feishu.url
        feishu.route("POST", "/open-apis/im/v1/messages", send, scope="im:message")

A handler takes a `Request` and the path's named groups. It gives the answer's `data`, or a file's bytes, or raises
`Refusal`.
"""

import json
import re
import secrets
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

APP_ID, APP_SECRET = "cli_a1b2c3d4e5f60718", "fakeAppSecret0123456789abcdefghi"
# Faults, beside a Refusal. A call whose answer is lost has been applied. One that met a bad gateway has not.
LOSE_ANSWER, BAD_GATEWAY = "lose the answer", "bad gateway"
TOKEN_PATH = "/open-apis/auth/v3/tenant_access_token/internal"


class Refusal(Exception):
    def __init__(self, code, message="", status=400):
        self.code, self.message, self.status = code, message, status


class Whole(dict):
    """An answer that is not wrapped in `data`."""


@dataclass
class Request:
    method: str
    path: str
    query: dict
    body: dict
    app_id: str = ""


@dataclass
class Route:
    method: str
    pattern: re.Pattern
    handler: object
    scope: str
    signed: bool
    a_second: int
    too_fast: Refusal


class FakeFeishu:
    def __init__(self):
        self.apps = {APP_ID: APP_SECRET}
        self.tokens = {}  # each token's app and last moment
        self.missing_scopes = set()
        self.quota = 1_000_000  # of counted calls. The standing figure of the free plan is unconfirmed.
        self.calls = []  # the counted requests: all but those that take no token
        self.delay = 0  # seconds that each answer takes
        self.too_fast = 0  # calls refused for their rate
        self.faults = defaultdict(list)  # for the end of a path, perhaps after a method: what happens to its next calls
        self.listeners = []  # each is called with an event's whole JSON, as the long connection would carry it
        self.lock = threading.RLock()
        self._routes, self._times = [], defaultdict(deque)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.route("POST", TOKEN_PATH, self._token, signed=False)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def route(self, method, pattern, handler, *, scope="", signed=True, a_second=0, too_fast=None):
        too_fast = too_fast or Refusal(99991400, "request trigger frequency limit", 429)
        self._routes.append(Route(method, re.compile(pattern), handler, scope, signed, a_second, too_fast))

    def emit(self, event_type, event):
        header = {"event_id": secrets.token_hex(16), "event_type": event_type, "token": "", "app_id": APP_ID}
        header |= {"create_time": str(int(time.time() * 1000)), "tenant_key": "736588c9260f175e"}
        for listener in self.listeners:
            listener({"schema": "2.0", "header": header, "event": event})

    def _token(self, request):
        app_id = request.body.get("app_id")
        if app_id not in self.apps:
            raise Refusal(10003, "invalid param", 200)
        if request.body.get("app_secret") != self.apps[app_id]:
            raise Refusal(10014, "app secret invalid", 200)
        token = f"t-{secrets.token_hex(20)}"
        self.tokens[token] = (app_id, time.time() + 7200)
        return Whole(tenant_access_token=token, expire=7200)

    def answer(self, request, authorization):
        """The status, or None to hang up, and the body."""
        for route in self._routes:
            if route.method == request.method and (found := route.pattern.fullmatch(request.path)):
                break
        else:
            return 404, b"404 page not found"
        try:
            if route.signed:
                self._admit(route, request, authorization)
            ends = ((end.removeprefix(f"{request.method} "), faults) for end, faults in self.faults.items())
            waiting = (faults for end, faults in ends if faults and request.path.endswith(end))
            fault = next(waiting, [None]).pop(0)
            if fault == BAD_GATEWAY:
                return 502, b"<html>Bad Gateway</html>"
            if isinstance(fault, Refusal):
                raise fault
            data = route.handler(request, **found.groupdict())
        except Refusal as refusal:
            return refusal.status, {"code": refusal.code, "msg": refusal.message}
        if not isinstance(data, bytes):
            data = {"code": 0, "msg": "success", **(data if isinstance(data, Whole) else {"data": data})}
        return None if fault == LOSE_ANSWER else 200, data

    def _admit(self, route, request, authorization):
        if not authorization.startswith("Bearer "):
            raise Refusal(99991661, "Missing access token for authorization.")
        request.app_id, until = self.tokens.get(authorization.removeprefix("Bearer "), ("", 0))
        if until < time.time():
            raise Refusal(99991663, "Invalid access token for authorization.")
        if len(self.calls) >= self.quota:
            raise Refusal(99991403, "This month's API call quota has been exceeded", 429)
        self.calls.append(request)
        if route.scope in self.missing_scopes:
            raise Refusal(99991672, f"Access denied. One of the following scopes is required: [{route.scope}].")
        times, now = self._times[route.method, route.pattern], time.monotonic()
        while times and times[0] <= now - 1:
            times.popleft()
        if 0 < route.a_second <= len(times):
            self.too_fast += 1
            raise route.too_fast
        times.append(now)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content, fake = self.rfile.read(int(self.headers.get("Content-Length", 0))), self.server.fake
        address = urlsplit(self.path)
        request = Request(self.command, address.path, dict(parse_qsl(address.query)), json.loads(content or "{}"))
        with fake.lock:
            status, answer = fake.answer(request, self.headers.get("Authorization", ""))
            kind = "application/octet-stream" if isinstance(answer, bytes) else "application/json; charset=utf-8"
            content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        if fake.delay:
            time.sleep(fake.delay)
        if status is not None:
            with suppress(ConnectionError):  # the caller gave up waiting
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

    do_GET = do_PUT = do_PATCH = do_DELETE = do_POST

    def log_message(self, *_):
        pass
