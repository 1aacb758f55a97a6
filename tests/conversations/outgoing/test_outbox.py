import datetime as dt

import pytest
from django.db import connection
from django.utils import timezone

from conversations.background import leases
from conversations.models import Conversation, Delivery
from conversations.outgoing import outbox
from slots import catalog
from slots.platform import throttle
from slots.platform.database import writing
from tests.support import NOW, example


class Receiver:
    def __init__(self):
        self.got, self.trouble = [], None

    def __call__(self, delivery):
        assert not connection.in_atomic_block
        self.got.append(delivery.key)
        if self.trouble:
            raise self.trouble


@pytest.fixture
def receiver(inline, monkeypatch, time_machine):
    time_machine.move_to(NOW, tick=False)
    monkeypatch.setattr(outbox, "_kinds", {})
    return outbox.sender("note")(Receiver())


@pytest.fixture
def ann(inline):
    return Conversation.objects.create(form=catalog.save_form(example("spare-key")), channel="api", user="ann")


def statuses():
    return list(Delivery.objects.order_by("id").values_list("status", flat=True))


def test_it_is_sent_after_the_commit_and_once_for_a_key(receiver, ann):
    with writing():
        first = outbox.enqueue("note", "a", ann, {})
        assert receiver.got == []
    assert outbox.enqueue("note", "a", ann, {}).pk == first.pk
    outbox.sweep_outbox()
    assert (receiver.got, statuses()) == (["a"], ["sent"])


def test_a_later_one_waits_for_the_earlier_but_another_user_does_not(receiver, ann, time_machine):
    receiver.trouble = outbox.TryLater("busy")
    outbox.enqueue("note", "a", ann, {})
    receiver.trouble = None
    outbox.enqueue("note", "b", ann, {})
    outbox.enqueue("note", "other", Conversation.objects.create(form=ann.form, channel="api", user="bo"), {})
    outbox.sweep_outbox()
    assert receiver.got == ["a", "other"]
    time_machine.shift(dt.timedelta(seconds=9))
    outbox.sweep_outbox()
    assert receiver.got == ["a", "other", "a", "b"]


@pytest.mark.parametrize(("trouble", "cause"), [(outbox.TryLater("busy"), "busy"), (KeyError("private"), "KeyError")])
def test_pauses_grow_until_it_fails_and_staff_can_retry(receiver, ann, time_machine, trouble, cause):
    receiver.trouble = trouble
    delivery = outbox.enqueue("note", "a", ann, {})
    for tries, pause in enumerate(outbox.PAUSES, 1):
        time_machine.shift(pause - 1)
        outbox.sweep_outbox()
        assert len(receiver.got) == tries
        time_machine.shift(1)
        outbox.sweep_outbox()
    delivery.refresh_from_db()
    assert (delivery.status, delivery.cause, len(receiver.got)) == ("failed", cause, len(outbox.PAUSES) + 1)
    receiver.trouble = None
    outbox.retry(delivery)
    outbox.retry(delivery)
    assert (statuses(), len(receiver.got)) == (["sent"], len(outbox.PAUSES) + 2)


def test_one_that_is_given_up_lets_the_next_go(receiver, ann):
    receiver.trouble = outbox.GiveUp("no such user")
    outbox.enqueue("note", "a", ann, {})
    receiver.trouble = None
    outbox.enqueue("note", "b", ann, {})
    assert statuses() == ["failed", "sent"]


def test_another_worker_takes_over_when_the_senders_lease_runs_out(receiver, ann, time_machine):
    leases.take(f"outbox:note:{ann.pk}", "a worker that died", outbox.LEASE)
    outbox.enqueue("note", "a", ann, {})
    assert receiver.got == []
    time_machine.shift(outbox.LEASE)
    outbox.sweep_outbox()
    assert receiver.got == ["a"]


def test_a_clock_that_is_set_back_freezes_no_pause_lease_or_throttle(receiver, ann, time_machine):
    receiver.trouble = outbox.TryLater("busy")
    outbox.enqueue("note", "a", ann, {})

    def first_uses():
        return [leases.take("timer", str(timezone.now()), 5), throttle.allow("note", "ann", "1/minute")]

    first_uses()
    time_machine.shift(-1)
    assert first_uses() == [False, False]
    time_machine.shift(-3600)
    outbox.sweep_outbox()
    assert (receiver.got, first_uses()) == (["a", "a"], [True, True])
