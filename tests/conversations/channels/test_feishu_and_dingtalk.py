"""What the two bots do alike, over real sockets."""

import logging

import pytest
from django.db.models import F

from conversations import tickets
from conversations.channels.connections.models import Connection
from conversations.files.judging import MOST_BYTES
from conversations.models import Conversation, Delivery, TicketRecord, Turn
from slots import catalog
from tests.conversations.channels.bots import journey
from tests.conversations.channels.dialled import answer, dialled, failed_test, say, sent
from tests.conversations.files.support import PDF, photo, repair
from tests.conversations.outgoing.notices.support import leave, staff_set
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.feishu.messages import FakeFeishuBot
from tests.server import eventually


@pytest.fixture(params=[FakeFeishuBot, FakeDingTalk])
def chat(request, inline, settings):
    with dialled(request.param(), settings) as fake:
        yield fake


@pytest.mark.parametrize("service", [FakeFeishuBot, FakeDingTalk])
def test_a_request_reaches_its_row_and_its_approval_comes_back_across_a_drop_and_restarts(service, tmp_path):
    with service() as fake:
        fake.members.add("zhangwei")
        journey(fake, tmp_path, user="zhangwei")


def test_buttons_a_notice_a_stage_and_a_staff_reply_with_no_secret_in_the_log(chat, caplog):
    caplog.set_level(logging.DEBUG)
    leave({"via": "chat", "to": "wang", "act": True})
    chat.drop()
    eventually(lambda: chat.connected)

    assert list(say(chat, "li", "我要请假").buttons) == ["事假", "年假"]
    answer(chat, "li", chat.presses, "年假")
    assert "li_wei@example.com" in say(chat, "li", "回老家", "li_wei@example.com").text
    answer(chat, "li", chat.presses, "确认")
    record = TicketRecord.objects.get(
        conversation__user="li", conversation__channel=f"{chat.kind}:{chat.keys['account']}"
    )
    assert (record.ticket.stored["kind"], record.ticket.stage) == ("年假", "待审批")
    assert "/act/" in sent(lambda: chat.received["wang"][0])

    staff_set(record, "已驳回", opinion="月底盘点")
    sent(lambda: "未获批准：月底盘点" in chat.received["li"][-1])
    say(chat, "li", "转人工")
    words = "".join(f"第{number}条说明。" for number in range(400))
    before = len(chat.received["li"])
    tickets.staff_reply(TicketRecord.objects.get(), words, "staff")
    sent(lambda: "".join(chat.received["li"][before:]) == words)
    assert [secret for secret in [*chat.secrets, "回老家"] if secret in caplog.text] == []


def test_a_menu_leads_to_one_of_several_forms(chat):
    leave()
    catalog.save_form(repair())
    assert set(say(chat, "li", "在吗").buttons) == {"请假", "报修"}
    assert "房间" in answer(chat, "li", chat.presses, "报修").text


def test_a_mention_in_a_group_is_answered_there_without_values(chat):
    leave()
    private = answer(chat, "li", chat.says, "我要请年假，邮箱 li@example.com", group="team")
    assert "li@example.com" in private.text
    assert Turn.objects.get().text == "我要请年假，邮箱 li@example.com"
    (public,) = sent(lambda: chat.received["team"])
    assert "私聊" in public
    assert not any(value in public for value in ("年假", "li@"))


@pytest.mark.parametrize("way", ["picture", "pdf", "rich text"])
def test_a_file_reaches_its_field(chat, way):
    catalog.save_form(repair())
    if way == "rich text":
        answer(chat, "li", chat.sends_rich_text, "报修", photo(), "302")
    else:
        say(chat, "li", "报修 302")
        answer(chat, "li", *((chat.sends_picture, photo()) if way == "picture" else (chat.sends_file, "单.pdf", PDF)))
    values = TicketRecord.objects.get().ticket.stored
    assert (values["room"], bool(values["photo"])) == ("302", True)


def test_a_file_that_is_too_large_or_gone_is_refused_in_words(chat):
    catalog.save_form(repair())
    say(chat, "li", "报修 302")
    assert "MB" in answer(chat, "li", chat.sends_file, "大.pdf", PDF + bytes(MOST_BYTES)).text
    chat.upload = lambda *_: "expired"
    assert "再发" in answer(chat, "li", chat.sends_picture, photo()).text
    assert "photo" not in TicketRecord.objects.get().ticket.stored


def test_a_guest_cannot_pass_for_the_member_with_the_same_id(chat):
    leave()
    say(chat, "li", "我要请年假")
    chat.says("li@other", "我要请假")
    eventually(lambda: TicketRecord.objects.count() == 2)
    assert Conversation.objects.filter(user="li").get().turns.count() == 1


def test_a_notice_to_somebody_unknown_fails_with_its_cause(chat):
    leave({"via": "chat", "to": "nobody"})
    say(chat, "li", "我要请年假", "回老家", "li@example.com", "确认")
    assert "范围" in sent(lambda: Delivery.objects.get(status="failed").cause)


def test_frames_that_make_no_sense_leave_the_connection_open(chat):
    leave()
    assert chat.sockets.send(b"\x42\x7fab", b"hello", "[]", "{", '{"headers": {"topic": "x"}, "data": "[]"}')
    assert "假别" in say(chat, "li", "我要请假").text
    assert chat.sockets.opened == 1


def test_the_test_button_names_wrong_keys(chat):
    leave()
    assert failed_test() is None
    assert not any(chat.received.values())
    connection = Connection.objects.get()
    connection.secret, connection.revision = "mistyped", F("revision") + 1
    connection.save()
    assert "Copy both again" in failed_test()
