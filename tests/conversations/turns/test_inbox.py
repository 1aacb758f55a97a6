"""Once and in order, whatever goes wrong in a turn."""

import threading
from contextlib import contextmanager

import pytest
from django.db import OperationalError, connection

from botadmin.logs import Formatter
from conversations import tasks, tickets
from conversations.background import leases
from conversations.models import TicketRecord, Turn
from conversations.turns import inbox, running
from slots import catalog
from tests.support import example
from understanding import offline


@pytest.fixture
def dinner(inline):
    return catalog.live(catalog.save_form(example("class-dinner")))


def say(form, text, user="ann"):
    return Turn.objects.get(pk=inbox.accept(form, "api", user, text).pk)


def unheard(form, monkeypatch, *texts):
    """Messages whose wake-up is lost."""
    with monkeypatch.context() as lost:
        lost.setattr(running, "run_pending", lambda _: None)
        return [say(form, text) for text in texts]


def people():
    return TicketRecord.objects.get(conversation__user="ann").ticket.stored["people"]


def before_reading(monkeypatch, interfere):
    read = offline.read
    monkeypatch.setattr(offline, "read", lambda form, text, context: interfere(text) or read(form, text, context))


@contextmanager
def hanging(monkeypatch, conversation_id):
    """A thread that stands in the conversation's oldest turn until the block ends."""
    entered, released = threading.Event(), threading.Event()

    def hang(_):
        if threading.current_thread() is thread:
            entered.set()
            released.wait(60)

    def run():
        running.run_pending(conversation_id)
        connection.close()

    thread = threading.Thread(target=run)
    before_reading(monkeypatch, hang)
    thread.start()
    assert entered.wait(60)
    try:
        yield
    finally:
        released.set()
        thread.join(60)


def test_the_sweep_takes_lost_messages_in_order(dinner, monkeypatch):
    unheard(dinner, monkeypatch, "帮我组织聚餐，10个人", "再加两个人", "改成5个人", "再加两个人")
    tasks.sweep_inbox()
    tasks.sweep_inbox()
    assert people() == "7"


@pytest.mark.parametrize("texts", [["帮我组织聚餐，12个人"], ["帮我组织聚餐，10个人", "再加两个人"]])
def test_of_two_workers_in_one_turn_only_one_commits(dinner, monkeypatch, texts):
    for text in texts[:-1]:
        say(dinner, text)
    [turn] = unheard(dinner, monkeypatch, texts[-1])
    with hanging(monkeypatch, turn.conversation_id):
        running._runners.clear()  # as another process sees it
        running.run_pending(turn.conversation_id)
    assert people() == "12"


def test_a_message_that_keeps_raising_is_set_aside_and_not_logged(dinner, monkeypatch, caplog):
    def fail(text):
        if "私密" in text:
            raise ValueError(text)

    number = say(dinner, "帮我组织聚餐，10个人").ticket.number
    before_reading(monkeypatch, fail)
    poison, _ = unheard(dinner, monkeypatch, "私密的话", "再加两个人")
    tasks.sweep_inbox()
    poison.refresh_from_db()
    assert (poison.status, poison.attempts, people()) == ("set_aside", 3, "12")
    assert poison.reply
    logged = "".join(map(Formatter().format, caplog.records))
    assert number in logged
    assert "私密" not in logged


def test_a_ticket_that_cannot_be_read_still_lets_its_user_be_told(dinner):
    say(dinner, "帮我组织聚餐")
    TicketRecord.objects.update(data={"state": "damaged"})
    assert say(dinner, "10个人").status == "set_aside"


def test_a_hanging_turn_holds_up_nobody_else_and_is_set_aside(dinner, monkeypatch):
    say(dinner, "帮我组织聚餐，10个人")
    [stuck] = unheard(dinner, monkeypatch, "再加三个人")
    with hanging(monkeypatch, stuck.conversation_id):
        assert say(dinner, "帮我组织聚餐", user="bo").status == "done"
        assert say(dinner, "再加两个人").status == "pending"
        running._runners[stuck.conversation_id].since -= running.STUCK
        tasks.sweep_inbox()
        stuck.refresh_from_db()
        assert (stuck.status, people()) == ("set_aside", "12")
    assert people() == "12"  # the thread came back at last, and changed nothing
    assert not running._stuck


def test_trouble_with_the_database_is_not_held_against_a_message(dinner, monkeypatch):
    def full(*_):
        raise OperationalError

    [turn] = unheard(dinner, monkeypatch, "帮我组织聚餐，10个人")
    with monkeypatch.context() as disk:
        disk.setattr(tickets, "describe", full)  # after the ticket is written
        for _ in range(running.MOST_ATTEMPTS + 1):
            with pytest.raises(OperationalError):
                running.run_pending(turn.conversation_id)
    assert not TicketRecord.objects.exists()
    tasks.sweep_inbox()
    assert people() == "10"


def test_a_lease_has_one_holder_until_it_runs_out(db, time_machine):
    time_machine.move_to(0.0, tick=False)
    assert [leases.take("job", holder, 10) for holder in "aba"] == [True, False, True]
    time_machine.shift(10)
    assert [leases.take("job", holder, 10) for holder in "ba"] == [True, False]
