import datetime as dt
import io

import openpyxl
import pytest
import time_machine
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from desk import board
from slots.platform.access import Role
from tests.botadmin.pages import logged_in


def users(response):
    return [row["record"].conversation.user for row in response.context["rows"]]


def test_the_board_searches_filters_and_pages(office, monkeypatch):
    with time_machine.travel(timezone.now() - dt.timedelta(days=10)):
        office.say("old", "学生，普卡")
    office.say("Amy", "在职，白金卡")
    office.say("rich", "退休，白金卡，额度50万")

    def found(**query):
        return users(office.ann.get(office.url, {"show": "all"} | query))

    assert found() == found(state="nonsense", days="x", page="x") == ["rich", "Amy", "old"]
    assert found(q="白金 在職") == found(q="ＡＭＹ") == found(q=office.record("Amy").number.lower()) == ["Amy"]
    assert found(q="%") == []
    assert found(state="handoff") == ["rich"]
    assert found(days="7", state="collecting") == ["Amy"]
    office.say("old", "是首卡")
    assert found(order="changed") == ["old", "rich", "Amy"]
    monkeypatch.setattr(board, "PAGE", 2)
    assert (found(), found(page=2)) == (["rich", "Amy"], ["old"])


def test_search_finds_values_as_people_write_them_and_reasons(office):
    office.say("first", "学生，金卡，首卡，额度5万")
    office.say("rich", "退休，白金卡，不是首卡，额度50万")
    for words in ("是", "5万", "50,000", "学生，金卡", "学生、5万", "学生,金卡"):
        assert users(office.ann.get(office.url, {"q": words})) == ["first"], words
    assert users(office.ann.get(office.url, {"q": "大额"})) == ["rich"]


def test_users_text_stays_text(office):
    office.say("<b>x</b>", "办卡", "<img src=x>", "转人工")
    for url in (office.url, office.page("<b>x</b>"), f"{office.url}misses/"):
        html = office.author.get(url).text
        assert "&lt;" in html
        assert "<b>x" not in html
        assert "<img src=x" not in html


def test_the_inbox_has_the_longest_wait_first_and_its_count_is_on_other_pages(office):
    office.say("late", "办卡")
    office.say("early", "转人工")
    office.say("late", "转人工")
    office.press(office.ann, "late", "claim")

    def listed(show):
        return [record.conversation.user for record, *_ in office.ann.get("/desk/", {"show": show}).context["rows"]]

    assert (listed(""), listed("free"), listed("mine")) == (["early", "late"], ["early"], ["late"])
    for url in ("/", "/admin/", "/desk/health/", office.url):
        assert 'for a person">2</span>' in office.author.get(url).text
    assert office.ann.get("/desk/count/").json() == {"waiting": 2}


def test_those_without_a_desk_get_no_link_and_no_page(office):
    student = logged_in(Role.MEMBER)
    assert "/desk/" not in student.get("/").text + Client().get("/").text
    assert student.get("/desk/").status_code == 403
    assert "no forms yet" in logged_in(Role.STAFF).get("/desk/").text
    assert Client().get(office.url, headers={"HX-Request": "true"}).status_code == 403


@pytest.mark.parametrize("url", ["/desk/", "/desk/forms/credit-card/"])
def test_more_tickets_cost_no_more_queries(office, url):
    counts = []
    for names in ("a", "bcdefg"):
        for name in names:
            office.say(name, "学生，额度50万")
            office.press(office.ann, name, "claim")
        with CaptureQueriesContext(connection) as queries:
            assert office.ann.get(url).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_poll_is_empty_until_something_changes(office, monkeypatch):
    monkeypatch.setattr("desk.views.pages.FRESH_SECONDS", 10**12)
    office.say("u", "转人工")
    for url in ("/desk/", office.url, office.page("u")):
        seen = {"X-Seen": office.ann.get(url).context["stamp"]}
        assert office.ann.get(url, headers=seen).status_code == 204
        office.type(office.bo, "u", "limit", str(2000 + len(url)))
        assert office.ann.get(url, headers=seen).status_code == 200


def test_the_download_is_a_workbook_of_the_tickets(office):
    office.say("u", "学生，额度2万")
    response = office.ann.get(f"{office.url}download/")
    headings, row = openpyxl.load_workbook(io.BytesIO(response.content)).worksheets[0].values
    assert dict(zip(headings, row, strict=True))["期望额度"] == 20000
    assert "attachment" in response["Content-Disposition"]


def test_the_charts_count_what_happened(office):
    with time_machine.travel(timezone.now() - dt.timedelta(days=2)):
        office.say("done", "办卡", "搬砖的", "学生", "金卡", "是", "2万", "确认")
        office.say("quick", "学生，金卡，首卡，额度2万", "确认")
        office.say("gone", "办卡", "学生")
        office.say("unsure", "学生，金卡，首卡，额度2万")
    with time_machine.travel(timezone.now() - dt.timedelta(days=40)):
        office.say("long ago", "办卡")
    office.say("typing", "办卡")
    office.say("cancelled", "学生，金卡", "取消这个工单")
    office.say("back", "转人工")
    office.press(office.ann, "back", "hand-back")
    office.say("waiting", "转人工")
    figures = office.ann.get(f"{office.url}charts/").context["figures"]

    def counted(bars):
        return {bar.label: bar.count for bar in bars if bar.count}

    assert (figures.whole.total, figures.whole.completion, figures.whole.handoff) == (8, 25, 25)
    assert [(span.total, span.completion) for span in figures.spans if span.total] == [(4, 50), (4, 0)]
    assert (figures.mean_questions, counted(figures.questions)) == (2.5, {"0": 1, "5": 1})
    assert counted(figures.left_at) == {"卡种": 1, "是否首卡": 1, "The read-back": 1}
    assert counted(figures.repeated) == {"身份": 1}
    assert office.ann.get(f"{office.url}charts/?days=90").context["figures"].whole.total == 9
