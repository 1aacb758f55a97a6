"""What Feishu may do to us, each under both readings of what it does not document."""

import datetime as dt
from functools import partial

import pytest

from conversations.tables import cache, moving, places, tasks
from conversations.tables.bitable import budget, following
from sheets.backend import Cause, Trouble
from sheets.bitable import client
from slots.platform import feishu
from tests.conversations.tables.support import WHOLE
from tests.fakes.feishu.bitable import refusal
from tests.fakes.feishu.server import BAD_GATEWAY, LOSE_ANSWER, Refusal


def restart():
    following._mirrors.clear()
    cache._caches.clear()


def tickets(staff):
    return sorted(row["Ticket"] for row in staff.rows())


@pytest.mark.parametrize("code", [1254290, 1254291])
def test_too_fast_and_a_clash_of_writes_come_as_http_200_and_are_waited_out(bot, base, bitable, monkeypatch, code):
    monkeypatch.setattr(client, "PAUSES", (0, 0))
    base.feishu.faults["batch_create"] += [refusal(code, "busy")] * 4
    number = bot.open("ann", room="Red")
    assert ("busy" in bot.health.cause, bot.record(number).behind, bitable.rows()) == (True, True, [])
    bot.sync()
    assert (tickets(bitable), bot.health.cause) == ([number], "")


def test_an_unknown_error_with_http_200_is_no_success(bot, base, bitable):
    number = bot.open("ann", room="Red")
    base.feishu.faults["batch_update"].append(refusal(1254002, "Fail"))
    bot.open("ann", room="Blue")
    assert ("refused" in bot.health.cause, bot.record(number).behind) == (True, True)


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize("fault", [LOSE_ANSWER, BAD_GATEWAY, Refusal(1255040, "timed out", 504)])
def test_a_write_with_no_answer_gives_one_row_whether_it_was_applied_or_not(bot, base, bitable, fault, restarted):
    first, base.unconfirmed.events = bot.open("ann", room="Red"), False
    base.unconfirmed.tokens_last = False
    base.feishu.faults["batch_create"].append(fault)
    second = bot.open("bo", room="Blue")
    assert "not answering" in bot.health.cause
    if restarted:
        restart()
    bot.say("bo", people="2")
    third = bot.open("cy", room="Green")
    assert (tickets(bitable), bitable.row(second)["People"]) == (sorted([first, second, third]), 2)
    assert (bot.health.behind, bot.health.cause, bot.problems) == (0, "", [])


@pytest.mark.parametrize("refused", [False, True])
def test_a_write_that_is_applied_only_after_we_looked_gives_one_row(bot, base, bitable, refused):
    bot.sync()
    base.unconfirmed.repeat_is_refused, base.unconfirmed.events = refused, False
    base.feishu.faults["batch_create"].append(Refusal(1255040, "timed out", 504))
    number = bot.open("ann", room="Red")
    base.before_write = partial(base._create, base.feishu.calls[-1], bitable.tab)
    bot.sync()
    bot.sync()
    assert (base.before_write, tickets(bitable), bot.health.behind, bot.problems) == (None, [number], 0, [])


@pytest.mark.parametrize("whole_batches", [True, False])
def test_a_full_table_holds_back_only_new_rows_until_archiving_makes_room(bot, base, bitable, whole_batches):
    old, kept = bot.finish("ann", 40), bot.open("bo", room="Red")
    vars(base.unconfirmed).update(most_rows=3, whole_batches=whole_batches)
    new = [bot.say(user, room="Red") for user in ("cy", "dee")]
    bot.sync()
    assert "is full" in bot.health.cause
    bitable.put(kept, "Note", "still read")
    bot.open("bo", people="2")
    assert (bot.values(kept)["note"], bitable.row(kept)["People"]) == ("still read", 2)
    moving.archive_after(bot.form, 30)
    bot.sync()
    assert (tickets(bitable), bot.health.cause, bot.health.behind) == (sorted([kept, *new]), "", 0)
    assert bot.record(old).archived.volume == 1


