"""Feishu's events as messages for the bot."""

import datetime as dt
import json
import re
from collections.abc import Callable

from django.utils import timezone

from conversations.channels.connections.incoming import Incoming, Json

MESSAGE, PRESS = "im.message.receive_v1", "card.action.trigger"
_MENTION = re.compile(r"@_(?:user_\d+|all)")
_LINK = re.compile(r"\[([^\[\]]+)\]\(((?:https?://|mailto:)[^\s()]+)\)")


def pressed(header: Json, event: Json) -> Incoming | None:
    """None unless it is one of our buttons."""
    match event["action"].get("value"):
        case {"key": str(key)} if key:
            user = _user(header, event["operator"], event["operator"])
            at = _time(header["create_time"]) if header.get("create_time") else timezone.now()
            return Incoming(user, header["event_id"], click=key, sent_at=at)
    return None


def written(header: Json, event: Json, own_id: Callable[[], str]) -> Incoming | None:
    """None if it is not for the bot. `own_id` gives the bot's open id, and is called only if somebody is mentioned."""
    sender, message = event["sender"], event["message"]
    if sender["sender_type"] != "user":
        return None
    mentions = message.get("mentions") or []
    names = {each["key"]: each["name"] for each in mentions if each["id"]["open_id"] != own_id()}
    group = "" if message["chat_type"] == "p2p" else message["chat_id"]
    if group and len(names) == len(mentions):  # an app with wider permissions gets a group's every message
        return None
    text, files = _content(message["message_type"], json.loads(message["content"]))
    return Incoming(
        _user(header, sender, sender["sender_id"]),
        message["message_id"],
        _MENTION.sub(lambda found: names.get(found[0], ""), text).strip(),
        [{"message": message["message_id"], "type": kind, "key": key} for kind, key in files],
        group=group,
        reply_to={"message": message["message_id"]} if group else {},
        sent_at=_time(message["create_time"]),
    )


def _time(digits: str) -> dt.datetime:
    """Milliseconds, and any digits after them."""
    return dt.datetime.fromtimestamp(int(str(digits)[:13]) / 1000, dt.UTC)


def _user(header: Json, person: Json, ids: Json) -> str:
    """The member's id needs a permission. A guest's belongs to another organisation, and may equal a member's."""
    ours = person.get("tenant_key") == header.get("tenant_key")
    return (ours and ids.get("user_id")) or ids["open_id"]


def _content(kind: str, content: Json) -> tuple[str, list[tuple[str, str]]]:
    """The words, and each file's type and key. Voice has neither: Feishu gives no transcript with it."""
    if kind == "text":
        return _LINK.sub(lambda found: _link(*found.groups()), content["text"]), []
    if kind in ("image", "file"):
        return "", [(kind, content[f"{kind}_key"])]
    if kind == "post":
        lines = [content.get("title") or "", *("".join(map(_words, line)) for line in content["content"])]
        pictures = [part["image_key"] for line in content["content"] for part in line if part["tag"] == "img"]
        return "\n".join(line for line in lines if line), [("image", key) for key in pictures]
    return "", []


def _words(part: Json) -> str:
    if part["tag"] == "a":
        return _link(part["text"], part["href"])
    return part["user_id"] if part["tag"] == "at" else part.get("text", "")


def _link(words: str, address: str) -> str:
    """Feishu makes a link of each address that a user types, an e-mail address too."""
    return words if address.rstrip("/").endswith(words.rstrip("/")) else f"{words} {address}"
