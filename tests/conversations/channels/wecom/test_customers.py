import pytest
from django.apps import apps

from conversations import tickets
from conversations.channels.wecom import tasks
from conversations.channels.wecom.models import Account, Setting
from conversations.engine import Actor
from conversations.engine.commands import HandBack, HandOver
from conversations.forgetting.tasks import finish_forgetting
from conversations.models import Conversation, Delivery, TicketRecord, Turn
from conversations.outgoing import outbox
from tests.fakes.wecom import ENDED, LOSE_ANSWER, NEW, QUEUED

DESK = tickets.Origin(Actor.STAFF, "desk", "staff")


def staff_say(words):
    tickets.staff_reply(TicketRecord.objects.get(), words, "staff")


def causes():
    return [delivery.cause for delivery in Delivery.objects.filter(status="failed")]


@pytest.fixture
def agents(form):
    Setting.objects.create(form=form, handoff=Setting.Handoff.AGENTS)


def test_a_first_connection_answers_only_the_new_message(form, wecom):
    wecom.page_size = 2
    for days in (5, 4, 2, 1, 0.01):  # the first page is empty, and says that there is more
        wecom.customer_says("old", "办卡", ago=days * 86400, announce=False)
    wecom.customer_says("new", "办卡")
    wecom.post(*wecom.last_callback)
    assert dict(wecom.received) == {"new": [Turn.objects.get().reply]}
    assert Account.objects.get().due_at is None


def test_messages_whose_callback_never_came_are_fetched_once(form, wecom, later):
    wecom.customer_says("wm1", "办卡")
    later(minutes=30)
    wecom.customer_says("wm1", "学生", announce=False)
    tasks.catch_up()
    tasks.catch_up()
    assert [turn.text for turn in Turn.objects.order_by("id")] == ["办卡", "学生"]
    assert len(wecom.received["wm1"]) == 2


@pytest.mark.parametrize("fault", [LOSE_ANSWER, 60020, 95007])
def test_a_failed_pull_loses_nothing(form, wecom, later, fault):
    wecom.faults["kf/sync_msg"] = [fault]
    assert wecom.customer_says("wm1", "办卡") == 200
    later(seconds=61)
    assert len(wecom.received["wm1"]) == 1
    assert Account.objects.get().trouble is None


def test_a_reply_whose_answer_was_lost_arrives_once(form, wecom, later):
    wecom.faults["kf/send_msg"] = [LOSE_ANSWER]
    wecom.customer_says("wm1", "办卡")
    later(seconds=5)
    assert (wecom.calls.count("kf/send_msg"), len(wecom.received["wm1"])) == (2, 1)
    assert Delivery.objects.get().status == "sent"


def test_the_sixth_reply_is_held_back_with_its_cause_until_the_customer_writes(form, wecom):
    wecom.customer_says("wm1", "转人工")
    for number in range(2, 7):
        staff_say(f"第{number}条")
    assert wecom.calls.count("kf/send_msg") == 5
    assert ["95001" in cause for cause in causes()] == [True]
    wecom.customer_says("wm1", "还有吗")
    outbox.retry(Delivery.objects.get(status="failed"))
    assert wecom.received["wm1"][-1] == "第6条"


def test_no_reply_is_tried_after_48_hours(form, wecom, later):
    wecom.customer_says("wm1", "转人工")
    later(hours=47)
    staff_say("来得及")
    later(hours=1)
    staff_say("来不及")
    assert (wecom.received["wm1"][-1], wecom.calls.count("kf/send_msg")) == ("来得及", 2)
    assert "48" in causes()[0]


def test_a_reply_that_fails_later_shows_its_cause_and_can_be_sent_again(form, wecom):
    wecom.customer_says("wm1", "办卡")
    wecom.event("wm1", "msg_send_fail", fail_msgid=next(iter(wecom.sent_ids)), fail_type=10)
    assert "拒收" in causes()[0]
    outbox.retry(Delivery.objects.get())
    assert len(wecom.received["wm1"]) == 2


def test_a_newcomer_is_greeted_and_nothing_is_stored(form, wecom):
    wecom.customer_enters("wm1")
    assert "信用卡申请" in wecom.received["wm1"][0]
    assert not Conversation.objects.exists()


def test_an_unreadable_message_is_answered_and_blocks_nobody(form, wecom):
    wecom.customer_says("wm1", kind="voice", announce=False)
    wecom.customer_says("wm1", "长" * 4001, announce=False)
    wecom.feed.append({"msgid": "odd", "origin": 3, "send_time": wecom.feed[-1]["send_time"]})
    wecom.customer_says("wm2", "办卡")
    assert "文字" in wecom.received["wm1"][0] and "4000" in wecom.received["wm1"][1]
    assert len(wecom.received["wm2"]) == 1


