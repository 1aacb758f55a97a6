"""On every back end: rows and columns that staff or the form's author add, move and remove."""

from dataclasses import replace

import pytest

from slots.spec import FieldSpec, FieldType
from tests.conversations.tables.support import FORM, WHOLE, spot
from understanding.changes import Human

# A Bitable's fields and records have ids, and no two fields have one name. See bitable/test_fields.py.
grids_only = pytest.mark.parametrize("staff", ["excel", "sheets"], indirect=True)


@grids_only
@pytest.mark.parametrize("theirs", [9, 3], ids=["another value", "a copy of ours"])
def test_a_second_column_with_a_fields_heading_stays_staffs(bot, staff, theirs):
    number = bot.open("ann", people="3")
    staff.add_column("People", {number: theirs}, at=4 if theirs == 9 else 1)
    bot.sync()
    staff.edit(lambda lines: lines[1].__setitem__(5, 4))
    bot.sync()
    assert bot.staff_edits() == [("people", "4")]
    bot.open("ann", people="5")
    assert [cell for heading, cell in zip(*staff.lines(), strict=True) if heading == "People"] == [theirs, 5]


def test_a_line_break_in_a_heading_is_no_new_name(bot, staff):
    bot.reshape(language="zh")
    bot.open("ann", people="3")
    staff.edit(lambda lines: lines[0].__setitem__(2, "状\n态"))
    before = staff.lines()[0]
    bot.say("ann", Human())
    bot.sync()
    assert (staff.lines()[0], staff.lines()[1][2]) == (before, "转人工")


def test_a_sort_a_title_and_staffs_own_rows_and_columns_are_kept(bot, staff):
    first, second = bot.open("ann", room="Red"), bot.open("bo", room="Blue")
    staff.reverse()
    staff.edit(lambda lines: lines.extend([[None], ["T-OURS", "walk-in", None, "Pink"]]))
    staff.edit(lambda lines: [line.insert(2, {"Ticket": "Called", first: "Friday"}.get(line[0])) for line in lines])
    title = "Ticket log, March" if staff.is_grid else "Ticket"
    if staff.is_grid:
        staff.edit(lambda lines: lines.__setitem__(slice(0), [[title], []]))
    bot.say("ann", people="5")
    third = bot.open("cy", room="Green")
    assert [row["Ticket"] for row in staff.rows()] == [second, first, "T-OURS", third]
    assert (staff.row(first)["People"], staff.row(first)["Called"]) == (5, "Friday")
    assert "People" not in staff.row(second)
    assert (staff.row("T-OURS")["Room"], staff.lines()[0][0], bot.problems) == ("Pink", title, [])


@grids_only
def test_a_new_row_goes_below_all_others_and_under_its_headings(bot, staff):
    """Neither empty cells in the last row nor an empty first column move it, and unticked boxes take no row."""
    first = bot.open("ann", note="gaps before this")
    staff.add_column("Checked", {}, at=0)
    staff.edit(lambda lines: lines.extend([False] for _ in range(20)))
    second = bot.open("bo", room="Red")
    assert [spot(staff.lines(), number, "Ticket")[0] for number in (first, second)] == [1, 2]
    assert (staff.row(first)["Note"], staff.row(second)["Room"]) == ("gaps before this", "Red")


def test_a_deleted_row_column_or_table_comes_back_and_clears_nothing(bot, staff):
    first, second = bot.open("ann", **WHOLE), bot.open("bo", room="Blue")
    for harm in (
        lambda: staff.edit(lambda lines: lines.pop(1)),
        lambda: staff.edit(lambda lines: [line.pop(3) for line in lines]),
        lambda: staff.edit(lambda lines: [line.pop(lines[-1].index(staff.row(first)["Revision"])) for line in lines]),
        staff.delete_table,
    ):
        harm()
        bot.sync()
        assert (staff.row(first)["Room"], staff.row(second)["Room"], bot.values(first)) == ("Red", "Blue", WHOLE)
    assert bot.problems == []


@grids_only
def test_without_its_headings_a_table_is_left_alone_and_the_lag_is_reported(bot, staff):
    number = bot.open("ann", room="Red")
    staff.edit(lambda lines: lines[0].__setitem__(0, "No."))
    before = staff.lines()
    bot.open("ann", people="2")
    assert (staff.lines(), bot.health.behind, bool(bot.health.since)) == (before, 1, True)
    assert "heading" in bot.health.cause
    staff.edit(lambda lines: lines[0].__setitem__(0, " TICKET "))
    bot.sync()
    assert (staff.lines()[1][4], bot.health.cause, bot.health.since, bot.record(number).behind) == (2, "", None, False)


def test_fields_are_added_renamed_and_removed_with_no_column_lost(bot, staff):
    number = bot.open("ann", **WHOLE)
    old, (room, people, _, *rest) = staff.copy(), FORM.fields
    bot.reshape([replace(room, label="Hall"), people, *rest, FieldSpec("host", "Host", FieldType.TEXT)])
    row = staff.row(number)
    assert (row["Hall"], row["Note"], row["Missing"], "Room" in row) == ("Red", "hi", "Host", False)
    staff.put(number, "Host", "Dee")
    bot.sync()
    staff.put(number, "Room", "Blue", old)
    bot.sync()
    assert (staff.row(number)["Hall"], staff.row(number)["Host"], staff.row(number)["Note"]) == ("Blue", "Dee", "hi")
    assert bot.problems == []


def test_swapped_labels_a_new_type_and_a_new_language_are_no_edits(bot, staff):
    number = bot.open("ann", **WHOLE)
    room, people, note, day, *rest = FORM.fields
    bot.reshape([replace(room, label="Note"), people, replace(note, label="Room"), day, *rest])
    assert (staff.row(number)["Note"], staff.row(number)["Room"]) == ("Red", "hi")
    bot.reshape([*bot.form.spec.fields[:3], replace(day, type=FieldType.TEXT), *rest], language="zh")
    bot.sync()
    assert (staff.row(number)["状态"], staff.row(number)["Day"]) == ("待确认", "2031-05-06")
    assert (bot.values(number), bot.problems) == (WHOLE, [])
