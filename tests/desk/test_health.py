import datetime as dt
from dataclasses import replace

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from conversations import tickets
from conversations.engine import Actor, commands
from conversations.models import Delivery, Turn
from conversations.outgoing import outbox
from conversations.tables import sync
from conversations.tables.models import Notice
from conversations.turns.assist.models import DailyUsage
from slots import catalog
from slots.platform import disk
from slots.platform.access import Role
from slots.spec import Action
from tests.botadmin.pages import logged_in
from tests.support import example
from understanding.model import Cause

HEALTH, MEND = "/desk/health/", "/desk/health/mend/"


def test_a_cell_that_was_not_adopted_is_told_until_dismissed(office, open_office, home):
    office.say("u", "学生，金卡")
    sync.flush()
    assert "Up to date" in office.ann.get(HEALTH).text
    book = openpyxl.load_workbook(home / "tables" / "credit-card.xlsx")
    sheet = book.worksheets[0]
    sheet.cell(2, [cell.value for cell in sheet[1]].index("卡种") + 1, "黑卡")
    book.save(home / "tables" / "credit-card.xlsx")
    office.say("u", "谢谢")
    for url in (HEALTH, office.url, office.page("u")):
        page = office.ann.get(url).text
        assert "“黑卡” was not adopted" in page
        assert 'need attention">1<' in page
    problem = sync.health(office.id).problems[0].id
    assert open_office(example("spare-key")).ann.post(MEND, {"problem": problem}).status_code == 404
    assert "黑卡" not in office.ann.post(MEND, {"problem": problem}, follow=True).text


def test_a_broken_workbook_shows_how_far_behind_it_is_and_why(office, home):
    office.say("u", "学生")
    sync.flush()
    (home / "tables" / "credit-card.xlsx").write_bytes(b"half saved")
    office.say("u", "金卡")
    sync.flush()
    for url in (HEALTH, office.url, office.page("u")):
        page = office.ann.get(url).text
        assert "Rows not written yet: 1" in page
        assert "cannot be read" in page
        assert 'need attention">1<' in page
        assert str(home) not in page


@pytest.mark.parametrize(("button", "limit"), [("problem", "60000"), ("doubt", "40000")])
def test_a_doubtful_edit_is_settled_on_the_ticket_either_way(office, button, limit):
    office.say("u", "办卡，额度6万")
    doubt = Notice.objects.create(ticket=office.record("u"), kind="doubt", key="limit", text="40000", detail="60000")
    page = office.ann.get(office.page("u")).text
    assert "Keep “60000”" in page
    assert "Use “40000”" in page
    office.ann.post(MEND, {button: doubt.pk})
    assert office.record("u").ticket.stored["limit"] == limit
    assert "Use “40000”" not in office.ann.get(office.page("u")).text


def test_more_forms_cost_health_and_the_shared_chat_no_more_queries(office):
    admin, counts = logged_in(Role.ADMINISTRATOR), []
    for slugs in ("a", "bcdefg"):
        for slug in slugs:
            catalog.save_form(replace(example("spare-key"), slug=slug))
        with CaptureQueriesContext(connection) as queries:
            assert admin.get(HEALTH).status_code == admin.get("/chat/?form=credit-card").status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite can be told that its disk is full.")
def test_a_full_disk_is_told_on_the_chat_page_and_the_desk(office, client, monkeypatch):
    monkeypatch.setattr(disk, "_refused", disk._refused)  # so that later tests do not remember it
    office.say("u", "转人工")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")  # no page beyond those that it has
        try:
            sent = client.post("/chat/credit-card/", {"text": "办卡" * 2000})
            replied = office.press(office.ann, "u", "reply", text="您好" * 2000)
        finally:
            cursor.execute("PRAGMA max_page_count = 1000000000")
    assert (sent.status_code, "无法保存" in sent.text, "办卡" * 2000 in sent.text) == (503, True, True)
    assert (replied.status_code, "disk is full" in replied.text) == (503, True)
    for url in (HEALTH, office.url):
        page = office.ann.get(url).text
        assert ("disk is full" in page, 'need attention">1<' in page, "Nothing has failed" in page) == (
            True,
            True,
            False,
        )


