"""A user with several tickets, through the real inbox and turn."""

import pytest

from conversations import tickets
from conversations.engine import Actor
from conversations.engine.commands import Fail, Finish, HandBack, SetStage
from conversations.engine.reply import buttons
from conversations.models import Conversation, TicketRecord, Turn
from slots.document import from_document
from tests.conversations.talk import Talk
from understanding.changes import Set

pytestmark = pytest.mark.usefixtures("inline")
STAFF = tickets.Origin(Actor.STAFF, "desk", "lin")


def options(*values):
    return [{"value": value} for value in values]


REPAIR = {
    "slug": "repair", "title": "报修", "triggers": ["报修"],
    "fields": [
        {"key": "thing", "label": "设施", "type": "choice", "options": options("空调", "门锁", "投影仪")},
        {"key": "day", "label": "上门日期", "type": "date"},
        {"key": "fault", "label": "故障描述", "type": "text"},
        {"key": "phone", "label": "电话", "type": "phone", "required": False},
        {"key": "worker", "label": "维修人", "type": "text", "staff": True, "shown": True},
        {"key": "remark", "label": "内部备注", "type": "text", "staff": True},
    ],
    "stages": [{"name": "待派单"}, {"name": "维修中", "locked": True}, {"name": "已修好"}],
    "faqs": [{"questions": ["周末上班了吗"], "answer": "周末有人值班。"}],
}  # fmt: skip
DESKS = {
    "slug": "desks", "title": "Desk booking", "language": "en", "triggers": ["book a desk"],
    "fields": [
        {"key": "area", "label": "Area", "type": "choice", "options": options("Loft", "Annex")},
        {"key": "day", "label": "Day", "type": "date"},
    ],
}  # fmt: skip


class Owner(Talk):
    def __init__(self, document=REPAIR):
        super().__init__(from_document(document))

    def submit(self, *texts):
        for text in texts:
            self.say(text)
        assert self.ticket["state"] == "done"
        return self.ticket["id"]

    def report(self, thing="空调", day="明天", fault="一直漏水"):
        return self.submit("我要报修", thing, day, fault, "跳过", "确认")

    def states(self):
        return list(TicketRecord.objects.order_by("id").values_list("state", flat=True))

    def buttons(self):
        conversation = Conversation.objects.get()
        return buttons(self.form.spec, conversation.ticket.ticket, conversation.pending)


def record(number):
    return TicketRecord.objects.get(number=number)


def staff(number, *changes):
    return tickets.apply(record(number).pk, changes, STAFF)


@pytest.fixture
def two(db):
    owner = Owner()
    return owner, owner.report(), owner.report("门锁", "3月9日", "钥匙拔不出来")


@pytest.fixture
def desks(db):
    owner = Owner(DESKS)
    return (
        owner,
        owner.submit("book a desk", "Loft", "Friday", "yes"),
        owner.submit("book a desk", "Annex", "March 9", "yes"),
    )


@pytest.mark.parametrize(
    "text",
    [
        "我的报修怎么样了", "修好了吗", "查一下进度", "我报修了哪些", "师傅来没来", "为啥驳回",
        "你好，请问处理到哪一步了？", "我的工单", "进度", "怎么还没人来",
    ],
)  # fmt: skip
def test_a_question_about_progress_is_answered_from_the_rows(two, text):
    owner, first, second = two
    staff(first, Set("worker", "郑师傅"), Set("remark", "难缠"), SetStage("维修中"))
    reply = owner.say(text)
    assert all(part in reply for part in (first, second, "维修中", "郑师傅", "待派单"))
    assert "难缠" not in reply
    assert owner.states() == ["done", "done"]


@pytest.mark.parametrize(
    "text", ["is it confirmed?", "What's the status of my booking?", "my bookings", "any update?", "what have I booked"]
)
def test_without_stages_a_done_ticket_is_submitted(desks, text):
    owner, first, second = desks
    reply = owner.say(text)
    assert first in reply and second in reply and reply.count("submitted") == 2


def test_a_question_about_progress_asks_the_pending_question_again(two):
    owner, first, second = two
    owner.say("我要报修"), owner.say("投影仪"), (question := owner.say("后天"))
    reply = owner.say("空调修好了吗")
    assert (owner.ticket["id"], second in reply) == (first, False)
    assert reply.endswith(question.rpartition("。")[2])
    owner.say("开机以后进度条卡住")
    assert owner.ticket["values"]["fault"] == "开机以后进度条卡住"


