"""A member of staff at a Bitable, who works on lines of cells as staff at the other tables do."""

import copy
import datetime as dt
from contextlib import contextmanager
from zoneinfo import ZoneInfo

from conversations.channels.connections.models import Connection
from conversations.channels.feishu.signals import event_received
from conversations.tables import moving, tasks, writer
from conversations.tables.bitable import setup
from conversations.tables.models import Table
from sheets.bitable import client
from tests.conversations.tables.support import Staff
from tests.fakes.feishu.bitable import ADDRESS, CHECKBOX, DATE, TEXT, new_id
from tests.fakes.feishu.server import APP_ID, APP_SECRET


def connect_feishu(feishu, bot, monkeypatch):
    """Events wait until the writer runs: the fake's threads cannot see into a test's transaction."""
    Connection.objects.create(kind="feishu", account=APP_ID, secret=APP_SECRET)
    client._sent.clear()  # each fake has rates of its own
    waiting, write = [], writer.write_table
    feishu.listeners.append(waiting.append)

    def deliver():
        with feishu.lock:
            events, waiting[:] = list(waiting), []
        for each in events:
            event_received.send(None, account=APP_ID, kind=each["header"]["event_type"], event=each["event"])

    feishu.deliver = deliver
    monkeypatch.setattr(writer, "write_table", lambda form: deliver() or write(form))


def move_to_bitable(bot, address=ADDRESS):
    place = setup.check(bot.form, address).place
    return moving.move(bot.form, kind=place.kind, spreadsheet=place.spreadsheet, tab=place.tab)


@contextmanager
def counting(base):
    calls, before = [], len(base.feishu.calls)
    yield calls
    calls += [call.path.rpartition("/")[2] for call in base.feishu.calls[before:]]


def sweep():
    for form_id in tasks.forms_with_work():
        tasks.write_table(form_id)


class Heading(str):
    listed = None  # its field


class Line(list):
    record_id = None


class BitableStaff(Staff):
    """An old copy is a version restored from the Bitable's history.

    Feishu's own editor refuses a word in a column of numbers. This one takes it, so that the same tests can run.
    """

    is_grid = False

    def __init__(self, base, bot):
        self.base, self.bot = base, bot

    @property
    def tab(self):
        return Table.objects.get(pk=self.bot.form.id).tab

    @property
    def table(self):
        return self.base.tables[self.tab]

    def field(self, name):
        return self.table.named(name)

    def record_id(self, number):
        return next(key for key, values in self.table.records.items() if number in values.values())

    def lines(self):
        fields, lines = self.table.fields.values(), [[]]
        for listed in fields:
            lines[0].append(Heading(listed["field_name"]))
            lines[0][-1].listed = copy.deepcopy(listed)
        for record_id, values in self.table.records.items():
            lines.append(Line(self._cell(listed, values.get(listed["field_id"])) for listed in fields))
            lines[-1].record_id = record_id
        return lines

    copy = lines

    def edit(self, change, old=None):
        lines, table = copy.deepcopy(old) or self.lines(), self.table
        before, headings = (copy.deepcopy(table.fields), table.records), list(lines[0])
        change(lines)
        table.fields, table.records = {}, {}
        for place, heading in enumerate(lines[0]):
            renamed = headings[place].listed if len(headings) == len(lines[0]) else None
            ticks = any(line[place : place + 1] == [False] for line in lines[1:])
            new = {
                "field_id": new_id("fld"),
                "type": CHECKBOX if ticks else TEXT,
                "property": None,
                "is_primary": False,
            }
            listed = (getattr(heading, "listed", renamed) or new) | {"field_name": heading.strip()}
            assert not table.named(listed["field_name"]), "no two fields may have one name"
            table.fields[listed["field_id"]] = listed
        for line in lines[1:]:
            values = {key: self._value(table.fields[key], cell) for key, cell in zip(table.fields, line, strict=False)}
            table.put(getattr(line, "record_id", None) or new_id("rec"), values)
        if [(key, each["field_name"]) for key, each in before[0].items()] != list(
            zip(table.fields, lines[0], strict=True)
        ):
            self.base.announce(self.tab)
        if changed := [key for key in before[1] | table.records if before[1].get(key) != table.records.get(key)]:
            self.base.announce(self.tab, changed)

    def delete_table(self):
        del self.base.tables[self.tab]
        self.base.announce(self.tab)

    def _cell(self, listed, value):
        if listed["type"] == DATE and isinstance(value, int):
            return dt.datetime.fromtimestamp(value / 1000, ZoneInfo(self.base.zone)).replace(tzinfo=None)
        return "、".join(value) if isinstance(value, list) else value

    def _value(self, listed, cell):
        if isinstance(cell, dt.date):
            moment = cell if isinstance(cell, dt.datetime) else dt.datetime.combine(cell, dt.time())
            return int(moment.replace(tzinfo=ZoneInfo(self.base.zone)).timestamp() * 1000)
        return f"{cell:%H:%M}" if isinstance(cell, dt.time) else cell
