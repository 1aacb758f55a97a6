import pytest
from django.db import OperationalError
from django.utils import timezone

from conversations import tickets
from conversations.channels.connections import link, reception, standing
from conversations.channels.connections.models import Connection, Serves
from conversations.channels.feishu.keys import app_of
from conversations.channels.feishu.signals import event_received
from conversations.models import Conversation, Delivery, TicketRecord, Turn
from tests.conversations.channels.dialled import answer, dialled, failed_test, say, sent
from tests.conversations.outgoing.notices.support import leave
from tests.fakes.feishu.messages import BOT, FILE_SCOPE, SEND_SCOPE, FakeFeishuBot, open_id
from tests.fakes.feishu.server import APP_ID, BAD_GATEWAY, LOSE_ANSWER, Refusal
from tests.server import eventually


@pytest.fixture
def feishu(inline, settings):
    leave()
    with dialled(FakeFeishuBot(), settings) as fake:
        fake.connection.deadline = 60  # here the turn runs before the acknowledgement, and the machine may be loaded
        yield fake


def settled(feishu):
    eventually(lambda: not feishu.connection.waiting)


def test_a_message_is_acknowledged_only_once_stored_and_a_repeat_is_taken_once(feishu, monkeypatch, caplog):
    def fail(*_):
        raise OperationalError

    with monkeypatch.context() as broken:
        broken.setattr(link, "PAUSES", ())
        broken.setattr(reception, "take", fail)
        feishu.says("li", "我要请假")
        eventually(lambda: "could not be stored" in caplog.text)
    assert feishu.connection.acknowledged == []
    feishu.connection.hurry()
    feishu.emit("im.message.receive_v1", feishu.last)  # as a new event, which Feishu's documentation warns of
    settled(feishu)
    assert sent(lambda: feishu.received["li"]) == [Turn.objects.get().reply]


def test_an_acknowledgement_that_comes_too_late_brings_a_repeat_and_no_second_turn(feishu):
    feishu.connection.deadline = 0
    say(feishu, "li", "我要请假")
    eventually(lambda: feishu.connection.late)
    feishu.connection.deadline = 60
    feishu.connection.hurry()
    settled(feishu)
    assert (len(feishu.connection.acknowledged), Turn.objects.count()) == (1, 1)


def test_a_message_that_is_split_inside_a_character_is_joined(feishu):
    feishu.connection.part_size = 50
    say(feishu, "li", "我要请假" * 20)
    assert Turn.objects.get().text == "我要请假" * 20


@pytest.mark.parametrize("fault", [LOSE_ANSWER, BAD_GATEWAY, Refusal(230020), Refusal(99991663)])
def test_a_reply_outlasts_a_fault_and_arrives_once(feishu, fault):
    say(feishu, "li", "我要请假")
    feishu.faults["im/v1/messages"].append(fault)
    say(feishu, "li", "年假")
    sent(lambda: Delivery.objects.filter(status="sent").count() == 2)
    assert (len(feishu.received["li"]), feishu.faults["im/v1/messages"]) == (2, [])


def test_a_burst_of_replies_is_paced_and_keeps_its_order(feishu, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    say(feishu, "li", "转人工")
    for number in range(8):
        tickets.staff_reply(TicketRecord.objects.get(), str(number), "staff")
    sent(lambda: feishu.received["li"][1:] == list("0123"))
    time_machine.shift(2)
    sent(lambda: feishu.received["li"][1:] == list("01234567"))
    assert feishu.too_fast == 0


def test_a_double_click_and_an_old_button_change_nothing(feishu):
    say(feishu, "li", "我要请假")
    answer(feishu, "li", feishu.presses, "年假")
    feishu.presses("li", "年假", card=0)
    assert "之前" in answer(feishu, "li", feishu.presses, "事假", card=0).text
    assert (TicketRecord.objects.get().ticket.stored["kind"], Turn.objects.count()) == ("年假", 2)


def test_a_users_words_are_never_markup(feishu):
    words = '<at user_id="all"></at> **急** <b>a</b> [b](c)'
    card = say(feishu, "li", "我要请年假", words, "li@example.com")
    assert (words in card.text, card.marked_up, list(card.buttons)) == (True, False, ["确认"])
    say(feishu, "li", "转人工")
    tickets.staff_reply(TicketRecord.objects.get(), f"{words} 见 https://example.com/a?b=1。", "staff")
    shown = sent(lambda: words in feishu.shown["li"][4].text and feishu.shown["li"][4])
    assert (shown.marked_up, shown.links) == (False, ["https://example.com/a?b=1"])


def test_links_and_mentions_are_read_as_their_words(feishu):
    text = "@_user_1 请假，交给@_user_2，[li@example.com](mailto:li@example.com) [通知](https://example.com/1)"
    mentions = {BOT: "落表", open_id("wang"): "王芳"}
    answer(feishu, "li", feishu.sends, "text", {"text": text}, "team", mentions)
    assert Turn.objects.get().text == "请假，交给王芳，li@example.com 通知 https://example.com/1"


def test_a_groups_other_messages_are_left_alone(feishu):
    feishu.sends("li", "text", {"text": "我要请假"}, "team", {})
    feishu.sends("li", "text", {"text": "@_user_1 我要请假"}, "team", {open_id("wang"): "王芳"})
    settled(feishu)
    assert not Conversation.objects.exists()


def test_voice_gets_a_request_for_text(feishu):
    assert "打字" in answer(feishu, "li", feishu.speaks).text


def test_without_the_members_id_the_bot_still_answers(feishu):
    feishu.gives_user_ids = False
    say(feishu, "li", "我要请假")
    assert Conversation.objects.get().user == open_id("li")


def test_other_events_go_to_the_signal_and_come_again_if_a_receiver_fails(feishu):
    heard = []

    def receive(account, kind, event, **_):
        heard.append((account, kind, event))
        assert len(heard) > 1

    event_received.connect(receive)
    feishu.emit("contact.user.created_v3", {"object": {}})
    eventually(lambda: feishu.connection.refused)
    feishu.connection.hurry()
    settled(feishu)
    event_received.disconnect(receive)
    assert heard == [(APP_ID, "contact.user.created_v3", {"object": {}})] * 2


def test_a_line_that_answers_no_ping_is_dialled_again(feishu):
    feishu.connection.ping_interval, feishu.connection.answers_pings = 0.1, False
    feishu.drop()
    eventually(lambda: feishu.sockets.opened >= 3)


@pytest.mark.parametrize(
    ("lack", "advice"),
    [
        ({"missing_scopes": {SEND_SCOPE}}, SEND_SCOPE),
        ({"missing_scopes": {FILE_SCOPE}}, FILE_SCOPE),
        ({"missing_scopes": {SEND_SCOPE, FILE_SCOPE}}, f"permission {SEND_SCOPE}, {FILE_SCOPE}."),
        ({"gives_user_ids": False}, "contact:user.employee_id:readonly"),
        ({"quota": 0}, "monthly quota"),
    ],
)
def test_the_test_button_names_what_a_bot_lacks_and_a_table_does_not_need(feishu, lack, advice):
    vars(feishu).update(lack)
    assert advice in failed_test()
    assert [each.state for each in standing.of_all()] == ["lacking"]
    Connection.objects.update(serves=Serves.CHOSEN)
    assert (failed_test(), standing.of_all()[0].state) == (None, "open")


def test_lark_has_its_own_address(db, settings):
    settings.SLOTSHEET_FEISHU_API = ""
    addresses = [app_of(Connection(options={"edition": edition})).address for edition in ("feishu", "lark")]
    assert addresses == ["https://open.feishu.cn", "https://open.larksuite.com"]
