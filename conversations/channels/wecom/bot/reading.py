"""The bot's callbacks as messages. A frame of another shape raises KeyError, TypeError or AttributeError."""

import datetime as dt
import re

from django.utils import timezone

from conversations.channels.connections.incoming import Incoming, Json

# WeCom leaves the mention in the text and does not say which it is. Its apps end one with a narrow space.
_MENTION = re.compile(r"@[^@\n\u2005]{1,40}\u2005|(?<![A-Za-z0-9._+-])@\S+ ?")


def message(body: Json, req_id: str) -> Incoming:
    items = body["mixed"]["msg_item"] if body["msgtype"] == "mixed" else [body]
    text = "\n".join(item[item["msgtype"]]["content"] for item in items if item["msgtype"] in ("text", "voice"))
    files = [item[item["msgtype"]] for item in items if item["msgtype"] in ("image", "file")]
    group = "" if body.get("chattype") == "single" else body.get("chatid", "")  # others may be reading
    return Incoming(
        user=str(body["from"]["userid"]),
        message_id=str(body["msgid"]),
        text=_MENTION.sub("", text, count=1) if group else text,
        files=[{"url": str(file["url"]), "aeskey": str(file.get("aeskey", ""))} for file in files],
        group=group,
        reply_to={"req_id": req_id, "msgid": body["msgid"]},
        sent_at=_sent_at(body),
    )


def pressed(body: Json) -> Json:
    """The SDK's types put the button on the event itself, and its users report it one level down."""
    event: Json = body["event"].get("template_card_event") or body["event"]
    return event


def click(body: Json) -> Incoming:
    user, key = str(body["from"]["userid"]), str(pressed(body)["event_key"])
    return Incoming(user, str(body["msgid"]), click=key, sent_at=_sent_at(body))


def _sent_at(body: Json) -> dt.datetime:
    seconds = body.get("create_time")
    known = isinstance(seconds, int) and 0 < seconds < 10**10
    return dt.datetime.fromtimestamp(body["create_time"], dt.UTC) if known else timezone.now()
