"""The API through Django's client. Every answer is also held against the OpenAPI description."""

import json
import re

import jsonschema
import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from conversations import tickets
from conversations.channels.api import tickets as ticket_routes
from conversations.channels.api import tokens
from conversations.channels.api.urls import urlpatterns
from conversations.models import Conversation, TicketRecord, Token, Turn
from conversations.turns import inbox, running
from slots import catalog
from tests.conversations.channels.openapi import DESCRIPTION, validate
from tests.conversations.outgoing.notices.support import leave, submit
from tests.support import example

MESSAGES, TICKET = "/forms/{slug}/messages", "/forms/{slug}/users/{user}/ticket"
CHANGE = "/forms/{slug}/tickets/{number}"
HISTORY = "/forms/{slug}/users/{user}/messages"


class Api:
    def __init__(self, **limits):
        self.secret = tokens.issue(Token(name="tests", **limits))

    def call(self, method, route, body=b"", slug="credit-card", user="ann", query="", number="T-NONE"):
        content = body if isinstance(body, bytes) else json.dumps(body)
        address, headers = (
            f"/api/v1{route.format(slug=slug, user=user, number=number, name=number)}{query}",
            {"Authorization": self.header},
        )
        got = Client().generic(method, address, content, "application/json", headers=headers)
        described = DESCRIPTION["paths"][route][method.lower()]["responses"][str(got.status_code)]
        if got.status_code == 204:
            return 204, got.content
        validate(got.json(), described)
        return got.status_code, got.json()

    @property
    def header(self):
        return f"Bearer {self.secret}"

    def say(self, text, user="ann", slug="credit-card", **more):
        return self.call("POST", MESSAGES, {"user": user, "text": text, **more}, slug)


@pytest.fixture
def api(inline):
    for slug in ("credit-card", "class-dinner"):
        catalog.save_form(example(slug))
    return Api()


def test_the_description_has_exactly_the_routes_and_is_served(api):
    routes = {"/" + re.sub(r"<\w+:(\w+)>", r"{\1}", str(each.pattern)) for each in urlpatterns if each.name}
    assert routes == set(DESCRIPTION["paths"])
    assert api.call("GET", "/openapi.json") == (200, DESCRIPTION)


def test_a_whole_application_and_then_forgetting(api):
    assert api.say("你好")[1]["ticket"] is None
    assert api.call("GET", TICKET)[0] == 404
    states = [api.say(text)[1]["ticket"]["state"] for text in ("我要办卡", "学生，普卡，首卡，5000", "确认")]
    assert states == ["collecting", "confirming", "done"]
    assert api.call("GET", TICKET)[1]["values"]["limit"] == "5000"
    assert len(api.call("GET", "/users/{user}/data")[1]["forms"][0]["messages"]) == 4
    assert api.call("DELETE", "/users/{user}") == (204, b"")
    assert api.call("GET", TICKET)[0] == 404


def test_a_repeat_gets_the_first_answer_and_changes_nothing(api):
    api.say("帮我组织聚餐，10个人", slug="class-dinner")
    first = api.say("再加两个人", slug="class-dinner", message_id="m")
    api.say("再加两个人", slug="class-dinner")
    assert api.say("再加两个人", slug="class-dinner", message_id="m") == first
    assert api.call("GET", TICKET, slug="class-dinner")[1]["values"]["people"] == "14"
    assert api.say("我要办卡", user="bo", message_id="m")[1] != first[1]


def test_a_slow_turn_gives_an_id_that_fetches_its_result(api, monkeypatch):
    monkeypatch.setattr(inbox, "TURN_WAIT", 0)
    with monkeypatch.context() as busy:
        busy.setattr(running, "run_pending", lambda _: None)
        status, body = api.say("我要办卡")
    assert status == 202
    monkeypatch.undo()
    assert api.say("我要办卡", **body)[1]["ticket"]["asking"] == "identity"
    assert Turn.objects.count() == 1