def test_a_full_table_is_seldom_tried_and_takes_each_waiting_ticket_once_on_a_larger_plan(
    bot, base, bitable, time_machine
):
    time_machine.move_to(dt.datetime.now(dt.UTC), tick=False)
    vars(base.unconfirmed).update(most_rows=1, whole_batches=False)
    bot.sync()
    numbers, before = [bot.say(user, room="Red") for user in ("ann", "bo", "cy")], len(base.feishu.calls)
    for _ in range(120):
        tasks.write_table(bot.form.id)
        time_machine.shift(60)
    assert ("is full" in bot.health.cause, len(base.feishu.calls) - before < 80) == (True, True)
    base.unconfirmed.most_rows = 20_000
    time_machine.shift(3 * 3600)
    bot.sync()
    assert (tickets(bitable), bot.health.cause, bot.problems) == (sorted(numbers), "", [])


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize("items", [False, True])
def test_an_empty_answer_from_lost_permission_is_no_deletion(bot, base, bitable, items, restarted):
    number, base.unconfirmed.items_when_empty = bot.open("ann", **WHOLE), items
    base.advanced, base.role, written = True, "editor", len(base.feishu.calls)
    if restarted:
        restart()
    moving.try_now(bot.form)
    bot.sync()
    assert ("advanced permissions" in bot.health.cause, bot.health.behind) == (True, 0)
    assert not any("batch_create" in call.path for call in base.feishu.calls[written:])
    with pytest.raises(Trouble) as raised:
        places.backend_of(bot.form, places.load(bot.form)).contents()
    assert raised.value.cause is Cause.FEISHU_HIDDEN
    base.role = "manager"
    moving.try_now(bot.form)
    bot.sync()
    assert (tickets(bitable), bot.values(number), bot.health.cause) == ([number], WHOLE, "")


def test_a_table_that_was_really_emptied_is_written_again(bot, base, bitable):
    number, base.advanced = bot.open("ann", **WHOLE), True
    bitable.table.records.clear()
    moving.try_now(bot.form)
    bot.sync()
    assert (tickets(bitable), bot.values(number)) == ([number], WHOLE)


def test_unsteady_pages_nulls_and_answers_out_of_order_change_nothing(bot, base, bitable, monkeypatch):
    monkeypatch.setattr(client, "PAGE", 2)
    vars(base.unconfirmed).update(steady_pages=False, nulls=True, answers_in_order=False, echoes=False)
    numbers = [bot.say(f"user{n}", people=str(n + 1)) for n in range(5)]
    bot.sync()
    bot.open("user0", note="the first")
    moving.try_now(bot.form)
    bot.sync()
    assert [(row["Ticket"], row.get("Note")) for row in bitable.rows()] == [
        (number, None if at else "the first") for at, number in enumerate(numbers)
    ]
    assert (bot.staff_edits(), bot.problems) == ([], [])


def test_a_spent_budget_stops_all_calls_until_it_is_raised_or_the_month_ends(bot, base, bitable, time_machine):
    time_machine.move_to(dt.datetime.now(dt.UTC))
    bot.sync()
    for user, renew in [("ann", lambda: budget.set_calls(1000)), ("bo", lambda: time_machine.shift(86400 * 32))]:
        budget.set_calls(used := len(base.feishu.calls))
        number = bot.open(user, room="Red")
        assert (budget.spending().used, len(base.feishu.calls)) == (used, used)
        assert ("budget of calls" in bot.health.cause, bot.health.behind) == (True, 1)
        renew()
        bot.sync()
        assert (bitable.row(number)["Room"], bot.health.cause) == ("Red", "")


@pytest.mark.parametrize(("state", "advice"), [({"role": None}, "Add Applications"), ({"role": "viewer"}, "Add App")])
def test_lasting_trouble_is_tried_ever_more_rarely(bot, base, bitable, time_machine, state, advice):
    time_machine.move_to(dt.datetime.now(dt.UTC), tick=False)
    number = bot.open("ann", room="Red")
    vars(base).update(state)
    bot.say("ann", people="2")
    before = len(base.feishu.calls)
    for _ in range(120):
        tasks.write_table(bot.form.id)
        time_machine.shift(60)
    assert (advice in bot.health.cause, len(base.feishu.calls) - before < 45) == (True, True)
    base.role = "manager"
    moving.try_now(bot.form)
    bot.sync()
    assert bitable.row(number)["People"] == 2


def test_the_companys_spent_quota_is_named(bot, base, bitable):
    bot.sync()
    base.feishu.faults["batch_create"].append(Refusal(feishu.QUOTA_SPENT, status=429))
    bot.open("ann", room="Red")
    assert "Feishu plan allows" in bot.health.cause
