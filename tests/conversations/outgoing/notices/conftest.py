import pytest

from conversations.outgoing import outbox
from tests.fakes.mailbox import Mailbox
from tests.support import NOW


@pytest.fixture
def later(inline, time_machine):
    """Moves the clock on, and sends what is then due."""
    time_machine.move_to(NOW, tick=False)

    def wait(seconds):
        time_machine.shift(seconds)
        outbox.sweep_outbox()

    return wait


@pytest.fixture
def stopped_mailbox(later, settings):
    mailbox = Mailbox()
    settings.EMAIL_URL, settings.EMAIL_FROM = mailbox.url, "落表 <bot@example.com>"
    return mailbox


@pytest.fixture
def mailbox(stopped_mailbox):
    with stopped_mailbox:
        yield stopped_mailbox
