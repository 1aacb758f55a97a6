"""Buttons at a service where pressing one only sends words, as if the user had typed them.

The label alone would not say which question it answers, so the words end in a mark of the message that has the button.
"""

import re

from conversations.channels.connections.incoming import Door, Incoming
from conversations.models import Delivery

MARK = 4  # characters of the delivery's key. It only has to tell apart one user's questions that share a label.
_MARKED = re.compile(rf" \(([0-9a-f]{{{MARK}}})\)\Z")


def words(label: str, delivery_key: str) -> str:
    """What the button sends."""
    return f"{label.strip()} ({delivery_key[:MARK]})"


def key_of(door: Door, message: Incoming) -> str:
    """The `Button.key`, if the words are those of a button that this user was given. Any others are just typed."""
    found = _MARKED.search(message.text)
    if found is None:
        return ""
    theirs = Delivery.objects.filter(conversation__channel=door.name, conversation__user=message.user)
    for delivery in theirs.filter(kind=door.channel.kind, key__startswith=found[1]).order_by("-pk"):
        for label, key in delivery.payload.get("buttons", ()):
            if words(label, delivery.key) == message.text:
                return str(key)
    return ""
