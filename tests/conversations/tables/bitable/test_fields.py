"""A Bitable's fields have types and ids, which a spreadsheet's columns lack."""

from dataclasses import replace
from functools import partial

import pytest

from conversations.tables import moving, rows
from conversations.tables.bitable import following
from conversations.tables.models import Table
from slots.fieldtypes.attachments import sample_id
from slots.spec import FieldSpec, FieldType, Option, Stage
from tests.conversations.tables.support import FORM, WHOLE
from tests.fakes.feishu.bitable import CHOICE, CHOICES, DATE, LINK, NUMBER, PHONE, TEXT
from tests.fakes.feishu.server import BAD_GATEWAY, LOSE_ANSWER

MORE = (
    FieldSpec("extras", "Extras", FieldType.MULTICHOICE, options=(Option("Tea"), Option("Wifi"), Option("Pens"))),
    FieldSpec("paid", "Paid", FieldType.BOOLEAN),
    FieldSpec("fee", "Fee", FieldType.MONEY),
    FieldSpec("until", "Until", FieldType.DATETIME),
)


def options(staff, name):
    return [option["name"] for option in staff.field(name)["property"]["options"]]


def test_fields_have_native_types_and_stages_are_a_drop_down(bot, base, bitable):
    bot.reshape([*FORM.fields, *MORE], stages=(Stage("Waiting"), Stage("Approved")))
    number = bot.finish("ann", extras="Tea、Pens", paid="no", fee="12.5", until="2031-05-06 16:00")
    bot.sync()
    types = {"Ticket": TEXT, "Stage": CHOICE, "Room": CHOICE, "People": NUMBER, "Day": DATE, "Start": TEXT}
    types |= {"Phone": PHONE, "Extras": CHOICES, "Paid": CHOICE, "Fee": NUMBER, "Until": DATE, "Updated": DATE}
    assert {name: bitable.field(name)["type"] for name in types} == types
    assert (options(bitable, "Stage"), bitable.field("Ticket")["is_primary"]) == (["Waiting", "Approved"], True)
    row = base.rows(bitable.tab)[bitable.record_id(number)]
    assert (row["Extras"], row["Paid"], row["Fee"], row["Until"]) == (["Tea", "Pens"], "No", 12.5, 1935820800000)
    base.edit(bitable.tab, bitable.record_id(number), {"Extras": ["Wifi", "Tea"], "Paid": "Yes"})
    bot.sync()
    assert (sorted(bot.staff_edits()), bot.problems) == ([("extras", "Tea、Wifi"), ("paid", "yes")], [])


def test_items_are_text_and_files_are_a_link_to_the_desk(bot, base, bitable, monkeypatch):
    monkeypatch.setattr(rows, "site_url", lambda: "https://forms.example")
    things = FieldSpec("things", "Things", FieldType.ITEMS, options=(Option("Pens"), Option("Paper")))
    bot.reshape([things, FieldSpec("photo", "Photo", FieldType.FILE)])
    number = bot.open("ann", things="Pens×2、Paper×5", photo=sample_id(1))
    row = bitable.row(number)
    assert (row["Things"], bitable.field("Things")["type"]) == ("Pens×2、Paper×5", TEXT)
    assert (row["Photo"]["link"].endswith(f"/{number}/"), bitable.field("Photo")["type"]) == (True, LINK)
    bitable.put(number, "Things", "Pens×3")
    bot.sync()
    assert (bot.values(number), bot.problems) == ({"things": "Pens×3", "photo": sample_id(1)}, [])


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "America/New_York"])
def test_a_date_shows_as_it_was_said_and_a_new_time_zone_edits_nothing(bot, base, bitable, zone):
    base.zone = zone
    number = bot.open("ann", **WHOLE)
    assert bitable.shown(number, "Day") == "2031-05-06"
    base.zone = "Europe/London"
    following._mirrors.clear()
    moving.try_now(bot.form)
    bot.sync()
    assert (bot.values(number), bot.staff_edits()) == (WHOLE, [])


def test_a_new_option_joins_the_drop_down_and_no_cell_or_note_is_lost(bot, base, bitable):
    number = bot.open("ann", room="Red")
    base.edit(bitable.tab, None, {"Room": "Attic"})
    bitable.field("Room")["description"] = "Ask Reception"
    bot.reshape([replace(FORM.fields[0], options=(Option("Red"), Option("Gold"))), *FORM.fields[1:]])
    assert options(bitable, "Room") == ["Red", "Blue", "Green", "Attic", "Gold"]
    assert [row["Room"] for row in bitable.rows()] == ["Red", "Attic"]
    assert (bitable.field("Room")["description"], bot.values(number)) == ("Ask Reception", {"room": "Red"})


