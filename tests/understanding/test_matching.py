"""FAQs, options and forms by shared words, with nothing downloaded."""

from dataclasses import replace

import pytest

from conversations.trials.rehearsal import Rehearsal
from slots.spec import Faq, FieldSpec, FieldType, FormSpec, Option
from tests.support import NOW
from understanding.changes import Context, Question, Suggest
from understanding.matching import match_faq, route
from understanding.offline import read

FAULT = FieldSpec("kind", "类别", FieldType.CHOICE, options=(Option("水暖", ("花洒不出热水",)), Option("门窗")))
FORM = FormSpec(
    "repair",
    "宿舍报修",
    (FAULT,),
    triggers=("报修",),
    faqs=(
        Faq(("维修要收费吗",), "不收费。"),
        Faq(("钥匙丢了怎么办",), "到值班室借。"),
        Faq(("怎么交电费",), "在应用里交。"),
        Faq(("怎么交水费",), "在窗口交。"),
        Faq(("How do I reset the wifi password?",), "Press the button."),
    ),
)


@pytest.mark.parametrize(
    ("text", "faq"),
    [("修一次要多少钱", 0), ("钥匙找不着了", 1), ("电费在哪交", 2), ("need my wifi pasword resetting", 4)],
)
def test_an_faq_is_found_in_other_words_and_without_a_question_mark(text, faq):
    assert Question(faq) in read(FORM, text, Context(NOW)).changes


@pytest.mark.parametrize("text", ["图书馆几点关门？", "what is the capital of Peru?", "我要报修", "报修可以吗", "？"])
def test_another_subject_or_the_task_itself_gets_no_faq(text):
    match = match_faq(FORM, text)
    assert (match.best, match.close) == (None, ())


def test_close_faqs_are_offered_and_the_chosen_one_is_answered():
    chat = Rehearsal(FORM)
    offer = chat.say("怎么交？", NOW).reply
    assert "怎么交电费" in offer
    assert "怎么交水费" in offer
    assert "在窗口交" not in offer
    assert "在窗口交" in chat.say("怎么交水费", NOW).reply


def test_an_answer_that_barely_won_names_the_runner_up():
    faqs = Faq(("What is my credit limit?",), "Five."), Faq(("Can I raise my credit limit?",), "Yes.")
    chat = Rehearsal(replace(FORM, language="en", faqs=faqs))
    assert chat.say("can I change my credit limit?", NOW).reply.startswith("Five. If that is not it")
    assert "Can I raise my credit limit?" in chat.buttons


def test_a_wording_gets_its_own_faq_however_close_another_is():
    form = replace(FORM, faqs=(Faq(("Is bus 12 free?",), "Yes."), Faq(("Is bus 15 free?",), "No.")))
    assert [match_faq(form, text).best for text in ("is bus 12 free", "Is bus 15 free?")] == [0, 1]


def test_a_taught_wording_also_finds_a_similar_message():
    taught = replace(FORM, faqs=(*FORM.faqs[:1], Faq(("钥匙丢了怎么办", "被锁在外面进不去"), "到值班室借。")))
    assert match_faq(FORM, "我把自己锁外面了").best is None
    assert match_faq(taught, "我把自己锁外面了").best == 1
    assert read(FORM, "花洒没热水", Context(NOW, asked=("kind",))).changes == (Suggest("kind", "水暖"),)


def test_no_more_than_three_forms_are_offered():
    forms = [replace(FORM, slug=str(number), title=f"{name}报修") for number, name in enumerate("甲乙丙丁戊")]
    assert len(route(forms, "我要报修", NOW)) == 3
