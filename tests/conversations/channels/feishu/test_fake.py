"""The official SDK runs against the fake, so that the fake does not only repeat our own reading of Feishu."""

from pathlib import Path

from tests.conversations.channels.sdks import running
from tests.fakes.feishu.messages import BOT, FakeFeishuBot, Shown
from tests.fakes.feishu.server import APP_ID, APP_SECRET
from tests.server import eventually


def test_the_official_sdk_takes_the_fake_for_feishu():
    script = Path(__file__).with_name("official_sdk.py")
    with FakeFeishuBot() as feishu, running("lark_oapi", script, feishu.url, APP_ID, APP_SECRET):
        connection, read = feishu.connection, feishu.received["li"]
        connection.deadline = 60  # the SDK answers before it acknowledges, which a loaded machine may not do in 3 s
        eventually(lambda: connection.pings, 120)

        feishu.says("li", "我要请假")
        feishu.emit("im.message.receive_v1", feishu.last)
        eventually(lambda: len(connection.acknowledged) == 2)
        assert read == ["我要请假"]  # the uuid kept the second answer back

        connection.part_size = 100
        feishu.says("li", "很长" * 200)
        feishu.sends_picture("li", b"a picture")
        feishu.says("li", "write to a stranger")
        feishu.says("li", "hello", group="oc_team")
        feishu.shown["wang"].append(Shown("om_card", "interactive", "", False, {"Yes": {"say": "Yes"}}))
        feishu.presses("wang", "Yes")
        eventually(lambda: len(connection.acknowledged) == 7)
        assert read[1:] == ["很长" * 200, "a picture", "230013"]
        assert feishu.received["oc_team"] == [f"@_user_1 is {BOT}"]
        assert feishu.received["wang"] == ["{'say': 'Yes'} on om_card"]

        feishu.says("li", "raise")
        eventually(lambda: connection.refused == 1)
        connection.hurry()
        eventually(lambda: connection.refused >= 2)
