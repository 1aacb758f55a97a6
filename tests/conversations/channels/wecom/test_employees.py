import logging
from dataclasses import replace

import pytest
from django.urls import reverse

from conversations import tickets
from conversations.models import Conversation, Delivery, TicketRecord, Turn
from conversations.outgoing import outbox
from slots import catalog
from slots.platform.access import Role
from slots.spec import WeCom
from tests.botadmin.pages import logged_in
from tests.fakes.wecom import BAD_GATEWAY, LOSE_ANSWER, VALUES
from tests.support import example


def test_a_retried_callback_makes_one_turn_and_one_reply(form, wecom):
    wecom.employee_says("li", "我要办卡")
    assert wecom.post(*wecom.last_callback) == 200
    assert wecom.received["li"] == [Turn.objects.get().reply]


def test_the_same_question_twice_arrives_twice(form, wecom):
    for message in ("办卡", "多久能下卡", "多久能下卡"):
        wecom.employee_says("li", message)
    assert wecom.received["li"][1] == wecom.received["li"][2]


@pytest.mark.parametrize("kind", ["video", "voice"])
def test_what_is_not_text_gets_one_request_for_text(form, wecom, kind):
    wecom.employee_says("li", kind=kind)
    wecom.post(*wecom.last_callback)
    assert wecom.received["li"] == ["抱歉，我只能看懂文字，请打字告诉我。"]
    assert not TicketRecord.objects.exists()


def test_voice_is_read_if_it_comes_with_a_transcript(form, wecom):
    wecom.employee_says("li", kind="voice", transcript="我要办卡")
    assert TicketRecord.objects.get().conversation.turns.get().text == "我要办卡"


def test_a_token_is_kept_until_it_expires_on_time_or_early(form, wecom, later):
    wecom.employee_says("li", "办卡")
    wecom.employee_says("wang", "办卡")
    assert wecom.calls.count("gettoken") == 1
    wecom.tokens = dict.fromkeys(wecom.tokens, 0)
    wecom.employee_says("li", "学生")
    assert wecom.calls[-3:] == ["message/send", "gettoken", "message/send"]
    later(hours=2)
    wecom.employee_says("li", "金卡")
    assert wecom.calls[-3:] == ["message/send", "gettoken", "message/send"]
    assert (wecom.calls.count("message/send"), len(wecom.received["li"])) == (5, 3)


def test_a_long_reply_arrives_whole_and_in_order(form, wecom):
    wecom.employee_says("li", "转人工")
    words = "".join(f"第{number}条说明。" for number in range(400))
    tickets.staff_reply(TicketRecord.objects.get(), words, "staff")
    assert len(wecom.received["li"]) > 3
    assert "".join(wecom.received["li"][1:]) == words


@pytest.mark.parametrize("fault", [-1, 45009, BAD_GATEWAY, LOSE_ANSWER])
def test_replies_outlast_an_outage_once_each_and_in_order(form, wecom, later, fault):
    wecom.faults["message/send"] = [fault]
    wecom.employee_says("li", "办卡")
    wecom.employee_says("li", "学生")
    later(seconds=5)
    assert wecom.received["li"] == [turn.reply for turn in Turn.objects.order_by("id")]


def test_messages_past_thirty_a_minute_wait_and_are_not_dropped(form, wecom, later):
    wecom.employee_says("li", "转人工")
    for number in range(32):
        tickets.staff_reply(TicketRecord.objects.get(), str(number), "staff")
    later(seconds=61)
    assert wecom.received["li"][1:] == [str(number) for number in range(32)]


def test_a_failure_has_a_cause_for_staff_and_no_secret(form, wecom, caplog):
    caplog.set_level(logging.DEBUG)
    wecom.trusted = False
    wecom.employee_says("li", "办卡")
    delivery = Delivery.objects.get(status="failed")
    assert all(part in delivery.cause for part in ("可信 IP", "203.0.113.9", "60020"))
    assert delivery.ticket == TicketRecord.objects.get()
    assert not any(secret in delivery.cause + caplog.text for secret in (VALUES["secret"], *wecom.tokens))
    wecom.trusted = True
    outbox.retry(delivery)
    assert len(wecom.received["li"]) == 1


@pytest.mark.parametrize(("change", "cause"), [({"secret": "old"}, "40001"), ({"secret": ""}, "没有填")])
def test_a_message_is_kept_though_the_secret_is_wrong(form, wecom, change, cause):
    catalog.save_form(replace(example("credit-card"), wecom=WeCom(**VALUES | change)))
    assert wecom.employee_says("li", "我是学生") == 200
    assert TicketRecord.objects.get().ticket.stored == {"identity": "学生"}
    assert cause in Delivery.objects.get(status="failed").cause


def test_a_reply_never_goes_to_a_namesake_in_another_company(form, wecom):
    wecom.employee_says("li", "转人工")
    Conversation.objects.update(channel="wecom:wwEarlierCompany")
    tickets.staff_reply(TicketRecord.objects.get(), "您好", "staff")
    assert len(wecom.received["li"]) == Delivery.objects.filter(status="failed").count() == 1


def test_staff_answer_on_the_desk_and_see_there_what_did_not_arrive(form, wecom):
    wecom.employee_says("li", "转人工")
    desk, ticket = logged_in(Role.STAFF, form), f"/desk/tickets/{TicketRecord.objects.get().number}"
    desk.post(f"{ticket}/claim/")
    desk.post(f"{ticket}/reply/", {"text": "我来帮您"})
    assert wecom.received["li"][-1] == "我来帮您"
    wecom.hidden.add("li")
    desk.post(f"{ticket}/reply/", {"text": "还在吗"})
    assert "不在应用的可见范围内" in desk.get(reverse("desk:health")).text
