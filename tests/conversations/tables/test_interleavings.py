"""Any order of turns, edits, saves from old copies, sorts, deleted rows and locks, through the real reader and writer.

Each edit and answer has a number of its own, so the journal shows whether it was taken once, twice or never.
"""

import copy
import itertools
from dataclasses import replace

from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conversations.models import JournalEntry
from conversations.tables import adopting, cache, places
from sheets.backend import Cause, Trouble
from sheets.grid import Grid, Sheet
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
        st.sampled_from(["write", "write", "reopen", "swap", "swap", "save", "sort", "lock", "restart"]), st.just(())
    ),
    st.tuples(st.just("delete"), st.tuples(st.sampled_from(USERS))),
)


class MemoryTable:
    most_rows, most_removed, read_ahead = 100, 100, False

    def __init__(self):
        self.lines, self.saves, self.locked = None, 0, False

    def version(self):
        return str(self.saves)

    def read(self, tab=""):
        return self.lines and Sheet(self.version(), "", copy.deepcopy(self.lines))

    def write(self, form, sheet, plan, ready):
        ready("")
        if self.locked:
            raise Trouble(Cause.LOCKED)
        grid = Grid(copy.deepcopy(sheet), {column.key: column for column in plan.places.values()})
        grid.follow(plan, "")
        self.lines, self.saves = grid.sheet.lines, self.saves + 1
        return self.version()


class Office:
    """Two members of staff with the table open, whose copies grow old until they open them again."""

    def __init__(self, table):
        self.bot, self.table, self.counter = Bot(SPEC), table, itertools.count(1)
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
        self.table.lines, self.table.saves = copy.deepcopy(self.open), self.table.saves + 1
        adopting.look(self.bot.form, places.load(self.bot.form), self.table)

    def reopen(self):
        self.open = copy.deepcopy(self.table.lines)

    def swap(self):
        """The bot writes between two people's saves. Before it has, going back counts as an undo."""
        self.table.locked = False
        self.write()
        self.open, self.colleagues = self.colleagues, self.open
        self.save()

    def write(self):
        self.bot.sync()

    def lock(self):
        self.table.locked = not self.table.locked

    def restart(self):
        cache._caches.clear()


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(STEP, min_size=8, max_size=25))
def test_no_answer_or_edit_is_lost_or_taken_twice(bot, monkeypatch, steps):
    table = MemoryTable()
    monkeypatch.setattr(places, "backend_of", lambda *_: table)
    cache._caches.clear()
    with transaction.atomic():
        office = Office(table)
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
