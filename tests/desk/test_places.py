"""The calendar, places against capacity, and limits that staff exceed."""

import pytest
import time_machine

from conversations import tickets
from conversations.engine import Actor
from conversations.engine.commands import SetStage
from conversations.limits import booking
from tests.conversations.limits.forms import COURT, QUEUE, form
from tests.support import NOW
from understanding.changes import Set

STAFF = tickets.Origin(Actor.STAFF, "desk", "ann")


@pytest.fixture(autouse=True)
def in_march():
    with time_machine.travel(NOW):
        yield


@pytest.fixture
def courts(open_office):
    office = open_office(form(COURT))
    for user, start, end in (("li", "14:00", "16:00"), ("wu", "16:00", "17:30")):
        office.say(user, "订球场", "3月9日", start, end, "东场", "确认")
    return office


@pytest.mark.parametrize("span", ["day", "week"])
def test_the_calendar_shows_tickets_and_staffs_own_rows_on_their_day(courts, span):
    booking.follow_rows(courts.form, [{"court": "西场", "day": "2026-03-09", "start": "09:00", "end": "10:00"}])
    page = courts.ann.get(f"{courts.url}places/?span={span}&day=2026-03-09").text
    assert all(part in page for part in ("14:00–16:00", "16:00–17:30", "09:00–10:00", courts.page("li")))
    assert "exceeded" not in page
    assert "14:00–16:00" not in courts.ann.get(f"{courts.url}places/?span={span}&day=2026-03-16").text
    assert courts.ann.get(f"{courts.url}places/?span=year&day=9999-12-31").status_code == 200


def test_staff_may_book_twice_and_the_desk_says_so_until_the_day_is_over(courts):
    assert not tickets.apply(courts.record("wu").pk, [Set("start", "15:00")], STAFF).rejected
    assert all("exceeded" in courts.ann.get(url).text for url in (courts.url, courts.page("wu"), courts.page("li")))
    with time_machine.travel(NOW.replace(day=10)):
        assert "exceeded" not in courts.ann.get(courts.url).text


def test_places_are_shown_against_capacity_with_the_waiting_list(open_office):
    office = open_office(form(QUEUE))
    for user in ("li", "wu"):
        office.say(user, "我要报名", "车间", "2人", "确认")
    lines = office.ann.get(f"{office.url}places/").context["capacities"][0]
    assert [(what, each.taken, each.most, each.waiting) for what, each in lines] == [
        ("车间", 2, 3, 2),
        ("展厅", 0, 5, 0),
    ]
    assert "exceeded" not in office.ann.get(office.url).text
    tickets.apply(office.record("wu").pk, [SetStage("已报名")], STAFF)
    assert "exceeded" in office.ann.get(office.url).text
