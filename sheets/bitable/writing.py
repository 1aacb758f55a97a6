"""One plan as calls. Feishu has no transaction, so each step leaves a table that the next read understands."""

import uuid
from collections.abc import Callable, Iterable, Mapping

from sheets.backend import Trouble, TryAgain
from sheets.bitable.client import ROWS_A_CALL, in_batches
from sheets.bitable.mirror import Reader, Unanswered
from sheets.bitable.shaping import Shaper
from sheets.bitable.values import Type, decode, encode
from sheets.cells import Cell
from sheets.grid import Plan, Sheet
from sheets.row import TICKET
from slots.platform.feishu import Json

RESENDS = 5


class Write:
    def __init__(self, reader: Reader, sheet: Sheet, plan: Plan) -> None:
        self.reader, self.client, self.store, self.mirror = reader, reader.client, reader.store, reader.mirror
        self.sheet, self.plan = sheet, plan
        self.shaper = Shaper(self.client, self.store, self.mirror, plan)
        rows = [index for index in plan.cells if index != plan.top and index not in plan.removed]
        self.updated = {sheet.ids[index]: plan.cells[index] for index in rows if index < len(sheet.ids)}
        self.created = [plan.cells[index] for index in sorted(rows) if index >= len(sheet.ids)]
        self.removed = [sheet.ids[index] for index in plan.removed]
        self.touched: set[str] = set()

    def run(self, ready: Callable[[str], None], before_adding: Callable[[], None]) -> None:
        self._settle_unanswered()
        self._check()
        mirror, fields = self.mirror, list(self.mirror.fields)
        with self.store.changing() as shared:
            due, stamp = shared.due, shared.begin()
        sure = False
        try:
            self.shaper.check_types()
            ready("")
            self.shaper.shape()
            self._delete()
            self._update()
            self.shaper.finish()
            if self.created:
                before_adding()
                self._create()
            sure = True
        except (Trouble, TryAgain) as error:
            sure = not getattr(error, "maybe_written", False)
            raise
        finally:
            with self.store.changing() as shared:
                shared.touch(self.touched, stamp)
                if mirror.fields != fields:
                    shared.floor = max(shared.floor, stamp)
                if sure:
                    shared.due = due if shared.due == stamp else shared.due
                    mirror.stamp = stamp if mirror.stamp == stamp - 1 else mirror.stamp
                    mirror.publish(shared)

    def _check(self) -> None:
        """An event may be late or lost, and nothing is written over an edit that has not been read."""
        changed = self.reader.refresh([*self.updated, *self.removed])
        if changed:
            with self.store.changing() as shared:
                shared.note(changed)
                self.mirror.stamp += self.mirror.stamp == shared.stamp - 1
                self.mirror.publish(shared)
        if changed or (changed is None and self.mirror.digest != self.sheet.version):
            raise TryAgain

    def _delete(self) -> None:
        for batch in in_batches(self.removed, ROWS_A_CALL):
            self.client.delete(batch)
            self.touched.update(batch)
            for record_id in batch:
                self.mirror.put(record_id, None)

    def _update(self) -> None:
        rows, fields, mirror = [], self.shaper.fields, self.mirror
        for record_id, cells in self.updated.items():
            record, cells = mirror.records[record_id], dict.fromkeys(self.plan.new_columns) | cells
            # What Feishu made of the cells of a field whose type has just changed is not known here.
            fresh = {fields[place].name for place in self.plan.new_columns if cells[place] is not None}
            values = {
                field.name: value
                for field, value in zip(map(fields.__getitem__, cells), self._values(cells).values(), strict=True)
                if field.name in fresh or decode(field.type, value, mirror.zone) != record.get(field.id)
            }
            rows += [(record_id, values)] if values else []
        for batch in in_batches(rows, ROWS_A_CALL):
            self.client.update(batch)
            for record_id, values in batch:
                written = {field.id for field in fields.values() if field.name in values}
                kept = {key: cell for key, cell in mirror.records[record_id].items() if key not in written}
                mirror.put(record_id, kept | mirror.decoded(values))
                self.touched.add(record_id)

    def _create(self) -> None:
        name = next(self.shaper.fields[at].name for at, column in self.plan.places.items() if column.key == TICKET)
        for batch in in_batches(self.created, ROWS_A_CALL):
            rows = [{key: value for key, value in self._values(cells).items() if value is not None} for cells in batch]
            made = self._send(Unanswered(str(uuid.uuid4()), rows, rows[0][name]))
            # Feishu does not promise to answer in the order of the request.
            ids = {decode(Type.TEXT, each["fields"][name], self.mirror.zone): each["record_id"] for each in made}
            for row in rows:
                self.mirror.put(ids[row[name]], self.mirror.decoded(row))
            self.touched.update(ids.values())
            self.sheet.ids = [*self.sheet.ids, *(ids[row[name]] for row in rows)]

    def _send(self, rows: Unanswered) -> Iterable[Json]:
        self.mirror.unanswered = None
        try:
            return self.client.create(rows.rows, rows.token)
        except Trouble as trouble:
            if trouble.maybe_written or rows.tries:
                self.mirror.unanswered = rows
            raise

    def _settle_unanswered(self) -> None:
        """The whole table has been read since. Rows that it lacks may still be on their way.

        So they are sent again under their first token, which Feishu applies once, before they may get a new one.
        """
        rows, self.mirror.unanswered = self.mirror.unanswered, None
        if rows is None or any(rows.number in record.values() for record in self.mirror.records.values()):
            return
        if rows.tries < RESENDS:
            rows.tries += 1
            with self.store.changing() as shared:
                shared.begin()
            self._send(rows)
            raise TryAgain

    def _values(self, cells: Mapping[int, Cell]) -> Json:
        fields = self.shaper.fields
        return {fields[place].name: encode(fields[place].type, cell, self.mirror.zone) for place, cell in cells.items()}
