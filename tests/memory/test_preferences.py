from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.models import Rules
from slots import catalog
from slots.document import from_document
from tests.conversations.talk import Talk
from tests.support import example

pytestmark = pytest.mark.usefixtures("inline")
USUAL = {"grade": "七年级", "edition": "人教版", "difficulty": "中等", "answers": "yes"}
DAY = 24 * 60


def after(*difficulties):
    talk = Talk()
    for difficulty in difficulties:
        talk.finish(difficulty=difficulty)
    return talk


@pytest.mark.parametrize(("tickets", "offer"), [(4, {}), (5, USUAL)])
def test_five_tickets_make_a_tentative_habit(tickets, offer):
    assert after(*["中等"] * tickets).offered() == offer


@pytest.mark.parametrize(("last", "offered"), [("中等", "中等"), ("较难", None)])
def test_a_tentative_habit_needs_sixty_in_a_hundred(last, offered):
    assert after("中等", "基础", "中等", "较难", last).offered().get("difficulty") == offered


@pytest.mark.parametrize(("minutes", "offer"), [(29, USUAL), (30, {})])
def test_a_tentative_habit_ends_with_its_sitting(minutes, offer):
    assert after(*["中等"] * 5).offered(minutes) == offer


@pytest.mark.parametrize(("gaps", "offer"), [((20, 20), USUAL), ((40, 1), {})])
def test_only_idle_time_ends_a_sitting(gaps, offer):
    talk = after(*["中等"] * 5)
    talk.say("你好", gaps[0])
    assert talk.offered(gaps[1]) == offer


@pytest.mark.parametrize(("tickets", "offer"), [(9, {}), (10, USUAL)])
def test_ten_tickets_make_a_lasting_habit_that_no_calendar_ends(tickets, offer):
    assert after(*["中等"] * tickets).offered(900 * DAY) == offer


@pytest.mark.parametrize(("alike", "offered"), [(6, None), (7, "中等")])
def test_a_lasting_habit_needs_seventy_in_a_hundred(alike, offered):
    assert after(*["基础"] * (10 - alike), *["中等"] * alike).offered(DAY).get("difficulty") == offered


def test_the_thresholds_are_settings():
    talk = Talk()
    Rules.objects.create(form_id=talk.form.id, tentative_tickets=1, lasting_tickets=2)
    talk.finish(2)
    assert talk.offered(DAY) == USUAL


def test_the_offer_is_one_question_and_enters_the_ticket_only_on_a_yes():
    talk = after(*["中等"] * 5)
    assert talk.say("出卷") == "还是七年级、人教版、中等、带答案，对吧？"
    assert talk.ticket["values"] == {}
    assert "对吧" in talk.say("稍等")
    talk.say("对")
    assert (talk.ticket["values"], talk.ticket["asking"]) == (USUAL, "scope")


def test_a_no_takes_nothing_and_given_values_are_not_offered():
    talk = after(*["中等"] * 5)
    assert "七年级" not in talk.say("出卷，八年级")
    talk.say("不是")
    assert (talk.ticket["values"], talk.ticket["asking"]) == ({"grade": "八年级"}, "edition")


@pytest.mark.parametrize("answer", ["对，不过难一点", "是的，但是要再难一些", "对，难度改成较难"])
def test_yes_but_changes_one_value_for_this_ticket_only(answer):
    talk = after(*["中等"] * 5)
    talk.say("出卷")
    talk.say(answer)
    assert talk.ticket["values"] == USUAL | {"difficulty": "较难"}
    talk.say("第四章")
    talk.say("确认")
    assert talk.offered() == USUAL


