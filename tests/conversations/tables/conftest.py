import datetime as dt
from dataclasses import replace

import pytest

from conversations.tables import google, moving, places, waking, writer
from sheets.backend import Freshness
from sheets.google import parse_key
from tests.conversations.tables.support import Bot, ExcelStaff, GoogleStaff
from tests.fakes.google_sheets import ID, FakeGoogle, key_file


@pytest.fixture
def bot(db, monkeypatch):
    """No worker is woken: a test says when the writer runs."""
    monkeypatch.setattr(writer, "LEASE_SECONDS", 600)
    monkeypatch.setattr(waking, "_send", lambda form_id: None)
    monkeypatch.setitem(places.KINDS, "excel", replace(places.KINDS["excel"], freshness=Freshness()))
    return Bot()


@pytest.fixture
def fake(settings, monkeypatch):
    monkeypatch.setattr(google, "SPACING", dt.timedelta())
    patient = replace(places.KINDS["google"].freshness, wait=60)
    monkeypatch.setitem(places.KINDS, "google", replace(places.KINDS["google"], freshness=patient))
    with FakeGoogle() as running:
        settings.SLOTSHEET_GOOGLE_URL = running.url
        yield running


@pytest.fixture
def excel(bot):
    return ExcelStaff(bot)


@pytest.fixture
def sheets(bot, fake):
    google.set_key(parse_key(key_file()))
    moving.move(bot.form, spreadsheet=ID, tab=0)
    return GoogleStaff(fake)


@pytest.fixture(params=["excel", "sheets"])
def staff(request):
    return request.getfixturevalue(request.param)
