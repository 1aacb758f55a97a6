import datetime as dt
import re
import subprocess
import sys

import pytest
from django.utils import timezone

from conversations.channels.connections import holding, standing
from conversations.channels.connections.models import Connection
from desk import health
from slots.platform.models import Secret
from tests.conversations.channels.bots import say, state_of
from tests.fakes.feishu.messages import FakeFeishuBot
from tests.server import eventually
from tests.support import ROOT

ADD = "/admin/chat-apps/add/wecom-bot/"


@pytest.fixture
def worker(monkeypatch):
    """Stands in for the timer that takes up connections, while the page waits."""
    test = standing.test
    monkeypatch.setattr(standing, "test", lambda connection: holding.take_up() or test(connection))


@pytest.mark.parametrize(
    ("wrong", "words"), [({"secret": "mistyped"}, "refused the keys"), ({"account": "aibOther"}, "knows no bot")]
)
def test_a_wrong_key_is_named_and_mending_it_connects_at_once(bot, forms, admin_client, worker, wrong, words):
    page = admin_client.post(ADD, bot.keys | wrong | {"serves": "listed"}, follow=True)
    assert words in page.text and words in admin_client.get("/desk/health/").text
    assert "重新复制" in admin_client.get("/desk/health/", headers={"Accept-Language": "zh-hans"}).text
    ids = [form.pk for form in forms]
    before = health.count(ids)
    Connection.objects.update(since=timezone.now() - dt.timedelta(minutes=2))
    assert health.count(ids) == before + 1

    padded = {name: f" {key}\n" for name, key in bot.keys.items()}
    page = admin_client.post(page.request["PATH_INFO"], padded | {"serves": "listed"}, follow=True)
    assert "Send the bot a message" in page.text and health.count(ids) == before
    assert bot.keys["secret"] not in page.text + str(list(Secret.objects.values()))


@pytest.fixture
def first_save(forms, settings, admin_client, worker):
    """A Feishu app that is not published yet, and the page after its keys are saved."""
    with FakeFeishuBot() as feishu:
        settings.SLOTSHEET_FEISHU_API, feishu.has_bot = feishu.url, False
        entries = feishu.keys | {"edition": "feishu", "serves": "listed"}
        try:
            yield feishu, admin_client.post("/admin/chat-apps/add/feishu/", entries, follow=True)
        finally:
            holding.release()


def test_feishus_first_save_names_the_next_step_and_is_neither_a_failure_nor_a_success(first_save, admin_client):
    feishu, saved = first_save
    assert [each.level_tag for each in saved.context["messages"]] == ["success", "warning"]
    assert "Next, follow the steps" in saved.text
    for page in (saved, admin_client.get("/admin/chat-apps/"), admin_client.get("/desk/health/")):
        [card] = [part for part in re.split("</?(?:section|li class)", page.text) if "set-up is not finished" in part]
        assert re.findall("notice error|notice good|state failed|state done", card) == []
        assert re.findall("test failed|Send the bot a message", page.text) == []

    feishu.has_bot = True
    page = admin_client.post(saved.request["PATH_INFO"], {"action": "test"}, follow=True)
    assert "Send the bot a message" in page.text and "not finished" not in page.text


def test_a_first_message_ends_the_set_up_and_a_bot_that_goes_after_it_is_a_failure(first_save, admin_client):
    feishu, saved = first_save
    feishu.has_bot = True
    say(feishu, "li", "报修")
    assert state_of(Connection.objects.get()).state == "open"

    feishu.has_bot = False
    page = admin_client.post(saved.request["PATH_INFO"], {"action": "test"}, follow=True)
    assert "The test failed. The app has no published bot" in page.text


def test_testing_and_choosing_forms_leave_the_connection_open(bot, connection, forms, admin_client):
    say(bot, "li", "你好")
    address = f"/admin/chat-apps/{connection.pk}/"
    assert "Send the bot a message" in admin_client.post(address, {"action": "test"}, follow=True).text
    admin_client.post(address, {"serves": "chosen", "forms": [forms[1].pk]})
    assert "301" in say(bot, "li", "报修")
    assert (bot.sockets.opened, list(connection.forms.all())) == (1, [forms[1]])


def test_health_shows_an_administrator_a_connection_that_serves_no_form(bot, connection, admin_client):
    Connection.objects.update(serves="chosen")
    assert f"/admin/chat-apps/{connection.pk}/" in admin_client.get("/desk/health/").text


def test_swapped_keys_are_not_stored(bot, admin_client):
    swapped = {"account": bot.keys["secret"], "secret": bot.keys["account"], "serves": "listed"}
    assert "wrong way round" in admin_client.post(ADD, swapped).text
    assert not Connection.objects.exists()


def test_switching_on_waits_for_the_connection(bot, forms, admin_client, worker):
    connection = Connection.objects.create(kind=bot.kind, enabled=False, **bot.keys)
    page = admin_client.post(f"/admin/chat-apps/{connection.pk}/", {"action": "on"}, follow=True)
    assert "Send the bot a message" in page.text and "请假申请" in page.text


def test_one_bot_cannot_be_connected_twice(bot, connection, admin_client):
    assert "connected already" in admin_client.post(ADD, bot.keys | {"serves": "listed"}).text


@pytest.mark.parametrize(("action", "secrets"), [("off", 1), ("remove", 0)])
def test_switching_off_or_disconnecting_hangs_up(bot, connection, admin_client, action, secrets):
    admin_client.post(f"/admin/chat-apps/{connection.pk}/", {"action": action})
    eventually(lambda: not bot.connected)
    assert Secret.objects.count() == secrets


def test_an_unreachable_service_and_a_missing_worker_say_what_to_do(bot, admin_client, settings, monkeypatch):
    monkeypatch.setattr(standing, "TEST_WAIT", 0)
    assert "worker is running" in admin_client.post(ADD, bot.keys | {"serves": "listed"}, follow=True).text
    settings.SLOTSHEET_WECOM_BOT_URL = "nowhere:"
    holding.take_up()
    eventually(lambda: "firewall" in state_of(Connection.objects.get()).cause)


def test_starting_loads_no_socket_library():
    code = (
        "import sys, django; django.setup(); import botadmin.urls, botadmin.worker; print('websockets' in sys.modules)"
    )
    started = [sys.executable, "-c", f"import os; os.environ['DJANGO_SETTINGS_MODULE'] = 'tests.settings'; {code}"]
    assert subprocess.run(started, cwd=ROOT, capture_output=True, text=True, check=True).stdout == "False\n"


def test_the_test_button_tries_a_secret_that_was_just_pasted(bot, forms, admin_client, worker):
    page = admin_client.post(ADD, bot.keys | {"secret": "mistyped", "serves": "listed"}, follow=True)
    page = admin_client.post(page.request["PATH_INFO"], bot.keys | {"serves": "listed", "action": "test"}, follow=True)
    assert "Send the bot a message" in page.text
