"""Real gspread against the fake: failures, races and the quota."""

import datetime as dt
import time
from dataclasses import replace

import pytest

from conversations.tables import cache, google, moving, sync, writer
from sheets.google import parse_key
from slots.spec import FieldSpec, FieldType, Stage
from tests.conversations.tables.support import FORM, WHOLE, Bot, ExcelStaff, spot
from tests.fakes.google_sheets import ADDRESS, ID, FakeTab, key_file


def test_a_write_holds_only_the_changed_cells(bot, sheets, fake):
    bot.open("ann", **WHOLE)
    bot.open("ann", people="5")
    starts = {request["updateCells"]["start"]["columnIndex"] for request in fake.sent[-1]["requests"]}
    values = [cell for request in fake.sent[-1]["requests"] for cell in request["updateCells"]["rows"][0]["values"]]
    assert starts in ({4, 13}, {4, 12})  # the time of the update only if the minute turned
    assert len(values) <= 3


@pytest.mark.parametrize("failure", [429, 500, 502, 503, "lost answer"])
def test_a_failed_write_is_reported_and_then_made_exactly_once(bot, sheets, fake, failure):
    first = bot.open("ann", room="Red")
    fake.failures.append(failure)
    bot.say("ann", people="2")
    second = bot.open("bo", room="Blue")
    assert (bot.health.behind, "Google" in bot.health.cause) == (2, True)
    bot.sync()
    assert [(row["Ticket"], row.get("People")) for row in sheets.rows()] == [(first, 2), (second, None)]
    assert (bot.health.behind, bot.health.cause, bot.problems) == (0, "", [])


def test_formatting_that_a_typed_column_refuses_blocks_no_value(bot, sheets, fake):
    number = bot.open("ann", **WHOLE)
    fake.tabs[0].typed = set(range(len(sheets.lines()[0])))
    bot.say("ann", people="5")
    bot.reshape(stages=(Stage("New"), Stage("Seen")))
    assert (sheets.row(number)["People"], bot.health.cause) == (5, "")
    assert "Seen" in str(fake.tabs[0].looks)
    fake.tabs[0].typed = set(range(26))
    bot.reshape([*FORM.fields, FieldSpec("host", "Host", FieldType.TEXT)])
    assert ("Host" in sheets.lines()[0], bot.health.cause) == (True, "")


def test_a_full_grid_grows_and_a_renamed_tab_is_followed(bot, sheets, fake):
    fake.tabs[0].rows = fake.tabs[0].columns = 1
    numbers = [bot.open("ann", room="Red")]
    fake.tabs[0].title, fake.tabs[0].rows = "It's renamed", 2
    numbers += [bot.open(user, room="Red") for user in ("bo", "cy")]
    assert [row["Ticket"] for row in sheets.rows()] == numbers


def test_revoked_access_is_reported_and_the_table_catches_up_after(bot, sheets, fake):
    number = bot.open("ann", room="Red")
    for fake.role in (None, "viewer"):
        bot.open("ann", people="2")
        assert "Share it" in bot.health.cause
        assert not sync.read_edits(bot.form, confirming=True)
    fake.role = "editor"
    bot.sync()
    assert (sheets.row(number)["People"], bot.health.cause) == (2, "")


def shift_columns(sheets):
    sheets.add_column("Ours", {}, at=2)


def insert_row(sheets):
    sheets.edit(lambda lines: lines.insert(1, [None, "typed just now"]))


@pytest.mark.parametrize("between", [lambda sheets: sheets.reverse(), shift_columns, insert_row])
@pytest.mark.parametrize("last", ["a ticket", "staff's own row"])
def test_a_rearrangement_between_read_and_write_harms_no_row(bot, sheets, fake, between, last):
    first, second = bot.open("ann", room="Red", people="1"), bot.open("bo", room="Blue", people="2")
    if last != "a ticket":
        sheets.edit(lambda lines: lines.append([None, "walk-in", None, "Pink", 77]))
    fake.before_write = lambda: between(sheets)
    bot.open("ann", people="9")
    people = {row["User"]: (row.get("Room"), row.get("People")) for row in sheets.rows()}
    assert people.pop("walk-in", ("Pink", 77)) == ("Pink", 77)
    assert people.pop("typed just now", (None, None)) == (None, None)
    assert people == {"ann": ("Red", 9), "bo": ("Blue", 2)}
    assert (bot.values(first)["people"], bot.values(second)["people"]) == ("9", "2")
    assert (bot.staff_edits(), bot.problems) == ([], [])


def test_a_sort_before_a_deletion_loses_nobodys_row(bot, sheets, fake):
    gone, kept = bot.open("ann", room="Red"), bot.open("bo", room="Blue")
    sheets.add_column("Called", {kept: "Friday"})
    fake.before_write = sheets.reverse
    bot.forget(gone)
    assert [(row["Ticket"], row["Called"]) for row in sheets.rows()] == [(kept, "Friday")]


def test_an_edit_to_another_cell_between_read_and_write_is_adopted(bot, sheets, fake):
    number = bot.open("ann", room="Red")
    fake.before_write = lambda: sheets.put(number, "Room", "Blue")
    bot.open("ann", people="2")
    assert bot.values(number) == {"room": "Blue", "people": "2"}


def test_an_error_in_a_cell_is_no_value(bot, sheets):
    number = bot.open("ann", note="hi")
    sheets.put(number, "Note", "#REF! (Reference does not exist.)")
    bot.sync()
    assert (bot.values(number), bot.problems) == ({"note": "hi"}, [("not_adopted", number)])


@pytest.mark.django_db(transaction=True)
def test_only_a_confirming_turn_waits_for_a_read(bot, sheets, fake):
    number = bot.open("ann", **WHOLE)
    sheets.put(number, "People", 8)
    reads = len(fake.times["read"])
    assert (sync.read_edits(bot.form, confirming=False), len(fake.times["read"])) == (False, reads)
    assert sync.read_edits(bot.form, confirming=True)
    assert bot.values(number)["people"] == "8"
    with cache.cache_of(bot.form.id).writing:  # until the round that the turn began is over
        assert sheets.row(number)["People"] == 8


def test_all_forms_together_stay_inside_the_quota(bot, sheets, fake, monkeypatch, time_machine):
    monkeypatch.setattr(google, "SPACING", dt.timedelta(seconds=1.1))
    time_machine.move_to(dt.datetime.now(dt.UTC), tick=False)
    monkeypatch.setattr(google.time, "sleep", time_machine.shift)
    other, began = Bot(replace(FORM, slug="other")), time.time()
    moving.move(other.form, spreadsheet=ID, tab=7)
    for turn in range(18):
        for each in (bot, other):
            each.say("ann", people=str(turn + 1))
            writer.write_table(each.form)
    assert len(fake.times["read"]) > 60
    assert (fake.refused, time.time() - began > 60) == (0, True)
    assert [tab.lines[1][4] for tab in fake.tabs.values()] == [18, 18]


@pytest.mark.django_db(transaction=True)  # leaving Google reads it one last time, in another thread
def test_a_form_moves_to_google_and_back_with_all_its_tickets(bot, fake):
    excel, first = ExcelStaff(bot), bot.open("ann", **WHOLE)
    excel.put(first, "Room", "Blue")
    fake.tabs[0] = FakeTab("Budget", [["not ours"]])
    google.set_key(parse_key(key_file()))
    spreadsheet, tab, _ = moving.check_spreadsheet(bot.form, ADDRESS)
    moving.move(bot.form, spreadsheet=spreadsheet, tab=tab)
    second, lines = bot.open("bo", room="Red"), fake.tabs[tab].lines
    assert (fake.tabs[0].lines, [line[3] for line in lines]) == ([["not ours"]], ["Room", "Blue", "Red"])
    row, column = spot(lines, first, "People")
    lines[row][column] = 6
    bot.sync()
    moving.move(bot.form)
    with cache.cache_of(bot.form.id).writing:  # until that thread's round is over
        pass
    bot.sync()
    assert [(row["Ticket"], row["Room"], row.get("People")) for row in excel.rows()] == [
        (first, "Blue", 6),
        (second, "Red", None),
    ]
