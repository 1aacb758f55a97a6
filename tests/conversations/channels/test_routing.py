from dataclasses import replace

import pytest

from conversations.channels import routing
from conversations.models import TicketRecord, Turn
from conversations.turns import inbox
from slots import catalog
from tests.support import example

SLUGS = ("device-repair", "exam-paper", "credit-card", "meeting-room")
FAULT_PENDING = ("报修打印机", "惠普M126")


@pytest.fixture
def say(inline):
    """Sends messages as a channel with one address would, and gives the form that the last one went to."""
    forms = [catalog.live(catalog.save_form(example(slug))) for slug in SLUGS]

    def send(*texts, message_id=None):
        for text in texts:
            current = routing.last_form(forms, "api", "u")
            meant = routing.route(forms, "api", "u", text, current=current, message_id=message_id)
            if meant.form:
                inbox.accept(meant.form, "api", "u", meant.text, message_id)
        return meant.form and meant.form.spec.slug

    return send


def values(slug):
    return TicketRecord.objects.filter(form__slug=slug).latest("pk").ticket.stored


@pytest.mark.parametrize("words", ["回到报修", "继续报修", "还是回到刚才的设备报修吧"])
def test_going_back_asks_the_pending_question_again_and_stores_nothing(say, words):
    assert say(*FAULT_PENDING, "我要办卡") == "credit-card"
    assert say(words) == say(words) == "device-repair"
    assert "symptom" not in values("device-repair")
    assert Turn.objects.latest("pk").asking == "symptom"


def test_going_back_may_bring_the_answer(say):
    say(*FAULT_PENDING, "I want to book a room", "回到报修，总是卡纸")
    assert values("device-repair")["symptom"] == "总是卡纸"
    assert say("back to the meeting room") == "meeting-room"


@pytest.mark.parametrize("words", ["出纸卷曲", "出卷的时候卡纸", "办卡的时候打不出来", "返回键失灵"])
def test_words_that_could_be_the_answer_are_the_answer(say, words):
    assert say(*FAULT_PENDING, words) == "device-repair"
    assert values("device-repair")["symptom"] == words


def test_words_for_staff_stay_with_staff(say):
    assert say("报修打印机", "转人工", "办卡的时候就这样了") == "device-repair"
    assert say("我要办卡") == "credit-card"


def test_a_name_alone_switches_when_it_cannot_be_the_answer(say):
    assert say("办卡", "出卷") == "exam-paper"


def test_a_ticket_number_finds_its_form(say):
    say("报修打印机", "我要办卡")
    assert say(f"{TicketRecord.objects.earliest('pk').number} 怎么样了") == "device-repair"


def test_a_question_about_an_earlier_ticket_finds_its_form(say, client):
    say("办卡，学生，金卡，首卡，额度2万", "确认", "我要报修打印机")
    assert say("我的信用卡申请怎么样了") == "credit-card"
    assert TicketRecord.objects.count() == 2
    for text in ("办卡，学生，金卡，首卡，额度2万", "确认"):
        client.post("/chat/credit-card/", {"text": text})
    assert client.post("/chat/", {"text": "批了吗"}).url == "/chat/?form=credit-card"


def test_a_repeated_message_goes_where_it_went_before(say):
    say("办卡")
    say("学生", message_id="m")
    say("我要报修")
    assert say("学生", message_id="m") == "credit-card"
    assert Turn.objects.filter(text="学生").count() == 1


def test_a_first_message_with_no_sign_goes_nowhere(say):
    assert say("明天") is None


def test_the_shared_page_goes_back(say, client):
    for text in (*FAULT_PENDING, "我要办卡", "回到报修"):
        form = Turn.objects.order_by("pk").values_list("conversation__form__slug", flat=True).last()
        landed = client.post(f"/chat/?form={form or ''}", {"text": text})
    assert landed.url == "/chat/?form=device-repair"
    assert "symptom" not in values("device-repair")


@pytest.mark.parametrize(("author", "slugs"), [("", ["ours"]), ("admin", ["expenses", "ours"])])
def test_an_example_gives_way_to_the_offices_own_form_until_it_is_edited(inline, author, slugs):
    specs = [(example("expenses"), author), (replace(example("expenses"), slug="ours"), "admin")]
    forms = [catalog.live(catalog.save_form(*each)) for each in specs]
    meant = routing.route(forms, "api", "u", "我要报销", current=None)
    assert sorted(form.spec.slug for form in meant.forms) == slugs
