"""What the bot sends. Feishu looks for links, mentions and styles in a `text` message, so none is ever sent."""

import re
from collections.abc import Sequence

from conversations.channels.interface import Button
from slots.platform import outbound
from slots.platform.feishu import Json

# Escaped twice, and with its buttons or links, a part of this size is still within Feishu's 30 KB.
MOST_BYTES, MOST_BUTTONS, MOST_LINKS = 4000, 12, 20
_ADDRESS = re.compile(r"(https?://[!#-;=?-~]*[\w/=#-])", re.ASCII)


def message(text: str, buttons: Sequence[Button]) -> Json:
    """A card's plain text cannot hold a link, and the words name the options anyway, so an address wins."""
    as_card = buttons and not _ADDRESS.search(text)
    kind, content = ("interactive", _card(text, buttons)) if as_card else ("post", _rich_text(text))
    return {"msg_type": kind, "content": outbound.encode(content).decode()}


def _rich_text(text: str) -> Json:
    pieces = enumerate(_ADDRESS.split(text, MOST_LINKS))
    parts = [
        {"tag": "a", "text": piece, "href": piece} if place % 2 else {"tag": "text", "text": piece}
        for place, piece in pieces
        if piece
    ]
    return {"zh_cn": {"content": [parts]}}  # the only version is shown in every language


def _card(text: str, buttons: Sequence[Button]) -> Json:
    actions = [{"tag": "button", "text": _plain(label), "value": {"key": key}} for label, key in buttons]
    return {
        "config": {"enable_forward": False},  # it holds the user's values
        "elements": [{"tag": "div", "text": _plain(text)}, {"tag": "action", "layout": "flow", "actions": actions}],
    }


def _plain(text: str) -> Json:
    return {"tag": "plain_text", "content": text}
