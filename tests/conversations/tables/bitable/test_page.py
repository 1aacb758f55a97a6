import datetime as dt
from dataclasses import replace

import pytest

from conversations.channels.connections.models import Connection
from conversations.models import TicketRecord
from conversations.tables import sync
from conversations.tables.bitable import budget
from tests.conversations.tables.bitable.support import move_to_bitable
from tests.conversations.tables.support import FORM, Bot
from tests.fakes.feishu.bitable import ADDRESS, BASE, WIKI_ADDRESS
from tests.fakes.feishu.server import APP_ID, BAD_GATEWAY


@pytest.fixture
def press(bot, base, admin_client):
    def post(action, **data):
        return admin_client.post("/admin/table/visit/", {"action": action, **data}, follow=True).text

    return post


@pytest.mark.parametrize("address", [ADDRESS, WIKI_ADDRESS, f"看这个 acme.larksuite.com/base/{BASE}。"])
def test_a_bitable_is_tested_and_then_used(bot, base, press, address):
    number = bot.open("ann", room="Red")
    page = press("test_bitable", bitable=address)
    assert ("can read and write “Office”" in page, "only against a fake" in page) == (True, True)
    assert (bot.health.kind, len(base.tables)) == ("excel", 1)
    page = press("bitable", bitable=address)
    assert ("being written to the new place" in page, "Every row is up to date" in page) == (True, False)
    bot.sync()
    assert "Every row is up to date" in press("")
    [_, table_id] = base.tables
    assert [row["Ticket"] for row in base.rows(table_id).values()] == [number]
    assert sync.location(bot.form).endswith(f"/base/{BASE}?table={table_id}")
    assert list(base.rows("tblFirst").values()) == [{}] * 3
    for again in (address, sync.location(bot.form)):
        assert "already there" in press("bitable", bitable=again)


@pytest.mark.parametrize(
    ("address", "harm", "advice"),
    [
        ("https://acme.feishu.cn/sheets/abcdefghijklmnop", lambda base: None, "paste the whole address"),
        (ADDRESS, lambda base: Connection.objects.all().delete(), "no keys for Feishu"),
        (ADDRESS, lambda base: base.feishu.apps.update({APP_ID: "renewed"}), "App Secret again"),
        (ADDRESS, lambda base: base.feishu.missing_scopes.add("bitable:app"), "lacks a permission"),
        (WIKI_ADDRESS, lambda base: base.feishu.missing_scopes.add("wiki:node:read"), "lacks a permission"),
        (WIKI_ADDRESS, lambda base: vars(base).update(node_type="docx"), "no such Bitable"),
        (ADDRESS.replace("S404", "S505"), lambda base: None, "no such Bitable"),
        (ADDRESS, lambda base: vars(base).update(role=None), "may not edit"),
        (ADDRESS, lambda base: vars(base).update(role="viewer"), "may not edit"),
        (ADDRESS, lambda base: vars(base).update(role="editor", advanced=True), "advanced permissions"),
        (ADDRESS, lambda base: vars(base.feishu).update(quota=0), "plan allows"),
        (ADDRESS, lambda base: base.feishu.faults[BASE].append(BAD_GATEWAY), "not answering"),
    ],
)
def test_each_failure_says_what_to_do_and_moves_nothing(bot, base, press, address, harm, advice):
    harm(base)
    assert advice in press("bitable", bitable=address)
    assert bot.health.kind == "excel"


def test_an_app_that_gets_no_events_may_be_used_and_the_pages_say_so(bot, base, press, admin_client):
    base.role = "editor"
    assert "will not tell Slotsheet of edits" in press("bitable", bitable=ADDRESS)
    bot.sync()
    for page in ("/admin/table/visit/", "/desk/health/"):
        assert "will not tell Slotsheet of edits" in admin_client.get(page).text
    base.role = "manager"
    press("test_bitable", bitable=sync.location(bot.form))
    bot.sync()
    assert "will not tell" not in admin_client.get("/desk/health/").text


def test_one_test_after_mending_serves_every_form_in_the_bitable(bot, base, press, admin_client, time_machine):
    time_machine.move_to(dt.datetime.now(dt.UTC), tick=False)
    base.role, other = "editor", Bot(replace(FORM, slug="other"))
    for each in (bot, other):
        move_to_bitable(each)
        each.sync()
    base.role = None
    for each in (bot, other):
        each.open("ann", room="Red")
        assert "may not edit" in each.health.cause
    base.role = "manager"
    assert "trying again now" in press("test_bitable", bitable=sync.location(bot.form))
    for each in (bot, other):
        each.sync()
        assert (each.health.cause, each.health.behind) == ("", 0)
    assert "will not tell" not in admin_client.get("/desk/health/").text


def test_of_two_feishu_apps_the_one_that_works_is_used(bot, base, press):
    Connection.objects.update(enabled=False)
    Connection.objects.create(kind="feishu", account="cli_other", secret="unknown to Feishu")
    press("bitable", bitable=ADDRESS)
    bot.open("ann", room="Red")
    assert (bot.health.kind, bot.health.cause, bot.health.behind) == ("bitable", "", 0)


def test_the_budget_is_set_and_seen(bot, base, bitable, press, admin_client):
    bot.sync()
    for typed, stored in [("20,000", 20_000), ("5", 20_000), ("lots", 20_000), ("１００", 100)]:
        page = press("budget", calls=typed)
        assert budget.current().calls == stored
    assert f"{len(base.feishu.calls)} of 100 calls used" in page
    budget.set_calls(len(base.feishu.calls))
    assert "The budget is spent" in admin_client.get("/desk/health/").text


@pytest.mark.parametrize("way_out", ["raise the budget", "move anyway"])
def test_a_table_that_cannot_be_read_is_not_left_unawares(bot, base, press, monkeypatch, way_out):
    number = bot.open("ann", room="Red")
    move_to_bitable(bot)
    bot.sync()
    monkeypatch.setattr(sync, "_await_read", lambda form, seconds: bot.sync())  # as the worker would
    budget.set_calls(1)
    table_id = list(base.tables)[-1]
    base.edit(table_id, next(iter(base.rows(table_id))), {"Room": "Blue"})
    page = press("workbook")
    assert ("Nothing was moved" in page, 'name="unread"' in page, bot.health.kind) == (True, True, "bitable")
    if way_out == "raise the budget":
        press("budget", calls="5000")
    press("workbook", **({"unread": "on"} if way_out == "move anyway" else {}))
    room = TicketRecord.objects.get(number=number).ticket.stored["room"]
    assert (bot.health.kind, room) == ("excel", "Red" if way_out == "move anyway" else "Blue")
