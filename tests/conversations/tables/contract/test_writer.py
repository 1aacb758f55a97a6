"""On every back end: the writer among other workers, kills and a wrong clock, and its report."""

import datetime as dt
import threading
from dataclasses import replace

import pytest
from django.db import connection
from django.utils import timezone

from conversations.tables import cache, sync, tasks, writer
from conversations.tables.models import Table
from tests.conversations.tables.support import FORM, Bot


@pytest.mark.django_db(transaction=True)
def test_many_workers_at_once_give_each_ticket_one_row(bot, staff):
    def work(worker):
        for user in range(4):
            bot.say(f"{worker}-{user}", people=str(10 * worker + user))
            writer.write_table(bot.form)
        connection.close()

    threads = [threading.Thread(target=work, args=[worker]) for worker in range(1, 5)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    bot.sync()
    assert sorted((row["User"], row["People"]) for row in staff.rows()) == [
        (f"{worker}-{user}", 10 * worker + user) for worker in range(1, 5) for user in range(4)
    ]


@pytest.mark.parametrize("step", ["_ready", "_finish"])
@pytest.mark.parametrize("done", [False, True])
def test_a_writer_killed_at_any_step_loses_and_repeats_nothing(bot, staff, monkeypatch, step, done):
    number = bot.open("ann", room="Red")
    staff.put(number, "Room", "Blue")
    other, real = bot.say("bo", people="2"), getattr(writer._Round, step)

    def die(*args, **kwargs):
        if done:
            real(*args, **kwargs)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(writer._Round, step, die)
        bot.sync()
    cache._caches.clear()
    staff.put(number, "Note", "typed while it was down")
    bot.sync()
    assert bot.staff_edits() == [("room", "Blue"), ("note", "typed while it was down")]
    assert (staff.row(number)["Room"], staff.row(other)["People"], bot.health.behind) == ("Blue", 2, 0)
    assert bot.problems == []


def test_a_turn_during_a_write_stays_behind_until_its_own(bot, staff, monkeypatch):
    number, real = bot.say("ann", room="Red"), writer._Round._finish

    def finish(*args, **kwargs):
        bot.say("ann", people="2")
        real(*args, **kwargs)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(writer._Round, "_finish", finish)
        bot.sync()
    assert bot.record(number).behind
    sync.flush()
    assert (staff.row(number)["People"], bot.record(number).behind) == (2, False)


def test_a_clock_that_was_set_back_freezes_no_retry_poll_or_tidying(bot, staff, time_machine):
    time_machine.move_to(dt.datetime.now(dt.UTC))
    bot.finish("ann", 40)
    bot.sync()
    Table.objects.update(archive_days=30, retry_at=timezone.now() + dt.timedelta(seconds=30))
    number = bot.say("bo", room="Red")
    tasks.write_table(bot.form.id)
    assert bot.record(number).behind
    time_machine.shift(-dt.timedelta(days=1))
    assert not Table.objects.get().read_within(4)
    tasks.write_table(bot.form.id)
    assert [row["Ticket"] for row in staff.rows()] == [number]


def test_the_desk_learns_of_all_forms_in_a_few_queries(bot, staff, django_assert_max_num_queries):
    number, others = bot.open("ann", room="Red"), [Bot(replace(FORM, slug=f"other{n}")) for n in range(5)]
    staff.put(number, "Room", "Pink")
    bot.sync()
    others[0].say("bo", room="Red")
    with django_assert_max_num_queries(5):
        found = sync.healths([each.form.id for each in (bot, *others)])
    assert [(each.behind, len(each.problems)) for each in map(found.get, sorted(found))][:3] == [(0, 1), (1, 0), (0, 0)]
    [problem] = sync.ticket_problems(bot.record(number))
    assert (problem.key, problem.column, problem.number) == ("room", "Room", number)
