"""What a place for a table must do, and how it may fail."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from sheets.grid import Plan, Sheet
from slots.spec import FormSpec


class Cause(StrEnum):
    LOCKED = "locked"
    UNREADABLE = "unreadable"
    NO_HEADINGS = "no_headings"
    TOO_LARGE = "too_large"
    NO_FOLDER = "no_folder"
    DISK = "disk"
    STALLED = "stalled"
    NO_KEY = "no_key"
    BAD_KEY = "bad_key"
    API_OFF = "api_off"
    NOT_SHARED = "not_shared"
    NOT_FOUND = "not_found"
    QUOTA = "quota"
    UNREACHABLE = "unreachable"
    REFUSED = "refused"
    NO_FEISHU = "no_feishu"
    FEISHU_KEYS = "feishu_keys"
    FEISHU_SCOPE = "feishu_scope"
    FEISHU_NOT_SHARED = "feishu_not_shared"
    FEISHU_HIDDEN = "feishu_hidden"
    FEISHU_NOT_FOUND = "feishu_not_found"
    FEISHU_FULL = "feishu_full"
    FEISHU_MISFIT = "feishu_misfit"
    FEISHU_BUSY = "feishu_busy"
    FEISHU_BUDGET = "feishu_budget"  # the administrator's
    FEISHU_QUOTA = "feishu_quota"  # the company's plan
    FEISHU_UNREACHABLE = "feishu_unreachable"
    FEISHU_REFUSED = "feishu_refused"
    FAULT = "fault"  # ours


class Trouble(Exception):
    """The table cannot be read or written for now."""

    def __init__(self, cause: Cause, *, maybe_written: bool = False) -> None:
        super().__init__(cause)
        self.cause, self.maybe_written = cause, maybe_written


class TryAgain(Exception):
    """Nothing is wrong, but somebody came between the read and the write. Start again from the read."""


@dataclass(frozen=True)
class Freshness:
    """How a back end learns of staff's edits, in seconds. Unless it is `remote`, a turn reads each new `version`."""

    poll: float = 0  # between reads of an idle table
    poll_a_table: float = 0  # where all tables share one quota: the least such pause, for each table that there is
    wait: float = 0  # the longest that a confirming turn waits for a read
    backoff: float = 0  # the longest extra pause between tries, while the trouble lasts
    absence: float = 0  # how long a table may be missing only because somebody is saving it
    announced: bool = False  # its `version` moves when the service tells of a change, but reading takes calls

    @property
    def remote(self) -> bool:
        """Whether reading waits for a network, so that only the writer does it."""
        return self.announced or bool(self.poll)


class Backend(Protocol):
    """A plan names rows by their place in the sheet as read. One that has ids for rows keeps them in `Sheet.ids`."""

    most_rows: int  # written in one write
    most_removed: int  # deleted in one write

    @property
    def read_ahead(self) -> bool:
        """Whether the last write ended with a read, which the next `read` gives for nothing."""

    def version(self) -> str | None:
        """Changes whenever the table does, and costs next to nothing. None where only a read can tell."""

    def read(self, tab: str = "") -> Sheet | None:
        """The sheet that has our headings (`tab`, if several do), or None if there is no table yet."""

    def contents(self) -> list[Sheet]:
        """Each visible tab's cells, whatever its headings. An online back end has one tab. Raises Trouble if gone."""

    def write(self, form: FormSpec, sheet: Sheet, plan: Plan, ready: Callable[[str], None]) -> str:
        """Applies the whole plan or none of it, and returns the new version. An `ABSENT` sheet is made first.

        `ready` is called just before the change shows, with the coming version if that is known. It may raise.
        """
