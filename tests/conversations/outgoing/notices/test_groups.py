"""Notices to robots, webhooks and members."""

import pytest
from standardwebhooks import Webhook

from conversations.models import Delivery
from conversations.outgoing import notices
from conversations.outgoing.notices import robots
from conversations.turns import inbox
from slots import catalog
from slots.models import Form
from slots.platform.refusals import Refused
from tests.conversations.channels.openapi import DESCRIPTION, validate
from tests.conversations.outgoing.notices.support import leave, say, staff_set, submit
from tests.fakes.receiver import Receiver
from tests.fakes.robots import SECRET, Robots
from tests.fakes.wecom import ROBOT_KEY, VALUES, FakeWeCom


@pytest.fixture
def wecom(later, settings):
    with FakeWeCom() as fake:
        settings.SLOTSHEET_WECOM_API = fake.url
        yield fake


@pytest.fixture(params=["wecom", "feishu", "dingtalk"])
def robot(request, wecom):
    """A notice to that robot, and what its group has read."""
    with Robots() as others:
        if request.param == "wecom":
            yield {"via": "wecom_group", "to": f"{wecom.url}/webhook/send?key={ROBOT_KEY}"}, wecom.group
        else:
            yield (
                {"via": f"{request.param}_group", "to": getattr(others, request.param), "secret": SECRET},
                others.group,
            )


def test_a_group_reads_the_ticket_and_nobody_is_mentioned(robot):
    notice, group = robot
    leave(notice | {"on": ["已批准"], "act": True})
    words = '<@all> <at user_id="all"></at> 请@所有人 @all @13800138000'
    staff_set(submit(), "已批准", why=words, opinion="长" * 900, remark="长" * 900)
    [text] = group
    assert "假别：年假" in text and "ann@example.com" in text and "/act/" in text.splitlines()[-1]
    assert not any(markup in text for markup in ("<", "@all", "@所有人", "@138"))


def test_many_values_give_way_to_the_link():
    text = robots.as_text(notices.message.Message("请假", ["长" * 70] * 30, "http://desk/"))
    assert (len(text.encode()) <= 2048, text.endswith("…\nhttp://desk/")) == (True, True)


def test_a_burst_keeps_within_the_robots_rate_and_all_arrive(robot, later):
    notice, group = robot
    leave(notice | {"on": ["已批准", "已驳回"]})
    record = submit()
    for stage in ("已批准", "已驳回") * 11:
        staff_set(record, stage)
    assert len(group) in (5, 20)
    for _ in range(4):
        later(20)
    assert (len(group), set(Delivery.objects.values_list("attempts", flat=True))) == (22, {1})


def test_a_test_arrives_or_names_the_cause_and_not_the_key(robot):
    notice, group = robot
    form = leave(notice, notice | {"to": notice["to"] + "-private"})
    notices.send_test(form, form.notify[0])
    with pytest.raises(Refused, match="address is wrong") as refused:
        notices.send_test(form, form.notify[1])
    assert (len(group), "private" in refused.value.cause) == (1, False)


def test_a_robots_address_is_in_no_stored_form_or_delivery(robot):
    leave(robot[0])
    submit()
    form = Form.objects.get()
    assert "127.0.0.1" not in f"{form.definition} {list(form.versions.values())}"
    assert robot[0]["to"] not in str(list(Delivery.objects.values()))


def test_a_webhook_hears_of_each_handoff_and_stage(later):
    secret = "whsec_c2VjcmV0c2VjcmV0c2VjcmV0"
    with Receiver() as receiver:
        leave({"on": ["handoff", "已批准"], "via": "webhook", "to": receiver.url, "secret": secret, "act": True})
        record = say("我要请假", "年假", "转人工", "在吗")
        staff_set(submit("bo"), "已批准")
    handoff, stage = (Webhook(secret).verify(body, headers) for headers, body in receiver.calls)
    for sent in (handoff, stage):
        validate(sent, DESCRIPTION["webhooks"]["handoff"]["post"]["requestBody"])
    assert (handoff["type"], handoff["ticket"]["handoff_reason"]) == ("handoff", record.ticket.reason)
    assert (stage["type"], stage["ticket"]["stage"], "/act/" in stage["act_link"]) == ("stage", "已批准", True)


def test_a_member_is_told_and_a_user_in_wecom_hears_of_the_stage(wecom):
    leave({"via": "chat", "to": "manager", "act": True}, wecom=VALUES)
    for text in ("我要请假", "年假", "回老家", "li@example.com", "确认"):
        turn = inbox.accept(catalog.by_slug("leave"), f"wecom:{VALUES['corp_id']}", "li", text)
    staff_set(turn.conversation.tickets.get(), "已驳回", opinion="月底盘点")
    assert ["/act/" in text for text in wecom.received["manager"]] == [True]
    assert "未获批准：月底盘点" in wecom.received["li"][-1]


@pytest.mark.parametrize("member", ["@all", "a|b"])
def test_a_field_cannot_name_everybody(wecom, member):
    leave({"on": ["已批准"], "via": "chat", "to": "{why}"}, wecom=VALUES)
    staff_set(submit(), "已批准", why=member)
    assert (wecom.calls, Delivery.objects.get().status) == ([], "failed")
