"""WeCom 智能机器人's long connection, on loopback. What its documentation leaves open is a switch."""

import base64
import json
import os
import re
import threading
import time
import uuid
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography.hazmat.primitives import ciphers

from tests.fakes.sockets import Sockets

BOT_ID, SECRET = "aibFakeBot0001", "fake-bot-secret-5Qw8Zr"


@dataclass
class Shown:
    """A message as a person sees it, with the card that follows it."""

    text: str
    buttons: dict = field(default_factory=dict)  # each one's label and key


class FakeWeComBot:
    kind = "wecom-bot"
    keys = {"account": BOT_ID, "secret": SECRET}

    def __init__(self):
        self.redelivers = False  # what was sent while no connection was open
        self.nests_clicks = True  # as users of the SDK report, and not as its types say
        self.old_ids_lapse = True  # a `req_id` dies with its connection
        self.hides_ids = False  # gives an encrypted id in place of the member's account
        self.most_a_minute = 30
        self.answers_pings = True
        self.lose_answers = 0  # of so many messages, which do arrive
        self.received, self.cards = defaultdict(list), defaultdict(list)  # by user or group
        self.shown = defaultdict(list)
        self.commands, self.refusals, self.secrets = [], [], [SECRET]
        self.files, self.last_frame = {}, None
        self._live, self._kept, self._asked, self._streams, self._tasks = None, [], {}, set(), set()
        self._known, self._people, self._sent = set(), {}, defaultdict(list)
        self.sockets = Sockets(None, self._hear)
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), self._file_handler())
        self.env = {"SLOTSHEET_WECOM_BOT_URL": self.sockets.url}

    def __enter__(self):
        self.sockets.start()
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.sockets.stop()
        self._http.shutdown()
        self._http.server_close()

    @property
    def connected(self):
        return self._live in self.sockets.open

    def drop(self):
        self.sockets.drop()

    def evict(self):
        """As when another program subscribes with the same keys."""
        self.event("", {"eventtype": "disconnected_event"})
        self.sockets.retire(self._live)
        threading.Thread(target=self._live.close, daemon=True).start()

    def says(self, user, text, group=""):
        return self.sends(user, {"msgtype": "text", "text": {"content": f"@落表 {text}" if group else text}}, group)

    def speaks(self, user, transcript):
        return self.sends(user, {"msgtype": "voice", "voice": {"content": transcript}})

    def sends_picture(self, user, content):
        return self.sends(user, {"msgtype": "image", "image": self.upload(content)})

    def sends_file(self, user, name, content):
        return self.sends(user, {"msgtype": "file", "file": self.upload(content)})

    def sends_rich_text(self, user, *parts):
        """Each part is words, or a picture's bytes."""
        items = [
            {"msgtype": "text", "text": {"content": part}}
            if isinstance(part, str)
            else {"msgtype": "image", "image": self.upload(part)}
            for part in parts
        ]
        return self.sends(user, {"msgtype": "mixed", "mixed": {"msg_item": items}})

    def sends(self, user, content, group=""):
        self._known.add(group or user)
        where = {"chattype": "group", "chatid": group} if group else {"chattype": "single"}
        return self._call("aibot_msg_callback", user, where | content, group or user)

    def presses(self, user, label, card=None):
        card = card or self.cards[user][-1]
        key = next(button["key"] for button in card["button_list"] if button["text"] == label)
        click = {"event_key": key, "task_id": card["task_id"]}
        details = {"template_card_event": click} if self.nests_clicks else click
        return self.event(user, {"eventtype": "template_card_event"} | details)

    def event(self, user, event):
        body = {"msgtype": "event", "chattype": "single", "event": event}
        return self._call("aibot_event_callback", user, body, user)

    def repeat(self):
        return self.push(self.last_frame)

    def _call(self, command, user, body, chat):
        req_id = uuid.uuid4().hex
        self._asked[req_id] = (chat, body.get("event", {}).get("eventtype", "message"), self._live)
        common = {"msgid": uuid.uuid4().hex, "aibotid": BOT_ID, "from": {"userid": self._id_of(user)}}
        self.last_frame = json.dumps({"cmd": command, "headers": {"req_id": req_id}, "body": common | body})
        return self.push(self.last_frame)

    def _id_of(self, user):
        name = f"wo{user:_<30}" if self.hides_ids else user
        self._people[name] = user
        return name

    def push(self, frame):
        if not self.connected:
            self._kept += [frame] * self.redelivers
            return False
        self._live.send(frame)
        return True

    def _hear(self, connection, data):
        frame = json.loads(data)
        command, req_id, body = frame["cmd"], frame["headers"]["req_id"], frame.get("body")
        self.commands.append(command)
        if command == "aibot_subscribe":
            code = 93019 if body["bot_id"] != BOT_ID else 853000 if body["secret"] != SECRET else 0
        elif connection is not self._live:
            code = 846609
        else:
            code = 0 if command == "ping" else self._message(command, req_id, body)
        self.refusals += [code] * bool(code)
        if command == "ping" and not self.answers_pings:
            return
        if self.lose_answers and command in ("aibot_respond_msg", "aibot_send_msg"):
            self.lose_answers -= 1
            self.drop()
            return
        connection.send(json.dumps({"headers": {"req_id": req_id}, "errcode": code, "errmsg": f"about {data}"}))
        if command == "aibot_subscribe" and not code:
            if self.connected:
                self.evict()
            self._live = connection
            while self._kept:
                connection.send(self._kept.pop(0))

    def _message(self, command, req_id, body):
        if command == "aibot_send_msg":
            chat, allowed = self._people.get(body["chatid"], body["chatid"]), ("markdown", "template_card")
            if chat not in self._known:
                return 93006  # the real code is not documented
        else:
            chat, about, connection = self._asked.get(req_id, ("", "", None))
            welcome = command == "aibot_respond_welcome_msg"
            allowed = ("text",) if welcome else ("stream",)
            lapsed = self.old_ids_lapse and connection is not self._live
            if about != ("enter_chat" if welcome else "message") or lapsed:
                return 846605
        if body["msgtype"] not in allowed:
            return 40008
        if sum(at > time.time() - 60 for at in self._sent[chat]) >= self.most_a_minute:
            return 846607
        self._sent[chat].append(time.time())
        content = body[body["msgtype"]]
        return self._card(chat, content) if body["msgtype"] == "template_card" else self._text(chat, content)

    def _text(self, chat, content):
        if len(content["content"].encode()) > 20480 or content.get("finish") is False:
            return 40058
        if content.get("id") not in self._streams:
            self.received[chat].append(content["content"])
            self.shown[chat].append(Shown(content["content"]))
        self._streams |= {content.get("id")} - {None}
        return 0

    def _card(self, chat, card):
        keys = [button["key"] for button in card["button_list"]]
        if not (0 < len(set(keys)) == len(keys) <= 6 and all(len(key.encode()) <= 1024 for key in keys)):
            return 40058
        if card["task_id"] in self._tasks or not re.fullmatch(r"[\w@-]{1,128}", card["task_id"], re.ASCII):
            return 42014
        self._tasks.add(card["task_id"])
        self.cards[chat].append(card)
        self.shown[chat][-1].buttons = {button["text"]: button["key"] for button in card["button_list"]}
        return 0

    def upload(self, content):
        key, name, padding = os.urandom(32), uuid.uuid4().hex, 32 - len(content) % 32
        encryptor = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.CBC(key[:16])).encryptor()
        self.files[f"/{name}"] = encryptor.update(content + bytes([padding]) * padding) + encryptor.finalize()
        aeskey = base64.b64encode(key).decode().rstrip("=")
        self.secrets += [name, aeskey]
        return {"url": f"http://127.0.0.1:{self._http.server_port}/{name}", "aeskey": aeskey}

    def _file_handler(self):
        files = self.files

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200 if self.path in files else 403)
                self.end_headers()
                with suppress(ConnectionError):  # the caller reads no more of a file that is too large
                    self.wfile.write(files.get(self.path, b"expired"))

            def log_message(self, *_):
                pass

        return Handler