def test_waiting_and_set_aside_messages_are_told(office):
    first, second = office.say("u", "办卡"), office.say("u", "学生")
    Turn.objects.filter(pk=first.pk).update(status="set_aside")
    Turn.objects.filter(pk=second.pk).update(status="pending", received_at=timezone.now() - dt.timedelta(minutes=5))
    page = office.ann.get(HEALTH).text
    assert "the oldest for 5 min" in page
    assert "<q>办卡</q>" in page
    assert "<q>办卡</q>" not in office.ann.post(MEND, {"turn": first.pk}, follow=True).text


def test_a_failed_action_is_listed_until_it_is_retried(open_office, monkeypatch):
    monkeypatch.setattr(outbox.deliver, "delay", lambda *ids: None)
    office = open_office(replace(example("credit-card"), action=Action("webhook", "http://127.0.0.1/")))
    office.say("u", "学生，金卡，首卡，额度2万", "确认")
    tickets.apply(office.record("u").pk, [commands.ActionFailed("HTTP 410")], tickets.Origin(Actor.SYSTEM, "action"))
    page = office.ann.get(HEALTH).text
    assert "HTTP 410" in page
    assert f"{office.page('u')}retry/" in page
    office.press(office.ann, "u", "retry")
    assert office.record("u").state == "executing"
    assert "Nothing has failed" in office.ann.get(HEALTH).text


def test_an_edit_after_the_action_got_the_values_is_shown_beside_what_it_got(open_office, monkeypatch):
    monkeypatch.setattr(outbox.deliver, "delay", lambda *ids: None)
    office = open_office(replace(example("credit-card"), action=Action("webhook", "http://127.0.0.1/")))
    office.say("u", "学生，金卡，首卡，额度2万", "确认")
    assert "Changed after" not in office.ann.get(office.url).text
    assert "will not get a change" in office.ann.get(f"{office.page('u')}cell/?field=limit").text
    office.type(office.ann, "u", "limit", "3万")
    assert "Changed after" in office.ann.get(office.url).text
    assert "期望额度 <strong>20000" in office.ann.get(office.page("u")).text


def test_an_undelivered_message_is_sent_by_the_retry_button(office, monkeypatch):
    monkeypatch.setattr(outbox, "_kinds", {})
    answers = [None, outbox.GiveUp("Wrong secret")]

    @outbox.sender("letter")
    def send(delivery):
        if error := answers.pop():
            raise error

    delivery = outbox.enqueue("letter", "1", office.say("u", "办卡").conversation, {})
    assert "Wrong secret" in office.ann.get(HEALTH).text
    office.ann.post(MEND, {"delivery": delivery.pk})
    assert Delivery.objects.get().status == "sent"


def test_a_ticket_shows_its_undelivered_reply_until_it_is_sent(office, monkeypatch):
    monkeypatch.setattr(outbox, "_kinds", {})
    answers = [None, outbox.GiveUp("The user left")]

    @outbox.sender("letter")
    def send(delivery):
        if error := answers.pop():
            raise error

    turn, _other = office.say("u", "办卡"), office.say("other", "办卡")
    seen = {"X-Seen": office.ann.get(office.page("u")).context["stamp"]}
    delivery = outbox.enqueue("letter", "1", turn.conversation, {}, turn.ticket)
    assert "A message could not be sent. The user left" in office.ann.get(office.page("u"), headers=seen).text
    assert "The user left" not in office.ann.get(office.page("other")).text
    assert office.press(office.ann, "other", "resend", delivery=delivery.pk).status_code == 404
    office.press(office.ann, "u", "resend", delivery=delivery.pk)
    assert Delivery.objects.get().status == "sent"
    assert "The user left" not in office.ann.get(office.page("u")).text


def test_the_models_use_is_summed_over_my_forms_and_30_days(office, open_office):
    def used(form_id, days_ago, **counts):
        DailyUsage.objects.create(form_id=form_id, day=timezone.localdate() - dt.timedelta(days_ago), **counts)

    used(open_office(example("spare-key")).id, 0, calls=500, last_failure=Cause.TIMEOUT.value)
    used(office.id, 30, calls=70)
    assert "The language model" not in office.ann.get(HEALTH).text
    used(office.id, 29, calls=3, prompt_tokens=100, completion_tokens=20)
    used(office.id, 1, calls=4, prompt_tokens=200, fallbacks=2, last_failure=Cause.BAD_KEY.value)
    page = office.ann.get(HEALTH).text
    for figure in ("Times asked</dt><dd>7<", "Tokens used</dt><dd>320<", "without it</dt><dd>2<"):
        assert figure in page
    assert "did not accept the API key" in page