def test_staff_replies_are_fetched_after_the_last_one_seen(api):
    api.say("我要办卡")
    api.say("转人工")
    assert api.say("在吗")[1]["reply"] is None
    first, _ = (tickets.staff_reply(TicketRecord.objects.get(), text, "lin") for text in ("在的", "请讲"))
    assert [each["text"] for each in api.call("GET", HISTORY, query=f"?after={first.pk}")[1]["messages"]] == ["请讲"]
    assert api.call("GET", HISTORY, query="?after=-1")[0] == 400


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "line 1"),
        (b"\xff\xfe\xfd", 400, "UTF-8"),
        (b"[" * 60_000, 400, "not JSON"),
        (b" " * 70_000, 413, "bytes"),
        ([], 400, "object"),
        ({"text": "hi"}, 400, "user"),
        ({"user": 7, "text": "hi"}, 400, "user"),
        ({"user": "a" * 201, "text": "hi"}, 400, "user"),
        ({"user": "a\0", "text": "hi"}, 400, "user"),
        ({"user": "ann", "text": " \0 "}, 400, "empty"),
        ({"user": "ann", "text": "字" * 4001}, 400, "4000"),
        ({"user": "ann", "text": "hi", "message_id": ""}, 400, "message_id"),
        ({"user": "ann", "text": "hi", "sent_at": "Friday"}, 400, "sent_at"),
        ({"user": "ann", "text": "hi", "sent_at": "9999-12-31T23:59:59-12:00"}, 400, "sent_at"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_names_its_cause_and_stores_nothing(api, body, status, cause):
    got = api.call("POST", MESSAGES, body)
    assert got[0] == status
    assert cause in got[1]["error"]
    assert not Conversation.objects.exists()


def test_odd_text_and_ids_stay_text(api):
    user = "a/b %s '--"
    assert api.say("我要办卡\0\ud800 =1+1 <b>", user=user)[0] == 200
    assert Turn.objects.get().text == "我要办卡 =1+1 <b>"
    assert api.call("GET", TICKET, user="a/b%20%25s%20'--")[0] == 200


def test_a_token_reaches_only_its_form_and_only_until_revoked(api):
    limited = Api(form_id=catalog.by_slug("class-dinner").id)
    assert [limited.say("你好", slug=slug)[0] for slug in ("class-dinner", "credit-card", "none")] == [200, 404, 404]
    Token.objects.update(revoked_at=timezone.now())
    assert limited.say("你好", slug="class-dinner")[0] == 401
    api.secret = ""
    for route, methods in DESCRIPTION["paths"].items():
        assert {api.call(method.upper(), route)[0] for method in methods} == {401}


def test_a_wrong_method_or_address_is_answered_in_json(api, client):
    wrong = client.get("/api/v1/forms/credit-card/messages", headers={"Authorization": api.header})
    assert (wrong.status_code, wrong["Allow"]) == (405, "POST")
    assert "no such address" in client.post("/api/v1/nothing").json()["error"]


def test_a_full_disk_refuses_a_message_and_its_repeat_is_taken_once(api, client):
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count=1")  # which SQLite raises to the present size
        try:
            assert api.say("我要办卡" + "。" * 3900, message_id="m")[0] == 503
            assert "disk is full" in client.get("/healthz").json()["error"]
        finally:
            cursor.execute("PRAGMA max_page_count=1000000")
    assert api.say("我要办卡", message_id="m")[0] == 200
    assert Turn.objects.count() == 1


@pytest.mark.parametrize(
    "given",
    [
        *({"user": user} for user in ("张 三", "a/b", " ann", "ann ", "a\tb", "a" * 201)),
        *({"sent_at": at} for at in ("2026-03-04T10:00:00Z", "2026-03-04 10:00", "1970-01-01T00:00:00Z", "soon", None)),
    ],
)
def test_the_description_allows_what_the_server_takes(api, given):
    body = {"user": "ann", "text": "你好"} | given
    described = jsonschema.Draft202012Validator(DESCRIPTION["components"]["schemas"]["Message"])
    assert described.is_valid(body) == (api.call("POST", MESSAGES, body)[0] == 200)


def test_a_users_tickets_come_newest_first_in_pages(api, monkeypatch):
    monkeypatch.setattr(ticket_routes, "PAGE", 2)
    leave()
    numbers, others = [submit().number for _ in range(3)], submit("bo").number
    first = api.call("GET", TICKET + "s", slug="leave")[1]
    second = api.call("GET", TICKET + "s", slug="leave", query=f"?before={first['next']}")[1]
    assert ([each["id"] for each in first["tickets"] + second["tickets"]], second["next"]) == (numbers[::-1], None)
    assert api.call("GET", TICKET + "s", slug="leave", query=f"?before={others}")[0] == 400
    assert api.call("GET", TICKET + "s") == (200, {"tickets": [], "next": None})


def test_a_staff_token_changes_all_or_nothing(api):
    leave()
    staff, where = Api(staff=True), {"slug": "leave", "number": submit().number}
    change = {"stage": "已驳回", "values": {"opinion": "月底盘点", "until": "2031年4月7日"}}
    assert api.call("PATCH", CHANGE, change, **where)[0] == 403
    assert staff.call("PATCH", CHANGE, change, **where | {"slug": "credit-card"})[0] == 404
    for wrong in (
        {"stage": "已阅"},
        {"stage": 1},
        {"values": {"until": "?"}},
        {"values": {"x": "1"}},
        {"state": "done"},
    ):
        assert staff.call("PATCH", CHANGE, change | wrong, **where)[0] == 400
    assert (TicketRecord.objects.get().stage, Turn.objects.filter(speaker="bot").count()) == ("待审批", 0)
    for _ in range(2):
        ticket = staff.call("PATCH", CHANGE, change, **where)[1]
    assert (ticket["stage"], ticket["values"]["until"]) == ("已驳回", "2031-04-07")
    assert ["未获批准：月底盘点" in each["text"] for each in api.call("GET", HISTORY, slug="leave")[1]["messages"]] == [
        True
    ]


def test_one_address_serves_every_form(api):
    def say(text, through=api):
        return through.call("POST", "/messages", {"user": "ann", "text": text})[1]

    unsure = say("嗯")
    assert (unsure["form"], Turn.objects.count()) == (None, 0)
    title = catalog.by_slug("class-dinner").spec.title
    assert title in unsure["reply"] and say(title)["form"] == "class-dinner"
    assert [say(text)["form"] for text in ("我要办卡", "学生")] == ["credit-card"] * 2
    assert say("我要办卡", Api(form_id=catalog.by_slug("class-dinner").id))["form"] == "class-dinner"
