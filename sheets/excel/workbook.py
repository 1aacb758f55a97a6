"""The file itself: noticing that it changed, and replacing it in one step."""

import contextlib
import errno
import glob
import os
import shutil
import sys
import uuid
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import TypeVar

from sheets.backend import Cause, Freshness, Trouble, TryAgain
from sheets.deadline import within
from sheets.excel.blank import blank
from sheets.excel.item_sheets import with_item_sheets
from sheets.excel.patching import patched
from sheets.excel.reading import read_all, read_sheet
from sheets.grid import ABSENT, Plan, Sheet, empty_grid
from sheets.row import Column, Row, columns_of
from slots.spec import FieldType, FormSpec

MAX_FILE = 100 * 2**20
Result = TypeVar("Result")
_CAUSES = dict.fromkeys([errno.EACCES, errno.EPERM, errno.EBUSY, errno.ETXTBSY], Cause.LOCKED)
_CAUSES |= dict.fromkeys([errno.ENOENT, errno.ENOTDIR], Cause.NO_FOLDER)


def _version(status: os.stat_result) -> str:
    # A rename keeps all three, so a draft's version is known before it becomes the table.
    return f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"


def _on_disk(subject: Hashable, call: Callable[[], Result], size: int = 0) -> Result:
    try:
        return within(subject, call, size=size)
    except OSError as error:
        raise Trouble(_CAUSES.get(error.errno or 0, Cause.DISK)) from error


class Workbook:
    most_rows = 5_000  # bounds the memory of a write, and how long its transactions hold up the turns
    most_removed = 1_000_000
    read_ahead = False
    freshness = Freshness(absence=0.3)  # Excel saves by renaming, and for a moment there is no file

    def __init__(self, path: Path, *, make_folder: bool = False) -> None:
        self.path, self.make_folder = path, make_folder

    def version(self) -> str:
        return _on_disk(self.path.parent, self._stat)

    def read(self, tab: str = "") -> Sheet | None:
        version = self.version()
        return None if version == ABSENT else read_sheet(self._content(version, "rb"), version, tab)

    def contents(self) -> list[Sheet]:
        if (version := self.version()) == ABSENT:
            raise Trouble(Cause.NO_FOLDER)
        return read_all(self._content(version, "rb"), version)

    def write(self, form: FormSpec, sheet: Sheet, plan: Plan, ready: Callable[[str], None]) -> str:
        # Opening it for writing fails at once while Excel on Windows has it.
        content = patched(blank(form) if sheet.version == ABSENT else self._content(sheet.version, "r+b"), sheet, plan)
        draft, subject = (
            self.path.with_name(f".{self.path.name}.{uuid.uuid4().hex[:8]}.tmp"),
            (self.path, sheet.version),
        )
        try:
            version = _on_disk(subject, lambda: self._save(draft, content, scrub=plan.scrub), len(content))
            ready(version)
            _on_disk(subject, lambda: self._replace(sheet.version, draft))
        except BaseException:
            with contextlib.suppress(Trouble):
                _on_disk(subject, draft.unlink)
            raise
        return version

    def _content(self, version: str, mode: str) -> bytes:
        size = int(version.rpartition("-")[2])
        if size > MAX_FILE:
            raise Trouble(Cause.TOO_LARGE)
        # A version that hangs is not tried again, but the next one is.
        return _on_disk((self.path, version), lambda: self._load(version, mode), size)

    def _stat(self) -> str:
        try:
            return _version(self.path.stat())
        except FileNotFoundError:
            return ABSENT

    def _load(self, version: str, mode: str) -> bytes:
        try:
            with self.path.open(mode) as file:
                content: bytes = file.read(MAX_FILE)
        except FileNotFoundError:
            raise TryAgain from None
        if self._stat() != version:
            raise TryAgain
        return content

    def _save(self, draft: Path, content: bytes, *, scrub: bool) -> str:
        if self.make_folder:
            self.path.parent.mkdir(exist_ok=True)
        if scrub:  # a process that was killed leaves its draft
            for old in self.path.parent.glob(f".{glob.escape(self.path.name)}.*.tmp"):
                old.unlink(missing_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):  # staff must still be able to save; not every drive has modes and groups
            shutil.copymode(self.path, draft)
            if sys.platform != "win32":
                os.chown(draft, -1, self.path.stat().st_gid)
        return _version(draft.stat())

    def _replace(self, version: str, draft: Path) -> None:
        if self._stat() != version:
            raise TryAgain
        draft.replace(self.path)


def render(form: FormSpec, rows: Iterable[Row], more: Iterable[Column] = (), *, itemised: bool = False) -> bytes:
    """A new workbook with these rows, and any `more` columns at the right. `itemised` adds the sheets of items."""
    content = blank(form)
    if itemised and any(field.type is FieldType.ITEMS for field in form.fields):
        content = with_item_sheets(content, form, rows := list(rows))
    grid = empty_grid(form, {**columns_of(form), **{column.key: column for column in more}})
    plan = grid.plan(rows)
    plan.redress = True
    return patched(content, grid.sheet, plan)
