"""What the engine records in the journal."""

from dataclasses import dataclass
from enum import StrEnum


class Actor(StrEnum):
    USER = "user"
    STAFF = "staff"
    SYSTEM = "system"


class EventKind(StrEnum):
    OPENED = "opened"
    MOVED = "moved"  # `old` and `new` are states, `words` the reason
    SET = "set"
    CLEARED = "cleared"
    UNDONE = "undone"
    DERIVED = "derived"
    DROPPED = "dropped"  # its condition stopped holding, or the form changed under it
    CLASHED = "clashed"  # a limit across tickets took the value back
    EXPIRED = "expired"
    REJECTED = "rejected"  # `new` is what was proposed
    UNKNOWN = "unknown"
    REFUSED = "refused"
    CONSTRAINED = "constrained"  # `new` is the way of contact that the user refused
    PAUSED = "paused"
    ACTED = "acted"  # the action's result: `new` is `done` or `failed`
    SUBMITTED = "submitted"  # it became done for the first time
    AMENDED = "amended"  # it became done again, with the user's correction
    CANCELLED = "cancelled"  # the user cancelled it after submitting; `old` is the stage that it was in
    MOVED_UP = "moved_up"  # from the waiting list
    STAGED = "staged"  # `old` and `new` are stages


@dataclass(frozen=True)
class Event:
    kind: EventKind
    actor: Actor
    field: str = ""
    old: str | None = None
    new: str | None = None
    words: str = ""
