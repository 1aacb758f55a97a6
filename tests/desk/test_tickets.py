import threading
from dataclasses import replace

import pytest
from django.db import connection

from conversations import tickets
from conversations.engine import Actor, commands
from conversations.models import Turn
from desk.models import Claim
from slots.spec import FieldSpec, FieldType, Option
from tests.botadmin.pages import inputs
from tests.support import example

LARGE = "我是学生，想办金卡，额度20万"


def test_the_card_says_why_what_is_known_and_what_was_refused(office):
    office.say("u", "我要办卡", "不想说", "不方便接电话", "金卡，额度20万")
    card = office.ann.get(office.page("u")).text.partition('id="thread"')[0]
    for text in ("大额申请", "金卡", "200000", "refused", "不想说", "No phone calls", "不方便接电话", "是否首卡"):
        assert text in card


def test_of_two_claims_at_once_only_one_succeeds(office):
    office.say("u", LARGE)
    start, statuses = threading.Barrier(2), {}

    def claim(who):
        start.wait()
        statuses[office.press(who, "u", "claim").status_code] = who.user
        connection.close()

    threads = [threading.Thread(target=claim, args=[who]) for who in (office.ann, office.bo)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert statuses.keys() == {204, 409}
    assert Claim.objects.get().user == statuses[204]


@pytest.mark.parametrize("action", ["claim", "reply", "finish", "fail", "hand-back", "take"])
def test_a_colleagues_ticket_is_refused_by_name(office, action):
    office.say("u", LARGE)
    office.press(office.ann, "u", "claim")
    refused = office.press(office.bo, "u", action, text="您好")
    assert (refused.status_code, office.ann.user.username in refused.text) == (409, True)
    assert office.record("u").state == "handoff"
    assert not Turn.objects.filter(speaker="staff").exists()


def test_a_claim_guards_values_and_restore_and_shows_on_the_board(office):
    office.say("u", "办卡，额度2万", "额度改成20万")
    office.press(office.ann, "u", "claim")
    name, entry = office.ann.user.username, office.record("u").journal.get(old="20000")
    assert f"{name} has claimed" in office.type(office.bo, "u", "limit", "3万").text
    assert office.press(office.bo, "u", "restore", entry=entry.pk).status_code == 409
    assert office.record("u").ticket.stored["limit"] == "200000"
    assert f"Claimed by {name}" in office.bo.get(office.url).text
    assert office.press(office.ann, "u", "restore", entry=entry.pk).status_code == 204


def test_a_claim_can_be_given_up_or_taken_from_a_named_colleague(office):
    office.say("u", LARGE)
    office.press(office.ann, "u", "claim")
    office.press(office.bo, "u", "release")
    assert Claim.objects.get().user == office.ann.user
    office.press(office.bo, "u", "claim", instead_of=office.ann.user.username)
    assert Claim.objects.get().user == office.bo.user
    office.press(office.bo, "u", "release")
    assert not Claim.objects.exists()


def test_a_claim_ends_when_the_table_closes_the_ticket(office):
    office.say("u", LARGE)
    office.press(office.ann, "u", "claim")
    tickets.apply(office.record("u").pk, [commands.Finish()], tickets.Origin(Actor.STAFF, "table"))
    assert not Claim.objects.exists()
    assert office.press(office.ann, "u", "hand-back").status_code == 409


def test_a_reply_claims_the_ticket(office):
    office.say("u", LARGE)
    assert [office.press(office.ann, "u", "reply", text=text).status_code for text in (" ", "长" * 4001)] == [409, 409]
    office.press(office.ann, "u", "reply", text="您好")
    assert Turn.objects.get(speaker="staff").author == office.ann.user.username
    assert Claim.objects.get().user == office.ann.user


@pytest.mark.parametrize(("words", "kept"), [("cut", False), ("own", True)])
def test_staff_see_a_cut_before_their_reply_is_sent_and_choose(office, words, kept):
    office.say("u", LARGE)
    text = "请到杭州市西湖区文三路138号2幢301室领卡"
    asked = office.press(office.ann, "u", "reply", text=text, words="own")
    assert "███" in asked.text
    checked = inputs(asked)["checked"]
    assert office.press(office.ann, "u", "reply", text=f"{text}。", words=words, checked=checked).status_code == 200
    assert not Turn.objects.filter(speaker="staff").exists()
    office.press(office.ann, "u", "reply", text=text, words=words, checked=checked)
    assert ("138号" in Turn.objects.get(speaker="staff").reply) == kept


def test_a_retried_reply_is_stored_once(office):
    office.say("u", LARGE)
    for reply_id, text in (("1", "您好"), ("1", "您好"), ("1", "在吗"), ("2", "在吗")):
        assert office.press(office.ann, "u", "reply", text=text, reply_id=reply_id).status_code == 204
    assert [turn.reply for turn in Turn.objects.filter(speaker="staff").order_by("pk")] == ["您好", "在吗", "在吗"]


def test_after_a_hand_back_the_bot_goes_on_and_the_rule_rests(office):
    office.say("u", LARGE)
    office.press(office.ann, "u", "hand-back")
    assert "第一张" in Turn.objects.latest("pk").reply
    assert office.say("u", "是的").answer["state"] == "confirming"


def test_finish_and_fail_close_the_ticket(office):
    for user in "uv":
        office.say(user, LARGE)
    office.press(office.ann, "u", "finish")
    office.press(office.ann, "v", "fail", reason="不符合条件")
    assert office.record("u").state == "done"
    assert (office.record("v").state, office.record("v").ticket.reason) == ("failed", "不符合条件")


def test_staff_take_a_ticket_from_the_bot_without_javascript(office):
    office.say("u", "我要办卡")
    shown = office.ann.post(f"{office.page('u')}take/", follow=True)
    assert "Hand back to the bot" in shown.text
    assert office.say("u", "学生").reply == ""


def test_a_cell_is_parsed_like_an_answer_and_can_be_emptied(office):
    office.say("u", "我是学生，想办金卡")
    assert "20000" in office.type(office.ann, "u", "limit", " 2万 ").text
    office.type(office.ann, "u", "card_type", "")
    assert office.record("u").ticket.stored == {"identity": "学生", "limit": "20000"}
    entry = office.record("u").journal.get(field="limit")
    assert (entry.actor, entry.source, entry.author) == ("staff", "desk", office.ann.user.username)


@pytest.mark.parametrize(("typed", "cause"), [("很多", "期望额度"), ("5", "1000"), ("9" * 4001, "too long")])
def test_a_bad_cell_says_why_and_keeps_both_the_value_and_the_typing(office, typed, cause):
    office.say("u", "办卡，额度2万")
    editor = office.type(office.ann, "u", "limit", typed).text
    assert cause in editor.partition('role="alert"')[2]
    assert f'value="{typed}"' in editor
    assert office.record("u").ticket.stored["limit"] == "20000"


def test_an_edit_does_not_silently_replace_a_newer_value(office):
    office.say("u", "办卡，额度2万", "额度改成3万")
    assert 'name="seen" value="30000"' in office.type(office.ann, "u", "limit", "4万", seen="20000").text
    assert office.record("u").ticket.stored["limit"] == "30000"


def test_several_options_and_a_text_of_several_lines_can_be_edited(open_office):
    fields = (
        FieldSpec("food", "菜", FieldType.MULTICHOICE, options=(Option("鱼"), Option("虾、蟹"), Option("鸡"))),
        FieldSpec("note", "备注", FieldType.TEXT),
    )
    office = open_office(replace(example("spare-key"), fields=fields, triggers=("点菜",), handoff=()))
    office.say("u", "点菜")
    office.type(office.ann, "u", "food", ["鸡", "虾、蟹"])
    office.type(office.ann, "u", "note", "一\r\n二")
    office.type(office.ann, "u", "note", "一\r\n三", seen="一\r\n二")
    assert office.record("u").ticket.stored == {"food": "虾、蟹、鸡", "note": "一\n三"}
    assert office.ann.get(f"{office.page('u')}cell/?field=food").text.count(" checked") == 2


def test_the_timeline_tells_who_did_what_and_restores_a_value(office):
    office.say("u", "我要办普通卡", "改成金卡", "撤销")
    office.type(office.bo, "u", "card_type", "白金")
    moments = [m for m in office.ann.get(office.page("u")).context["moments"] if m.entry.field][::-1]
    assert [(m.who, m.what, m.old, m.new) for m in moments] == [
        ("The user", "set 卡种", "", "普卡"),
        ("The user", "changed 卡种", "普卡", "金卡"),
        ("The user", "took back 卡种", "金卡", "普卡"),
        (office.bo.user.username, "changed 卡种", "普卡", "白金卡"),
    ]
    assert moments[0].entry.words == "普通卡"
    office.press(office.ann, "u", "restore", entry=moments[2].entry.pk)
    assert office.record("u").ticket.stored["card_type"] == "金卡"
    office.say("v", "办卡")
    for entry in (moments[2].entry.pk, "x", "", "9" * 30):
        assert office.press(office.ann, "v", "restore", entry=entry).status_code == 404


def test_another_forms_staff_reach_nothing(office, open_office):
    office.say("u", LARGE)
    stranger = open_office(example("spare-key")).ann
    for action in ("claim", "reply", "finish", "save-case"):
        assert office.press(stranger, "u", action, text="hi").status_code == 404
    assert office.type(stranger, "u", "limit", "5000").status_code == 404
    assert stranger.get("/desk/count/").json() == {"waiting": 0}
    assert "大额申请" not in stranger.get("/desk/").text