def test_a_question_about_progress_opens_no_ticket(db):
    owner = Owner()
    assert "还没有" in owner.say("我的报修怎么样了")
    assert owner.states() == []


def test_looking_the_task_up_asks_for_it(two):
    owner = two[0]
    owner.say("帮我查一下明天能上门的投影仪报修")
    assert owner.states() == ["done", "done", "collecting"]


def test_an_faq_wins_over_a_question_that_only_may_be_about_progress(two):
    assert "值班" in two[0].say("周末上班了吗")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("把第一个工单取消", 0), ("取消刚才的报修", 1), ("空调那个不用修了，取消吧", 0), ("明天那个取消掉", 0),
        ("帮我取消门锁的报修", 1), ("取消 {}", 0), ("漏水那个不用修了", 0), ("第2个取消", 1), ("撤销3月9号的", 1),
    ],
)  # fmt: skip
def test_a_cancel_finds_its_ticket_and_waits_for_a_yes(two, text, place):
    owner, *numbers = two
    reply = owner.say(text.format(numbers[0]))
    assert (numbers[place] in reply, numbers[1 - place] in reply) == (True, False)
    assert (owner.states(), owner.buttons()) == (["done", "done"], ["是", "否"])
    owner.say("确认取消" if place else "是")
    assert owner.states()[place] == "failed" and owner.states()[1 - place] == "done"
    assert record(numbers[place]).ticket.stored["fault"]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("cancel the first one", 0), ("Please cancel my Friday booking", 0),
        ("cancel the Annex one", 1), ("cancel my last booking", 1),
    ],
)  # fmt: skip
def test_a_cancel_in_english(desks, text, place):
    owner, *numbers = desks
    assert numbers[place] in owner.say(text)
    owner.say("yes")
    assert owner.states() == ["done" if each != place else "failed" for each in (0, 1)]


@pytest.mark.parametrize("answer", ["1", "第一个", "空调的", "{}"])
def test_the_bot_asks_which_if_several_fit(two, answer):
    owner, first, second = two
    owner.say("取消报修")
    assert owner.buttons() == [first, second]
    owner.say(answer.format(first)), owner.say("确认")
    assert owner.states() == ["failed", "done"]


def test_a_plain_cancel_acts_at_once_and_only_on_the_ticket_in_hand(two):
    owner = two[0]
    owner.say("取消这个工单")
    assert "已取消" in owner.say("取消这个工单")
    assert owner.states() == ["done", "failed"]


@pytest.mark.parametrize(("between", "minutes"), [(["谢谢"], 0), ([], 11), (["不取消了"], 0)])
def test_the_question_before_cancelling_lapses(two, between, minutes):
    owner = two[0]
    for text in ["取消刚才的报修", *between]:
        owner.say(text)
    owner.say("确认", minutes)
    assert owner.states() == ["done", "done"]


def test_a_late_yes_neither_forgets_nor_submits(db):
    owner = Owner()
    for text in ("我要报修", "空调", "明天", "一直漏水", "跳过", "忘掉我"):
        owner.say(text)
    owner.say("好的", minutes=3 * 24 * 60)
    assert owner.states() in (["confirming"], ["collecting"])


def test_another_users_ticket_is_not_found_by_its_number(two):
    _, first, _ = two
    stranger = Talk(from_document(REPAIR), "stranger")
    for text in (f"{first} 的进度", f"取消 {first}", "确认"):
        assert "空调" not in stranger.say(text)
    assert record(first).state == "done"


@pytest.mark.parametrize(
    "texts", [["空调那个改到3月12日"], ["把第一个工单的上门日期改成3月12日"], ["修改 {}", "3月12日"]]
)
def test_a_correction_finds_its_ticket(two, texts):
    owner, first, second = two
    for text in texts:
        owner.say(text.format(first))
    owner.say("确认")
    days = [record(number).ticket.stored["day"] for number in (first, second)]
    assert (days, owner.states()) == (["2026-03-12", "2026-03-09"], ["done", "done"])


def test_a_correction_in_english(desks):
    owner, first, _ = desks
    owner.say("move the Loft one to March 12"), owner.say("yes")
    assert record(first).ticket.stored == {"area": "Loft", "day": "2026-03-12"}


