import datetime as dt
from dataclasses import replace

import pytest
import time_machine
from django.utils import timezone

from conversations.channels.wecom import tasks
from conversations.outgoing import outbox
from slots import catalog
from slots.spec import WeCom
from tests.fakes.wecom import VALUES, FakeWeCom
from tests.support import example


@pytest.fixture(autouse=True)
def wecom(settings, client):
    """No test here can reach the real WeCom."""
    with FakeWeCom() as fake:
        settings.SLOTSHEET_WECOM_API = fake.url
        fake.post = lambda query, body: client.post(f"/wecom/credit-card/?{query}", body, "text/xml").status_code
        yield fake


@pytest.fixture
def form(inline):
    return catalog.save_form(replace(example("credit-card"), wecom=WeCom(**VALUES)))


@pytest.fixture
def later():
    """Moves the clock on, and runs the timers that would have run."""
    with time_machine.travel(timezone.now()) as clock:

        def wait(**span):
            clock.shift(dt.timedelta(**span))
            tasks.sweep_accounts()
            outbox.sweep_outbox()

        yield wait
