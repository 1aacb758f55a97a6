"""Feishu's bot on loopback: what people send and see, with the limits and errors of im/v1."""

import json
import secrets
import time
from collections import defaultdict
from dataclasses import dataclass, field

from tests.fakes.feishu.long_connection import LongConnection
from tests.fakes.feishu.server import APP_ID, APP_SECRET, FakeFeishu, Refusal, Whole

BOT, TENANT = "ou_0b07fake0b07", "736588c9260f175e"
SEND_SCOPE, FILE_SCOPE = "im:message:send_as_bot", "im:message:readonly"
MOST_BYTES = {"text": 150_000, "post": 30_000, "interactive": 30_000}


def open_id(user):
    return f"ou_{user.encode().hex()}"


def _tenant(user):
    """The user "li@other" is the member "li" of another organisation."""
    return user.partition("@")[2] or TENANT


@dataclass
class Shown:
    """A message as a person sees it."""

    id: str
    kind: str
    text: str
    marked_up: bool  # whether Feishu looks in the text for links, mentions and styles
    buttons: dict = field(default_factory=dict)  # each one's label and value
    links: list = field(default_factory=list)  # the addresses in it that can be opened


class FakeFeishuBot(FakeFeishu):
    kind, keys = "feishu", {"account": APP_ID, "secret": APP_SECRET}

    def __init__(self):
        super().__init__()
        self.shown, self.received = defaultdict(list), defaultdict(list)  # by member or group: Shown, and its text
        self.members, self.groups = {"wang", "li", "zhao"}, set()
        self.has_bot = self.gives_user_ids = True  # the second is the scope contact:user.employee_id:readonly
        self.lateness = 0  # seconds between a person's sending and the message's coming, as when it is tried again
        self.files, self.last, self._chats, self._uuids, self._sent = {}, None, {}, {}, defaultdict(list)
        self.connection = LongConnection(self)
        self.sockets = self.connection.sockets
        self.env, self.drop = {"SLOTSHEET_FEISHU_API": self.url}, self.sockets.drop
        one = "/open-apis/im/v1/messages/(?P<message>[^/]+)"
        self.route("POST", "/open-apis/im/v1/messages", self._create, scope=SEND_SCOPE, a_second=50)
        self.route("POST", f"{one}/reply", self._reply, scope=SEND_SCOPE, a_second=50)
        self.route("GET", f"{one}/resources/(?P<key>[^/]+)", self._resource, scope=FILE_SCOPE, a_second=50)
        self.route("GET", "/open-apis/bot/v3/info", self._bot)

    def __enter__(self):
        self.connection.start()
        return super().__enter__()

    def __exit__(self, *_):
        self.connection.stop()
        super().__exit__()

    @property
    def connected(self):
        return bool(self.sockets.open)

    @property
    def secrets(self):
        return [APP_SECRET, *self.tokens, *self.connection.tickets]

    # What people do

    def says(self, user, text, group=None):
        return self.sends(user, "text", {"text": f"@_user_1 {text}" if group else text}, group)

    def sends_picture(self, user, content):
        return self.sends(user, "image", {"image_key": self.upload("image", content)})

    def sends_file(self, user, name, content):
        return self.sends(user, "file", {"file_key": self.upload("file", content), "file_name": name})

    def speaks(self, user):
        return self.sends(user, "audio", {"file_key": self.upload("file", b"OggS"), "duration": 2000})

    def sends_rich_text(self, user, *parts, group=None):
        """Each part is a paragraph: words, or a picture's bytes."""
        lines = [
            [{"tag": "text", "text": part, "style": []}]
            if isinstance(part, str)
            else [{"tag": "img", "image_key": self.upload("image", part)}]
            for part in parts
        ]
        if group:
            lines[0].insert(0, {"tag": "at", "user_id": "@_user_1", "user_name": "落表"})
        return self.sends(user, "post", {"title": "", "content": lines}, group)

    def upload(self, kind, content):
        self.files[key := f"{kind}_v3_{secrets.token_hex(8)}"] = (kind, content)
        return key

    def sends(self, user, kind, content, group=None, mentions=None):
        """In a group the message mentions the bot, unless `mentions` gives others' open ids and names."""
        sent_at = int((time.time() - self.lateness) * 1000)
        message = {"message_id": f"om_{secrets.token_hex(16)}", "create_time": str(sent_at)}
        message |= {"chat_id": group or f"oc_{user}", "chat_type": "group" if group else "p2p"}
        message |= {"message_type": kind, "content": json.dumps(content, ensure_ascii=False)}
        if mentions is None and group:
            mentions = {BOT: "落表"}
        if mentions:
            message["mentions"] = [
                {"key": f"@_user_{number}", "id": {"open_id": who}, "name": name}
                for number, (who, name) in enumerate(mentions.items(), 1)
            ]
        self._chats[message["message_id"]] = group or user
        self.groups |= {group} if group else set()
        sender = {"sender_id": self._ids(user), "sender_type": "user", "tenant_key": _tenant(user)}
        self.last = {"sender": sender, "message": message}
        self.emit("im.message.receive_v1", self.last)
        return message["message_id"]

    def presses(self, user, label, card=-1):
        shown = self.shown[user][card]
        event = {"operator": self._ids(user) | {"tenant_key": _tenant(user)}, "token": f"c-{secrets.token_hex(16)}"}
        event |= {"action": {"tag": "button", "value": shown.buttons[label]}}
        event |= {"context": {"open_message_id": shown.id, "open_chat_id": f"oc_{user}"}}
        self.emit("card.action.trigger", event)

    def _ids(self, user):
        member = user.partition("@")[0] if self.gives_user_ids else None
        return {"open_id": open_id(user), "union_id": f"on_{user}", "user_id": member}

    # The API

    def _bot(self, request):
        if not self.has_bot:
            raise Refusal(11205, "app do not have bot", 200)
        return Whole(bot={"activate_status": 2, "app_name": "落表", "open_id": BOT, "ip_white_list": []})

    def _create(self, request):
        kind, receiver = request.query["receive_id_type"], request.body["receive_id"]
        if kind == "user_id" and not self.gives_user_ids:
            raise Refusal(99991672, "Access denied. The scope [contact:user.employee_id:readonly] is required.")
        if kind == "chat_id" and receiver not in self.groups:
            raise Refusal(230002, "The bot can not be outside the group.")
        known = {"chat_id": {receiver: receiver}, "user_id": {member: member for member in self.members}}
        known["open_id"] = {open_id(member): member for member in self.members}
        return self._show(known[kind].get(receiver), request.body)

    def _reply(self, request, message):
        if message not in self._chats:
            raise Refusal(230001, "Your request contains an invalid request parameter, ext=invalid message_id.")
        return self._show(self._chats[message], request.body)

    def _show(self, chat, body):
        key, now = body.get("uuid"), time.time()
        if not self.has_bot:
            raise Refusal(230006, "Bot ability is not activated.")
        if chat is None:
            raise Refusal(230013, "Bot has NO availability to this user.")
        if len(key or "") > 50:
            raise Refusal(99992402, "field validation failed")
        if len(json.dumps(body, ensure_ascii=False).encode()) > MOST_BYTES[body["msg_type"]]:
            raise Refusal(230025, "The length of the message content reaches its limit.")
        if key and self._uuids.get(key, (0, ""))[0] > now - 3600:
            return {"message_id": self._uuids[key][1]}
        if sum(at > now - 1 for at in self._sent[chat]) >= 5:
            self.too_fast += 1
            raise Refusal(230020, "This operation triggers the frequency limit.")
        shown = _seen(body["msg_type"], json.loads(body["content"]))
        self._sent[chat].append(now)
        self._uuids[key] = (now, shown.id)
        self.shown[chat].append(shown)
        self.received[chat].append(shown.text)
        return {"message_id": shown.id, "msg_type": shown.kind, "sender": {"id": APP_ID, "sender_type": "app"}}

    def _resource(self, request, message, key):
        kind, content = self.files.get(key, ("", b""))
        if message not in self._chats or kind != request.query["type"]:
            raise Refusal(234003, "File not in message.")
        return content


def _seen(kind, content):
    name = f"om_{secrets.token_hex(16)}"
    if kind == "text":
        return Shown(name, kind, content["text"], marked_up=True)
    if kind == "post":
        (lines,) = (version["content"] for version in content.values())
        text = "\n".join("".join(part["text"] for part in line) for line in lines)
        parts = [part for line in lines for part in line]
        links = [part["href"] for part in parts if part["tag"] == "a" and part["href"] == part["text"]]
        return Shown(name, kind, text, sum(part["tag"] != "text" for part in parts) > len(links), links=links)
    texts = [element["text"] for element in content["elements"] if element["tag"] == "div"]
    buttons = [button for element in content["elements"] for button in element.get("actions", [])]
    if not all(isinstance(button["value"], dict) for button in buttons):
        raise Refusal(230099, "Failed to create card content.")
    marked_up = any(text["tag"] != "plain_text" for text in [*texts, *(button["text"] for button in buttons)])
    labelled = {button["text"]["content"]: button["value"] for button in buttons}
    return Shown(name, kind, "\n".join(text["content"] for text in texts), marked_up, labelled)
