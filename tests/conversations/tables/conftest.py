import datetime as dt
from dataclasses import replace

import pytest

from conversations.tables import google, moving, places, waking, writer
from sheets.backend import Freshness
from sheets.google import parse_key
from tests.conversations.tables.bitable.support import BitableStaff, connect_feishu, move_to_bitable
from tests.conversations.tables.support import Bot, ExcelStaff, GoogleStaff
from tests.fakes.feishu.bitable import FakeBitable
from tests.fakes.feishu.server import FakeFeishu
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


@pytest.fixture
def base(bot, settings, monkeypatch):
    """A Bitable whose events reach us, as they do over the bot's connection."""
    patient = replace(places.KINDS["bitable"].freshness, wait=0)  # no worker reads meanwhile
    monkeypatch.setitem(places.KINDS, "bitable", replace(places.KINDS["bitable"], freshness=patient))
    with FakeFeishu() as feishu:
        settings.SLOTSHEET_FEISHU_API = feishu.url
        connect_feishu(feishu, bot, monkeypatch)
        yield FakeBitable(feishu)


@pytest.fixture
def bitable(bot, base):
    move_to_bitable(bot)
    return BitableStaff(base, bot)


@pytest.fixture(params=["excel", "sheets", "bitable"])
def staff(request):
    return request.getfixturevalue(request.param)
