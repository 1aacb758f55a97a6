"""Stages on the ticket's page, the board and the charts."""

import datetime as dt
import io
from dataclasses import replace

import openpyxl
import pytest
import time_machine
from django.utils import timezone

from conversations.models import Turn
from slots import catalog
from slots.document import from_document
from tests.botadmin.pages import inputs
from tests.desk.leave import LEAVE


@pytest.fixture
def office(open_office):
    return open_office(from_document(LEAVE))


def submit(office, *users):
    for user in users:
        office.say(user, "请假，年假，3天", "确认")


def panel(office, user):
    html = office.ann.get(office.page(user)).text
    return inputs(html.partition('<div id="stage"')[2].partition("</form>")[0]).dict()


def move(office, user, stage, **typed):
    sent = panel(office, user) | {f"value:{key}": text for key, text in typed.items()}
    return office.press(office.ann, user, "stage", **sent, stage=stage)


def listed(office, **query):
    return [row["record"].conversation.user for row in office.ann.get(office.url, query).context["rows"]]


def told(user):
    return list(Turn.objects.filter(conversation__user=user, speaker="bot").values_list("reply", flat=True))


def at(moment):
    return time_machine.travel(timezone.make_aware(dt.datetime.fromisoformat(moment)), tick=False)


def test_a_stage_and_staff_fields_are_one_change_even_on_a_double_click(office):
    submit(office, "u")
    sent = panel(office, "u") | {"value:opinion": "月底太忙", "stage": "已驳回"}
    assert [office.press(office.ann, "u", "stage", **sent).status_code for _ in range(2)] == [204, 204]
    (message,) = told("u")
    assert "未获批准：月底太忙" in message
    newest = office.ann.get(office.page("u")).context["moments"][0]
    assert (newest.who, newest.what, newest.old, newest.new) == (
        office.ann.user.username,
        "changed the stage",
        "待审批",
        "已驳回",
    )


def test_a_refused_stage_leaves_the_staff_fields_too(office):
    submit(office, "u")
    refused = move(office, "u", "没有的", opinion="好")
    assert (refused.status_code, "已批准" in refused.text) == (409, True)
    assert "opinion" not in office.record("u").ticket.stored


def test_nothing_is_approved_that_changed_after_it_was_seen(office):
    submit(office, "u", "v")
    stale = {user: panel(office, user) for user in "uv"}
    office.say("u", "天数改成12天")
    assert "The user is changing" in office.ann.get(office.page("u")).text
    office.say("u", "确认")
    move(office, "v", "已驳回")
    for user, stage in (("u", "待审批"), ("v", "已驳回")):
        assert office.press(office.bo, user, "stage", **stale[user], stage="已批准").status_code == 409
        assert office.record(user).stage == stage


def test_the_board_opens_on_submitted_work_and_filters_by_stage(office):
    submit(office, "waits", "approved", "withdrew")
    move(office, "approved", "已批准")
    office.say("withdrew", "取消这个工单")
    office.say("chats", "请假")
    office.say("gave up", "请假", "取消这个工单")
    office.say("stuck", "请假", "转人工")
    assert listed(office) == ["stuck", "withdrew", "approved", "waits"]
    assert listed(office, show="unfinished") == ["gave up", "chats"]
    assert (listed(office, stage="待审批"), listed(office, stage=""), listed(office, q="chats")) == (
        ["waits"],
        ["stuck"],
        ["chats"],
    )
    columns = office.ann.get(office.url, {"layout": "cards"}).context["columns"]
    cards = {column["chip"].name: [card["record"].conversation.user for card in column["cards"]] for column in columns}
    assert cards == {"No stage": ["stuck"], "待审批": ["waits"], "已批准": ["approved"], "已驳回": []}


def test_a_removed_stage_keeps_its_chip_while_it_has_tickets(office):
    submit(office, "u")
    catalog.save_form(replace(office.form.spec, stages=office.form.spec.stages[1:]))
    assert ("待审批", 1) in [(chip.name, chip.count) for chip in office.ann.get(office.url).context["chips"]]
    assert move(office, "u", "已批准").status_code == 204


