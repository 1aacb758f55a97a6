import re
from unittest import mock

import pytest
from django.utils import translation

from conversations import tickets
from conversations.channels.connections import standing
from conversations.channels.connections.models import Connection
from conversations.channels.connections.service import Rate
from conversations.channels.dingtalk import bot
from conversations.models import Conversation, Delivery, TicketRecord, Turn
from slots import catalog
from tests.conversations.channels.dialled import answer, dialled, failed_test, say, sent
from tests.conversations.files.support import repair
from tests.conversations.outgoing.notices.support import leave
from tests.fakes.dingtalk import BAD_GATEWAY, SEND, SESSION, FakeDingTalk, Refusal
from tests.server import eventually


@pytest.fixture
def dingtalk(inline, settings):
    leave()
    with dialled(FakeDingTalk(), settings) as fake:
        yield fake


def staff_write(words):
    tickets.staff_reply(TicketRecord.objects.get(), words, "staff")


def test_a_ping_is_echoed_and_a_repeated_message_is_acknowledged_but_taken_once(dingtalk):
    pushes = [dingtalk.ping("123-abc"), dingtalk.says("li", "我要请假"), dingtalk.deliver(dingtalk.last)]
    answers = eventually(lambda: [dingtalk.acknowledged[push] for push in pushes])
    assert answers == [{"opaque": "123-abc"}, {"response": None}, {"response": None}]
    assert sent(lambda: len(dingtalk.received["li"])) == Turn.objects.count() == 1


@pytest.mark.parametrize("kept", [False, True])
def test_after_a_disconnect_a_new_ticket_is_used_at_once(dingtalk, kept):
    dingtalk.goodbye_time, dingtalk.keeps_while_away = 120, kept
    with dingtalk.lock:  # so that the message falls in the gap
        dingtalk.disconnect()
        assert dingtalk.says("wang", "我要请假") is None
    eventually(lambda: dingtalk.connected)
    say(dingtalk, "li", "我要请假")
    sent(lambda: bool(dingtalk.received["wang"]) == kept)
    assert (dingtalk.sockets.opened, dingtalk.tickets) == (2, {})


def test_every_press_that_changes_nothing_is_answered_and_a_repeated_delivery_is_not(dingtalk):
    say(dingtalk, "li", "我要请假")
    answer(dingtalk, "li", dingtalk.presses, "年假")
    repeat = dingtalk.deliver(dingtalk.last)
    eventually(lambda: repeat in dingtalk.acknowledged)
    assert re.search("only once|只算一次", answer(dingtalk, "li", dingtalk.presses, "年假", card=0).text)
    for _press in range(2):
        assert "之前" in answer(dingtalk, "li", dingtalk.presses, "事假", card=0).text
    assert (TicketRecord.objects.get().ticket.stored["kind"], Turn.objects.count()) == ("年假", 2)
    assert len(dingtalk.received["li"]) == 5


def test_a_double_click_on_the_menu_opens_its_form_once(dingtalk):
    catalog.save_form(repair())
    say(dingtalk, "li", "在吗")
    dingtalk.presses("li", "报修", card=0)
    dingtalk.presses("li", "报修", card=0)
    sent(lambda: re.search("only once|只算一次", dingtalk.received["li"][2]))
    assert Turn.objects.get().asking == "room"


def test_the_same_answer_counts_for_each_question_whether_pressed_or_typed(dingtalk):
    leave(fields=[{"key": key, "label": key, "type": "boolean"} for key in ("car", "bed", "tea", "map")], stages=[])
    say(dingtalk, "li", "我要请假")
    answer(dingtalk, "li", dingtalk.presses, "是")
    answer(dingtalk, "li", dingtalk.presses, "是")
    say(dingtalk, "li", "是", "是")
    assert TicketRecord.objects.get().state == "confirming"


def test_words_that_only_look_like_a_buttons_are_read_as_typed(dingtalk):
    say(dingtalk, "li", "我要请假")
    answer(dingtalk, "li", dingtalk.presses, "年假")
    pressed = dingtalk.last["text"]["content"]
    typed = {"li": pressed.replace("年假", "回老家"), "wang": pressed}
    for user, words in typed.items():
        say(dingtalk, user, words)
        assert Turn.objects.filter(conversation__user=user, text=words).exists()


def test_voice_is_read_from_its_transcript(dingtalk):
    assert "打字" in answer(dingtalk, "li", dingtalk.speaks, "").text
    answer(dingtalk, "li", dingtalk.speaks, "我要请年假。")
    assert TicketRecord.objects.get().ticket.stored["kind"] == "年假"


