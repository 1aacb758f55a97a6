"""DingTalk on loopback: Stream mode, session webhooks and the robot's API, with their limits and errors."""

import json
import secrets
import threading
import time
import uuid
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.fakes.sockets import Sockets

CLIENT_ID, CLIENT_SECRET = "dingfake0robot1code2", "fake-client-secret-Zq7_0123456789abcdef"
MESSAGES = "/v1.0/im/bot/messages/get"
SEND, SESSION = "/v1.0/robot/oToMessages/batchSend", "/robot/sendBySession"
BAD_GATEWAY = "bad gateway"  # a fault, beside a Refusal


class Refusal(Exception):
    def __init__(self, code, status=400):
        self.code, self.status = code, status


@dataclass
class Shown:
    """A message as a person sees it."""

    text: str
    way: str  # SEND or SESSION
    markdown: bool = False
    buttons: dict = field(default_factory=dict)  # each one's label and address


class FakeDingTalk:
    kind, keys = "dingtalk", {"account": CLIENT_ID, "secret": CLIENT_SECRET}

    def __init__(self):
        self.shown, self.received = defaultdict(list), defaultdict(list)  # by member or group: Shown, and its text
        self.members = {"wang", "li", "zhao"}
        self.acknowledged, self.lost, self.last = {}, [], None
        self.tickets, self.tokens, self.sessions, self.files = {}, {}, {}, {}
        self.secrets = [CLIENT_SECRET]  # and all that the fake hands out, which no log may hold
        self.faults = defaultdict(list)  # for a path, what happens to its next calls
        self.published = self.may_send = self.has_quota = True
        self.session_life, self.goodbye_time = 90 * 60, 10
        # Unconfirmed, so switchable.
        self.keeps_while_away = False  # whether a message sent with no connection open comes later
        self.lateness = 0  # seconds between a person's sending and the message's coming, as when it is tried again
        self.most_bytes = 15_000  # of a message. That is the documented figure for groups.
        self.bad_token_status = 400  # the SDK expects 401
        self._times, self.lock = defaultdict(list), threading.RLock()
        self.sockets = Sockets(self._admit, self._hear)
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.fake, self.url = self, f"http://127.0.0.1:{self._http.server_port}"
        self.env = {"SLOTSHEET_DINGTALK_API": self.url}
        self.drop = self.sockets.drop

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        self.sockets.start()
        return self

    def __exit__(self, *_):
        self.sockets.stop()
        self._http.shutdown()
        self._http.server_close()

    @property
    def connected(self):
        return bool(self.sockets.open)

    # What people do

    def says(self, user, text, group=None):
        """In a group, DingTalk passes on only a mention of the robot, and takes the mention out."""
        return self.sends(user, "text", {"content": f" {text}" if group else text}, group)

    def speaks(self, user, transcript):
        heard = {"recognition": transcript} if transcript else {}
        return self.sends(user, "audio", {"downloadCode": self.upload(b"#!AMR\n"), **heard})

    def sends_picture(self, user, content):
        return self.sends(user, "picture", {"downloadCode": self.upload(content), "pictureDownloadCode": "thumbnail"})

    def sends_file(self, user, name, content):
        return self.sends(user, "file", {"downloadCode": self.upload(content), "fileName": name, "fileId": "117"})

    def sends_rich_text(self, user, *parts, group=None):
        """Each part is words, or a picture's bytes."""
        rich = [
            {"text": part} if isinstance(part, str) else {"type": "picture", "downloadCode": self.upload(part)}
            for part in parts
        ]
        return self.sends(user, "richText", {"richText": rich}, group)

    def presses(self, user, label, card=-1):
        """A button with a dtmd address makes the app send its content as the user."""
        address = urlsplit(self.shown[user][card].buttons[label])
        assert address[:3] == ("dtmd", "dingtalkclient", "/sendMessage")
        return self.says(user, dict(parse_qsl(address.query))["content"])

    def upload(self, content):
        self.files[code := self._secret()] = content
        return code

    def sends(self, user, kind, content, group=None):
        session, now = self._secret(), time.time()
        self.sessions[session] = (group or user, now + self.session_life, bool(group))
        self.last = {
            "conversationId": group or f"cid{user}==",
            "conversationType": "2" if group else "1",
            "msgId": f"msg{secrets.token_urlsafe(16)}==",
            "createAt": int((now - self.lateness) * 1000),
            "senderId": f"$:LWCP_v1:${user[::-1]}==",
            "senderNick": user.title(),
            "chatbotUserId": "$:LWCP_v1:$robot==",
            "robotCode": CLIENT_ID,
            "sessionWebhook": f"{self.url}{SESSION}?session={session}",
            "sessionWebhookExpiredTime": int((now + self.session_life) * 1000),
            "msgtype": kind,
        }
        if self.published:  # "li@other" is the member "li" of another organisation
            member, _, organisation = user.partition("@")
            self.last |= {"senderStaffId": member, "senderCorpId": f"ding{organisation}", "chatbotCorpId": "ding"}
        if group:
            self.last |= {"isInAtList": True, "atUsers": [{"dingtalkId": "$:LWCP_v1:$robot=="}]}
        if self.has_quota:
            self.last["text" if kind == "text" else "content"] = content
        else:
            self.last |= {"errorCode": 20001, "errorMessage": "调用量超出"}
        return self.deliver(self.last)

    # The socket

    def deliver(self, message):
        """Gives the push's id. Nothing is sent again, acknowledged or not."""
        push = self._push("CALLBACK", MESSAGES, message)
        if push is None:
            self.lost.append(message)
        return push

    def ping(self, opaque):
        return self._push("SYSTEM", "ping", {"opaque": opaque})

    def disconnect(self):
        """Says that each connection will end, sends it nothing more, and closes it some seconds later."""
        headers = {"topic": "disconnect", "contentType": "application/json"}
        for connection in list(self.sockets.open):
            self.sockets.retire(connection)
            connection.send(json.dumps({"type": "SYSTEM", "headers": headers, "data": '{"reason": "expired"}'}))
            closing = threading.Timer(self.goodbye_time, connection.close)
            closing.daemon = True
            closing.start()

    def _push(self, kind, topic, data):
        headers = {"topic": topic, "messageId": uuid.uuid4().hex, "contentType": "application/json"}
        headers["time"] = str(int(time.time() * 1000))
        frame = {"specVersion": "1.0", "type": kind, "headers": headers, "data": json.dumps(data, ensure_ascii=False)}
        return headers["messageId"] if self.sockets.send(json.dumps(frame, ensure_ascii=False)) else None

    def _admit(self, connection, request):
        address = urlsplit(request.path)
        if (
            address.path != "/connect"
            or self.tickets.pop(dict(parse_qsl(address.query)).get("ticket"), 0) < time.time()
        ):
            return connection.respond(401, "The ticket is used or too old.")
        if self.keeps_while_away:
            threading.Thread(target=self._deliver_kept, daemon=True).start()
        return None

    def _deliver_kept(self):
        while not self.connected:
            time.sleep(0.01)
        kept, self.lost = self.lost, []
        for message in kept:
            self.deliver(message)

    def _hear(self, connection, text):
        answer = json.loads(text)
        if answer["code"] == 200 and answer["headers"]["contentType"] == "application/json":
            self.acknowledged[answer["headers"].get("messageId")] = json.loads(answer["data"])

    # The API

    def answer(self, path, query, body, token):
        """The status and the body."""
        calls = {
            "/v1.0/gateway/connections/open": lambda: self._open(body),
            "/v1.0/oauth2/accessToken": lambda: self._token(body),
            "/v1.0/robot/messageFiles/download": lambda: self._file_address(body, token),
            "/file": lambda: self.files[query["signature"]],
            SEND: lambda: self._send(body, token),
            SESSION: lambda: {"errcode": self._answer_session(query, body)},
        }
        with self.lock:
            try:
                fault = self.faults[path].pop(0) if self.faults[path] else None
                if fault == BAD_GATEWAY:
                    return 502, b"<html>Bad Gateway</html>"
                if fault or path not in calls:
                    raise fault or Refusal("InvalidAction.NotFound", 404)
                return 200, calls[path]()
            except Refusal as refusal:
                return refusal.status, {"code": refusal.code, "message": f"refused: {body}", "requestid": "6E32"}

    def _secret(self):
        self.secrets.append(secret := secrets.token_hex(16))
        return secret

    def _open(self, body):
        if (body["clientId"], body["clientSecret"]) != (CLIENT_ID, CLIENT_SECRET):
            raise Refusal("authFailed", 401)
        if {"type": "CALLBACK", "topic": MESSAGES} not in body["subscriptions"]:
            raise Refusal("invalidRequest")
        self.tickets[ticket := self._secret()] = time.time() + 90
        return {"endpoint": f"{self.sockets.url}/connect", "ticket": ticket}

    def _token(self, body):
        if (body["appKey"], body["appSecret"]) != (CLIENT_ID, CLIENT_SECRET):
            raise Refusal("invalidClientIdOrSecret")
        self.tokens[token := self._secret()] = time.time() + 7200
        return {"accessToken": token, "expireIn": 7200}

    def _check_robot(self, body, token):
        if self.tokens.get(token, 0) < time.time():
            raise Refusal("InvalidAuthentication", self.bad_token_status)
        if not self.may_send:
            raise Refusal("Forbidden.AccessDenied.AccessTokenPermissionDenied", 403)
        if not self.has_quota:
            raise Refusal("Forbidden.AccessDenied.ApiCountLimitForOrg", 403)
        if body["robotCode"] != CLIENT_ID or not self.published:
            raise Refusal("robot.oto.notExist")

    def _file_address(self, body, token):
        self._check_robot(body, token)
        if body["downloadCode"] not in self.files:
            raise Refusal("invalidParameter.robotCode.downloadCode")
        return {"downloadUrl": f"{self.url}/file?signature={body['downloadCode']}"}

    def _send(self, body, token):
        self._check_robot(body, token)
        if body["msgKey"] != "sampleText" or len(body["msgParam"].encode()) > self.most_bytes:
            raise Refusal("invalidParameter.msgParam.invalid")
        if self._too_many(SEND, 20, 1):
            raise Refusal("Forbidden.AccessDenied.QpsLimitForAppkeyAndApi", 403)
        for member in self.members.intersection(body["userIds"]):
            self._show(member, Shown(json.loads(body["msgParam"])["content"], SEND))
        unknown = sorted(set(body["userIds"]) - self.members)
        return {"processQueryKey": uuid.uuid4().hex, "invalidStaffIdList": unknown, "flowControlledStaffIdList": []}

    def _answer_session(self, query, body):
        chat, until, group = self.sessions.get(query["session"], ("", 0, False))
        content = body[body["msgtype"]]
        if until < time.time():
            return 300001
        if len(json.dumps(body, ensure_ascii=False).encode()) > self.most_bytes:
            return 460101
        if group and self._too_many(chat, 20, 60):
            return 410100
        if body["msgtype"] == "actionCard":
            buttons = {button["title"]: button["actionURL"] for button in content["btns"]}
            self._show(chat, Shown(content["text"], SESSION, markdown=True, buttons=buttons))
        else:
            self._show(chat, Shown(content["content"], SESSION))
        return 0

    def _too_many(self, what, most, seconds):
        self._times[what].append(now := time.monotonic())
        return sum(at > now - seconds for at in self._times[what]) > most

    def _show(self, chat, shown):
        self.shown[chat].append(shown)
        self.received[chat].append(shown.text)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        address, body = (
            urlsplit(self.path),
            json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}"),
        )
        token = self.headers["x-acs-dingtalk-access-token"]
        status, answer = self.server.fake.answer(address.path, dict(parse_qsl(address.query)), body, token)
        with suppress(ConnectionError):  # the caller reads no more of a file that is too large
            self.send_response(status)
            self.end_headers()
            self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass
