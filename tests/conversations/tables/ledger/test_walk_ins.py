"""A row with New as its ticket number."""

import pytest

from conversations.limits.models import Place
from conversations.models import TicketRecord
from conversations.tables import cache, sync
from conversations.tables.ledger.models import OwnRow
from slots.spec import Action, Limit, Stage

TYPED = {"Room": "navy", "People": 3, "Note": "walk-in", "Day": "2031-05-06"}


def type_in(staff, *rows, copy=None):
    staff.edit(lambda lines: lines.extend([row.get(heading) for heading in lines[0]] for row in rows), copy)


def walk_ins():
    return list(TicketRecord.objects.filter(conversation__channel="table").order_by("pk"))


@pytest.mark.parametrize("word", ["New", " new ", "新建"])
def test_it_becomes_a_submitted_ticket_in_its_own_row(bot, staff, word):
    bot.reshape(stages=(Stage("Booked"), Stage("Seated")), limits=(Limit("unique", ("room",)),))
    type_in(staff, TYPED | {"Ticket": word}, TYPED | {"Room": "Red"})
    bot.sync()
    [record] = walk_ins()
    assert (record.state, record.stage) == ("done", "Booked")
    assert record.ticket.stored == {"room": "Blue", "people": "3", "note": "walk-in", "day": "2031-05-06"}
    assert [(row.get("Ticket"), row["Room"]) for row in staff.rows()] == [(record.number, "Blue"), (None, "Red")]
    assert sorted(Place.objects.values_list("ticket", flat=True), key=bool) == [None, record.pk]
    assert list(OwnRow.objects.values_list("line", flat=True)) == [3]
    assert bot.problems == []


def test_the_word_alone_waits_for_a_value(bot, staff):
    bot.sync()
    type_in(staff, {"Ticket": "New"})
    bot.sync()
    assert walk_ins() == []
    staff.put("New", "People", 2)
    bot.sync()
    assert [record.ticket.stored for record in walk_ins()] == [{"people": "2"}]


def test_a_crash_before_the_write_makes_no_second_ticket(bot, excel):
    first = bot.open("ann", people="1")
    type_in(excel, TYPED | {"Ticket": "New"}, TYPED | {"Ticket": "New"})
    sync.read_edits(bot.form, confirming=False)
    numbers = [record.number for record in walk_ins()]
    cache._caches.clear()
    excel.reverse()
    bot.sync()
    assert len(numbers) == 2
    assert sorted(row["Ticket"] for row in excel.rows()) == sorted([first, *numbers])
    assert TicketRecord.objects.count() == 3


def test_the_copy_that_is_still_open_is_saved_again_with_a_correction(bot, excel):
    bot.sync()
    type_in(excel, TYPED | {"Ticket": "New"})
    still_open = excel.copy()
    bot.sync()
    excel.put("New", "People", 5, still_open)
    bot.sync()
    [record] = walk_ins()
    assert record.ticket.stored["people"] == "5"
    assert [row["Ticket"] for row in excel.rows()] == [record.number]


def test_a_colleagues_other_row_in_that_place_is_another_ticket(bot, excel):
    bot.sync()
    empty, excel.author = excel.copy(), "Ann"
    type_in(excel, TYPED | {"Ticket": "New"})
    bot.sync()
    excel.author = "Bob"
    type_in(excel, TYPED | {"Ticket": "New", "Note": "another"}, copy=empty)
    bot.sync()
    assert [record.ticket.stored["note"] for record in walk_ins()] == ["walk-in", "another"]
    assert len(excel.rows()) == 2


def test_a_copy_of_a_tickets_row(bot, excel):
    number = bot.finish("ann")
    bot.sync()
    type_in(excel, excel.row(number) | {"Ticket": "New", "People": 9})
    bot.sync()
    assert walk_ins()[0].ticket.stored == bot.values(number) | {"people": "9"}
    assert bot.problems == []


def test_a_bad_cell_is_reported_and_half_a_request_is_not_sent(bot, excel):
    bot.reshape(action=Action("webhook", "https://example.org/hook"))
    type_in(excel, TYPED | {"Ticket": "New", "People": 900})
    bot.sync()
    [record] = walk_ins()
    assert (record.state, record.deliveries.count()) == ("handoff", 0)
    assert "900" in bot.health.problems[0].message


def test_a_row_with_a_refused_cell_is_not_called_done(bot, excel):
    bot.sync()
    type_in(excel, TYPED | {"Ticket": "New", "Room": "Attic"})
    bot.sync()
    assert [record.state for record in walk_ins()] == ["handoff"]
    assert "Attic" in bot.health.problems[0].message
    [record] = walk_ins()
    excel.put(record.number, "People", 4)
    bot.sync()
    assert len(bot.health.problems) == 1
    excel.put(record.number, "Room", "Red")
    bot.sync()
    assert (bot.values(record.number)["room"], bot.health.problems) == ("Red", ())
