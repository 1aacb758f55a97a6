"""How edits are noticed, and what that costs in calls."""

from contextlib import contextmanager

import pytest

from conversations.tables import cache, moving, sync, tasks
from conversations.tables.bitable import following
from conversations.tables.bitable.models import Followed
from sheets.bitable import shared
from tests.conversations.tables.bitable.support import counting, move_to_bitable, sweep
from tests.conversations.tables.support import WHOLE, ExcelStaff


@pytest.fixture
def elsewhere(monkeypatch):
    """Inside it, we are another process: only the database is shared."""
    mirrors, caches = {}, {}

    @contextmanager
    def other_process():
        with monkeypatch.context() as patch:
            patch.setattr(following, "_mirrors", mirrors)
            patch.setattr(cache, "_caches", caches)
            yield

    return other_process


def test_only_the_rows_that_changed_are_read(bot, base, bitable):
    base.unconfirmed.echoes = False
    number = bot.open("ann", room="Red")
    bot.sync()
    with counting(base) as calls:
        bot.sync()
        assert (sync.read_edits(bot.form, confirming=True), tasks.forms_with_work()) == (False, [])
        bot.open("bo", room="Red")
        bot.open("bo", people="2")
    assert calls == ["batch_create", "batch_get", "batch_update"]
    with counting(base) as calls:
        bitable.put(number, "Room", "Blue")
        bot.sync()
    assert (calls, bot.values(number)) == (["batch_get", "fields", "batch_get", "batch_update"], {"room": "Blue"})


def test_an_event_in_another_process_is_work_for_the_writer_however_often_it_comes(bot, base, bitable, elsewhere):
    number = bot.open("ann", room="Red")
    bot.sync()
    bitable.put(number, "Room", "Blue")
    base.announce(bitable.tab, [bitable.record_id(number)])
    base.announce("tblFirst", ["recOfAnotherTable"])
    with elsewhere(), counting(base) as calls:
        base.feishu.deliver()
    assert (calls, tasks.forms_with_work()) == ([], [bot.form.id])
    sweep()
    assert bot.staff_edits() == [("room", "Blue")]
    assert "Blue" not in str(list(Followed.objects.values()))


@pytest.mark.parametrize("remembered", [600, 2])
def test_two_processes_take_turns_to_write(bot, base, bitable, elsewhere, monkeypatch, remembered):
    monkeypatch.setattr(shared, "MOST_TOUCHED", remembered)
    base.unconfirmed.events, numbers = False, []
    for turn in range(3):
        numbers += [bot.open(f"here{turn}", room="Red")]
        with elsewhere():
            numbers += [bot.open(f"there{turn}-{n}", room="Blue") for n in range(3)]
            bot.open(f"here{turn}", people="2")
    bitable.put(numbers[0], "Note", "found by a poll")
    moving.try_now(bot.form)
    with elsewhere():
        bot.sync()
    bot.open("here0", people="3")
    assert [row["Ticket"] for row in bitable.rows()] == numbers
    assert (bot.staff_edits(), bot.problems) == ([("note", "found by a poll")], [])


def test_an_edit_whose_event_was_lost_is_read_before_its_row_is_written(bot, base, bitable):
    number, base.unconfirmed.events = bot.open("ann", room="Red"), False
    bitable.put(number, "People", 9)
    bot.open("ann", people="2")
    assert (bot.staff_edits(), bot.problems) == ([("people", "9")], [("conflict", number)])


def test_a_form_moves_there_and_back_with_all_its_tickets_and_the_last_edits(bot, base, monkeypatch):
    numbers = [bot.finish("ann"), bot.say("bo", room="Blue"), bot.open("cy", **WHOLE)]
    excel = ExcelStaff(bot)
    excel.put(numbers[1], "Note", "typed in Excel")
    assert (move_to_bitable(bot), move_to_bitable(bot)) == (True, False)
    numbers.append(bot.open("dee", people="7"))
    address, [(table_id, _)] = sync.location(bot.form), list(base.tables.items())[1:]
    rows = base.rows(table_id)
    assert ([row["Ticket"] for row in rows.values()], list(rows.values())[1]["Note"]) == (numbers, "typed in Excel")
    base.unconfirmed.events = False
    base.edit(table_id, list(rows)[2], {"People": 8})
    monkeypatch.setattr(sync, "_await_read", lambda form, seconds: bot.sync())  # as the worker would
    moving.move(bot.form)
    bot.sync()
    assert [row["Ticket"] for row in excel.rows()] == numbers
    assert (excel.row(numbers[2])["People"], excel.row(numbers[1])["Note"]) == (8, "typed in Excel")
    numbers.append(bot.open("eve", people="1"))
    move_to_bitable(bot, address)
    bot.sync()
    assert ([row["Ticket"] for row in base.rows(table_id).values()], bot.problems) == (numbers, [])