def test_a_reply_goes_to_the_webhook_while_it_lasts_and_then_through_the_api(dingtalk):
    assert say(dingtalk, "li", "转人工").way == SESSION
    dingtalk.sessions.clear()  # earlier than it said
    staff_write("一")
    dingtalk.session_life = -1
    dingtalk.says("li", "在吗")
    eventually(lambda: Turn.objects.filter(text="在吗", status="done").exists())
    dingtalk.faults[SESSION].append(BAD_GATEWAY)
    staff_write("二")
    sent(lambda: dingtalk.received["li"][-1] == "二")
    assert {(shown.text, shown.way) for shown in dingtalk.shown["li"]} >= {("一", SEND), ("二", SEND)}
    assert dingtalk.faults[SESSION] == [BAD_GATEWAY]  # the address that had run out was not even tried


@pytest.mark.parametrize("status", [400, 401])
def test_a_token_is_kept_until_dingtalk_drops_it(dingtalk, status):
    dingtalk.session_life, dingtalk.bad_token_status = -1, status
    say(dingtalk, "li", "我要请假", "年假")
    assert len(dingtalk.tokens) == 1
    dingtalk.tokens.clear()
    say(dingtalk, "li", "回老家")
    assert sent(lambda: Delivery.objects.filter(status="sent", attempts=1).count() == 3)


@pytest.mark.parametrize(
    ("path", "fault"), [(SESSION, BAD_GATEWAY), (SEND, Refusal("Forbidden.AccessDenied.QpsLimitForApi", 403))]
)
def test_a_reply_outlasts_a_fault(dingtalk, path, fault):
    dingtalk.session_life = 5400 if path == SESSION else -1
    dingtalk.faults[path].append(fault)
    assert say(dingtalk, "li", "我要请假").way == path
    assert sent(lambda: Delivery.objects.get(status="sent").attempts) == 2


def test_a_users_words_are_never_markup(dingtalk):
    card = say(dingtalk, "li", "我要请年假", "![a](http://example.com/a) **急** <font>", "li@example.com")
    assert (card.markdown, list(card.buttons)) == (True, ["确认"])
    assert not any(mark in card.text for mark in "[*<")
    say(dingtalk, "li", "转人工")
    staff_write("**[a]**")
    assert not sent(lambda: dingtalk.received["li"][4] == "**[a]**" and dingtalk.shown["li"][4]).markdown


@pytest.mark.parametrize("kind", [2, "3"])
def test_a_chat_that_is_not_plainly_private_is_taken_for_a_group(dingtalk, kind):
    with mock.patch.object(dingtalk, "deliver"):
        dingtalk.says("li", "我要请年假", group="team")
    dingtalk.deliver(dingtalk.last | {"conversationType": kind})
    sent(lambda: "年假" in dingtalk.received["li"][0] and "年假" not in dingtalk.received["team"][0])


def test_mentions_in_a_group_are_paced(dingtalk, monkeypatch):
    monkeypatch.setattr(bot.DingTalk, "rates", [Rate(1, 63, only_groups=True)])
    answer(dingtalk, "li", dingtalk.says, "请假", group="team")
    dingtalk.says("wang", "请假", group="team")
    sent(lambda: Delivery.objects.exclude(cause="").filter(status="waiting", attempts=0).exists())
    assert len(dingtalk.received["team"]) == 1


def test_somebody_without_a_members_id_is_answered_only_while_the_webhook_lasts(dingtalk):
    dingtalk.published = False
    say(dingtalk, "li", "转人工")
    assert Conversation.objects.get().user.startswith("$:")
    dingtalk.sessions.clear()
    staff_write("好的")
    assert "发布" in sent(lambda: Delivery.objects.get(status="failed").cause)
    assert say(dingtalk, "li", "在吗").text == "好的"


def test_a_spent_quota_shows_on_the_connection(dingtalk):
    dingtalk.has_quota = False
    dingtalk.says("li", "我要请假")
    with translation.override("en"):
        eventually(lambda: "monthly quota" in standing.of(Connection.objects.get()).cause)
    assert not Turn.objects.exists()


@pytest.mark.parametrize(
    ("lack", "advice"),
    [("published", "publish a version"), ("may_send", "qyapi_robot_sendmsg"), ("has_quota", "quota")],
)
def test_the_test_button_names_what_the_robot_lacks(dingtalk, lack, advice):
    setattr(dingtalk, lack, False)
    assert advice in failed_test()
