"""Any order of turns, edits, saves from old copies, sorts, deleted rows and locks, through the real reader and writer.

Each edit and answer has a number of its own, so the journal shows whether it was taken once, twice or never.
The table is a third back end, added as docs/extending-tables.md describes.
"""

import copy
import itertools
import uuid
from dataclasses import replace

from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conversations.models import JournalEntry
from conversations.tables import adopting, cache, moving, places
from sheets.backend import Cause, Freshness, Trouble
from sheets.grid import ABSENT, Sheet
from slots.spec import FieldSpec, FieldType
from tests.conversations.tables.support import FORM, Bot, as_rows, spot

KEYS, USERS = ["a", "b", "c"], ["ann", "bo"]
SPEC = replace(FORM, slug="counts", fields=tuple(FieldSpec(key, key, FieldType.INTEGER) for key in KEYS))
CELL = st.tuples(st.sampled_from(USERS), st.sampled_from(KEYS))
STEP = st.one_of(
    st.tuples(st.just("answer"), CELL),
    st.tuples(st.just("edit"), CELL),
    st.tuples(st.just("edit"), CELL),
    st.tuples(
        st.sampled_from(["write", "write", "reopen", "swap", "swap", "save", "sort", "lock", "lock", "restart"]),
        st.just(()),
    ),
    st.tuples(st.just("delete"), st.tuples(st.sampled_from(USERS))),
)


class Records:
    """Rows have ids, and come in another order after each write."""

    most_rows, most_removed, read_ahead = 100, 100, False
    freshness = Freshness(poll=5)

    def __init__(self):
        self.headings, self.records, self.saves, self.locked, self.author = [], {}, 0, False, ""

    @property
    def lines(self):
        return copy.deepcopy([self.headings, *self.records.values()])

    def version(self):
        return None

    def read(self, tab=""):
        sheet = Sheet(str(self.saves), "1", self.lines, ids=["", *self.records], author=self.author)
        return sheet if self.headings else None

    def write(self, form, sheet, plan, ready):
        ready("")
        if self.locked:
            raise Trouble(Cause.LOCKED)
        if sheet.version == ABSENT:
            self.headings, sheet.tab = list(sheet.lines[0]), "1"
        self.records = dict(reversed(self.records.items()))
        for index, cells in plan.cells.items():
            record = uuid.uuid4().hex if index in plan.added else sheet.ids[index]
            for place, cell in cells.items():
                self.records.setdefault(record, [None] * len(self.headings))[place] = cell
        self.saves += 1
        return str(self.saves)


class Office:
    """Two members of staff with the table open, whose copies grow old until they open them again."""

    def __init__(self, table, names):
        self.bot, self.table, self.counter, self.names = Bot(SPEC), table, itertools.count(1), names
        moving.move(self.bot.form, kind="records", spreadsheet="base", tab="1")
        self.numbers = {user: self.bot.open(user) for user in USERS}
        self.latest, self.given = {}, []
        self.reopen()
        self.colleagues = copy.deepcopy(self.open)

    def _give(self, user, key):
        self.latest[user, key] = value = next(self.counter)
        self.given.append(str(value))
        return value

    def answer(self, user, key):
        self.bot.say(user, **{key: str(self._give(user, key))})

    def edit(self, user, key):
        if any(self.numbers[user] in line for line in self.open):
            row, column = spot(self.open, self.numbers[user], key)
            self.open[row][column] = self._give(user, key)
            self.save()

    def delete(self, user):
        self.open = [line for line in self.open if self.numbers[user] not in line]
        self.save()

    def sort(self):
        self.open[1:] = self.open[:0:-1]
        self.save()

    def save(self):
        self.table.records = {uuid.uuid4().hex: list(line) for line in self.open[1:]}
        self.table.author, self.table.saves = self.names[0], self.table.saves + 1
        adopting.look(self.bot.form, places.load(self.bot.form), self.table)

    def reopen(self):
        self.open = self.table.lines

    def swap(self):
        """The colleague saves, whether or not the bot has written, or could write, since the last save."""
        self.names = self.names[::-1]
        self.open, self.colleagues = self.colleagues, self.open
        self.save()

    def write(self):
        self.bot.sync()

    def lock(self):
        self.table.locked = not self.table.locked

    def restart(self):
        cache._caches.clear()


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(STEP, min_size=8, max_size=25), st.sampled_from([("", ""), ("Wei", "Sam"), ("Wei", "")]))
def test_no_answer_or_edit_is_lost_or_taken_twice(bot, monkeypatch, steps, names):
    table = Records()
    monkeypatch.setitem(places.KINDS, "records", places.Kind(table.freshness, lambda *_: table, lambda *_: "here"))
    cache._caches.clear()
    with transaction.atomic():
        office = Office(table, names)
        for name, arguments in steps:
            getattr(office, name)(*arguments)
        table.locked = False
        office.write()
        assert (
            list(JournalEntry.objects.filter(kind="set").order_by("pk").values_list("new", flat=True)) == office.given
        )
        rows = as_rows(table.lines)
        assert sorted(row["User"] for row in rows) == USERS
        assert {(row["User"], key): row[key] for row in rows for key in KEYS if key in row} == office.latest
        assert office.bot.health.behind == 0
        transaction.set_rollback(True)
