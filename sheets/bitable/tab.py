"""One table of a Bitable as a back end."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sheets.backend import Cause, Freshness, Trouble, TryAgain
from sheets.bitable.client import Client, NoSuchTable
from sheets.bitable.mirror import Hold, Mirror, Reader
from sheets.bitable.shaping import make_table
from sheets.bitable.shared import Store
from sheets.bitable.writing import Write
from sheets.grid import ABSENT, Plan, Sheet
from sheets.layout import Line, find_headings
from slots.spec import FormSpec

TO_BE_MADE = "new-"  # begins the id of a table that the first write will make
FIRST_PAUSE = 2.0
_FORGOTTEN = 300  # seconds without trouble, after which the pauses start short again
# Trying these again costs no call, or is soon over.
_PASSING = (Cause.FEISHU_UNREACHABLE, Cause.FEISHU_BUSY, Cause.FEISHU_BUDGET, Cause.FEISHU_KEYS, Cause.NO_FEISHU)
# After these the copy may be wrong: the table was changed since it was read, or took a part of the refused batch.
_LOOK_AGAIN = (Cause.FEISHU_NOT_FOUND, Cause.FEISHU_REFUSED, Cause.FEISHU_FULL)


class _StillFull(Trouble):
    """Known without asking."""


class Tab:
    # All that a table can hold, so that a field which was added is filled by one write. That goes in several calls.
    most_rows = 20_000
    most_removed = 500
    read_ahead = False
    freshness = Freshness(announced=True, wait=3, backoff=30)

    def __init__(self, client: Client, store: Store, mirror: Mirror) -> None:
        self.client, self.store, self.mirror = client, store, mirror
        self.reader = Reader(client, store, mirror)

    def version(self) -> str:
        return self.store.load().version

    def read(self, tab: str = "") -> Sheet | None:
        if self.client.table.startswith(TO_BE_MADE):
            return None
        with self._calling():
            try:
                sheet = self._sheet()
            except NoSuchTable:
                self.client.describe()  # it may only be hidden
                return None
        if not find_headings(sheet.lines[:1])[0]:
            raise Trouble(Cause.NO_HEADINGS)
        return sheet

    def contents(self) -> list[Sheet]:
        with self._calling():
            sheet = self._sheet()
            computed = [place for place, field in enumerate(self.mirror.shown) if field.computed]
        sheet.formulas = {(index, place) for index in range(1, len(sheet.lines)) for place in computed}
        return [sheet]

    def _sheet(self) -> Sheet:
        self.reader.catch_up()
        fields, records = self.mirror.shown, self.mirror.records
        lines: list[Line] = [[self.mirror.heading(field) for field in fields]]
        lines += [[record.get(field.id) for field in fields] for record in records.values()]
        # A blank record is not free: somebody may have just added it, and be about to type.
        return Sheet(self.mirror.digest, self.client.table, lines, ids=["", *records], typed_end=len(lines))

    def write(self, form: FormSpec, sheet: Sheet, plan: Plan, ready: Callable[[str], None]) -> str:
        with self._calling():
            if sheet.version == ABSENT:
                ready("")
                self.store.replace(make_table(self.client, self.store, form.title, plan.places.values()))
                raise TryAgain
            if self.mirror.digest != sheet.version:
                self.reader.catch_up()
            if self.mirror.digest != sheet.version:
                raise TryAgain
            try:
                Write(self.reader, sheet, plan).run(ready, self._check_room)
            except Trouble as trouble:
                if isinstance(trouble, _StillFull) or trouble.cause not in _LOOK_AGAIN:
                    raise
                before = self.mirror.digest
                self.reader.read_whole()
                if self.mirror.digest != before:
                    raise TryAgain from None
                raise
            if plan.cells or plan.removed:
                self.mirror.hold = None
            # The caller has new columns at the right, where they may not be. No read has this version, so it reads.
            return f"reshaped-{self.mirror.digest}" if plan.new_columns else self.mirror.digest

    @contextmanager
    def _calling(self) -> Iterator[None]:
        with self.mirror.lock:
            hold, calls = self.mirror.hold, self.client.calls
            if hold and hold.lasts and hold.cause is not Cause.FEISHU_FULL and hold.news == self.store.load().news:
                raise Trouble(hold.cause)
            try:
                yield
            except Trouble as trouble:
                if trouble.cause not in _PASSING and self.client.calls > calls and not isinstance(trouble, _StillFull):
                    again = hold and time.time() < hold.at + hold.pause + _FORGOTTEN
                    pause = 1.5 * hold.pause if hold and again else FIRST_PAUSE
                    self.mirror.hold = Hold(trouble.cause, self.store.load().news, time.time(), pause)
                    self.mirror.full_at = len(self.mirror.records) if trouble.cause is Cause.FEISHU_FULL else None
                raise

    def _check_room(self) -> None:
        """A full table is still read and changed. Only new rows wait."""
        mirror = self.mirror
        if mirror.hold and mirror.hold.lasts and mirror.full_at is not None and len(mirror.records) >= mirror.full_at:
            raise _StillFull(Cause.FEISHU_FULL)
