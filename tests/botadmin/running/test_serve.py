"""The real `serve`, with its embedded worker."""

import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from botadmin import crowding, pulse, stopping
from tests.fakes.model_server import ModelServer
from tests.fakes.receiver import Receiver
from tests.server import Server, eventually, free_port
from tests.support import ROOT

UNSURE = "窗外的云彩慢慢飘过了山头"  # the offline reader asks the model about it


@pytest.fixture(scope="module")
def model():
    with ModelServer() as running:
        yield running


@pytest.fixture(scope="module")
def server(tmp_path_factory, model):
    env = {"OPENAI_BASE_URL": model.url, "OPENAI_MODEL": "m", "SLOTSHEET_WORKER_THREADS": "2"}
    with Server(tmp_path_factory.mktemp("serve"), **env) as running:
        yield running


def test_what_cannot_run_says_why(server):
    assert "is in use" in server.refusal("serve", "--port", str(server.port))
    assert "already serving" in server.refusal("serve", "--port", str(free_port()))
    assert "CELERY_BROKER_URL" in server.refusal("worker")
    assert server.say("credit-card", "still-served", "我要办卡")["reply"]


def test_idle_connections_lock_nobody_out(server):
    with ExitStack() as held:
        for _ in range(crowding.MOST_CONNECTIONS + 100):
            connection = held.enter_context(closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)))
            connection.request("GET", "/static/icon.svg")
            assert connection.getresponse().read()


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_that_is_too_large_gets_an_answer(server, chunked):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        parts = [b"x" * 2**20] * 30
        connection.request("POST", "/api/v1/messages", iter(parts) if chunked else b"".join(parts))
        answer = connection.getresponse()
        assert (answer.status, json.load(answer)) == (413, {"error": "The body is over 20 MiB."})


def test_closing_the_console_of_windows_stops_and_ctrl_c_is_left_to_python(monkeypatch):
    monkeypatch.setattr(stopping, "LAST_WAIT", 0)
    stop = threading.Event()
    assert (stopping.on_console_event(stop, 0), stop.is_set()) == (False, False)
    assert (stopping.on_console_event(stop, stopping.CONSOLE_CLOSED), stop.is_set()) == (True, True)


def test_slow_receivers_hold_up_no_turn_and_a_crash_loses_no_call(server, tmp_path):
    with Receiver() as receiver:
        form = json.loads((ROOT / "slots/examples/credit-card.json").read_bytes())
        form |= {"slug": "hooked", "action": {"type": "webhook", "url": receiver.url}}
        (tmp_path / "hooked.json").write_text(json.dumps(form))
        server.run("import_form", str(tmp_path / "hooked.json"))
        receiver.open.clear()
        users = ["a", "b", "c"]  # more than the worker has threads
        for user in users:
            server.say("hooked", user, "我要办卡，学生，普卡，首卡，额度5000")
            assert server.say("hooked", user, "确认")["ticket"]["state"] == "executing"
        eventually(lambda: len(set(receiver.ids)) == 3)
        assert server.say("hooked", "d", "我要办卡")["reply"]
        server.process.kill()
        server.process.wait()
        receiver.open.set()
        server.start()
        eventually(lambda: [server.ticket("hooked", user)["state"] for user in users] == ["done"] * 3)
        assert len(set(receiver.ids)) == 3


def test_sigterm_answers_the_turn_in_hand_and_writes_the_table(server, model):
    server.say("class-dinner", "last", "帮我组织聚餐")
    model.delay, asked = 1.5, len(model.requests)
    with ThreadPoolExecutor(2) as pool:
        slow = pool.submit(server.say, "class-dinner", "last", UNSURE)
        eventually(lambda: len(model.requests) > asked)
        server.say("class-dinner", "other", "帮我组织聚餐，12个人")
        server.process.terminate()
        assert slow.result()["reply"]
    assert server.process.wait(60) == 0
    assert {row["用户"]: row["人数"] for row in server.rows("class-dinner")} == {"last": None, "other": 12}
    assert "ERROR" not in server.log.read_text("utf-8")
    server.start()


def test_healthz_fails_when_no_task_has_finished_lately(client, db, monkeypatch):
    monkeypatch.setattr(pulse, "_finished", -pulse.SILENCE)
    assert client.get("/healthz").status_code == 503
    pulse.beat()
    assert client.get("/healthz").status_code == 200
    monkeypatch.setattr(pulse, "_finished", pulse._finished - pulse.SILENCE)
    assert "worker" in client.get("/healthz").json()["error"]
