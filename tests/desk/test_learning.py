import json
from dataclasses import replace

import pytest
from django.utils import timezone

from conversations.forgetting.erasing import erase_words
from conversations.models import Conversation
from desk import cases, tasks
from desk.models import Case, CaseRun, Dismissal, Lesson
from slots import catalog
from slots.models import Form
from slots.spec import Action
from tests.support import example


def listed(office):
    page = office.author.get(f"{office.url}misses/")
    return [(miss.turn.text, len(miss.turn_ids)) for miss in page.context["listed"]]


def send(office, who, turn, meaning=None, **sent):
    if meaning:
        sent["meaning"] = json.dumps(meaning, ensure_ascii=False) if isinstance(meaning, list) else meaning
    return who.post(f"{office.url}misses/", {"turn": turn.pk, "words": turn.text} | sent, follow=True)


def rates():
    return [run.percent for run in CaseRun.objects.order_by("pk")]


def test_misses_are_grouped_and_hold_no_understood_message(office):
    office.say("a", "办卡", "搬砖的", "谢谢", "学生")
    office.say("b", "办卡", "能分期吗", "怎么还款")
    last = office.say("c", "办卡", "搬砖的！")
    assert listed(office) == [("搬砖的！", 2), ("能分期吗", 1)]
    send(office, office.ann, last, do="dismiss")
    assert listed(office) == [("能分期吗", 1)]
    office.say("d", "办卡", "搬砖的")
    assert ("搬砖的", 1) in listed(office)


def test_a_synonym_makes_its_saved_case_pass_and_keeps_the_secret(open_office):
    action = Action("webhook", "http://127.0.0.1/", "whsec_c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0")
    office = open_office(replace(example("credit-card"), action=action))
    turn = office.say("a", "我要办金卡", "搬砖的")
    assert "does not pass" in send(office, office.ann, turn, do="case").text
    assert "case passes" in send(office, office.author, turn, ["identity", "在职"], words="搬砖").text
    assert Case.objects.get().expected == {"card_type": "金卡", "identity": "在职"}
    assert (rates(), listed(office), office.form.spec.action) == ([0, 100], [], action)
    assert office.say("b", "办卡", "我是搬砖的").answer["values"] == {"identity": "在职"}


def test_a_miss_becomes_a_new_faq_a_known_one_or_a_trigger(office):
    send(office, office.author, office.say("a", "办卡", "能分期吗"), do="faq", answer="可以分 12 期。")
    known = office.form.spec.faqs[0].answer
    send(office, office.author, office.say("b", "办卡", "啥时候到手呢"), do="faq", known=known)
    send(office, office.author, office.say("c", "整一张"), "trigger")
    assert len(office.form.spec.faqs) == 4
    assert "12 期" in office.say("d", "能分期吗").reply
    assert known in office.say("d", "啥时候到手呢").reply
    assert office.say("d", "整一张").answer["asking"] == "identity"
    assert list(Case.objects.values_list("passed", flat=True)) == [True] * 3


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"meaning": ["identity", "在职"], "words": "在读"}, "already means"),
        ({"meaning": ["identity", "在职"], "words": " "}, "Type the words"),
        ({"meaning": ["identity", "在职"], "words": "110101199003074512"}, "denylist"),
        ({"meaning": ["identity", "在职"], "words": "砖" * 3000}, "characters"),
        ({"meaning": ["limit", "5"]}, "Choose what"),
        ({"do": "faq"}, "Write the answer"),
        ({"meaning": ["identity", "在职"], "words": "工地"}, "would still misread"),
        ({"meaning": "trigger", "words": "工地"}, "does not start"),
        ({"do": "faq", "words": "工地在哪", "answer": "城东。"}, "No FAQ answers"),
    ],
)
def test_a_bad_lesson_says_why_and_changes_nothing(office, sent, cause):
    page = send(office, office.author, office.say("a", "办卡", "搬砖的"), **sent)
    assert cause in page.context["refusal"]
    assert (office.form.version, Case.objects.count(), len(listed(office))) == (1, 0, 1)


