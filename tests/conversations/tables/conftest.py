import datetime as dt

import pytest

from botadmin.celery import app
from conversations.tables import google, moving, writer
from sheets.google import parse_key
from tests.conversations.tables.support import Bot, ExcelStaff, GoogleStaff
from tests.fakes.google_sheets import ID, FakeGoogle, key_file


@pytest.fixture
def bot(db, monkeypatch):
    """No worker is woken: a test says when the writer runs."""
    monkeypatch.setattr(writer, "LEASE_SECONDS", 600)
    monkeypatch.setattr(writer, "SAVING_SECONDS", 0)
    app.conf.task_always_eager = True
    yield Bot()
    app.conf.task_always_eager = False


@pytest.fixture
def fake(settings, monkeypatch):
    monkeypatch.setattr(google, "SPACING", dt.timedelta())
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
