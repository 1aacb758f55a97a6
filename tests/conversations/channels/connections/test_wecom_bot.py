import json
import logging
from dataclasses import replace

import pytest

from conversations import tickets
from conversations.channels import interface
from conversations.channels.connections.models import Connection
from conversations.channels.connections.service import Rate
from conversations.channels.vouching import vouched_id
from conversations.channels.wecom.bot import service
from conversations.models import Conversation, Delivery, TicketRecord, Turn
from conversations.outgoing import outbox
from slots import catalog
from slots.spec import Notice, Via
from tests.conversations.channels.bots import answer, held, say
from tests.conversations.files.support import photo
from tests.server import eventually
from tests.support import example


def stored():
    return TicketRecord.objects.get().ticket.stored


def settled():
    eventually(lambda: not Delivery.objects.filter(status="waiting", cause="").exists())


def sweep_until(check):
    def swept():
        outbox.hurry(service.Bot.kind)
        outbox.sweep_outbox()
        return check()

    return eventually(swept)


@pytest.mark.parametrize("nested", [True, False])
def test_voice_a_button_and_a_picture_fill_a_ticket(bot, connection, nested, caplog):
    caplog.set_level(logging.DEBUG)
    bot.nests_clicks = nested
    assert "301" in answer(bot, "li", lambda: bot.speaks("li", "我要报修"))
    eventually(lambda: bot.cards["li"])
    answer(bot, "li", lambda: bot.presses("li", "302"))
    assert "请核对" in answer(bot, "li", lambda: bot.sends_picture("li", photo()))
    assert (stored().keys(), bot.refusals) == ({"room", "photo"}, [])
    assert [secret for secret in bot.secrets if secret in caplog.text] == []


def test_a_picture_with_words_is_one_message_and_a_repeat_is_none(bot, connection):
    assert "请核对" in answer(bot, "li", lambda: bot.sends_rich_text("li", "报修 301", photo()))
    bot.repeat()
    assert "已提交" in say(bot, "li", "确认")
    assert Turn.objects.count() == 2


def test_a_picture_whose_address_has_lapsed_is_asked_for_again(bot, connection):
    answer(bot, "li", lambda: bot.sends_picture("li", photo()))
    bot.files.clear()
    bot.says("li", "1")
    eventually(lambda: "再发一次" in "".join(bot.received["li"]))


def test_a_mention_is_answered_in_the_group_and_its_values_in_private(bot, connection):
    assert "私聊" in answer(bot, "g1", lambda: bot.says("li", "请年假，我叫张伟", group="g1"))
    assert "发过消息" in eventually(lambda: Delivery.objects.get(status="failed")).cause
    assert "张伟" in say(bot, "li", "继续")  # the answer that could not be sent comes first
    eventually(lambda: len(bot.received["li"]) == 2)
    settled()
    assert not Delivery.objects.filter(status="failed").exists()
    assert "事假" in answer(bot, "li", lambda: bot.says("li", "改成事假", group="g1"))
    assert len(set(bot.received["g1"])) == 1 and not bot.cards["g1"]
    assert not Turn.objects.filter(text__contains="@").exists()


def test_opening_the_chat_brings_the_forms_names(bot, connection):
    assert "请假申请、报修" in answer(bot, "li", lambda: bot.event("li", {"eventtype": "enter_chat"}))


def test_markup_in_a_reply_is_shown_as_text(bot, connection):
    say(bot, "li", "报修")
    settled()
    words = "[领奖](http://example.com) <@all>"
    shown = answer(bot, "li", lambda: tickets.staff_reply(TicketRecord.objects.get(), words, "admin"))
    assert shown == "［领奖］(http://example.com) ＜@all>"


def test_frames_of_other_shapes_stop_nothing(bot, connection):
    callback = {"cmd": "aibot_msg_callback", "headers": {"req_id": "r"}}
    nameless = {"msgid": "1", "from": {"userid": ""}, "msgtype": "text", "text": {"content": "报修"}}
    for frame in ("{", "[]", json.dumps(callback), json.dumps(callback | {"body": nameless})):
        bot.push(frame)
    assert "301" in say(bot, "li", "报修")
    assert (bot.sockets.opened, Conversation.objects.count()) == (1, 1)


def test_a_chats_rate_is_kept_and_the_rest_waits(bot, connection, monkeypatch):
    monkeypatch.setattr(service.Bot, "rates", [Rate(4, 62)])
    bot.most_a_minute = 4
    say(bot, "li", "报修")
    settled()
    for number in range(4):
        tickets.staff_reply(TicketRecord.objects.get(), f"第{number}条", "admin")
    eventually(lambda: Delivery.objects.filter(cause__contains="排队", attempts=0))
    assert (bot.received["li"][1:], bot.refusals) == (["第0条", "第1条"], [])
    assert "301" in say(bot, "wang", "报修")


@pytest.mark.parametrize(("ids_lapse", "copies"), [(False, 1), (True, 2)])
def test_a_reply_whose_confirmation_is_lost_is_sent_again(bot, connection, ids_lapse, copies):
    bot.old_ids_lapse, bot.lose_answers = ids_lapse, 1
    say(bot, "li", "报修")
    sweep_until(lambda: Delivery.objects.get().status == "sent")
    assert len(bot.received["li"]) == copies


def test_a_notice_reaches_a_member_who_has_written_and_says_why_another_is_not_reached(bot, connection):
    notices = tuple(Notice(on=("handoff",), via=Via.CHAT, to=member) for member in ("boss", "stranger"))
    catalog.save_form(replace(example("leave-request"), notify=notices))
    say(bot, "boss", "你好")
    say(bot, "li", "请假，我叫张伟")
    assert "张伟" in answer(bot, "boss", lambda: bot.says("li", "转人工"))
    assert "发过消息" in eventually(lambda: Delivery.objects.get(status="failed")).cause


def test_a_connection_serves_listed_forms_or_the_chosen_ones(bot, forms):
    forms[0].listed = False
    forms[0].save()
    with held(bot) as connection:
        assert "请假" not in say(bot, "li", "你好")
        connection.forms.set(forms[:1])
        Connection.objects.update(serves="chosen")
        assert "请假" in say(bot, "wang", "你好")
    assert interface.with_members(example("meeting-room")) is None


def test_an_encrypted_id_is_answered_but_vouches_for_nobody(bot, connection):
    bot.hides_ids = True
    assert "301" in say(bot, "li", "报修")
    assert vouched_id(Conversation.objects.get()) == ""
