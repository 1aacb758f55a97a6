import pytest

from conversations.channels.connections import holding
from slots import catalog
from tests.conversations.channels.bots import held
from tests.conversations.files.support import repair
from tests.fakes.wecom_bot import FakeWeComBot
from tests.support import example


@pytest.fixture
def bot(settings, inline, monkeypatch):
    monkeypatch.setattr(holding, "FIRST_PAUSE", 0.05)
    monkeypatch.setattr(holding, "TICK", 0.05)
    with FakeWeComBot() as fake:
        settings.SLOTSHEET_WECOM_BOT_URL = fake.sockets.url
        yield fake
        holding.release()


@pytest.fixture
def forms(inline):
    return [catalog.save_form(spec) for spec in (example("leave-request"), repair(), example("meeting-room"))]


@pytest.fixture
def connection(bot, forms):
    with held(bot) as connection:
        yield connection
