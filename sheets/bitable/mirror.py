"""This process's copy of one table, and bringing it up to date in as few calls as will do."""

import datetime as dt
import hashlib
import threading
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from sheets.backend import Cause, Trouble, TryAgain
from sheets.bitable.client import IDS_A_CALL, PAGE, Client
from sheets.bitable.shared import Claim, Shared, Store
from sheets.bitable.values import Field, decode
from sheets.cells import Cell
from sheets.row import heading_name
from slots.platform.feishu import Json

Record = dict[str, Cell]  # by field id, without the empty cells
WITNESSES = 5


@dataclass
class Unanswered:
    """New rows whose write got no answer. They may be there, or may yet arrive."""

    token: str
    rows: list[Json]
    number: Cell  # the first one's ticket
    tries: int = 0


@dataclass
class Hold:
    """Trouble that somebody must mend. Tries cost calls, so they come ever more rarely, unless there is news."""

    cause: Cause
    news: int
    at: float
    pause: float

    @property
    def lasts(self) -> bool:
        return 0 <= time.time() - self.at < self.pause


@dataclass
class Mirror:
    stamp: int = -1  # see `Shared`
    fields: list[Field] = field(default_factory=list)
    records: dict[str, Record] = field(default_factory=dict)
    claims: dict[str, Claim] = field(default_factory=dict)
    zone: dt.tzinfo = dt.UTC
    unanswered: Unanswered | None = None
    hold: Hold | None = None
    full_at: int | None = None  # how many records it had when it took no more
    lock: threading.Lock = field(default_factory=threading.Lock)
    _marks: dict[str, int] = field(default_factory=dict)

    def claim_on(self, field: Field) -> Claim | None:
        return self.claims.get(field.id) or self.claims.get(field.name)

    def unfilled(self, field: Field) -> bool:
        """Whether its cells are not what we wrote: it is new, or Feishu has converted them to another type.

        Such a field is left out of the sheet, or its empty cells would be taken for edits.
        """
        return (claim := self.claim_on(field)) is not None and claim["type"] not in (None, field.type)

    def heading(self, field: Field) -> str:
        """Staff may give one of our fields any name. It stays the column that it was."""
        names = claim["names"] if (claim := self.claim_on(field)) else [field.name]
        return field.name if heading_name(field.name) in map(heading_name, names) else names[0]

    @property
    def shown(self) -> list[Field]:
        return [field for field in self.fields if not self.unfilled(field)]

    @property
    def digest(self) -> str:
        """The same in any process, whatever the order of the records."""
        columns = [(field.id, field.name, field.type, self.heading(field)) for field in self.shown]
        return f"{_mark((columns, sum(self._marks.values()))):x}"

    def put(self, record_id: str, record: Record | None) -> None:
        if record is None:
            self.records.pop(record_id, None)
            self._marks.pop(record_id, None)
        else:
            self.records[record_id] = record
            self._marks[record_id] = _mark((record_id, sorted(record.items())))

    def decoded(self, values: Json, by_name: Mapping[str, Field] | None = None) -> Record:
        by_name = by_name or {field.name: field for field in self.fields}
        cells = {
            at.id: decode(at.type, value, self.zone) for name, value in values.items() if (at := by_name.get(name))
        }
        return {field_id: cell for field_id, cell in cells.items() if cell is not None}

    def publish(self, shared: Shared) -> None:
        if self.stamp >= shared.settled:
            ids = list(self.records)
            shared.settled, shared.digest = self.stamp, self.digest
            shared.witnesses = sorted({*ids[:WITNESSES], *ids[-WITNESSES:]})


def _mark(content: object) -> int:
    return int.from_bytes(hashlib.blake2s(repr(content).encode(), digest_size=16).digest())


