"""The official SDK runs against the fake Bitable, so that the fake does not only repeat our own reading of Feishu."""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fakes.feishu.bitable import NODE, FakeBitable
from tests.fakes.feishu.server import APP_ID, APP_SECRET, FakeFeishu


@pytest.mark.skipif(not importlib.util.find_spec("lark_oapi"), reason="lark_oapi is not installed")
def test_the_official_sdk_takes_the_fake_for_a_bitable():
    with FakeFeishu() as feishu:
        base, events = FakeBitable(feishu), []
        feishu.listeners.append(events.append)
        base.subscribed = True
        base.edit("tblFirst", "recTyped", {"Text": "typed"})
        command = [sys.executable, Path(__file__).with_name("official_sdk.py"), feishu.url, APP_ID, APP_SECRET, NODE]
        direct = os.environ | {"NO_PROXY": "*", "no_proxy": "*"}
        done = subprocess.run(command, input=json.dumps(events[0]), env=direct, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    def row(number, stage):
        return {"No": [{"text": number, "type": "text"}], "Day": 1935763200000, "Stage": stage}

    assert json.loads(done.stdout.splitlines()[-1]) == {
        "app": ["Office", "Asia/Shanghai", False],
        "tables": ["Table 1", "Made"],
        "refusals": [[200, 1254045], [200, 1254064]],
        "pages": [[True, 2, row("T0", "Approved")], [False, 2, row("T1", "Waiting")]],
        "found": [2, True, []],
        "fields": [["No", 1, True], ["Day", 5, False], ["Stage", 3, False]],
        "options": ["Waiting", "Approved"],
        "event": [True, "tblFirst", "recTyped"],
    }
