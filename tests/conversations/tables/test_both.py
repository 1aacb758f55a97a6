"""What holds for a table wherever it is. Each test runs against a workbook, Google's fake and Feishu's."""

import datetime as dt
import threading
from dataclasses import replace

import openpyxl
import pytest
from django.db import connection
from django.utils import timezone

from conversations.models import TicketRecord
from conversations.tables import archive, cache, moving, places, sync, tasks, writer
from conversations.tables.models import KeptRevision, Notice, Table
from slots.spec import FieldSpec, FieldType
from tests.conversations.tables.support import FORM, WHOLE, Bot, as_rows, bytes_in, spot
from understanding.changes import Clear, Correcting, Human

ID_NUMBER = "110101199003074514"
# A Bitable's fields and records have ids, and no two fields have one name. See bitable/test_fields.py.
grids_only = pytest.mark.parametrize("staff", ["excel", "sheets"], indirect=True)


def kept_text():
    return str([*KeptRevision.objects.values(), *Notice.objects.values()])


def archived_rows(volume=1):
    path = archive.volume_path(places.default_path("visit"), volume)
    return as_rows(list(openpyxl.load_workbook(path).worksheets[0].values))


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