class Reader:
    def __init__(self, client: Client, store: Store, mirror: Mirror) -> None:
        self.client, self.store, self.mirror = client, store, mirror

    def catch_up(self) -> None:
        """Makes no call while there is no news."""
        shared, mirror = self.store.load(), self.mirror
        mirror.claims = shared.claims
        touched = [record for record, stamp in shared.touched.items() if stamp > mirror.stamp]
        # A stamp from the future means that the database was put back from a backup.
        if shared.due > shared.settled or not shared.floor <= mirror.stamp <= shared.stamp:
            self.read_whole()
        elif self.refresh(touched) is not None:
            mirror.stamp = shared.stamp
            if shared.version != mirror.digest:
                with self.store.changing() as latest:
                    mirror.publish(latest)

    def refresh(self, ids: Collection[str]) -> set[str] | None:
        """Reads these records. Gives those that somebody changed, or None if the whole table had to be read."""
        mirror = self.mirror
        if len(ids) / IDS_A_CALL > len(mirror.records) / PAGE + 2:
            self.read_whole()
            return None
        found, by_name = self.client.some_records(list(ids)), {field.name: field for field in mirror.fields}
        fresh = {record: None if values is None else mirror.decoded(values) for record, values in found.items()}
        typed = [field.id for field in mirror.fields if not field.computed]
        changed = {
            record for record in fresh if _cells(fresh[record], typed) != _cells(mirror.records.get(record), typed)
        }
        strange = any(values and values.keys() - by_name.keys() for values in found.values())
        # Values come by name, so a field that was renamed or deleted would look like cells that were emptied.
        if strange or (changed and not self._fields_hold()):
            self.read_whole()
            return None
        for record_id, record in fresh.items():
            mirror.put(record_id, record)
        return changed

    def read_whole(self) -> None:
        before = self.client.calls
        with self.store.changing() as shared:
            stamp = shared.begin()
        try:
            fresh = self._fetch(shared)
            subscribed = shared.subscribed or self._subscribe()
        finally:
            self.store.read_whole(self.client.calls - before)
        mirror = self.mirror
        mirror.fields, mirror.records, mirror._marks = fresh.fields, fresh.records, fresh._marks
        mirror.stamp, mirror.claims, mirror.zone, mirror.full_at = stamp, fresh.claims, fresh.zone, None
        with self.store.changing() as shared:
            if shared.digest != mirror.digest:
                shared.floor = max(shared.floor, stamp)
            shared.zone, shared.subscribed = str(fresh.zone), subscribed
            mirror.publish(shared)

    def _fetch(self, shared: Shared) -> Mirror:
        about = {} if shared.zone else self.client.describe()
        fresh = Mirror(fields=self._fields(), claims=shared.claims, zone=_zone(shared.zone or about.get("time_zone")))
        by_name = {field.name: field for field in fresh.fields}
        for record in self.client.records():
            fresh.put(record["record_id"], fresh.decoded(record.get("fields") or {}, by_name))
        # A record may slip between two pages, or be hidden from us. It is gone only if Feishu says so.
        missing = {*self.mirror.records, *shared.witnesses} - fresh.records.keys()
        for record_id, values in self.client.some_records(sorted(missing)).items():
            fresh.put(record_id, None if values is None else fresh.decoded(values, by_name))
        if shared.digest and fresh.digest != shared.digest:
            self.client.describe()  # cells that we may no longer see look emptied
            if self._fields() != fresh.fields:
                raise TryAgain
        return fresh

    def _fields(self) -> list[Field]:
        if not (fields := self.client.fields()):  # every table has one
            raise Trouble(Cause.FEISHU_HIDDEN)
        return [Field.of(listed) for listed in fields]

    def _fields_hold(self) -> bool:
        if (fields := self._fields()) != self.mirror.fields:
            return False
        self.mirror.fields = fields  # with any new options
        return True

    def _subscribe(self) -> bool:
        """Without events the table still works, and the slow poll finds the edits."""
        try:
            self.client.subscribe()
        except Trouble:
            return False
        return True


def _cells(record: Record | None, field_ids: list[str]) -> list[Cell] | None:
    return None if record is None else [record.get(field_id) for field_id in field_ids]


def _zone(name: str | None) -> dt.tzinfo:
    try:
        return ZoneInfo(name or "")
    except (ValueError, ZoneInfoNotFoundError):
        return ZoneInfo("Asia/Shanghai")
