"""The engine's inputs that do not come from reading a message."""

from dataclasses import dataclass

from understanding.changes import Change


@dataclass(frozen=True)
class HandOver(Change):
    reason: str = ""
    quietly: bool = False  # staff are writing to the user themselves


@dataclass(frozen=True)
class Submit(Change):
    """Staff entered this ticket themselves, so it needs no read-back."""


@dataclass(frozen=True)
class HandBack(Change):
    """Staff return a handed-over ticket to the bot."""


@dataclass(frozen=True)
class Finish(Change):
    """Staff close a handed-over ticket as done."""


@dataclass(frozen=True)
class Fail(Change):
    """Staff close a handed-over ticket as failed."""

    reason: str = ""


@dataclass(frozen=True)
class Retry(Change):
    """Staff run a failed action again."""


@dataclass(frozen=True)
class SetStage(Change):
    """Staff move a submitted ticket to the stage of this name."""

    stage: str


@dataclass(frozen=True)
class MoveUp(Change):
    """A place has come free for this ticket on the waiting list."""


@dataclass(frozen=True)
class ActionSucceeded(Change):
    pass


@dataclass(frozen=True)
class ActionFailed(Change):
    reason: str = ""


@dataclass(frozen=True)
class Withheld(Change):
    """The denylist cut these kinds of detail, by their names in the form's language, out of the message."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Remembered(Change):
    """The user's usual values. If the message opens a ticket, those of its missing fields are offered."""

    values: tuple[tuple[str, str], ...]
