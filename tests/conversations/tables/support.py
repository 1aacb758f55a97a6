"""A bot that needs no reader, and a member of staff at each kind of table."""

import copy
import datetime as dt
import io
import zipfile
from dataclasses import replace

import openpyxl
from django.utils import timezone

from conversations import tickets
from conversations.engine import decide
from conversations.models import Conversation, JournalEntry, TicketRecord
from conversations.tables import places, sync, writer
from sheets.cells import from_serial, spell, to_serial
from slots import catalog
from slots.platform.database import writing
from slots.spec import FieldSpec, FieldType, FormSpec, Option
from understanding.changes import Set, Start, Yes

FORM = FormSpec(
    "visit",
    "Visit",
    (
        FieldSpec(
            "room", "Room", FieldType.CHOICE, options=(Option("Red"), Option("Blue", ("navy",)), Option("Green"))
        ),
        FieldSpec("people", "People", FieldType.INTEGER, max="500"),
        FieldSpec("note", "Note", FieldType.TEXT),
        FieldSpec("day", "Day", FieldType.DATE),
        FieldSpec("start", "Start", FieldType.TIME),
        FieldSpec("phone", "Phone", FieldType.PHONE),
    ),
    language="en",
)
WHOLE = {"room": "Red", "people": "4", "note": "hi", "day": "2031-05-06", "start": "14:30", "phone": "+442079460958"}


class Bot:
    def __init__(self, spec=FORM):
        self.form = catalog.live(catalog.save_form(spec))

    def reshape(self, fields=None, **changes):
        spec = replace(self.form.spec, fields=tuple(fields or self.form.spec.fields), **changes)
        self.form = catalog.live(catalog.save_form(spec))
        self.sync()

    def say(self, user, *changes, **values):
        """A turn that neither reads nor writes the table. Gives the ticket's number."""
        conversation = Conversation.objects.get_or_create(form_id=self.form.id, channel="api", user=user)[0]
        record, said = conversation.ticket, [*changes, *(Set(key, value) for key, value in values.items())]
        ticket, now = record.ticket if record else None, timezone.localtime()
        outcome = decide(self.form.spec, ticket, said or [Start()], now, number=tickets.new_number())
        with writing():
            return tickets.store_outcome(self.form, conversation, record, outcome, tickets.CHAT).number

    def open(self, user, **values):
        number = self.say(user, **values)
        self.sync()
        return number

    def finish(self, user, days_ago=0, **values):
        number = self.say(user, **WHOLE | values)
        self.say(user, Yes())
        TicketRecord.objects.filter(number=number).update(updated_at=timezone.now() - dt.timedelta(days=days_ago))
        return number

    def sync(self):
        assert not all(writer.write_table(self.form) for _ in range(20)), "the writer never came to rest"

    def record(self, number):
        return TicketRecord.objects.get(number=number)

    def values(self, number):
        return self.record(number).ticket.stored

    def staff_edits(self):
        return list(JournalEntry.objects.filter(source="table", kind="set").values_list("field", "new"))

    def forget(self, *numbers):
        with writing():
            TicketRecord.objects.filter(number__in=numbers).delete()
            sync.forget(self.form.id, numbers)
        self.sync()

    @property
    def health(self):
        return sync.health(self.form.id)

    @property
    def problems(self):
        return [(problem.kind, problem.number) for problem in self.health.problems]


def spot(lines, number, heading):
    top = next(line for line in lines if "Ticket" in line or "工单号" in line)
    return next(index for index, line in enumerate(lines) if number in line), top.index(heading)


def as_rows(lines):
    top = next(index for index, line in enumerate(lines) if "Ticket" in line or "工单号" in line)
    named = (dict(zip(lines[top], line, strict=False)) for line in lines[top + 1 :] if any(line))
    return [{heading: cell for heading, cell in row.items() if cell not in (None, "")} for row in named]


def bytes_in(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


class Staff:
    is_grid = True  # any cell may hold anything

    def rows(self):
        return as_rows(self.lines())

    def row(self, number):
        [row] = [row for row in self.rows() if number in row.values()]
        return row

    def shown(self, number, heading):
        return spell(from_serial(self.row(number).get(heading)))

    def put(self, number, heading, value, copy=None):
        self.put_all({(number, heading): value}, copy)

    def put_all(self, cells, copy=None):
        def change(lines):
            for (number, heading), value in cells.items():
                row, column = spot(lines, number, heading)
                lines[row][column] = value

        self.edit(change, copy)

    def add_column(self, heading, cells, at=1):
        def change(lines):
            for index, line in enumerate(lines):
                line.insert(at, cells.get(line[0]) if index else heading)

        self.edit(change)

    def reverse(self):
        self.edit(lambda lines: lines.__setitem__(slice(1, None), lines[:0:-1]))


class ExcelStaff(Staff):
    author = None

    def __init__(self, bot):
        self.path = places.default_path(bot.form.spec.slug)

    def copy(self):
        return self.path.read_bytes()

    def book(self, copy=None):
        return openpyxl.load_workbook(io.BytesIO(copy or self.copy()))

    def save(self, book):
        book.properties.lastModifiedBy = self.author
        book.save(draft := self.path.with_name("saving.xlsx"))
        draft.replace(self.path)

    def lines(self):
        return [list(line) for line in self.book().worksheets[0].values]

    def edit(self, change, copy=None):
        book = self.book(copy)
        sheet = book.worksheets[0]
        lines = [list(line) for line in sheet.values]
        change(lines)
        sheet.delete_rows(1, sheet.max_row)
        for row, line in enumerate(lines, 1):
            for column, value in enumerate(line, 1):
                sheet.cell(row, column, value)
        self.save(book)

    def delete_table(self):
        self.path.unlink()


class GoogleStaff(Staff):
    """An old copy is a version restored from the spreadsheet's history."""

    def __init__(self, fake):
        self.fake = fake

    def lines(self):
        lines = self.fake.tabs[0].values()
        return [line + [None] * (max(map(len, lines)) - len(line)) for line in lines]

    copy = lines

    def edit(self, change, old=None):
        lines = copy.deepcopy(old) or self.lines()
        change(lines)
        stored = {type(None): lambda _: "", dt.date: to_serial, dt.time: to_serial}
        self.fake.tabs[0].lines = [[stored.get(type(cell), lambda same: same)(cell) for cell in line] for line in lines]

    def delete_table(self):
        del self.fake.tabs[0]
