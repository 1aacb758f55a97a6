"""On every back end: what a cell holds, and what staff's edit to it does."""

import datetime as dt

import pytest

from conversations.tables import cache, sync
from conversations.tables.models import Table
from tests.conversations.tables.contract.support import kept_text
from tests.conversations.tables.support import WHOLE

ID_NUMBER = "110101199003074514"


def test_a_ticket_is_one_row_of_native_values(bot, staff):
    number = bot.open("ann", room="Red")
    assert staff.row(number)["Missing"] == "People, Note, Day, Start, Phone"
    bot.say("ann", **WHOLE)
    assert bot.record(number).behind
    bot.sync()
    row = staff.row(number)
    assert (row["User"], row["State"], row["People"], row["Phone"]) == ("ann", "Confirming", 4, "+442079460958")
    assert (staff.shown(number, "Day"), staff.shown(number, "Start")) == ("2031-05-06", "14:30")
    assert not any(isinstance(row[heading], str) for heading in ("Day", "Updated"))
    assert isinstance(row["Start"], str) != staff.is_grid  # a Bitable has no type for a time of day
    assert "Missing" not in row
    assert (bot.record(number).behind, bot.staff_edits(), bot.problems) == (False, [], [])


@pytest.mark.parametrize(
    "text", ["=1+1", "+1 please", "007", "#N/A", "<b>&amp;", "a\nb", "x_x000D_y", pytest.param("😀" * 4000, id="long")]
)
def test_text_stays_text_and_is_not_taken_for_an_edit(bot, staff, text):
    number = bot.open("ann", note=text)
    Table.objects.update(seen="")
    cache.cache_of(bot.form.id).grid = None
    bot.sync()
    grid = cache.cache_of(bot.form.id).grid
    assert grid.cell(grid.rows[number][0], "note") == text
    assert (bot.values(number), bot.record(number).revision) == ({"note": text}, 1)


@pytest.mark.parametrize(
    ("heading", "typed", "key", "value"),
    [
        ("Room", " NAVY ", "room", "Blue"),
        ("People", "twelve", "people", "12"),
        ("Day", dt.date(2031, 6, 7), "day", "2031-06-07"),
        ("Day", "2031/6/7", "day", "2031-06-07"),
        ("Start", dt.time(9, 5), "start", "09:05"),
        ("Phone", 13800138000, "phone", "13800138000"),
        ("Note", None, "note", None),
    ],
)
def test_an_edit_is_parsed_adopted_once_and_written_back(bot, staff, heading, typed, key, value):
    number = bot.open("ann", **WHOLE)
    staff.put(number, heading, typed)
    bot.sync()
    bot.sync()
    assert bot.values(number).get(key) == value
    assert staff.shown(number, heading) == (value or "")
    assert bot.staff_edits() == ([(key, value)] if value else [])


def test_another_spelling_of_the_same_value_is_no_edit(bot, staff):
    number = bot.open("ann", **WHOLE)
    staff.put(number, "People", "4")
    staff.put(number, "Day", "6 May 2031")
    bot.sync()
    assert (bot.record(number).revision, staff.row(number)["People"]) == (1, 4)


@pytest.mark.parametrize(("heading", "typed"), [("Room", "Pink"), ("People", 501), ("State", "Done"), ("State", "?")])
def test_a_bad_cell_is_put_back_and_staff_are_told_each_time(bot, staff, heading, typed):
    number = bot.open("ann", **WHOLE)
    before = staff.row(number)[heading]
    for _ in range(2):
        staff.put(number, heading, typed)
        bot.sync()
        assert (bot.values(number), staff.row(number)[heading]) == (WHOLE, before)
        [problem] = bot.health.problems
        assert problem.number == number
        assert f"{heading}: “{typed}” was not adopted. " in problem.message.strip() + "."
        sync.dismiss(bot.form.id, problem.id)


def test_staff_work_from_the_state_cell_alone(bot, staff):
    number = bot.open("ann", room="Red")
    staff.put(number, "Handoff reason", "A regular")
    for typed, state in [("handoff", "Handoff"), ("收集信息", "Collecting"), ("Handoff", "Handoff"), ("Done", "Done")]:
        staff.put(number, "State", typed)
        bot.sync()
        assert bot.record(number).state.title() == staff.row(number)["State"] == state
        if typed == "handoff":
            assert staff.row(number)["Handoff reason"] == "A regular"
    assert bot.problems == []


def test_denied_text_in_a_cell_is_kept_nowhere(bot, staff):
    number = bot.open("ann", **WHOLE)
    staff.put(number, "Note", f"call first, ID {ID_NUMBER}")
    staff.put(number, "Room", ID_NUMBER)
    old = staff.copy()
    bot.sync()
    staff.edit(lambda lines: None, old)
    bot.sync()
    assert "call first" in staff.row(number)["Note"]
    assert ID_NUMBER not in kept_text() + str(bot.values(number)) + str(staff.rows())
    assert len(bot.staff_edits()) == 1
