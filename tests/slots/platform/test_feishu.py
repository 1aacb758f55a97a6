import datetime as dt

import pytest

from slots.platform import feishu
from slots.platform.feishu import App, FeishuError
from tests.fakes.feishu.server import APP_ID, APP_SECRET, BAD_GATEWAY, LOSE_ANSWER, FakeFeishu, Refusal

APP = App(APP_ID, APP_SECRET)


@pytest.fixture
def fake(db, settings):
    with FakeFeishu() as running:
        settings.SLOTSHEET_FEISHU_API = running.url
        running.route("POST", "/open-apis/im/v1/echo", lambda request: request.body | request.query)
        running.route("GET", "/open-apis/drive/v1/file", lambda request: b"\x89PNG" * 10)
        yield running


def echo(app=APP):
    return feishu.call(app, "POST", "im/v1/echo", {"text": "你好"}, query={"to": "a&b"})


def test_one_token_serves_until_it_runs_out_or_is_dropped(fake, time_machine):
    time_machine.move_to(dt.datetime.now(dt.UTC))
    assert [echo(), echo(), len(fake.tokens)] == [{"text": "你好", "to": "a&b"}] * 2 + [1]
    time_machine.shift(7000)
    assert (echo()["text"], len(fake.tokens)) == ("你好", 2)
    fake.tokens.clear()
    assert (echo()["text"], len(fake.calls)) == ("你好", 4)


@pytest.mark.parametrize("app", [App("cli_other", APP_SECRET), App(APP_ID, "wrong")])
def test_wrong_keys_are_named_and_use_no_call(fake, app):
    with pytest.raises(FeishuError) as raised:
        echo(app)
    assert (raised.value.code in feishu.BAD_KEYS, feishu.calls_this_month()) == (True, {})
    assert app.secret not in repr(app)


@pytest.mark.parametrize(
    ("fault", "code", "passing"),
    [
        (Refusal(1254045, "FieldNameNotFound", 200), 1254045, False),
        (Refusal(feishu.TOO_FAST, status=400), feishu.TOO_FAST, True),
        (Refusal(feishu.QUOTA_SPENT, status=429), feishu.QUOTA_SPENT, False),
        (BAD_GATEWAY, feishu.NO_ANSWER, True),
        (LOSE_ANSWER, feishu.NO_ANSWER, True),
    ],
)
def test_an_answer_is_judged_by_its_code(fake, fault, code, passing):
    fake.faults["echo"].append(fault)
    with pytest.raises(FeishuError) as raised:
        echo()
    assert (raised.value.code, raised.value.passing) == (code, passing)


def test_a_download_is_bytes_and_an_error_is_not_taken_for_a_file(fake):
    assert feishu.download(APP, "drive/v1/file", most_bytes=100) == b"\x89PNG" * 10
    fake.faults["file"].append(Refusal(234003, "File not in msg.", 200))
    with pytest.raises(FeishuError):
        feishu.download(APP, "drive/v1/file", most_bytes=100)


def test_calls_are_counted_by_month_and_api(fake, time_machine):
    time_machine.move_to(dt.datetime(2031, 5, 20, tzinfo=dt.UTC))
    echo(), echo(), feishu.download(APP, "drive/v1/file", most_bytes=100)
    assert feishu.calls_this_month() == {"im": 2, "drive": 1}
    time_machine.shift(dt.timedelta(days=15))
    assert feishu.calls_this_month() == {}


def test_lark_has_servers_of_its_own(settings):
    settings.SLOTSHEET_FEISHU_API = ""
    assert (APP.address, App(APP_ID, APP_SECRET, lark=True).address) == (feishu.FEISHU, feishu.LARK)