def test_by_default_a_handoff_stays_with_our_desk(form, wecom):
    wecom.customer_says("wm1", "转人工")
    staff_say("我来帮您")
    assert (wecom.states["wm1"], wecom.received["wm1"][-1]) == (NEW, "我来帮您")


def test_with_wecoms_agents_the_bot_says_goodbye_transfers_and_stays_silent(agents, wecom):
    wecom.customer_says("wm1", "转人工")
    assert wecom.states["wm1"] == QUEUED
    wecom.agent_takes("wm1")
    for message in ({"text": "重新开始"}, {"kind": "image"}):
        wecom.customer_says("wm1", **message)
    tickets.apply(TicketRecord.objects.get().pk, [HandBack()], DESK)
    assert ["转人工" in words for words in wecom.received["wm1"]] == [True]
    assert (causes(), wecom.calls.count("kf/send_msg")) == ([], 1)
    staff_say("在吗")
    assert "95018" in causes()[0]
    wecom.agent_ends("wm1")
    tickets.apply(TicketRecord.objects.get().pk, [HandBack()], DESK)  # staff's reply had taken it over again
    wecom.customer_says("wm1", "我是学生")
    assert "金卡" in wecom.received["wm1"][-1]


def test_a_handoff_by_staff_transfers_once_though_the_answer_is_lost(agents, wecom, later):
    wecom.customer_says("wm1", "办卡")
    wecom.faults["kf/service_state/trans"] = [LOSE_ANSWER]
    tickets.apply(TicketRecord.objects.get().pk, [HandOver()], DESK)
    later(seconds=5)
    assert (wecom.states["wm1"], len(wecom.received["wm1"]), causes()) == (QUEUED, 2, [])


@pytest.mark.parametrize(("message", "state"), [("还在吗", QUEUED), ("重新开始", NEW)])
def test_after_a_session_ran_out_a_handed_over_customer_is_queued_again_or_starts_over(agents, wecom, message, state):
    wecom.customer_says("wm1", "转人工")
    wecom.states["wm1"] = ENDED
    wecom.customer_says("wm1", message)
    assert (wecom.states["wm1"], causes()) == (state, [])


def test_nothing_of_a_user_outlives_their_conversation(form, wecom):
    wecom.customer_says("wmSomebody", "办卡")
    wecom.employee_says("somebody", "办卡")
    Conversation.objects.all().delete()
    left = {model.__name__ for model in apps.get_app_config("wecom").get_models() if model.objects.exists()}
    assert left == {"Account"}
    assert not Delivery.objects.exists()


def test_a_customer_who_asks_to_be_forgotten_is_told_and_then_gone(form, wecom, later):
    for message in ("我是学生", "删除我的数据", "确认"):
        wecom.customer_says("wm1", message)
    assert (len(wecom.received["wm1"]), TicketRecord.objects.count()) == (3, 0)
    later(minutes=3)
    finish_forgetting()
    tasks.catch_up()
    assert not Conversation.objects.exists()


@pytest.mark.parametrize(
    "quoting",
    [
        "「办卡助手：您是学生、在职还是退休？」\n- - - - - - - - - - - - - - -\n在职",
        "这是一条引用/回复消息：\n“办卡助手：\n您是学生还是退休？”\n------\n在职",
    ],
)
def test_a_quoted_reply_is_read_without_its_quote(form, wecom, quoting):
    for say in (wecom.customer_says, wecom.employee_says):
        say("li", "我要办卡")
        say("li", quoting)
    assert [record.ticket.stored for record in TicketRecord.objects.all()] == [{"identity": "在职"}] * 2


def test_a_recalled_message_is_skipped_if_unread_and_else_mentioned(form, wecom):
    wecom.customer_says("wm1", "我要办卡")
    wecom.customer_says("wm1", "退休", announce=False)
    wecom.customer_recalls("wm1")
    assert (TicketRecord.objects.get().ticket.stored, len(wecom.received["wm1"])) == ({}, 1)
    wecom.customer_says("wm1", "学生")
    wecom.customer_recalls("wm1")
    assert TicketRecord.objects.get().ticket.stored == {"identity": "学生"}
    assert "撤回" in wecom.received["wm1"][-1]


def test_an_error_about_one_customer_holds_up_no_other(form, wecom):
    wecom.customer_says("wm1", "我要办卡")
    wecom.agent_takes("wm1")
    wecom.hidden.add("wm1")
    wecom.customer_says("wm1", "在吗", announce=False)
    wecom.customer_says("wm2", "我要办卡")
    assert len(wecom.received["wm2"]) == 1
