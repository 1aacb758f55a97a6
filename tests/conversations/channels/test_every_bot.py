"""What the three bots do alike, over real sockets."""

import io
import logging
import re

import pytest
from django.core.management import call_command
from django.db.models import F

from conversations import tickets
from conversations.channels.connections import link
from conversations.channels.connections.models import Connection
from conversations.channels.wecom.bot import service as wecom_service
from conversations.files.judging import MOST_BYTES
from conversations.models import Conversation, Delivery, TicketRecord, Turn
from slots import catalog
from slots.checks import checked
from slots.denylist import BUILT_IN
from tests.conversations.channels.bots import BOTS, go_silent, journey
from tests.conversations.channels.dialled import answer, dialled, failed_test, say, sent
from tests.conversations.files.support import PDF, photo, repair
from tests.conversations.lists.support import DAY, DEPARTMENT, NAME, document
from tests.conversations.outgoing.notices.support import leave, staff_set, submit
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.feishu.messages import FakeFeishuBot
from tests.fakes.wecom_bot import FakeWeComBot
from tests.server import eventually

# These reach any member, tell a guest from one, and may bring a missed message late.
not_wecom = pytest.mark.parametrize("chat", [FakeFeishuBot, FakeDingTalk], indirect=True)


@pytest.fixture(params=BOTS)
def chat(request, inline, settings):
    with dialled(request.param(), settings) as fake:
        yield fake


def buttons(chat, user):
    """WeCom's follow their question."""
    return sent(lambda: list(chat.shown[user][-1].buttons))


def press(chat, user, label):
    sent(lambda: label in chat.shown[user][-1].buttons)
    return answer(chat, user, chat.presses, label)


@pytest.mark.parametrize("service", BOTS)
def test_a_request_reaches_its_row_and_its_approval_comes_back_across_a_drop_and_restarts(service, tmp_path):
    with service() as fake:
        journey(fake, tmp_path, user="li")


def test_buttons_a_notice_a_stage_and_a_staff_reply_with_no_secret_in_the_log(chat, caplog):
    caplog.set_level(logging.DEBUG)
    leave({"via": "chat", "to": "wang", "act": True})
    chat.drop()
    eventually(lambda: chat.connected)

    say(chat, "wang", "你好")  # WeCom's bot writes only to those who have written
    say(chat, "li", "我要请假")
    assert buttons(chat, "li") == ["事假", "年假"]
    press(chat, "li", "年假")
    assert "li_wei@example.com" in say(chat, "li", "回老家", "li_wei@example.com").text
    press(chat, "li", "确认")
    record = TicketRecord.objects.get(
        conversation__user="li", conversation__channel=f"{chat.kind}:{chat.keys['account']}"
    )
    assert (record.ticket.stored["kind"], record.ticket.stage) == ("年假", "待审批")
    assert "/act/" in sent(lambda: chat.received["wang"][1])

    staff_set(record, "已驳回", opinion="月底盘点")
    sent(lambda: "未获批准：月底盘点" in chat.received["li"][-1])
    say(chat, "li", "转人工")
    words = "".join(f"第{number}条说明。" for number in range(400))
    before = len(chat.received["li"])
    tickets.staff_reply(TicketRecord.objects.get(conversation__user="li"), words, "staff")
    sent(lambda: "".join(chat.received["li"][before:]) == words)
    assert [secret for secret in [*chat.secrets, "回老家"] if secret in caplog.text] == []


@pytest.mark.parametrize("service", BOTS)
def test_a_line_that_neither_answers_nor_closes_is_dialled_again(service, inline, settings, monkeypatch):
    leave()
    with monkeypatch.context() as hurried:
        hurried.setattr(link, "PING", 1)
        hurried.setattr(wecom_service, "PING", 1)
        with dialled(service(), settings) as chat:
            hurried.undo()  # so that the next line outlasts a busy machine
            go_silent(chat)
            eventually(lambda: chat.connected, 150)
            assert "假别" in say(chat, "li", "我要请假").text


