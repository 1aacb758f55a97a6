"""A bot of this process, connected to a fake service."""

from contextlib import contextmanager

from conversations.channels.connections import holding, standing
from conversations.channels.connections.models import Connection
from conversations.models import Delivery
from conversations.outgoing import outbox
from slots.platform.refusals import Refused
from tests.server import eventually


@contextmanager
def dialled(fake, settings):
    with fake:
        for name, value in fake.env.items():
            setattr(settings, name, value)
        account, secret = fake.keys
        Connection.objects.create(kind=fake.kind, account=account, secret=secret)
        try:
            holding.take_up()
            eventually(lambda: fake.connected and Connection.objects.get().is_open)
            yield fake
        finally:
            holding.release()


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
        standing.test(Connection.objects.get())
    except Refused as refused:
        return refused.cause
    return None
