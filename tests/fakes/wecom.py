"""WeCom on loopback, with its documented limits and error codes. Callbacks are sealed by wechatpy, not our code."""

import itertools
import json
import re
import threading
import time
import urllib.error
import urllib.request
import uuid
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from wechatpy.enterprise.crypto import WeChatCrypto

VALUES = {
    "corp_id": "ww0123456789abcdef",
    "agent_id": "1000002",
    "secret": "fake-app-secret-8Hq2",
    "token": "fakeCallbackToken7",
    "aes_key": "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFG",
}
ROBOT_KEY = "0a1b2c3d-fake-robot-key"
ACCOUNT = "wkFakeAccount"
NEW, BOT, QUEUED, AGENT, ENDED = range(5)
LOSE_ANSWER, BAD_GATEWAY = "lose the answer", "bad gateway"  # faults, beside error codes
_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Refusal(Exception):
    pass


def sealed(content, *, timestamp=None, **values):
    """The query and the body of a callback. `content` is the message's elements, or its whole XML."""
    app = VALUES | values
    if isinstance(content, dict):
        content = {"ToUserName": app["corp_id"], "CreateTime": int(time.time())} | content
        content = "<xml>" + "".join(f"<{tag}>{escape(str(text))}</{tag}>" for tag, text in content.items()) + "</xml>"
    timestamp, nonce = str(int(timestamp or time.time())), uuid.uuid4().hex[:10]
    body = WeChatCrypto(app["token"], app["aes_key"], app["corp_id"]).encrypt_message(content, nonce, timestamp)
    signature = ElementTree.fromstring(body).findtext("MsgSignature")
    return urlencode({"msg_signature": signature, "timestamp": timestamp, "nonce": nonce}), body.encode()


def over_http(url):
    def post(query, body):
        try:
            with _opener.open(f"{url}?{query}", body, 30) as response:
                return response.status
        except urllib.error.HTTPError as error:
            return error.code
        except OSError:
            return None

    return post