@pytest.mark.parametrize("text", ["取消修改", "不改了", "算了", "取消", "算了，不改了", "算了不改了"])
def test_calling_a_correction_off_restores_the_ticket_and_keeps_staffs_edit(two, text):
    owner, _, second = two
    staff(second, SetStage("已修好"))
    owner.say("上门日期改成3月12日")
    assert (owner.ticket["stage"], "取消修改" in owner.buttons()) == (None, True)
    assert staff(second, Set("worker", "郑师傅"), SetStage("维修中")).rejected
    owner.say(text)
    values = owner.ticket["values"]
    assert (owner.ticket["state"], owner.ticket["stage"]) == ("done", "已修好")
    assert (values["day"], values["worker"]) == ("2026-03-09", "郑师傅")


def test_a_new_request_is_not_written_over_an_unconfirmed_correction(two):
    owner, _, second = two
    owner.say("上门日期改成3月12日"), owner.say("报修投影仪", minutes=60)
    assert owner.states() == ["done", "done", "collecting"]
    assert record(second).ticket.stored["day"] == "2026-03-09"


def test_a_further_request_leaves_the_one_that_is_being_filled_in(db):
    owner = Owner()
    for text in ("我要报修", "空调", "明天", "一直漏水", "跳过", "另外再报一个门锁"):
        owner.say(text)
    assert [each.ticket.stored["thing"] for each in TicketRecord.objects.order_by("id")] == ["空调", "门锁"]
    owner.submit("后天", "钥匙拔不出来", "跳过", "确认")
    assert "请核对" in owner.say("确认")  # the first is read back again, and that yes submits nothing
    assert owner.states() == ["confirming", "done"]


def test_a_correction_stays_with_its_ticket_through_a_message_that_is_not_understood(two):
    owner, first, _ = two
    for text in ("报修投影仪", f"修改 {first}", "呃呃呃呃", "上门日期改成3月12日"):
        owner.say(text)
    assert (owner.ticket["id"], owner.ticket["values"]["day"]) == (first, "2026-03-12")


def test_a_locked_stage_sends_a_cancel_to_a_person_and_keeps_its_stage(two):
    owner, first, _ = two
    staff(first, SetStage("维修中"))
    owner.say("取消第一个工单")
    assert (owner.ticket["id"], owner.ticket["state"], owner.ticket["stage"]) == (first, "handoff", "维修中")
    assert "维修中" in staff(first, Finish()).reply
    assert (record(first).state, record(first).stage) == ("done", "维修中")


@pytest.mark.parametrize(("minutes", "states"), [(1, ["confirming"]), (60, ["done", "collecting"])])
def test_a_value_for_an_empty_field_amends_only_right_after_submitting(db, minutes, states):
    owner = Owner()
    owner.report()
    owner.say("电话13900417726", minutes)
    assert owner.states() == states


def test_a_staff_reply_takes_the_answer_and_the_open_ticket_waits(two):
    owner, first, _ = two
    owner.say("我要报修"), owner.say("投影仪"), owner.say("后天")
    third = owner.ticket["id"]
    tickets.staff_reply(record(first), "是内机还是外机漏水？", "lin")
    for text in ("是内机在漏水", "重来一遍还是不行", "修好了吗", "不行就取消吧，再看看"):
        assert (owner.say(text), owner.ticket["id"], owner.ticket["state"]) == ("", first, "handoff")
    staff(first, HandBack())
    owner.say("师傅辛苦了，下次还找你们")
    assert (owner.ticket["id"], owner.ticket["asking"]) == (third, "fault")
    assert record(first).stage == "待派单"


def test_starting_over_leaves_a_ticket_with_staff_and_the_reason_for_closing_reaches_the_user(db):
    owner = Owner()
    owner.say("报修空调"), owner.say("转人工")
    first = owner.ticket["id"]
    owner.say("重新开始")
    assert owner.states() == ["handoff", "collecting"]
    staff(first, Fail("已过保修期"))
    assert "已过保修期" in Turn.objects.latest("id").reply


def test_a_staff_reply_is_stored_once_and_ends_a_pending_question(two):
    owner, first, _ = two
    owner.say("忘掉我")
    assert len({tickets.staff_reply(record(first), "明天上门可以吗？", "lin", message_id="r1").pk for _ in "12"}) == 1
    owner.say("好的")
    assert owner.states() == ["handoff", "done"]
