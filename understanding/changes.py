"""What a reader makes of a message: proposed changes, each with the words that support it.

A reader only proposes. The engine checks each change against the form and decides what follows.
"""

import dataclasses
import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from slots.spec import FormSpec


@dataclass(frozen=True)
class Change:
    words: str = field(default="", kw_only=True, compare=False)


@dataclass(frozen=True)
class Set(Change):
    """A canonical value, in or out of bounds. For a datetime field it may be only `YYYY-MM-DD` or only `HH:MM`."""

    field: str
    value: str


@dataclass(frozen=True)
class LinesNamed:
    """`parts` has the same lines of money under the options' other names, as the user gave them: 高铁=553、打车=35."""

    parts: str = field(default="", kw_only=True, compare=False)


@dataclass(frozen=True)
class SetLines(Set, LinesNamed):
    """Some lines of an items field. Its other lines stay, and a line may have `lines.UNSAID` for its number."""


@dataclass(frozen=True)
class Add(Change, LinesNamed):
    """An amount to add to a number (再加两个人), options to add to a multichoice, or lines to add to items."""

    field: str
    value: str


@dataclass(frozen=True)
class Remove(Change, LinesNamed):
    """An amount to take from a number, options to take from a multichoice, or a value now denied (不要金卡了).

    Of items it is lines to subtract. A line with `lines.UNSAID` for its number goes whole.
    """

    field: str
    value: str


@dataclass(frozen=True)
class Suggest(Change):
    """A likely typo for this value. The bot asks before taking it."""

    field: str
    value: str


@dataclass(frozen=True)
class Undecided(Change):
    """ "A or B", or words that fit several options. `among` names those, and the bot offers them."""

    field: str
    among: tuple[str, ...] = dataclasses.field(default=(), compare=False)


@dataclass(frozen=True)
class Invalid(Change):
    """An attempt to answer that is no value of the field: a nine-digit phone number, an option that does not exist."""

    field: str


@dataclass(frozen=True)
class Unknown(Change):
    field: str


@dataclass(frozen=True)
class Refuse(Change):
    field: str


@dataclass(frozen=True)
class Decline(Change):
    """ "None" or "no need", said of an optional field that has no option for it."""

    field: str


@dataclass(frozen=True)
class RefuseContact(Change):
    """A lasting refusal of a way of contact, such as 不方便接电话."""

    way: Literal["phone", "email"]


@dataclass(frozen=True)
class Clear(Change):
    """Empty the named field: 把预算那项删掉, or 我要改额度 with no new value."""

    field: str


@dataclass(frozen=True)
class Undo(Change):
    """Take back the speaker's last change, or their last change of the named field."""

    field: str | None = None


@dataclass(frozen=True)
class Correcting(Change):
    """The message says that it corrects something (改成, 说错了, "actually"). After `done` this amends the ticket."""


@dataclass(frozen=True)
class Yes(Change):
    """Agreement with a read-back or an offer. A yes to a boolean field is a `Set`."""


@dataclass(frozen=True)
class No(Change):
    """Disagreement with a read-back or an offer."""


@dataclass(frozen=True)
class Start(Change):
    """The user asks for the task."""


@dataclass(frozen=True)
class Resume(Change):
    """继续, "where were we"."""


@dataclass(frozen=True)
class Pause(Change):
    """算了不办了, "later". Everything is kept."""


@dataclass(frozen=True)
class Cancel(Change):
    """An explicit end of the ticket."""

    unsure: bool = field(default=False, compare=False)  # a model's reading, so the bot asks first


@dataclass(frozen=True)
class CallOff(Change):
    """取消修改: drop the correction of a submitted ticket, and leave the ticket as it was."""


@dataclass(frozen=True)
class Restart(Change):
    """重新开始: open an empty ticket, and cancel the present one if it was never submitted and is not with staff."""

    unsure: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Human(Change):
    """A request for a person."""


@dataclass(frozen=True)
class Keyword(Change):
    """A keyword of the form's handoff rule with this index, not negated."""

    rule: int


@dataclass(frozen=True)
class Question(Change):
    """A real question. `faq` is the index of the form's FAQ that answers it, or None if none does."""

    faq: int | None = None
    close: tuple[int, ...] = field(default=(), compare=False)  # up to three that may, to offer beside or without it


@dataclass(frozen=True)
class AskOptions(Change):
    """有哪些选项, "what can I choose?"."""

    field: str


@dataclass(frozen=True)
class AskProgress(Change):
    """我填了什么, "what do you have so far?", "is it done yet?"."""


@dataclass(frozen=True)
class SmallTalk(Change):
    kind: Literal["greeting", "thanks", "goodbye", "wait", "other"] = "other"


@dataclass(frozen=True)
class Unclear(Change):
    """The message was not understood, and was no attempt to answer."""


@dataclass(frozen=True)
class Context:
    """All that a reader may know beside the form and the message. It never grows with the conversation."""

    now: dt.datetime  # local time
    values: Mapping[str, str] = field(default_factory=dict)
    asked: tuple[str, ...] = ()  # keys of the pending question: one in a live turn, any number in `evaluate`
    held: Mapping[str, str] = field(default_factory=dict)  # the date or the time of a datetime that lacks the other
    confirming: bool = False  # the bot awaits a yes or a no: to a read-back, a typo or an offer
    finished: bool = False  # `values` belong to a ticket that is closed or with staff
    last_set: tuple[str, ...] = ()  # keys that the user's last change touched, which a bare "make it 12" corrects
    bot_said: str = ""  # the bot's previous message, where it is known
    offered: Mapping[str, str] = field(default_factory=dict)  # values that a yes would take, such as the usual ones


@dataclass(frozen=True)
class Reading:
    changes: tuple[Change, ...]
    sure: bool = True  # the whole message was accounted for, so a model could add nothing


class Reader(Protocol):
    """Anything that reads a cleaned and redacted message: the offline reader, alone or with a model."""

    def __call__(self, form: FormSpec, text: str, context: Context, /) -> Reading: ...