class FakeWeCom:
    def __init__(self):
        self.post = None  # takes a callback's query and body, and gives the status
        self.last_callback = None
        self.received = defaultdict(list)  # what each person has read
        self.group, self.calls, self.tokens = [], [], {}
        self.faults = defaultdict(list)  # for a path, what happens to its next calls
        self.trusted, self.has_service, self.hidden, self.page_size = True, True, set(), 1000
        self.media, self.media_life = {}, 3 * 86400  # unconfirmed for 微信客服
        self.feed, self.pull_tokens, self.welcomes = [], {}, {}
        self.states, self.windows, self.sent_ids = defaultdict(lambda: ENDED), {}, {}
        self._sent, self._ids, self._lock = defaultdict(list), itertools.count(7_000_000_000), threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/cgi-bin"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    # What people do

    def call_back(self, content):
        self.last_callback = sealed(content)
        return self.post(*self.last_callback)

    def employee_says(self, user, text=None, kind="text", transcript=None):
        """Whether voice ever comes with a transcript is unconfirmed."""
        content = {"Content": text} if kind == "text" else {"MediaId": self._keep(text)}
        content |= {"Recognition": transcript} if transcript else {}
        return self.call_back({"FromUserName": user, "MsgType": kind, "MsgId": next(self._ids), **content})

    def customer_says(self, user, text=None, kind="text", *, ago=0, announce=True):
        with self._lock:
            self.windows[user] = [time.time() - ago, 0]
            if self.states[user] == ENDED:
                self.states[user] = NEW
            content = {"content": text} if kind == "text" else {"media_id": self._keep(text)}
            self._add({"origin": 3, "external_userid": user, "msgtype": kind, kind: content}, ago)
        return announce and self.announce()

    def _keep(self, content):
        """For a picture or a file, `text` is its bytes."""
        media_id = uuid.uuid4().hex
        self.media[media_id] = (time.time(), content or b"")
        return media_id

    def event(self, user, event_type, **details):
        event = {"event_type": event_type, "open_kfid": ACCOUNT, "external_userid": user, **details}
        self._add({"origin": 4, "msgtype": "event", "event": event})
        return self.announce()

    def customer_recalls(self, user):
        last = next(item for item in reversed(self.feed) if item.get("external_userid") == user)
        return self.event(user, "user_recall_msg", recall_msgid=last["msgid"])

    def customer_enters(self, user):
        code = uuid.uuid4().hex
        self.welcomes[code] = user
        return self.event(user, "enter_session", welcome_code=code)

    def agent_takes(self, user):
        self.states[user] = AGENT
        return self.event(user, "session_status_change", change_type=1)

    def agent_ends(self, user):
        self.states[user] = ENDED
        return self.event(user, "session_status_change", change_type=3)

    def announce(self):
        token = uuid.uuid4().hex
        self.pull_tokens[token] = time.time()
        return self.call_back({"MsgType": "event", "Event": "kf_msg_or_event", "Token": token, "OpenKfId": ACCOUNT})

    def _add(self, item, ago=0):
        with self._lock:
            self.feed.append({"msgid": f"kf{next(self._ids)}", "send_time": int(time.time() - ago), **item})

    # The API. Each method is named for its path.

    def answer(self, path, query, raw):
        with self._lock:
            self.calls.append(path)
            fault = self.faults[path].pop(0) if self.faults[path] else None
            if fault == BAD_GATEWAY:
                return fault
            try:
                if isinstance(fault, int):
                    raise Refusal(fault)
                if path not in ("gettoken", "webhook/send"):
                    self._admit(query.get("access_token"))
                if re.search(rb"\\u[0-9a-f]{4}", raw):
                    raise Refusal(40033)
                result = getattr(self, "_" + path.replace("/", "_"))(query | json.loads(raw or b"{}"))
            except Refusal as refusal:
                return {"errcode": refusal.args[0], "errmsg": f"refused {query}, from ip: 203.0.113.9, more info"}
            if isinstance(result, bytes):
                return result
            return fault or {"errcode": 0, "errmsg": "ok", **(result or {})}

    def _admit(self, token):
        if token not in self.tokens:
            raise Refusal(40014)
        if self.tokens[token] <= time.time():
            raise Refusal(42001)
        if not self.trusted:
            raise Refusal(60020)

    def _gettoken(self, asked):
        if asked["corpid"] != VALUES["corp_id"]:
            raise Refusal(40013)
        if asked["corpsecret"] != VALUES["secret"]:
            raise Refusal(40001)
        token = f"fake-access-{uuid.uuid4().hex}"
        self.tokens[token] = time.time() + 7200
        return {"access_token": token, "expires_in": 7200}

    def _agent_get(self, asked):
        if str(asked["agentid"]) != VALUES["agent_id"]:
            raise Refusal(301002)
        return {"name": "办卡助手"}

    def _media_get(self, asked):
        at, content = self.media.get(asked["media_id"], (0, b""))
        if at < time.time() - self.media_life:
            raise Refusal(40007)
        if len(content) > 20 * 2**20:
            raise Refusal(830002)
        return content

    def _text(self, asked):
        return asked["text"]["content"].encode()[:2048].decode(errors="replace")

    def _lately(self, to, seconds):
        return [text for at, text in self._sent[to] if at > time.time() - seconds]

    def _message_send(self, asked):
        self._agent_get(asked)
        user, text = asked["touser"], self._text(asked)
        if user in self.hidden:
            raise Refusal(81013)
        assert user != "@all" and "|" not in user, "this would reach many people"
        checked = asked.get("duplicate_check_interval", 1800) if asked.get("enable_duplicate_check") else 0
        if len(self._lately(user, 60)) < 30 and not (checked and text in self._lately(user, checked)):
            self._sent[user].append((time.time(), text))
            self.received[user].append(text)

    def _webhook_send(self, asked):
        if asked["key"] != ROBOT_KEY:
            raise Refusal(93000)
        if len(self._lately(ROBOT_KEY, 60)) >= 20:
            raise Refusal(45009)
        self._sent[ROBOT_KEY].append((time.time(), ""))
        self.group.append(self._text(asked))

    def _kf_account_list(self, asked):
        if not self.has_service:
            raise Refusal(48002)
        return {"account_list": [{"open_kfid": ACCOUNT, "name": "信用卡客服", "manage_privilege": True}]}

    def _kf_sync_msg(self, asked):
        if asked["open_kfid"] != ACCOUNT or asked["limit"] > 1000:
            raise Refusal(95000)
        if "token" in asked and self.pull_tokens.get(asked["token"], 0) < time.time() - 600:
            raise Refusal(95007)
        start = int(asked.get("cursor") or 0)
        end = min(start + min(asked["limit"], self.page_size), len(self.feed))
        items = [item for item in self.feed[start:end] if item["send_time"] > time.time() - 3 * 86400]
        return {"msg_list": items, "next_cursor": str(end), "has_more": int(end < len(self.feed))}

    def _kf_send_msg(self, asked):
        user, msgid = asked["touser"], asked["msgid"]
        for broken, code in [
            (not re.fullmatch(r"[0-9a-zA-Z_-]{1,32}", msgid), 40058),
            (msgid in self.sent_ids, 95033),
            (self.states[user] not in (NEW, BOT), 95018),
            (self.windows[user][0] < time.time() - 48 * 3600, 95002),
            (self.windows[user][1] >= 5, 95001),
        ]:
            if broken:
                raise Refusal(code)
        self.windows[user][1] += 1
        self.sent_ids[msgid] = user
        self.received[user].append(self._text(asked))
        return {"msgid": msgid}

    def _kf_send_msg_on_event(self, asked):
        if asked["code"] not in self.welcomes:
            raise Refusal(40058)
        self.received[self.welcomes.pop(asked["code"])].append(self._text(asked))

    def _kf_service_state_get(self, asked):
        if asked["external_userid"] in self.hidden:
            raise Refusal(40096)
        return {"service_state": self.states[asked["external_userid"]]}

    def _kf_service_state_trans(self, asked):
        user, state = asked["external_userid"], asked["service_state"]
        if self.states[user] == ENDED or state <= self.states[user]:
            raise Refusal(95016)
        self.states[user] = state


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, raw = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.fake.answer(url.path.removeprefix("/cgi-bin/"), dict(parse_qsl(url.query)), raw)
        if answer != LOSE_ANSWER:
            self.send_response(502 if answer == BAD_GATEWAY else 200)
            self.end_headers()
            content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
            self.wfile.write(b"<html>" if answer == BAD_GATEWAY else content)

    do_POST = do_GET

    def log_message(self, *_):
        pass
