"""Stored tickets: the one way to change them, and how they are shown."""

from conversations.tickets.storing import (
    CHAT,
    Origin,
    StaleTicket,
    apply,
    describe,
    new_number,
    replied,
    staff_reply,
    store_outcome,
    tell,
    ticket_changed,
)

__all__ = [
    "CHAT",
    "Origin",
    "StaleTicket",
    "apply",
    "describe",
    "new_number",
    "replied",
    "staff_reply",
    "store_outcome",
    "tell",
    "ticket_changed",
]
