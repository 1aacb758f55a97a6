"""What a place for a table must do, and how it may fail."""

from collections.abc import Callable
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
    NO_KEY = "no_key"
    BAD_KEY = "bad_key"
    API_OFF = "api_off"
    NOT_SHARED = "not_shared"
    NOT_FOUND = "not_found"
    QUOTA = "quota"
    UNREACHABLE = "unreachable"
    REFUSED = "refused"
    FAULT = "fault"  # ours


class Trouble(Exception):
    """The table cannot be read or written for now."""

    def __init__(self, cause: Cause, *, maybe_written: bool = False) -> None:
        super().__init__(cause)
        self.cause, self.maybe_written = cause, maybe_written


class TryAgain(Exception):
    """Nothing is wrong, but somebody came between the read and the write. Start again from the read."""


class Backend(Protocol):
    most_rows: int  # in one write

    def version(self) -> str | None:
        """Changes whenever the table does, and costs next to nothing. None where only a read can tell."""

    def read(self, tab: str = "") -> Sheet | None:
        """The sheet that has our headings (`tab`, if several do), or None if there is no table yet."""

    def write(self, form: FormSpec, sheet: Sheet, plan: Plan, ready: Callable[[str], None]) -> str:
        """Applies the whole plan or none of it, and returns the new version. An `ABSENT` sheet is made first.

        `ready` is called just before the change shows, with the coming version if that is known. It may raise.
        """
