"""The slow poll in an office with ten forms and a list, where no event arrives."""

import datetime as dt
from dataclasses import replace

import pytest

from conversations.lists.tasks import follow_lists
from conversations.tables.bitable import budget
from conversations.tables.bitable.tasks import poll_bitables
from slots.lists.models import NamedList
from tests.conversations.tables.bitable.support import counting, move_to_bitable, sweep
from tests.conversations.tables.support import FORM, Bot

HOUR = dt.timedelta(hours=1)


class Office:
    def __init__(self, base, roster, clock):
        self.base, self.roster, self.clock = base, roster, clock
        self.bots = [Bot(replace(FORM, slug=f"form{n}")) for n in range(10)]
        for bot in self.bots:
            move_to_bitable(bot)
            bot.open("ann", room="Red")

    def edit_every_table(self):
        for table_id in self.base.tables.keys() - {"tblFirst", self.roster}:
            self.base.edit(table_id, next(iter(self.base.rows(table_id))), {"Room": "Blue"})
        self.base.edit(self.roster, None, {"Name": "Cy"})

    def run(self, time, step):
        for _ in range(time // step):
            self.clock.shift(step)
            poll_bitables()
            sweep()
            follow_lists()

    @property
    def edits_found(self):
        return len(self.bots[0].staff_edits()) + ("Cy" in NamedList.objects.get().cells["Name"])


@pytest.fixture
def office(base, roster, time_machine):
    time_machine.move_to(dt.datetime.now(dt.UTC), tick=False)
    base.unconfirmed.events = False
    return Office(base, roster, time_machine)


def test_idle_tables_share_one_allowance_and_a_nights_edits_count_in_the_first_minutes(office, base):
    with counting(base) as calls:
        office.run(8 * HOUR, HOUR / 6)
    assert 3500 < len(calls) * 3 * 31 <= 4000
    assert len({call.path for call in base.feishu.calls[-len(calls) :] if call.path.endswith("search")}) == 11

    office.edit_every_table()
    office.clock.shift(14 * HOUR)  # the computer sleeps
    office.run(HOUR / 20, dt.timedelta(seconds=15))
    assert office.edits_found == 11
    with counting(base) as calls:
        office.run(HOUR / 20, dt.timedelta(seconds=15))
    assert len(calls) <= 4


def test_the_poll_takes_only_its_share_of_a_small_budget(db):
    budget.set_calls(1000)
    assert budget.poll_pause(400) == budget.MONTH
