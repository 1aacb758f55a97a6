"""On every back end: forgetting, archiving, and the bound on what is kept."""

import datetime as dt

import openpyxl
from django.utils import timezone

from conversations.models import TicketRecord
from conversations.tables import archive, moving, places, sync
from conversations.tables.models import KeptRevision
from tests.conversations.tables.contract.support import kept_text
from tests.conversations.tables.support import as_rows, bytes_in
from understanding.changes import Clear, Correcting, Human


def archived_rows(volume=1):
    path = archive.volume_path(places.default_path("visit"), volume)
    return as_rows(list(openpyxl.load_workbook(path).worksheets[0].values))


def test_a_forgotten_row_goes_and_goes_again_when_an_old_copy_brings_it_back(bot, staff):
    first, gone, last = (bot.open(user, note=f"{user}'s words") for user in ("ann", "bo", "cy"))
    old = staff.copy()
    bot.forget(gone)
    assert [line[0] for line in staff.lines()] == ["Ticket", first, last]
    staff.put(last, "Room", "Red", old)
    bot.sync()
    assert [line[0] for line in staff.lines()] == ["Ticket", first, last]
    assert bot.values(last)["room"] == "Red"
    assert "bo's" not in kept_text()


def test_a_forgotten_field_does_not_come_back_from_an_old_copy(bot, staff):
    number = bot.open("ann", note="a secret", room="Red")
    old = staff.copy()
    bot.say("ann", Clear("note"))
    sync.forget_field(bot.record(number).pk, "note")
    bot.sync()
    staff.put(number, "Room", "Blue", old)
    bot.sync()
    assert bot.values(number) == {"room": "Blue"}
    assert "secret" not in kept_text() + str(staff.rows())


def test_old_finished_tickets_move_to_the_archive_with_staffs_cells(bot, staff):
    old, recent, waiting = bot.finish("ann", 40), bot.finish("bo", 5), bot.say("cy", Human())
    TicketRecord.objects.filter(number=waiting).update(updated_at=timezone.now() - dt.timedelta(days=90))
    bot.sync()
    staff.add_column("Called", {old: "Friday"})
    moving.archive_after(bot.form, 30)
    for _ in range(2):
        bot.sync()
        assert [line[0] for line in staff.lines()] == ["Ticket", recent, waiting]
        staff.edit(lambda lines: None)
    [row] = archived_rows()
    assert (row["Ticket"], row["Called"], row["Day"]) == (old, "Friday", dt.datetime(2031, 5, 6))
    bot.say("ann", Correcting(), people="5")
    bot.sync()
    assert staff.row(old)["People"] == 5


def test_archives_are_bounded_rebuilt_and_cleaned_of_the_forgotten(bot, staff, monkeypatch):
    monkeypatch.setattr(archive, "VOLUME_ROWS", 2)
    numbers = [bot.finish(f"user{n}", 40, note=f"words{n}") for n in range(3)]
    bot.sync()
    moving.archive_after(bot.form, 30)
    bot.sync()
    assert [[row["Ticket"] for row in archived_rows(volume)] for volume in (1, 2)] == [numbers[:2], numbers[2:]]
    first, second = (archive.volume_path(places.default_path("visit"), volume) for volume in (1, 2))
    sync.forget_field(bot.record(numbers[1]).pk, "note")
    bot.forget(numbers[0])
    assert [(row["Ticket"], row.get("Note")) for row in archived_rows()] == [(numbers[1], None)]
    assert not any(word in bytes_in(first) for word in (b"user0", b"words0", b"words1"))
    second.unlink()
    moving.try_now(bot.form)
    bot.sync()
    assert numbers[2] in [row["Ticket"] for row in [*staff.rows(), *archived_rows()]]


def test_kept_revisions_are_bounded_and_the_latest_stays(bot, staff, monkeypatch):
    monkeypatch.setattr(archive, "KEPT_A_TICKET", 3)
    for people in range(1, 6):
        number = bot.open("ann", people=str(people))
    moving.try_now(bot.form)
    bot.sync()
    assert KeptRevision.objects.count() == 3
    TicketRecord.objects.update(updated_at=timezone.now() - dt.timedelta(days=31))
    moving.try_now(bot.form)
    bot.sync()
    assert KeptRevision.objects.count() == 1
    staff.put(number, "People", 7)
    bot.sync()
    assert bot.values(number) == {"people": "7"}