def test_a_double_click_answers_one_question(chat):
    questions = [{"key": key, "label": label, "type": "boolean"} for key, label in (("car", "用车"), ("bed", "住宿"))]
    leave(fields=questions, stages=[], notify=[])
    say(chat, "li", "我要请假")
    assert buttons(chat, "li") == ["是", "否"]
    card = chat.cards["li"][-1] if isinstance(chat, FakeWeComBot) else 0
    assert "住宿" in press(chat, "li", "是").text
    chat.presses("li", "是", card=card)
    chat.says("li", "否")
    sent(lambda: Turn.objects.filter(text="否", status="done").exists())
    assert list(Turn.objects.order_by("pk").values_list("text", "asked")) == [
        ("我要请假", ""),
        ("是", "car"),
        ("否", "bed"),
    ]


def test_a_menu_leads_to_one_of_several_forms(chat):
    leave()
    catalog.save_form(repair())
    say(chat, "li", "在吗")
    assert set(buttons(chat, "li")) == {"请假", "报修"}
    assert "房间" in press(chat, "li", "报修").text


def test_a_group_sees_nothing_of_a_request_that_is_made_there_nor_of_what_follows(chat):
    leave()
    say(chat, "li", "你好")
    for words in ("我要请年假，邮箱 li@example.com", "回老家", "确认"):
        answer(chat, "li", chat.says, words, group="team")
    record = TicketRecord.objects.get()
    assert Turn.objects.filter(text="我要请年假，邮箱 li@example.com").exists()
    staff_set(record, "已驳回", opinion="月底盘点")
    sent(lambda: "月底盘点" in chat.received["li"][-1])
    answer(chat, "li", chat.says, "转人工", group="team")
    tickets.staff_reply(TicketRecord.objects.get(), "请补病历", "staff")
    sent(lambda: chat.received["li"][-1] == "请补病历" and len(chat.received["team"]) == 4)
    (public,) = set(chat.received["team"])
    assert "私聊" in public and "请假" not in public
    assert not any(each.buttons for each in chat.shown["team"])


def test_a_member_is_found_in_the_roster_and_cannot_claim_anothers_row(chat, tmp_path):
    (roster := tmp_path / "roster.csv").write_text("账号,姓名,部门\nli,林岑,财务部\nwang,周禾,研发部\n", "utf-8")
    call_command("import_list", "花名册", str(roster), stdout=io.StringIO())
    catalog.save_form(checked(document(NAME, DEPARTMENT, DAY), BUILT_IN))
    assert "日期" in say(chat, "li", "借用").text
    say(chat, "li", "姓名改成周禾")
    assert TicketRecord.objects.get().ticket.values(catalog.by_slug("borrow").spec)["dept"] == "财务部"
    assert "姓名" in say(chat, "zhao", "借用").text


@not_wecom
def test_a_message_that_comes_after_newer_ones_changes_nothing(chat):
    leave()
    chat.lateness = 3600  # late, but with nothing newer
    say(chat, "li", "我要请年假")
    chat.lateness = 0
    say(chat, "li", "回老家", "li@example.com")
    chat.lateness = 300
    assert "再发一次" in say(chat, "li", "确认").text
    assert TicketRecord.objects.get().state == "confirming"
    chat.lateness = 0
    assert "已提交" in say(chat, "li", "确认").text


def test_a_notice_goes_through_the_app_that_its_member_uses(inline, settings):
    leave(*({"via": "chat", "to": member} for member in ("boss", "wang", "zhao")))
    with (
        dialled(FakeWeComBot(), settings) as wecom,
        dialled(FakeFeishuBot(), settings) as feishu,
        dialled(FakeDingTalk(), settings) as dingtalk,
    ):
        say(wecom, "boss", "你好")
        say(dingtalk, "wang", "你好")
        submit()
        sent(lambda: Delivery.objects.filter(kind="member", status="sent").count() == 3)
    told = [
        [user for user, texts in fake.received.items() if "回老家" in str(texts)] for fake in (wecom, feishu, dingtalk)
    ]
    assert told == [["boss"], ["zhao"], ["wang"]]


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
    upload = chat.upload
    chat.upload = lambda *content: [upload(*content), chat.files.clear()][0]
    assert "再发" in answer(chat, "li", chat.sends_picture, photo()).text
    assert "photo" not in TicketRecord.objects.get().ticket.stored


@not_wecom
def test_a_guest_cannot_pass_for_the_member_with_the_same_id(chat):
    leave()
    say(chat, "li", "我要请年假")
    chat.says("li@other", "我要请假")
    eventually(lambda: TicketRecord.objects.count() == 2)
    assert Conversation.objects.filter(user="li").get().turns.count() == 1


@not_wecom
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
    assert re.search("Copy .* again", failed_test())