@pytest.mark.parametrize(
    "sent", [{"meaning": ["identity", "在职"]}, {"meaning": "trigger"}, {"do": "faq", "answer": "可以。"}]
)
def test_a_lesson_is_undone_and_a_later_change_stays(office, sent):
    before = office.form.spec
    office.say("a", "办卡", "搬砖的")
    turn = office.say("b", "办卡", "搬砖的")
    for _ in range(2):  # a double click
        assert "has learnt it" in send(office, office.author, turn, **sent).text
    catalog.save_form(replace(office.form.spec, title="办卡处"))
    undo = {"do": "undo", "lesson": Lesson.objects.get().pk}
    assert office.ann.post(f"{office.url}misses/", undo).status_code == 403
    for _ in range(2):
        assert office.author.post(f"{office.url}misses/", undo).status_code == 302
    assert office.form.spec == replace(before, title="办卡处")
    assert (listed(office), Case.objects.count()) == ([("搬砖的", 2)], 0)


def test_staff_cannot_change_the_form_nor_reach_another_forms_turn(office, open_office):
    turn = office.say("a", "办卡", "搬砖的")
    assert send(office, office.ann, turn, ["identity", "在职"]).status_code == 403
    other = open_office(example("spare-key"))
    assert send(other, other.author, turn, do="case").status_code == 404
    assert (office.form.version, Case.objects.count()) == (1, 0)


def test_a_change_that_breaks_a_case_shows_in_the_rate_even_without_a_wake_up(office, monkeypatch):
    for user, text in (("a", "我要办卡，个体"), ("b", "我要办金卡")):
        office.say(user, text)
        office.press(office.ann, user, "save-case")
    spec = office.form.spec
    poorer = replace(spec, fields=(replace(spec.fields[0], options=spec.fields[0].options[:2]), *spec.fields[1:]))
    catalog.save_form(poorer)
    assert rates() == [100, 100, 50]
    assert "身份 should be “自由职业”" in office.ann.get(f"{office.url}cases/{Case.objects.get(passed=False).pk}/").text
    monkeypatch.setattr(tasks.run_cases, "delay", lambda form_id: None)
    catalog.save_form(spec)
    assert "Running…" in office.ann.get(f"{office.url}cases/").text
    tasks.sweep_cases()
    assert rates() == [100, 100, 50, 100]


def test_a_case_replays_what_staff_did_between_the_messages(office):
    office.say("u", "学生，金卡，额度20万")
    office.type(office.ann, "u", "limit", "5万")
    office.press(office.ann, "u", "hand-back")
    office.say("u", "是的")
    office.press(office.ann, "u", "save-case")
    result = cases.play(office.form.spec, Case.objects.get())
    assert (result.problems, result.values["limit"], result.values["first_card"]) == ([], "50000", "yes")


def test_a_cases_expectation_can_be_changed_and_the_case_deleted(office):
    office.say("u", "办卡，额度2万")
    url = office.press(office.ann, "u", "save-case").url
    assert "Nothing was saved" in office.ann.post(url, {"value-limit": "很多"}).text
    office.ann.post(url, {"value-limit": "3万"})
    assert Case.objects.values_list("expected", "passed").get() == ({"limit": "30000"}, False)
    office.ann.post(url, {"delete": ""})
    assert not Case.objects.exists()


def test_what_the_desk_keeps_goes_with_the_conversation(office):
    send(office, office.author, office.say("a", "办卡", "搬砖的"), ["identity", "在职"])
    assert (Case.objects.count(), Dismissal.objects.count()) == (1, 1)
    Conversation.objects.all().delete()
    assert (Case.objects.count(), Dismissal.objects.count()) == (0, 0)
    Form.objects.all().delete()
    assert not CaseRun.objects.exists()


def test_a_case_does_not_outlive_the_first_of_its_messages(office):
    office.say("old", "我要办卡")
    cut = timezone.now()
    for user in ("old", "new"):
        office.say(user, "我要办金卡")
        office.press(office.ann, user, "save-case")
    erase_words(office.form, Conversation.objects.all(), cut, set())
    assert Case.objects.get().conversation.user == "new"
