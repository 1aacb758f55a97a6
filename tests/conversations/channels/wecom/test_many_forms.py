"""One self-built app for several forms, and pictures through it."""

from dataclasses import replace

import pytest

from conversations import tickets
from conversations.channels import interface
from conversations.channels.connections.models import Connection
from conversations.channels.connections.service import services
from conversations.channels.wecom.models import Setting
from conversations.models import Delivery, TicketRecord
from slots import catalog
from slots.spec import WeCom
from tests.conversations.files.support import photo, repair, stored
from tests.fakes.wecom import QUEUED, VALUES
from tests.support import example

both = pytest.mark.parametrize("says", ["employee_says", "customer_says"])


@pytest.fixture
def forms(form):
    Setting.objects.create(form=form, serves="listed")
    return [form, catalog.save_form(example("leave-request")), catalog.save_form(repair())]


def values(slug):
    return TicketRecord.objects.get(form__slug=slug).ticket.stored


def test_an_app_serves_only_its_own_form_until_told_otherwise(form, wecom, admin_client):
    leave, other = catalog.save_form(example("leave-request")), catalog.save_form(repair())
    wecom.employee_says("li", "我要请假")
    assert not leave.conversations.exists()

    admin_client.post("/admin/wecom/credit-card/", {"action": "serves", "serves": "chosen", "forms": [leave.pk]})
    wecom.employee_says("wang", "我要请假")
    wecom.employee_says("zhao", "报修")
    assert (leave.tickets.count(), other.conversations.count()) == (1, 0)
    assert "/admin/wecom/credit-card/" in admin_client.get("/admin/wecom/leave-request/").text


@both
def test_the_first_message_waits_for_the_menu_and_staff_answer_through_the_same_app(forms, wecom, says):
    getattr(wecom, says)("li", "我叫张伟，下周一到下周三不在")
    wecom.post(*wecom.last_callback)
    [menu] = wecom.received["li"]
    getattr(wecom, says)("li", next(line[0] for line in menu.splitlines() if "请假" in line))
    assert values("leave-request")["name"] == "张伟"
    tickets.staff_reply(TicketRecord.objects.get(), "收到", "admin")
    assert wecom.received["li"][2:] == ["收到"]


def test_a_form_whose_own_app_is_gone_is_answered_for_by_the_one_that_serves_it(forms, wecom):
    leave = example("leave-request")
    catalog.save_form(replace(leave, wecom=WeCom(**VALUES | {"secret": "another-apps"})))
    wecom.employee_says("li", "我要请假")
    assert len(wecom.received["li"]) == 1  # the app that was written to answers

    catalog.save_form(leave)
    interface.with_members(leave).tell_member(leave, "boss", "有新的请假", None)
    assert wecom.received["boss"] == ["有新的请假"]


def test_connecting_another_chat_app_leaves_notices_with_the_wecom_app(form):
    for kind in services():
        Connection.objects.create(kind=kind, account="new")
    assert interface.with_members(catalog.live(form).spec).kind == "wecom"


def test_a_customers_five_replies_are_counted_across_forms(forms, wecom):
    wecom.customer_says("wm1", "我要请假")
    wecom.customer_says("wm1", "我要报修")
    for number in range(5):
        tickets.staff_reply(TicketRecord.objects.get(form__slug="leave-request"), f"第{number}条", "admin")
    assert wecom.calls.count("kf/send_msg") == 6
    assert "95001" in Delivery.objects.get(status="failed").cause


def test_a_customer_with_wecoms_agents_reaches_no_form(forms, wecom):
    Setting.objects.update(handoff="agents")
    for words in ("我要请假", "转人工", "我要报修"):
        wecom.customer_says("wm1", words)
    assert wecom.states["wm1"] == QUEUED
    assert [record.form.slug for record in TicketRecord.objects.all()] == ["leave-request"]


@both
def test_a_picture_fills_the_file_field_once(forms, wecom, says, home):
    getattr(wecom, says)("li", "报修 301")
    wecom.tokens.clear()
    getattr(wecom, says)("li", photo(), "image")
    kept = stored(home)
    wecom.post(*wecom.last_callback)
    assert "请核对" in wecom.received["li"][-1] and len(wecom.received["li"]) == 2
    assert values("repair")["photo"] and stored(home) == kept


def test_a_picture_amid_a_burst_keeps_its_place(forms, wecom):
    wecom.customer_says("wm1", "报修", announce=False)
    wecom.customer_says("wm1", photo(), "image", announce=False)
    wecom.customer_says("wm1", "302")
    assert values("repair").keys() == {"room", "photo"}


@both
def test_a_picture_that_comes_first_goes_with_the_words_after_it(forms, wecom, says):
    getattr(wecom, says)("li", photo(), "image")
    assert "1. 报修" in wecom.received["li"][0] and "media/get" not in wecom.calls
    getattr(wecom, says)("li", "报修，302")
    assert values("repair").keys() == {"room", "photo"}


@pytest.mark.parametrize(("fault", "words"), [(40007, "再发一次"), (830002, "20 MB")])
def test_a_refusal_is_never_kept_as_the_picture(forms, wecom, home, fault, words):
    wecom.employee_says("li", "报修 301")
    wecom.faults["media/get"].append(fault)
    wecom.employee_says("li", photo(), "image")
    assert words in wecom.received["li"][-1]
    assert stored(home) == []
