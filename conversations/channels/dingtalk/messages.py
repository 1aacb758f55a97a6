"""A robot's messages as DingTalk gives and takes them."""

import datetime as dt
from collections.abc import Sequence
from urllib.parse import quote

from conversations.channels import lengths, markdown
from conversations.channels.connections import typed_clicks
from conversations.channels.connections.incoming import Incoming, Json
from conversations.channels.interface import Button

# No limit is published for a private chat. Even as Markdown, a part of this size is within a group's 15,000 bytes.
MOST_BYTES, MOST_BUTTONS = 3000, 5
PRIVATE = "1"  # others may read any other kind of chat


def read(data: Json) -> Incoming:
    """In a group, DingTalk passes on only what mentions the robot, and takes the mention out."""
    kind, content = data["msgtype"], data.get("content") or {}
    words, codes = "", []
    if kind == "text":
        words = data["text"]["content"]
    elif kind == "audio":
        words = content.get("recognition") or ""
    elif kind in ("picture", "file"):
        codes = [content["downloadCode"]]
    elif kind == "richText":
        words = "\n".join(part["text"].strip() for part in content["richText"] if part.get("text", "").strip())
        codes = [part["downloadCode"] for part in content["richText"] if "downloadCode" in part]
    # A guest's id belongs to another organisation, and may equal a member's.
    ours = data.get("senderCorpId") == data.get("chatbotCorpId")
    return Incoming(
        (ours and data.get("senderStaffId")) or data["senderId"],
        data["msgId"],
        words.strip(),
        [{"code": code} for code in codes],
        group="" if str(data["conversationType"]) == PRIVATE else data["conversationId"],
        reply_to={"webhook": data.get("sessionWebhook"), "until": int(data.get("sessionWebhookExpiredTime", 0)) / 1000},
        sent_at=dt.datetime.fromtimestamp(int(data["createAt"]) / 1000, dt.UTC),
    )


def is_member_id(user: str) -> bool:
    """The other kind of id, which everybody has, cannot be written to first."""
    return not user.startswith("$:")


def written(text: str, buttons: Sequence[Button], key: str) -> Json:
    """`key` is the message's own."""
    if not buttons:
        return {"msgtype": "text", "text": {"content": text}}
    words = markdown.inert(text)
    card = {
        "title": lengths.shortened(words.strip().partition("\n")[0], 60),  # shown in the list of chats
        "text": markdown.with_line_breaks(words),
        "btnOrientation": "0",
        "btns": [{"title": label, "actionURL": _typing(typed_clicks.words(label, key))} for label, _key in buttons],
    }
    return {"msgtype": "actionCard", "actionCard": card}


def _typing(words: str) -> str:
    """An address that makes the user's app send the words, as if they had typed them."""
    return f"dtmd://dingtalkclient/sendMessage?content={quote(words, safe='')}"
