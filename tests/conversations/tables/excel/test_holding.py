"""A workbook that Excel holds, that is damaged, or that cannot be reached."""

import io
import os
from pathlib import Path

import openpyxl
import pytest

from conversations.tables import moving
from sheets import deadline
from sheets.excel.package import Package
from tests.conversations.tables.excel.support import read
from tests.conversations.tables.support import bytes_in


@pytest.fixture
def held_by_excel(monkeypatch):
    """As on Windows, where a file that Excel has open can be read but neither written nor replaced."""
    held, real = [], Path.replace

    def refusing(draft, target):
        if held and draft.suffix == ".tmp":
            raise PermissionError(13, "Access is denied")
        return real(draft, target)

    monkeypatch.setattr(Path, "replace", refusing)
    return held


def test_while_excel_holds_the_file_edits_and_undos_are_read_and_the_lag_is_reported(bot, excel, held_by_excel):
    number = bot.open("ann", room="Red")
    held_by_excel.append(True)
    excel.author = "Wei"
    for room in ("Blue", "Red", "Green"):
        excel.put(number, "Room", room)
        assert read(bot)
        bot.open("ann", people="2")
        assert bot.values(number)["room"] == room
    assert (bot.health.behind, "People" in excel.row(number)) == (1, False)
    assert "open in Excel" in bot.health.cause
    assert [path.name for path in excel.path.parent.iterdir()] == ["visit.xlsx"]
    held_by_excel.clear()
    bot.sync()
    assert (excel.row(number)["People"], bot.health.behind, bot.health.cause, bot.problems) == (2, 0, "", [])


@pytest.mark.parametrize("authors", [(None, None), ("Wei", "Sam"), ("office", "office")])
def test_while_the_bot_cannot_write_an_older_copy_reverts_nothing(bot, excel, held_by_excel, authors):
    first, second = bot.open("ann", people="1"), bot.open("bo", people="1")
    old = excel.copy()
    held_by_excel.append(True)
    for excel.author, number in zip((*authors, authors[1]), (first, second, second), strict=True):
        excel.put(number, "People", 30, old)
        bot.sync()
    assert (bot.values(first), bot.values(second), bot.problems) == (*[{"people": "30"}] * 2, [("doubt", first)])


@pytest.mark.parametrize(
    ("author", "also", "outcome"),
    [("Wei", {}, ("40", [])), (None, {"Room": "Red"}, ("40", [])), ("Administrator", {}, ("60", ["doubt"]))],
)
def test_typing_the_old_value_again_is_an_undo_if_the_save_shows_whose_copy_it_is(bot, excel, author, also, outcome):
    number, excel.author = bot.open("ann", people="40"), author
    still_open = excel.copy()
    for people in (60, 40):
        excel.put_all({(number, heading): cell for heading, cell in {"People": people, **also}.items()}, still_open)
        bot.sync()
    assert (bot.values(number)["people"], [kind for kind, _ in bot.problems]) == outcome


def stray_cell(whole):
    book, content = openpyxl.load_workbook(io.BytesIO(whole)), io.BytesIO()
    book.worksheets[0]["XFD1048576"] = "oops"
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("spoil", [lambda whole: whole[: len(whole) // 2], lambda _: b"", stray_cell])
def test_an_unreadable_file_is_left_as_it_is(bot, excel, spoil):
    number, whole = bot.open("ann", room="Red"), excel.copy()
    excel.path.write_bytes(spoiled := spoil(whole))
    assert not read(bot)
    bot.open("ann", people="2")
    assert (excel.copy(), bot.health.behind, bool(bot.health.cause)) == (spoiled, 1, True)
    excel.path.write_bytes(whole)
    bot.sync()
    assert excel.row(number)["People"] == 2


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Only a named pipe hangs like a stalled drive.")
def test_a_file_that_hangs_is_waited_for_once_and_reported(bot, excel, monkeypatch):
    number = bot.open("ann", room="Red")
    excel.path.unlink()
    os.mkfifo(excel.path)
    monkeypatch.setattr(deadline, "SECONDS", 0.5)
    assert not read(bot)
    monkeypatch.setattr(deadline, "SECONDS", 600)  # a second wait would hang the test
    bot.open("ann", people="2")
    assert "not answering" in bot.health.cause
    excel.path.unlink()
    bot.sync()
    assert (excel.row(number)["People"], bot.health.cause) == (2, "")


def test_a_fault_of_ours_is_not_blamed_on_the_workbook(bot, excel, monkeypatch):
    bot.open("ann", room="Red")
    monkeypatch.setattr(Package, "recalculate_on_load", lambda _: 1 / 0)
    bot.open("ann", people="2")
    assert "error of its own" in bot.health.cause


def test_a_shared_folder_that_goes_away_is_not_made_again(bot, excel, tmp_path):
    number, share = bot.open("ann", room="Red"), tmp_path / "share"
    share.mkdir()
    moving.move(bot.form, path=moving.check_path(bot.form, f'"{share}"'))
    bot.sync()
    share.rename(tmp_path / "away")
    bot.open("ann", people="2")
    assert (share.exists(), "folder" in bot.health.cause) == (False, True)
    (tmp_path / "away").rename(share)
    bot.forget(number)
    assert not any(b"ann" in bytes_in(path) for path in (share / "visit.xlsx", excel.path))
