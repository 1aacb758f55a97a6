"""The pure engine: `decide(form, ticket, changes, now)` gives the next ticket, its events and the reply.

It touches no database, network, table or clock. Users' messages, staff edits, desk commands and actions' results all
come in as changes.
"""

from conversations.engine.events import Actor, Event, EventKind
from conversations.engine.flow import Outcome, decide
from conversations.engine.merge import merge
from conversations.engine.states import TRANSITIONS
from conversations.engine.ticket import Answer, Ticket, context_of, snapshot

__all__ = [
    "TRANSITIONS",
    "Actor",
    "Answer",
    "Event",
    "EventKind",
    "Outcome",
    "Ticket",
    "context_of",
    "decide",
    "merge",
    "snapshot",
]
