from dataclasses import replace

import pytest
from standardwebhooks import Webhook

from conversations import tickets
from conversations.models import Delivery, TicketRecord, Turn
from conversations.outgoing import outbox, posting
from conversations.turns import inbox
from slots import catalog
from slots.spec import Action
from tests.conversations.channels.openapi import DESCRIPTION, validate
from tests.fakes.receiver import Receiver
from tests.support import NOW, example

SECRET = "whsec_c2VjcmV0c2VjcmV0c2VjcmV0"
VALUES = {"identity": "学生", "card_type": "普卡", "first_card": "yes", "limit": "5000"}


@pytest.fixture
def receiver(inline, time_machine):
    time_machine.move_to(NOW)
    with Receiver() as running:
        yield running


def card(action=None):
    return catalog.live(catalog.save_form(replace(example("credit-card"), action=action or Action())))


def say(form, *texts):
    for text in texts:
        turn = inbox.accept(form, "api", "ann", text)
    return Turn.objects.get(pk=turn.pk)


def submit(url, secret=SECRET):
    return say(card(Action("webhook", url, secret)), "我要办卡", "学生", "普卡", "首卡", "5000", "确认")


def ticket():
    return TicketRecord.objects.get().ticket


def notices():
    return list(Turn.objects.filter(speaker="bot").order_by("id").values_list("reply", flat=True))


def test_the_ticket_is_done_only_after_a_signed_call(receiver):
    turn = submit(receiver.url)
    assert turn.answer["state"] == "executing"
    [(headers, body)] = receiver.calls
    sent = Webhook(SECRET).verify(body, headers)
    validate(sent, DESCRIPTION["webhooks"]["action"]["post"]["requestBody"])
    assert sent == {"form": "credit-card", "user": "ann", "ticket": {"id": ticket().number, "values": VALUES}}
    assert ticket().state == "done"
    assert [ticket().number in notice for notice in notices()] == [True]


def test_without_a_secret_the_call_is_unsigned(receiver):
    submit(receiver.url, secret="")
    assert ticket().state == "done"
    assert "webhook-signature" not in receiver.calls[0][0]


@pytest.mark.parametrize("status", [408, 429, 503])
def test_passing_trouble_is_tried_again_under_the_same_id(receiver, time_machine, status):
    receiver.statuses = [status]
    submit(receiver.url)
    assert (ticket().state, notices()) == ("executing", [])
    time_machine.shift(9)
    outbox.sweep_outbox()
    assert (ticket().state, len(receiver.ids), len(set(receiver.ids))) == ("done", 2, 1)


@pytest.mark.parametrize("header", ["90", "Wed, 04 Mar 2026 02:01:30 GMT"])
def test_the_pause_that_a_receiver_asks_for_is_kept(receiver, time_machine, header):
    receiver.statuses, receiver.retry_after = [429], header
    submit(receiver.url)
    for seconds, state in ((60, "executing"), (60, "done")):
        time_machine.shift(seconds)
        outbox.sweep_outbox()
        assert ticket().state == state


@pytest.mark.parametrize("status", [307, 404])
def test_any_other_answer_fails_it_and_a_retry_is_a_new_run(receiver, status):
    receiver.statuses = [status]
    submit(receiver.url)
    assert (ticket().state, len(receiver.calls), len(notices())) == ("failed", 1, 1)
    assert str(status) in ticket().reason
    failed = Delivery.objects.get()
    outbox.retry(failed)
    outbox.retry(failed)
    assert (ticket().state, len(receiver.ids), len(set(receiver.ids))) == ("done", 2, 2)
    assert Delivery.objects.get().status == "sent"


def test_a_receiver_that_trickles_meets_the_deadline(receiver, monkeypatch):
    monkeypatch.setattr(posting, "DEADLINE", 0.3)
    receiver.open.clear()
    submit(receiver.url)
    assert (ticket().state, Delivery.objects.get().attempts) == ("executing", 1)


def test_after_the_last_try_the_user_is_told_and_the_address_stays_private(receiver, time_machine, caplog):
    receiver.statuses = [500] * 10
    submit(receiver.url)
    for pause in outbox.PAUSES:
        assert ticket().state == "executing"
        time_machine.shift(pause + 1)
        outbox.sweep_outbox()
    assert (ticket().state, len(notices())) == ("failed", 1)
    assert ticket().number in caplog.text
    assert "private-key" not in ticket().reason + notices()[0] + caplog.text


def test_a_result_that_cannot_be_stored_leaves_the_delivery_waiting(receiver, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(tickets.storing, "tell", None)
        submit(receiver.url)
    assert (ticket().state, Delivery.objects.get().status) == ("executing", "waiting")
    outbox.sweep_outbox()
    assert (ticket().state, len(receiver.ids), len(set(receiver.ids))) == ("done", 2, 1)