def test_in_english():
    levels = [{"value": value} for value in ("easy", "medium", "hard")]
    books = [{"value": value} for value in ("Oxford", "Pearson")]
    fields = [
        {"key": "book", "label": "Textbook", "type": "choice", "options": books, "remember": True},
        {"key": "level", "label": "Level", "type": "choice", "options": levels, "remember": True},
    ]
    talk = Talk(
        from_document({"slug": "quiz", "title": "Quiz", "language": "en", "triggers": ["quiz"], "fields": fields})
    )
    assert "remember" in talk.say("From now on use Oxford and medium")
    assert talk.say("I need a quiz") == "The same as usual: Oxford, medium?"
    talk.say("Yes, but harder")
    assert talk.ticket["values"] == {"book": "Oxford", "level": "hard"}
    assert "From now on use Oxford" in talk.say("What do you remember about me?")


def test_a_stated_habit_lasts_at_once_and_fills_the_open_ticket():
    talk = Talk()
    talk.say("出卷，七年级，中等，带答案")
    assert "记住了" in talk.say("以后都用人教版")
    assert talk.ticket["values"] == USUAL
    talk.say("取消这个工单")
    assert talk.offered(90 * DAY) == {"edition": "人教版"}


def test_a_habit_stated_after_done_neither_amends_nor_opens_a_ticket():
    talk = after("中等")
    done = talk.ticket
    talk.say("以后改成北师大版")
    assert (talk.ticket["id"], talk.ticket["state"], talk.ticket["values"]) == (done["id"], "done", done["values"])
    assert talk.offered() == {"edition": "北师大版"}


@pytest.mark.parametrize(("answer", "then"), [("好的", "北师大版"), ("不用", "人教版"), ("谢谢", "人教版")])
def test_three_in_a_row_ask_once_whether_to_update(answer, then):
    talk = Talk()
    talk.say("以后都用人教版")
    assert "？" not in talk.finish(2, edition="北师大版")
    assert "北师大版" in talk.finish(edition="北师大版")
    talk.say(answer)
    assert "？" not in talk.finish(edition="北师大版")
    assert talk.offered(DAY)["edition"] == then


def test_a_broken_run_asks_nothing():
    talk = Talk()
    talk.say("以后都用人教版")
    assert [talk.finish(edition=edition).count("？") for edition in ("北师大版", "北师大版", "苏科版", "北师大版")] == [
        0
    ] * 4


def test_recall_gives_the_evidence_and_goes_on_with_the_ticket():
    talk = after("基础", "基础", *["中等"] * 8)
    talk.say("以后都用苏科版")
    talk.say("出卷")
    talk.say("对")
    reply = talk.say("你都记得我什么？")
    for part in ("最近 10 次里有 8 次", "以后都用苏科版", "10 张工单", "考查哪些章节"):
        assert part in reply
    assert "第三章" not in reply
    assert talk.ticket["asking"] == "scope"


def test_switches_stop_offers_and_learning_but_not_the_counts():
    talk = after(*["中等"] * 5)
    talk.say("别记我的难度")
    talk.finish()
    assert talk.offered().keys() == {"grade", "edition", "answers"}
    talk.say("关闭记忆")
    talk.finish()
    assert "7 张工单" in talk.say("你记得我什么")
    assert talk.offered() == {}
    talk.say("打开记忆")
    talk.finish()
    assert talk.offered().keys() == {"grade", "edition", "answers"}


def test_a_field_that_is_no_longer_remembered_is_not_offered():
    talk, form = after(*["中等"] * 5), example("exam-paper")
    catalog.save_form(replace(form, fields=(replace(form.fields[0], remember=False), *form.fields[1:])))
    assert talk.offered().keys() == USUAL.keys() - {"grade"}


def test_another_user_is_offered_nothing():
    after(*["中等"] * 5)
    assert Talk(user="colleague").offered() == {}


def test_a_turn_in_the_middle_of_a_ticket_asks_memory_nothing():
    talk = Talk()
    talk.say("出卷")
    with CaptureQueriesContext(connection) as queries:
        talk.say("七年级")
    assert [query["sql"] for query in queries if "memory_" in query["sql"]] == []
