import hypothesis
import pytest
from django.utils import translation

from botadmin.celery import app
from conversations.outgoing import outbox
from conversations.tables import waking
from slots.platform import disk

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(settings, tmp_path):
    """Each test has a data folder of its own."""
    settings.SLOTSHEET_HOME = tmp_path / "home"
    settings.SLOTSHEET_HOME.mkdir()
    settings.MEDIA_ROOT = settings.SLOTSHEET_HOME / "files"
    return settings.SLOTSHEET_HOME


@pytest.fixture(autouse=True)
def default_language():
    """A request leaves its language active in the thread, where the next test would find it."""
    translation.deactivate()


@pytest.fixture(autouse=True)
def room_on_disk(monkeypatch):
    """A test that fills the database leaves the next one no warning."""
    monkeypatch.setattr(disk, "_refused", -disk.REMEMBERED)


@pytest.fixture
def inline(transactional_db, monkeypatch):
    """The database, with each Celery task run at once by whoever queues it. `tests.server` has the real worker."""
    monkeypatch.setattr(outbox, "_send_in_background", outbox.send_due)
    monkeypatch.setattr(waking, "_send", lambda form_id: None)  # `sync.flush` writes the tables
    app.conf.task_always_eager = app.conf.task_eager_propagates = True
    yield
    app.conf.task_always_eager = app.conf.task_eager_propagates = False
