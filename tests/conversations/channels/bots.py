"""What the tests of every bot share.

A fake has `kind`, `keys` (account and secret), `env`, `secrets`, `connected`, `says`, `received` and `drop`.
"""

import sqlite3
from contextlib import closing, contextmanager

from conversations.channels.connections import holding, standing
from conversations.channels.connections.models import Connection
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.feishu.messages import FakeFeishuBot
from tests.fakes.wecom_bot import FakeWeComBot
from tests.server import Server, eventually

BOTS = [FakeWeComBot, FakeFeishuBot, FakeDingTalk]


@contextmanager
def held(fake, **columns):
    """A stored connection to the fake, open in this process. The test points the service's setting at the fake."""
    connection = Connection.objects.create(kind=fake.kind, **fake.keys, **columns)
    holding.take_up()
    try:
        eventually(lambda: state_of(connection).state == "open")
        yield connection
    finally:
        holding.release()


def state_of(connection):
    return standing.of(Connection.objects.get(pk=connection.pk))


def go_silent(fake):
    """As after a router's time-out: what is sent vanishes, and nothing comes back, not even a pong or a close."""
    for line in list(fake.sockets.open):
        fake.sockets.retire(line)
        line.protocol.receive_data = lambda data: None


def answer(fake, chat, action):
    """The next text that the chat gets after `action`."""
    before = len(fake.received[chat])
    action()
    return eventually(lambda: fake.received[chat][before:])[0]


def say(fake, user, words):
    return answer(fake, user, lambda: fake.says(user, words))


def connected_server(fake, folder, **env):
    server = Server(folder, **fake.env, **env)
    server.shell(
        "from slots.platform.database import migrate; migrate();"
        "from conversations.channels.connections.models import Connection;"
        f"Connection.objects.create(kind={fake.kind!r}, **{fake.keys!r})"
    )
    return server


WAITING = "SELECT id FROM conversations_delivery WHERE status = 'waiting'"


def _all_recorded(server):
    """A reply that is cut off between its sending and its recording may rightly come twice."""
    with closing(sqlite3.connect(server.home / "slotsheet.sqlite3")) as database:
        eventually(lambda: not database.execute(WAITING).fetchall())


def journey(fake, folder, user="zhangwei"):
    """A leave request from its first message to its row and its approval, on a real server with all the examples."""
    with connected_server(fake, folder) as server:
        eventually(lambda: fake.connected)
        menu = say(fake, user, "我叫张伟，身份证号110101199003074514，下周一到下周三不在")
        number = next(line[0] for line in menu.splitlines() if "请假申请" in line)
        asked = say(fake, user, number)
        assert "张伟" in asked
        assert "身份证号" in asked

        _all_recorded(server)
        fake.drop()
        eventually(lambda: fake.connected)
        asked = say(fake, user, "年假")

        _all_recorded(server)
        server.process.kill()
        server.process.wait()
        eventually(lambda: not fake.connected)
        server.start()
        eventually(lambda: fake.connected)
        while "请核对" not in asked and len(fake.received[user]) < 8:
            asked = say(fake, user, "跳过")
        assert "已提交" in say(fake, user, "确认")
        [row] = eventually(lambda: [row for row in server.rows("leave-request") if row["进度"] == "待审批"])
        assert (row["用户"], row["姓名"], row["假别"]) == (user, "张伟", "年假")

        server.stop()
        eventually(lambda: not fake.connected)
        before = len(fake.received[user])
        server.shell(
            "from conversations import models, tickets; from conversations.tickets import editing;"
            "from conversations.engine import Actor;"
            "editing.edit(models.TicketRecord.objects.get(), {}, '已批准', tickets.Origin(Actor.STAFF, 'desk'))"
        )
        server.start()
        [news] = eventually(lambda: fake.received[user][before:])
        assert "年假已批准" in news
        eventually(lambda: [row["进度"] for row in server.rows("leave-request")] == ["已批准"])
    log = server.log.read_text("utf-8")
    assert [secret for secret in (*fake.secrets, "张伟", "Raised") if secret in log] == []
    assert not any(b"110101199003074514" in file.read_bytes() for file in server.home.glob("slotsheet.sqlite3*"))
