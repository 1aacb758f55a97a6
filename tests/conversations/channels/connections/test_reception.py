"""Routing, the menu, buttons and groups, through a channel that only keeps what it is given to send."""

import datetime as dt
import uuid
from dataclasses import replace

import pytest
import time_machine
from django.utils import timezone

from conversations import tickets
from conversations.channels import interface
from conversations.channels.connections import reception, tasks
from conversations.channels.connections.incoming import Door, Incoming
from conversations.channels.connections.models import Menu, Receipt
from conversations.engine import Actor
from conversations.forgetting import erasing
from conversations.models import TicketRecord, Turn
from conversations.outgoing import outbox
from conversations.tickets import editing
from slots import catalog
from slots.spec import HandoffRule
from tests.conversations.files.support import repair
from tests.support import example

UNTIDY = "我叫张伟，下周一到下周三不在"


class Chat(interface.Channel):
    kind, most_buttons = "plain", 5

    def __init__(self, forms):
        self.sent, self.forms = [], forms

    def parts(self, text):
        return [text]

    def send(self, form, delivery):
        self.sent.append(delivery.payload)

    def take(self, text="", user="li", message_id=None, **more):
        before, forms = len(self.sent), [catalog.required(form.pk) for form in self.forms]
        door = Door(self, "plain:1", forms, None, lambda *_: None)
        reception.take(door, Incoming(user, message_id or uuid.uuid4().hex, text, **more))
        return "\n".join(each["text"] for each in self.sent[before:])

    def keys(self):
        return dict(self.sent[-1].get("buttons", ()))


@pytest.fixture
def chat(forms, monkeypatch):
    monkeypatch.setattr(interface, "_channels", dict(interface._channels))
    monkeypatch.setattr(outbox, "_kinds", dict(outbox._kinds))
    interface.register(chat := Chat(forms))
    return chat


def leave():
    return TicketRecord.objects.get(form__slug="leave-request").ticket


def submit_leave(chat):
    for words in (f"请年假，{UNTIDY}", "跳过", "确认"):
        chat.take(words)
    return TicketRecord.objects.get(stage="待审批")


@pytest.mark.parametrize("choice", ["1", "１", "第一个", "请假申请", "1. 请假申请", "我要请假", "button"])
def test_the_untidy_message_goes_to_the_form_that_is_picked(chat, choice):
    assert "1. 请假申请" in chat.take(UNTIDY)
    assert not Turn.objects.exists()
    chat.take(click=chat.keys()["请假申请"]) if choice == "button" else chat.take(choice)
    assert leave().stored.keys() >= {"name", "start", "end"}
    assert (Turn.objects.count(), Menu.objects.count()) == (1, 0)


def test_waiting_words_are_redacted_and_still_set_off_a_handoff_rule(chat):
    catalog.save_form(replace(example("leave-request"), handoff=(HandoffRule(keywords=("糖尿病",), reason="人事"),)))
    chat.take("我得了糖尿病，身份证号110101199003074514")
    assert not any(words in str(Menu.objects.get().held) for words in ("糖尿病", "1101011990"))
    assert "没有保存" in chat.take("请假申请")
    assert leave().state == "handoff"


def test_tomorrow_counts_from_the_day_of_the_waiting_message(chat):
    with time_machine.travel(dt.datetime(2027, 3, 3, 23, 58, tzinfo=timezone.get_current_timezone())) as clock:
        chat.take("我叫张伟，明天开始")
        clock.shift(dt.timedelta(minutes=5))
        chat.take("请假申请")
    assert leave().stored["start"] == "2027-03-04"


def test_a_new_request_leaves_unrelated_waiting_words_behind(chat):
    chat.take("我叫王五")
    chat.take("请年假，我叫张伟")
    assert [turn.text for turn in Turn.objects.all()] == ["请年假，我叫张伟"]


def test_a_likely_form_that_would_not_understand_is_only_offered(chat):
    chat.forms.append(catalog.save_form(example("device-repair")))
    assert "1. 设备报修" in chat.take("明天下午三点 8个人")


def test_a_title_picks_its_form_though_it_is_another_forms_trigger(chat):
    chat.forms.append(catalog.save_form(example("device-repair")))
    chat.take("你好")
    assert "301" in chat.take("报修")


def test_the_menu_is_in_the_language_of_the_message(chat):
    assert chat.take("hello there").startswith(
        "Which of these do you need? Reply with its number or its name.\n1. Meet"
    )
    assert chat.take("你好", user="wang").startswith("您要办理哪一项")


def test_a_number_answers_the_question_unless_the_menu_was_asked_for(chat):
    chat.take("我要请假")
    chat.take("2")
    assert TicketRecord.objects.count() == 1
    assert "2. 报修" in chat.take("菜单")
    assert "301" in chat.take("2")


