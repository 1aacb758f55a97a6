"""When a workbook is read and saved, and by whom."""

import datetime as dt
from dataclasses import replace

import pytest

from conversations.background import leases
from conversations.tables import cache, tasks, watching, writer
from sheets.excel import Workbook
from slots.models import Form
from tests.conversations.tables.excel.support import read
from tests.conversations.tables.support import FORM, Bot


def test_a_turn_asks_nothing_of_the_database_until_somebody_else_saves(bot, excel, django_assert_num_queries):
    number = bot.open("ann", room="Red")
    with django_assert_num_queries(0):
        assert not read(bot)
    excel.put(number, "Room", "Blue")
    assert tasks.forms_with_work() == [bot.form.id]
    assert read(bot)
    with django_assert_num_queries(0):
        assert not read(bot)
    assert bot.values(number) == {"room": "Blue"}
    bot.sync()
    assert tasks.forms_with_work() == []


def test_a_write_neither_reads_the_table_again_nor_makes_a_turn_read_it(bot, excel, monkeypatch):
    bot.open("ann", room="Red")
    real = writer._Round._finish
    monkeypatch.setattr(Workbook, "read", lambda *_: pytest.fail("read again"))
    monkeypatch.setattr(writer._Round, "_finish", lambda *args, **more: read(bot) or real(*args, **more))
    assert excel.row(bot.open("bo", room="Blue"))["Room"] == "Blue"


def test_a_save_is_read_before_the_next_replaces_it_even_while_the_writer_is_busy(bot, excel):
    first, second = bot.open("ann", room="Red"), bot.open("bo", room="Red")
    old = excel.copy()
    with cache.cache_of(bot.form.id).writing:
        for number in (first, second):
            excel.put(number, "Room", "Blue", old)
            watching.read_saves(watching.watched_tables())
    assert bot.values(first) == bot.values(second) == {"room": "Blue"}


def test_a_deleted_forms_cells_leave_memory(bot, excel):
    bot.open("ann", room="Red")
    assert cache.cache_of(bot.form.id).grid
    Form.objects.all().delete()
    watching.watched_tables()
    assert cache.cache_of(bot.form.id).grid is None


def test_a_save_between_our_read_and_our_write_is_not_overwritten(bot, excel, monkeypatch):
    number, real, saves = bot.open("ann", room="Red"), writer._Round._ready, ["Blue"]

    def ready(*args):
        real(*args)
        if saves:
            excel.put(number, "Room", saves.pop())

    monkeypatch.setattr(writer._Round, "_ready", ready)
    bot.open("ann", people="2")
    assert (excel.row(number)["Room"], excel.row(number)["People"]) == ("Blue", 2)


def test_a_workbook_waits_for_a_busy_saver_without_holding_a_thread(bot, excel):
    other, number = Bot(replace(FORM, slug="other")), bot.say("ann", room="Red")
    with tasks._savers, tasks._savers:
        tasks.write_table(bot.form.id)
    assert not excel.path.exists()
    tasks.write_table(other.form.id)
    assert excel.row(number)["Room"] == "Red"


def test_only_the_holder_of_the_lease_writes_and_a_dead_ones_runs_out(bot, excel, time_machine):
    time_machine.move_to(dt.datetime.now(dt.UTC))
    number = bot.say("ann", room="Red")
    leases.take(f"table:{bot.form.id}", "another process", 4)
    assert writer.write_table(bot.form)
    assert not excel.path.exists()
    time_machine.shift(5)
    bot.sync()
    assert excel.row(number)["Room"] == "Red"