def test_a_bulk_change_moves_what_it_can_and_names_the_rest(office):
    submit(office, "a", "b", "changed", "claimed")
    move(office, "b", "", remark="先留着")
    rows = office.ann.get(office.url).context["rows"]
    ticked = [f"{row['record'].number}:{row['seen']}" for row in rows]
    office.say("changed", "天数改成12天", "确认")
    office.press(office.bo, "claimed", "reply", text="请问去哪里？")
    sent = {"ticket": ticked, "stage": "已驳回", "value:opinion": "人手不够", "seen:opinion": "", "seen:remark": ""}
    page = office.ann.post(f"{office.url}move/?stage=已驳回", sent, follow=True)
    assert [row["record"].conversation.user for row in page.context["rows"]] == ["b", "a"]
    assert all(f"Not moved: {office.record(user).number}" in page.text for user in ("changed", "claimed"))
    assert "人手不够" in told("a")[0]
    assert office.record("b").ticket.stored["remark"] == "先留着"


@pytest.fixture
def spring(office):
    """One ticket that crosses from February into March, and two within March."""
    with at("2026-02-28 23:30"):
        office.say("late", "请假，年假，3天")
    with at("2026-03-01 00:10"):
        office.say("late", "确认")
    with at("2026-03-31 22:00"):
        submit(office, "quick", "waits")
    for user, moment in (("quick", "2026-03-31 23:00"), ("late", "2026-04-02 00:10")):
        with at(moment):
            office.ann.force_login(office.ann.user)
            move(office, user, "已批准")
    with at("2026-04-02 22:00"):
        yield office


def test_each_date_filters_by_month_and_by_range_and_the_download_follows(spring):
    assert listed(spring, month="2026-02") == ["late"]
    assert listed(spring, month="2026-03", date="submitted") == ["waits", "quick", "late"]
    assert listed(spring, first="2026-03-31", last="2026-03-31", date="finished") == ["quick"]
    response = spring.ann.get(f"{spring.url}download/", {"month": "2026-04", "date": "finished"})
    _headings, row = openpyxl.load_workbook(io.BytesIO(response.content)).worksheets[0].values
    assert spring.record("late").number in row


@pytest.mark.parametrize(
    "query", ["month=soon", "first=2026-02-30", "first=2026-03-02&last=2026-03-01", "last=9999-12-31"]
)
def test_a_bad_date_is_told_and_downloads_nothing(office, query):
    assert 'class="notice error" role="alert"' in office.ann.get(f"{office.url}?{query}").text
    assert office.ann.get(f"{office.url}download/?{query}").status_code == 400


def test_charts_count_by_calendar_month_and_time_each_stage(spring):
    context = spring.ann.get(f"{spring.url}charts/?days=90").context
    months = [(month.first.month, month.opened, month.submitted, month.finished) for month, _ in context["months"]]
    assert months == [(4, 0, 0, 1), (3, 2, 3, 1), (2, 1, 0, 0)]
    assert context["months"][1][1] == [("待审批", 1), ("已批准", 2), ("已驳回", 0)]
    waiting, approved, _rejected = context["stages"]
    assert sorted(waiting.stays) == [dt.timedelta(hours=1), dt.timedelta(days=32)]
    assert (waiting.now, waiting.longest_wait, approved.now, approved.longest_wait) == (
        1,
        dt.timedelta(days=2),
        2,
        None,
    )
    assert spring.ann.get(f"{spring.url}charts/?month=2026-02").context["figures"].whole.total == 1


def test_a_waiting_ticket_is_given_a_place_on_a_form_without_stages(open_office):
    limit = {"type": "capacity", "same": ["kind"], "max": 1, "waitlist": True}
    office = open_office(from_document(LEAVE | {"stages": [], "limits": [limit]}))
    submit(office, "first", "second")
    assert listed(office, stage="候补") == ["second"]
    assert ["do-admit" in office.ann.get(office.page(user)).text for user in ("first", "second")] == [False, True]
    assert office.press(office.ann, "second", "admit").status_code == 204
    assert (listed(office, stage="候补"), len(told("second"))) == ([], 1)


def test_the_reason_for_closing_reaches_the_user(office):
    office.say("u", "请假", "转人工")
    office.press(office.ann, "u", "fail", reason="年假已用完")
    assert "年假已用完" in told("u")[-1]
