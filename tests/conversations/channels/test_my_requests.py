import pytest
from django.test import Client

from conversations import tickets
from conversations.engine import Actor, commands
from conversations.models import TicketRecord
from slots import catalog
from slots.document import from_document
from tests.desk.leave import LEAVE
from tests.support import example
from understanding.changes import Set

CHAT, HTMX = "/chat/leave/", {"HX-Request": "true"}


@pytest.fixture(autouse=True)
def forms(inline):
    for spec in (from_document(LEAVE), example("credit-card")):
        catalog.save_form(spec)


def say(client, *texts, url=CHAT):
    for text in texts:
        client.post(url, {"text": text})
    return client.get(url).context


def standings(context):
    return [each.card.standing for each in context["requests"]]


def test_each_ticket_reads_as_its_stage_or_as_submitted_or_cancelled(client):
    say(client, "请假，年假，3天", "确认", "请假，事假，1天", "确认", "取消这个工单", "请假")
    assert standings(client.get(CHAT).context) == ["填写中", "已取消", "待审批"]
    assert standings(say(client, "办卡，学生，金卡，首卡，额度2万", "确认", url="/chat/credit-card/")) == ["已提交"]
    assert len(client.get("/chat/").context["requests"]) == 4
    assert standings(Client().get(CHAT).context) == []


def test_a_poll_brings_the_stage_of_an_earlier_ticket_and_only_the_shown_staff_fields(client):
    seen = say(client, "请假，年假，3天", "确认", "请假")["stamp"]
    assert client.get(CHAT, {"seen": seen}, headers=HTMX).status_code == 204
    changes = [Set("opinion", "玩得开心"), Set("remark", "下不为例"), commands.SetStage("已批准")]
    tickets.apply(TicketRecord.objects.earliest("pk").pk, changes, tickets.Origin(Actor.STAFF, "desk"))
    update = client.get(CHAT, {"seen": seen}, headers=HTMX)
    assert standings(update.context) == ["填写中", "已批准"]
    assert "玩得开心" in update.text
    for page in (update, client.get(f"{CHAT}memory/")):
        assert "下不为例" not in page.text
        assert "内部备注" not in page.text
    assert "下不为例" not in str(client.get(f"{CHAT}memory/?download").json())


def test_the_buttons_change_and_cancel_their_own_ticket_from_the_shared_page_too(client):
    context = say(client, "请假，年假，3天", "确认", "请假，事假，1天", "确认")
    (_, change), (_, cancel) = context["requests"][1].buttons
    assert standings(say(client, change, "天数改成2天")) == ["待审批", "修改待您确认"]
    say(client, "确认")
    assert client.post("/chat/", {"text": cancel}).url == "/chat/?form=leave"
    yes, _no = client.get(CHAT).context["buttons"]
    assert standings(say(client, yes)) == ["待审批", "已取消"]


def test_continue_goes_back_to_a_ticket_that_was_left_waiting(client):
    context = say(client, "请假，年假，3天", "确认", "请假，事假")
    (_, resume), _cancel = context["requests"][0].buttons
    (_, change), _cancel = context["requests"][1].buttons
    assert "天数" in say(client, resume)["turns"][-1][0].reply
    context = say(client, change, "天数改成2天", "确认", resume)
    assert "天数" in context["turns"][-1][0].reply
    assert standings(say(client, "1天", "确认")) == ["待审批", "待审批"]


def test_the_buttons_of_an_english_form_work_while_free_text_is_awaited(client):
    fields = [{"key": "fault", "label": "Fault", "type": "text"}]
    catalog.save_form(from_document({"slug": "fix", "title": "Repair", "language": "en", "fields": fields}))
    context = say(client, "I need a repair", "The door sticks", "yes", url="/chat/fix/")
    _change, (_, cancel) = context["requests"][0].buttons
    yes, _no = say(client, context["another"], cancel, url="/chat/fix/")["buttons"]
    assert [word.lower() for word in standings(say(client, yes, url="/chat/fix/"))][1] == "cancelled"
    assert TicketRecord.objects.latest("pk").ticket.stored == {}


def test_a_question_about_forgetting_has_its_two_buttons(client):
    _yes, no = say(client, "请假", "忘掉我的信息")["buttons"]
    assert standings(say(client, no)) == ["填写中"]


@pytest.mark.parametrize("last", ["确认", "转人工"])
def test_starting_another_leaves_the_first_as_it_is(client, last):
    context = say(client, "请假，年假，3天", last)
    assert standings(say(client, context["another"])) == ["填写中", *standings(context)]
