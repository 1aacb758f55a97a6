"""A real server, with the bot's connection carrying the Bitable's events."""

from tests.conversations.channels.bots import answer, say
from tests.conversations.tables.bitable.served import SERVE_BITABLE
from tests.fakes.feishu.bitable import FakeBitable
from tests.fakes.feishu.messages import FakeFeishuBot
from tests.server import Server, eventually


def test_leave_is_asked_for_in_feishu_and_approved_in_the_bitable(tmp_path):
    with FakeFeishuBot() as feishu, Server(tmp_path, **feishu.env) as server:
        base = FakeBitable(feishu)
        server.shell(SERVE_BITABLE % "leave-request")
        eventually(lambda: feishu.connected, 60)
        asked = say(feishu, "li", "我叫李娜，下周一到下周三请年假")
        while "请核对" not in asked and len(feishu.received["li"]) < 6:
            asked = say(feishu, "li", "跳过")
        assert "已提交" in say(feishu, "li", "确认")
        table = eventually(lambda: list(base.tables)[1])
        [record] = eventually(lambda: [key for key, row in base.rows(table).items() if row.get("进度") == "待审批"])
        assert (base.rows(table)[record]["姓名"], base.tables[table].name) == ("李娜", "请假申请")
        assert "年假已批准" in answer(feishu, "li", lambda: base.edit(table, record, {"进度": "已批准"}))
        assert len(base.rows(table)) == 1
    log = server.log.read_text("utf-8")
    assert [secret for secret in (*feishu.secrets, "李娜", "Traceback") if secret in log] == []
