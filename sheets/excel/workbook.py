"""The file itself: noticing that it changed, and replacing it in one step."""

import contextlib
import errno
import glob
import os
import shutil
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from sheets.backend import Cause, Freshness, Trouble, TryAgain
from sheets.deadline import within
from sheets.excel import ranges
from sheets.excel.blank import blank
from sheets.excel.package import Package
from sheets.excel.reading import read_lines
from sheets.excel.references import follow_deletion
from sheets.excel.splice import write_cells
from sheets.grid import ABSENT, Plan, Sheet, empty_grid, runs_of
from sheets.row import Row
from slots.spec import FormSpec

MAX_FILE = 100 * 2**20


def _version(status: os.stat_result) -> str:
    # A rename keeps all three, so a draft's version is known before it becomes the table.
    return f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"


@contextlib.contextmanager
def _troubles() -> Iterator[None]:
    try:
        yield
    except (Trouble, TryAgain):
        raise
    except OSError as error:
        causes = dict.fromkeys([errno.EACCES, errno.EPERM, errno.EBUSY, errno.ETXTBSY], Cause.LOCKED)
        causes |= dict.fromkeys([errno.ENOENT, errno.ENOTDIR], Cause.NO_FOLDER)
        raise Trouble(causes.get(error.errno or 0, Cause.DISK)) from error
    except Exception as error:  # the zip, XML and workbook readers each fail in ways of their own
        raise Trouble(Cause.UNREADABLE) from error


class Workbook:
    most_rows = 5_000  # bounds the memory of a write, and how long its transactions hold up the turns
    most_removed = 1_000_000
    read_ahead = False
    freshness = Freshness(absence=0.3)  # Excel saves by renaming, and for a moment there is no file

    def __init__(self, path: Path, *, make_folder: bool = False) -> None:
        self.path, self.make_folder = path, make_folder

    def version(self) -> str:
        with _troubles():
            return within(self.path.parent, self._stat)

    def _stat(self) -> str:
        try:
            return _version(self.path.stat())
        except FileNotFoundError:
            return ABSENT

    def _content(self, version: str) -> bytes:
        return within((self.path, version), lambda: self._load(version))

    def _load(self, version: str) -> bytes:
        try:
            with self.path.open("rb") as file:
                content = file.read(MAX_FILE + 1)
        except FileNotFoundError:
            raise TryAgain from None
        if self._stat() != version:
            raise TryAgain
        if len(content) > MAX_FILE:
            raise Trouble(Cause.TOO_LARGE)
        return content

    def read(self, tab: str = "") -> Sheet | None:
        if (version := self.version()) == ABSENT:
            return None
        with _troubles():
            return Sheet(version, *read_lines(self._content(version), tab))

    def write(self, form: FormSpec, sheet: Sheet, plan: Plan, ready: Callable[[str], None]) -> str:
        draft = self.path.with_name(f".{self.path.name}.{uuid.uuid4().hex[:8]}.tmp")
        try:
            with _troubles():
                version = self._draft(form, sheet, plan, draft)
            ready(version)
            with _troubles():
                if self.version() != sheet.version:
                    raise TryAgain
                draft.replace(self.path)
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()
        return version

    def _draft(self, form: FormSpec, sheet: Sheet, plan: Plan, draft: Path) -> str:
        exists = sheet.version != ABSENT
        if self.make_folder:
            self.path.parent.mkdir(exist_ok=True)
        if exists:
            with contextlib.suppress(FileNotFoundError):
                self.path.open("r+b").close()  # fails at once while Excel on Windows has it
        if plan.scrub:  # a process that was killed leaves its draft
            for old in self.path.parent.glob(f".{glob.escape(self.path.name)}.*.tmp"):
                old.unlink(missing_ok=True)
        package = _edited(self._content(sheet.version) if exists else blank(form), sheet, plan)
        if plan.removed:
            package = _without_rows(package, sheet.tab, plan.removed, draft)
        if plan.scrub:
            package.scrub()
        with draft.open("wb") as file:
            file.write(package.pack())
            file.flush()
            os.fsync(file.fileno())
        if exists:
            with contextlib.suppress(OSError):  # staff must still be able to save; not every drive has modes and groups
                shutil.copymode(self.path, draft)
                if sys.platform != "win32":
                    os.chown(draft, -1, self.path.stat().st_gid)
        return _version(draft.stat())


def _edited(content: bytes, sheet: Sheet, plan: Plan) -> Package:
    package = Package(content)
    parts = package.sheets()
    sheet.tab = sheet.tab or next(iter(parts))
    write_cells(package, parts[sheet.tab], plan.cells, plan.top)
    ranges.follow(package, parts[sheet.tab], plan, sheet.lines[plan.top])
    package.recalculate_on_load()
    return package


def _without_rows(package: Package, tab: str, rows: list[int], draft: Path) -> Package:
    package.drop_calculation_chain()
    draft.write_bytes(package.pack())
    runs = [f"{run.start + 1}:{len(run)}" for run in reversed(runs_of(rows))]
    command = [sys.executable, "-P", str(Path(__file__).with_name("deleting.py")), str(draft), tab, *runs]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    content = draft.read_bytes()
    read_lines(content, tab)  # it must still open
    package = Package(content)
    follow_deletion(package, tab, rows)
    return package


def render(form: FormSpec, rows: Iterable[Row]) -> bytes:
    """A new workbook with these rows."""
    grid = empty_grid(form)
    plan = grid.plan(rows)
    plan.redress = True
    return _edited(blank(form), grid.sheet, plan).pack()
