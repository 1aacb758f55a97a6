"""The official SDK runs against the fake, so that the fake does not only repeat our own reading of DingTalk."""

from pathlib import Path

from tests.conversations.channels.sdks import running
from tests.fakes.dingtalk import CLIENT_ID, CLIENT_SECRET, FakeDingTalk
from tests.server import eventually


def test_the_official_sdk_takes_the_fake_for_dingtalk():
    script = Path(__file__).with_name("official_sdk.py")
    with FakeDingTalk() as dingtalk, running("dingtalk_stream", script, dingtalk.url, CLIENT_ID, CLIENT_SECRET):
        eventually(lambda: dingtalk.connected, 120)
        pushes = [
            dingtalk.says("li", "我要请假"),
            dingtalk.sends_picture("li", b"a picture"),
            dingtalk.sends_rich_text("li", "before", b"inside", "after"),
            dingtalk.says("li", "hello", group="cidTeam=="),
            dingtalk.ping("123-abc"),
        ]
        eventually(lambda: dingtalk.acknowledged.keys() == set(pushes))
        assert dingtalk.received == {
            "li": ["li|1|我要请假", "li|1|a picture", "li|1|before|after|inside"],
            "cidTeam==": ["li|2| hello"],
        }

        dingtalk.goodbye_time = 120  # so that it is the SDK that ends the connection
        dingtalk.disconnect()
        eventually(lambda: dingtalk.connected)
        assert (dingtalk.sockets.opened, dingtalk.tickets) == (2, {})