def test_a_repeat_is_taken_once_though_the_user_is_now_in_another_form(chat):
    chat.take("请年假", message_id="a")
    chat.take("跳过", message_id="b")
    chat.take("我要报修")
    assert chat.take("跳过", message_id="b") == ""
    assert Turn.objects.count() == 3


def test_news_of_one_ticket_does_not_take_the_user_from_anothers_question(chat):
    record = submit_leave(chat)
    chat.take("我要报修")
    editing.edit(record, {}, "已批准", tickets.Origin(Actor.STAFF, "desk"))
    chat.take("302")
    assert TicketRecord.objects.get(form__slug="repair").ticket.stored == {"room": "302"}


def test_staffs_question_gets_the_next_message(chat):
    record = submit_leave(chat)
    chat.take("我要报修")
    tickets.staff_reply(record, "哪天回来？", "admin")
    chat.take("周四")
    assert Turn.objects.latest("pk").ticket == record


def test_a_finished_form_keeps_a_correction_but_not_words_that_mean_nothing_there(chat):
    submit_leave(chat)
    assert "事假" in chat.take("改成事假")
    chat.take("确认")
    assert "1. " in chat.take("那个东西嗡嗡响")


def test_a_double_click_counts_once_and_a_stale_one_changes_nothing(chat):
    chat.take(f"请假，{UNTIDY}")
    keys = chat.keys()
    assert "年假" in chat.take(click=keys["年假"])
    assert chat.take(click=keys["年假"]) == ""
    skip = chat.keys()["跳过"]
    assert "没有做任何改动" in chat.take(click=keys["事假"])
    assert "没有做任何改动" in chat.take(click=skip, user="wang")
    assert "请核对" in chat.take(click=skip)
    assert leave().stored["kind"] == "年假"


def test_an_old_confirm_button_does_not_submit_newer_values(chat):
    chat.take(f"请年假，{UNTIDY}")
    chat.take("跳过")
    confirm = chat.keys()["确认"]
    chat.take("改成事假")
    chat.take(click=confirm)
    assert leave().state == "confirming"


def test_a_group_hears_nothing_of_the_request(chat):
    chat.take(f"请年假，{UNTIDY}", group="g1")
    chat.take("我叫王五", user="wang", group="g1")
    [public] = {each["text"] for each in chat.sent if each.get("group")}
    assert "私聊" in public
    assert ["张伟" in each["text"] for each in chat.sent if not each.get("group")] == [True, False]


def test_waiting_words_go_with_forgetting_and_after_a_day(chat):
    chat.take(UNTIDY)
    chat.take(UNTIDY, user="wang")
    erasing.forget_user("plain:1", "li", erasing.Asker("staff"))
    assert [menu.user for menu in Menu.objects.all()] == ["wang"]
    with time_machine.travel(timezone.now() + dt.timedelta(hours=25)):
        tasks.clear_away()
    assert (Menu.objects.count(), Receipt.objects.count()) == (0, 2)


@pytest.mark.parametrize(("text", "words"), [("长" * 4001, "太长"), ("", "文字")], ids=["long", "no text"])
def test_what_cannot_be_read_is_answered_without_choosing_a_form(chat, text, words):
    assert words in chat.take(text)
    assert not Turn.objects.exists()


@pytest.mark.parametrize("words", ["我的工单", "我有哪些申请", "批了吗", "我的假批了吗"])
def test_a_question_about_the_only_request_gets_no_menu(chat, words):
    assert submit_leave(chat).number in chat.take(words)


@pytest.mark.parametrize(("words", "told"), [("我的假批了吗", True), ("我的申请", True), ("记下了吗", False)])
def test_an_earlier_request_is_asked_about_while_another_is_filled_in(chat, words, told):
    number = submit_leave(chat).number
    chat.take("I want to book a room")
    assert (number in chat.take(words)) == told


def test_requests_on_several_forms_are_listed_together(chat):
    number = submit_leave(chat).number
    catalog.save_form(replace(repair(), fields=repair().fields[:1]))
    for words in ("我要报修", "301", "确认"):
        chat.take(words)
    other = TicketRecord.objects.exclude(number=number).get(state="done").number
    listed = chat.take("我有哪些申请")
    assert (f"请假申请 {number} · 待审批" in listed, other in listed, "张伟" in listed) == (True, True, False)
    assert "张伟" in chat.take(number)
    assert [each in chat.take("修得怎么样了") for each in (number, other)] == [False, True]
    assert number not in chat.take("我有哪些申请", user="wang")


@pytest.mark.parametrize(
    ("words", "sorry"), [("请问怎么弄", False), ("在吗，想问个事", False), ("食堂几点开门？", True)]
)
def test_only_a_question_with_a_subject_goes_to_the_picked_form(chat, words, sorry):
    chat.take(words)
    assert ("这个问题" in chat.take("请假申请")) == sorry