@pytest.mark.parametrize("events", [True, False])
def test_a_renamed_field_keeps_its_new_name_and_stays_our_column(bot, base, bitable, events):
    number, base.unconfirmed.events = bot.open("ann", room="Red"), events
    width = len(bitable.table.fields)
    for old, new in [("Room", "Where"), ("People", "How many"), ("Ticket", "No.")]:
        base.edit_field(bitable.tab, old, field_name=new)
    base.edit(bitable.tab, bitable.record_id(number), {"Where": "Blue"})
    bot.open("ann", people="3")
    other = bot.open("bo", room="Green")
    shown = [(row["No."], row["Where"], row.get("How many")) for row in base.rows(bitable.tab).values()]
    assert shown == [(number, "Blue", 3), (other, "Green", None)]
    assert (len(bitable.table.fields), bot.staff_edits(), bot.health.cause) == (width, [("room", "Blue")], "")


def test_a_field_that_is_renamed_just_before_a_write_is_found_again(bot, base, bitable):
    bot.sync()
    base.unconfirmed.events = False
    base.before_write = partial(base.edit_field, bitable.tab, "Room", field_name="Where")
    number = bot.open("ann", room="Red")
    assert (bitable.row(number)["Where"], bot.health.cause) == ("Red", "")


@pytest.mark.parametrize("events", [True, False])
def test_cells_that_a_change_of_type_emptied_are_no_edits(bot, base, bitable, events):
    first, second = bot.open("ann", note="window seat"), bot.open("bo", note="by the door")
    base.unconfirmed.events = events
    base.edit_field(bitable.tab, "Note", type=NUMBER)
    assert "Note" not in bitable.row(first)
    bot.open("ann", people="2")
    assert [bitable.row(number)["Note"] for number in (first, second)] == ["window seat", "by the door"]
    assert (bitable.field("Note")["type"], bot.values(second), bot.problems) == (TEXT, {"note": "by the door"}, [])


def test_a_value_that_does_not_fit_turns_its_field_into_text(bot, bitable):
    first = bot.open("ann", people="4")
    bot.reshape([FORM.fields[0], FieldSpec("people", "People", FieldType.TEXT), *FORM.fields[2:]])
    assert bitable.field("People")["type"] == NUMBER
    second = bot.open("bo", people="a few")
    assert [bitable.row(number)["People"] for number in (first, second)] == ["4", "a few"]
    assert (bot.values(first), bot.staff_edits(), bot.problems) == ({"people": "4"}, [], [])


@pytest.mark.parametrize(("call", "fault"), [("POST /fields", LOSE_ANSWER), ("batch_update", BAD_GATEWAY)])
def test_a_column_that_came_back_but_was_not_filled_clears_nothing(bot, base, bitable, call, fault):
    number = bot.open("ann", **WHOLE)
    bitable.edit(lambda lines: [line.pop(3) for line in lines])
    base.feishu.faults[call].append(fault)
    bot.sync()
    assert ("not answering" in bot.health.cause, bitable.field("Room")["type"]) == (True, CHOICE)
    following._mirrors.clear()
    bot.sync()
    assert (bitable.row(number)["Room"], bot.values(number), bot.problems) == ("Red", WHOLE, [])
    assert [name for name in bitable.lines()[0] if "Room" in name] == ["Room"]


def test_a_lost_answer_makes_no_second_table(bot, base, bitable):
    base.feishu.faults["POST /tables"].append(LOSE_ANSWER)
    number = bot.open("ann", room="Red")
    assert Table.objects.get().trouble
    bot.sync()
    assert ([table.name for table in base.tables.values()], bitable.row(number)["Room"]) == (
        ["Table 1", "Visit"],
        "Red",
    )


def test_a_record_that_staff_have_only_just_added_stays_theirs(bot, base, bitable):
    bot.sync()
    base.edit(bitable.tab, "recBlank", {})
    number = bot.open("ann", room="Red")
    assert [row.get("Ticket") for row in base.rows(bitable.tab).values()] == [None, number]
