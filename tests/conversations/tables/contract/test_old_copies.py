"""On every back end: edits that cross a turn, or come in an older copy."""

import datetime as dt

import pytest
from django.utils import timezone

from conversations.tables import moving, sync
from conversations.tables.models import Notice


def test_a_turn_and_an_edit_to_other_cells_of_one_row_both_stay(bot, staff):
    number = bot.open("ann", room="Red")
    bot.say("ann", people="3")
    staff.put(number, "Note", "window seat")
    bot.sync()
    assert bot.values(number) == {"room": "Red", "people": "3", "note": "window seat"}
    assert (staff.row(number)["People"], staff.row(number)["Note"], bot.problems) == (3, "window seat", [])


def test_an_old_copy_gives_its_edits_once_and_reverts_nothing(bot, staff):
    number = bot.open("ann", room="Red", people="2")
    old = staff.copy()
    bot.say("ann", room="Blue", people="3")
    newer = bot.open("bo", room="Green")
    staff.put(number, "People", 9, old)
    bot.sync()
    assert (bot.values(number), staff.row(newer)["Room"]) == ({"room": "Blue", "people": "9"}, "Green")
    assert bot.problems == [("conflict", number)]
    bot.open("ann", people="10")
    staff.put(number, "People", 9, old)
    bot.sync()
    assert (bot.values(number)["people"], staff.row(number)["People"]) == ("10", 10)


def test_a_colleagues_untouched_copy_is_a_doubt_and_not_an_undo(bot, staff):
    number = bot.open("ann", room="Red")
    old = staff.copy()
    staff.put(number, "Room", "Blue")
    for _ in range(3):
        bot.sync()
        staff.edit(lambda lines: None, old)
    bot.sync()
    assert (staff.row(number)["Room"], bot.problems) == ("Blue", [("doubt", number)])


@pytest.mark.parametrize(("how", "room"), [("keep", "Blue"), ("take", "Red"), ("type", "Green")])
def test_a_doubt_stays_on_the_ticket_until_somebody_settles_it(bot, staff, how, room):
    number = bot.open("ann", room="Red")
    old = staff.copy()
    staff.put(number, "Room", "Blue")
    bot.sync()
    staff.edit(lambda lines: None, old)
    bot.sync()
    Notice.objects.update(at=timezone.now() - dt.timedelta(days=90))
    moving.try_now(bot.form)
    bot.open("ann", people="2")
    [doubt] = sync.ticket_problems(bot.record(number))
    assert (doubt.column, doubt.kept, doubt.other) == ("Room", "Blue", "Red")
    if how == "keep":
        sync.dismiss(bot.form.id, doubt.id)
    elif how == "take":
        assert [sync.settle(bot.form.id, doubt.id, "dee") for _ in range(2)] == ["", ""]
    else:
        staff.put(number, "Room", "Green")
    bot.sync()
    assert (staff.row(number)["Room"], bot.problems) == (room, [])


def test_a_filled_down_revision_gives_no_edits_and_says_what_was_in_the_row(bot, staff):
    first, second = bot.open("ann", room="Red"), bot.open("bo", room="Red")
    staff.put(second, "Revision", staff.row(first)["Revision"])
    staff.put(second, "Room", "Green")
    bot.sync()
    assert (bot.values(second), staff.row(second)["Room"]) == ({"room": "Red"}, "Red")
    assert set(bot.problems) == {("bad_revision", second)}
    assert "“Green”" in bot.health.problems[0].message


def test_a_duplicated_row_gives_no_edits_and_the_edited_twin_is_left_alone(bot, staff):
    number = bot.open("ann", room="Red")
    staff.edit(lambda lines: lines.append(list(lines[1])))
    staff.put(number, "Room", "Green")
    bot.open("ann", people="2")
    assert [(row["Room"], row.get("People")) for row in staff.rows()] == [("Green", None), ("Red", 2)]
    assert bot.problems == [("duplicate", number)]
