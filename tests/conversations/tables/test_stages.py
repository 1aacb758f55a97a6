"""The Stage and Submitted columns, and staff fields, in each kind of table."""

from dataclasses import replace

import pytest

from conversations.models import Turn
from conversations.tables import cache
from conversations.tables.models import Table
from slots.spec import FieldSpec, FieldType, Stage
from tests.conversations.tables.support import FORM
from understanding.changes import Correcting, Yes

STAGES = (Stage("Waiting"), Stage("Approved"), Stage("Refused", tell="No: {why}"))
WHY = FieldSpec("why", "Why", FieldType.TEXT, staff=True)


@pytest.fixture
def number(bot, staff):
    """A submitted ticket, in a table that was made before the form had stages."""
    bot.sync()
    bot.reshape([*FORM.fields, WHY], stages=STAGES)
    number = bot.finish("ann")
    bot.sync()
    return number


def told():
    return list(Turn.objects.values_list("reply", flat=True))


def test_a_stage_and_a_staff_field_in_one_save_are_one_change(bot, staff, number):
    assert (staff.row(number)["Stage"], "Missing" in staff.row(number)) == ("Waiting", False)
    assert staff.shown(number, "Submitted")[:4] == str(bot.record(number).submitted_at.year)
    old = staff.copy()
    for _ in range(2):
        staff.put_all({(number, "Stage"): " refused", (number, "Why"): "we are closed"}, old)
        bot.sync()
    assert (staff.row(number)["Stage"], staff.row(number)["State"], bot.problems) == ("Refused", "Done", [])
    assert ["No: we are closed" in text for text in told()] == [True]


@pytest.mark.parametrize("typed", ["Seen", None])
def test_an_unknown_stage_is_put_back_and_staff_are_told_which_there_are(bot, staff, number, typed):
    staff.put_all({(number, "Stage"): typed, (number, "Why"): "kept all the same"})
    bot.sync()
    [problem] = bot.health.problems
    assert (problem.column, "Approved" in problem.message) == ("Stage", True)
    assert (staff.row(number)["Stage"], staff.row(number)["Why"], told()) == ("Waiting", "kept all the same", [])


def test_a_copy_from_before_the_users_change_approves_nothing(bot, staff, number):
    old = staff.copy()
    bot.say("ann", Correcting(), people="400")
    bot.say("ann", Yes())
    staff.put(number, "Stage", "Approved", old)
    bot.sync()
    assert (staff.row(number)["Stage"], staff.row(number)["People"]) == ("Waiting", 400)
    assert "user has changed" in bot.health.problems[0].message
    staff.put(number, "Stage", "Approved")
    bot.sync()
    assert bot.record(number).stage == "Approved"


def test_headings_that_staff_had_first_stay_theirs(bot, staff):
    number = bot.finish("ann")
    bot.sync()
    # As the table was before it had these columns.
    [headings] = Table.objects.get().headings
    Table.objects.update(headings=[{key: text for key, text in headings.items() if key != "#submitted"}])
    staff.put(number, "Submitted", "by post")
    staff.add_column("Stage", {number: "Approved"})
    bot.reshape(stages=STAGES)
    cache._caches.clear()
    staff.put(number, "Stage (Slotsheet)", "Refused")
    bot.sync()
    row = staff.row(number)
    assert (row["Stage"], row["Submitted"], bot.record(number).stage) == ("Approved", "by post", "Refused")
    assert ("Submitted (Slotsheet)" in row, len(staff.lines()[0]), bot.problems) == (True, len(headings) + 3, [])


def test_a_field_that_takes_our_heading_gets_a_column_of_its_own(bot, staff, number):
    bot.reshape([*FORM.fields, replace(WHY, label="Stage")])
    staff.put(number, "Stage", "second floor")
    bot.sync()
    assert (staff.row(number)["Stage (Slotsheet)"], bot.values(number)["why"]) == ("Waiting", "second floor")
