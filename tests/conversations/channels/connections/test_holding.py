import datetime as dt

import pytest
from django import db
from django.utils import timezone

from conversations import tickets
from conversations.background import leases
from conversations.channels.connections import holding, link, reception
from conversations.channels.connections.incoming import Incoming
from conversations.channels.connections.models import Connection
from conversations.channels.wecom.bot import service
from conversations.models import Delivery, Lease, TicketRecord, Turn
from conversations.outgoing import outbox
from tests.conversations.channels.bots import held, say, state_of
from tests.server import eventually


def test_a_connection_is_left_to_its_holder_until_the_lease_runs_out(bot, forms):
    connection = Connection.objects.create(kind=bot.kind, **bot.keys)
    leases.take(connection.lease, "another process", 60)
    holding.take_up()
    assert Lease.objects.get(name=connection.lease).holder == "another process"

    Lease.objects.update(until=timezone.now() - dt.timedelta(seconds=1))
    holding.take_up()
    holding.take_up()
    eventually(lambda: bot.connected)
    assert bot.sockets.opened == 1


def test_a_holder_that_has_lost_its_lease_hangs_up(bot, forms, monkeypatch):
    monkeypatch.setattr(holding, "LEASE", 8)
    with held(bot) as connection:
        Lease.objects.filter(name=connection.lease).update(holder="another", until=timezone.now() + dt.timedelta(1))
        eventually(lambda: not bot.connected)
    assert leases.is_held(connection.lease)


def test_a_message_waits_for_the_connection_and_is_left_to_the_process_that_has_it(bot, forms):
    with held(bot) as connection:
        say(bot, "li", "报修")
        eventually(lambda: Delivery.objects.get().status == "sent")
    tickets.staff_reply(TicketRecord.objects.get(), "在吗", "admin")
    waiting = Delivery.objects.filter(status="waiting", attempts=0)
    assert "尚未连接" in waiting.get().cause

    assert not Connection.objects.get().is_open
    leases.take(connection.lease, "another process", 60)
    Connection.objects.update(is_open=True)
    outbox.hurry(bot.kind)
    outbox.sweep_outbox()
    assert waiting.get().due_at <= timezone.now()

    leases.release(connection.lease, "another process")
    holding.take_up()
    eventually(lambda: outbox.sweep_outbox() or bot.received["li"][1:] == ["在吗"])


def test_pauses_grow_to_a_minute_and_never_end():
    pauses = [holding.pause_after(failures) for failures in (0, 2, 4, 10**6)]
    assert pauses == sorted(pauses) and pauses[0] <= 1 and 45 <= pauses[-1] <= 60


def test_a_line_that_has_gone_silent_is_dialled_again(bot, forms, monkeypatch):
    monkeypatch.setattr(service, "PING", 0.1)
    with held(bot):
        eventually(lambda: bot.commands.count("ping") > 2)
        bot.answers_pings, before = False, bot.sockets.opened
        eventually(lambda: bot.sockets.opened > before)


@pytest.mark.parametrize("redelivers", [True, False])
def test_what_is_sent_during_a_break_comes_only_if_wecom_keeps_it(bot, forms, redelivers):
    bot.redelivers = redelivers
    bot.says("li", "报修")
    with held(bot):
        say(bot, "wang", "报修")
    assert Turn.objects.count() == 1 + redelivers


def test_another_program_with_the_same_keys_is_named_and_not_fought(bot, connection):
    bot.evict()
    assert "Another program" in eventually(lambda: state_of(connection).cause)
    assert bot.sockets.opened == 1


def test_a_message_is_acknowledged_only_once_it_is_stored(bot, connection, monkeypatch):
    take, failures, stored_by_then = reception.take, [db.OperationalError()], []

    def briefly_away(door, message):
        if failures:
            raise failures.pop()
        take(door, message)

    monkeypatch.setattr(reception, "take", briefly_away)
    monkeypatch.setattr(link, "PAUSES", (0,))
    open_link = holding._holders[connection.pk].link
    open_link.take(Incoming("li", "1", "报修"), lambda: stored_by_then.append(Turn.objects.count()))
    eventually(lambda: stored_by_then)
    failures += [db.OperationalError(), db.OperationalError()]
    open_link.take(Incoming("li", "2", "301"), lambda: stored_by_then.append("too early"))
    holding.release()
    assert stored_by_then == [1]
