"""For the bots' fakes, which keep each message as it is `shown`, and may pace or refuse a reply."""

from contextlib import contextmanager

from django.utils import translation

from conversations.channels.connections import standing
from conversations.channels.connections.models import Connection
from conversations.models import Delivery
from conversations.outgoing import outbox
from slots.platform.refusals import Refused
from tests.conversations.channels.bots import held
from tests.server import eventually


@contextmanager
def dialled(fake, settings):
    with fake:
        for name, value in fake.env.items():
            setattr(settings, name, value)
        with held(fake):
            eventually(lambda: fake.connected)
            yield fake


def sent(check):
    """Waits for `check`, while each pause of the outbox ends at once."""

    def tried():
        for kind in set(Delivery.objects.filter(status="waiting").values_list("kind", flat=True)):
            outbox.hurry(kind)
        outbox.sweep_outbox()
        return check()

    return eventually(tried)


def answer(fake, user, act, *args, **more):
    """What the user sees after one of the fake's acts, such as `says`."""
    before = len(fake.shown[user])
    act(user, *args, **more)
    return sent(lambda: fake.shown[user][before])


def say(fake, user, *texts):
    return [answer(fake, user, fake.says, text) for text in texts][-1]


def failed_test():
    """What the test button says is wrong."""
    try:
        with translation.override("en"):
            standing.test(Connection.objects.get())
    except Refused as refused:
        return refused.cause
    return None
