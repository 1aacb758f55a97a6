import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from conversations.tables import places, sync
from conversations.tables.models import GoogleAccount, Table
from slots.catalog import save_form
from tests.fakes.google_sheets import ADDRESS, EMAIL, key_file
from tests.support import example


@pytest.fixture
def press(bot, fake, admin_client):
    def post(action, key=None, **data):
        data |= {"key": SimpleUploadedFile("key.json", key)} if key else {}
        return admin_client.post("/admin/table/visit/", {"action": action, **data}, follow=True).text

    return post


def test_google_is_set_up_step_by_step_and_the_key_is_never_shown(bot, fake, press):
    number = bot.open("ann", room="Red")
    assert "no Google key" in press("test", address=ADDRESS)
    page = press("key", key_file())
    assert (EMAIL in page, "PRIVATE KEY" in page) == (True, False)
    assert "can read and write “Tickets”" in press("test", address=ADDRESS)
    assert not bot.health.google
    assert "being written to the new place" in press("google", address=ADDRESS)
    bot.sync()
    assert (fake.tabs[0].lines[1][0], bot.health.google) == (number, True)
    assert "already there" in press("google", address=sync.location(bot.form))


@pytest.mark.parametrize(
    "content", [b"not json", b"[]", b'{"installed": {}}', key_file().replace(b"MII", b"XXX")], ids=lambda _: "file"
)
def test_a_file_that_is_no_key_is_refused(press, content):
    assert "not a service account" in press("key", content)
    assert not GoogleAccount.objects.exists()


@pytest.mark.parametrize(
    ("key", "address", "state", "advice"),
    [
        ("revoked", ADDRESS, {}, "refused the key"),
        ("accepted", "https://example.com/sheet", {}, "paste the whole address"),
        ("accepted", ADDRESS.replace("1aB", "2aB"), {}, "no such spreadsheet"),
        ("accepted", ADDRESS, {"role": None}, "as an editor."),
        ("accepted", ADDRESS, {"role": "viewer"}, "as an editor."),
        ("accepted", ADDRESS, {"api_on": False}, "API is off"),
        ("accepted", ADDRESS, {"failures": [503]}, "not answering"),
    ],
)
def test_each_failure_says_what_to_do_and_moves_nothing(bot, fake, press, key, address, state, advice):
    press("key", key_file(key))
    vars(fake).update(state)
    assert advice in press("google", address=address)
    assert not bot.health.google


def test_a_place_that_will_not_do_is_refused(bot, press, tmp_path):
    bot.sync()
    save_form(example("spare-key"))
    openpyxl.Workbook().save(tmp_path / "budget.xlsx")
    for path, advice in [
        ("tickets.xlsx", "whole path"),
        (tmp_path / "nowhere" / "a.xlsx", "cannot save files there"),
        (tmp_path / "a\0.xlsx", "cannot save files there"),
        (tmp_path / "notes.txt", "ends in .xlsx"),
        (tmp_path / "budget.xlsx", "use the Ledger tab"),
        (places.default_path("spare-key"), "already uses"),
    ]:
        assert advice in press("workbook", path=path)
    assert sync.location(bot.form) == str(places.default_path("visit"))
    assert str(tmp_path / "visit.xlsx") in press("workbook", path=tmp_path)


def test_the_archive_setting_and_the_download(bot, press, admin_client):
    for days, stored in [("30", 30), ("0", 30), ("soon", 30), ("", None)]:
        press("archive", days=days)
        assert Table.objects.get().archive_days == stored
    number = bot.say("ann", room="Red")
    content = admin_client.get("/admin/table/visit/?download").content
    assert openpyxl.load_workbook(io.BytesIO(content)).worksheets[0]["A2"].value == number
