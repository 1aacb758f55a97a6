"""A card application through each channel: a real server and worker, and WeCom's callbacks over HTTP."""

import json

import pytest

from slots.document import to_document
from tests.fakes.wecom import VALUES, over_http
from tests.server import Server, eventually
from tests.support import example


@pytest.fixture
def server(tmp_path, wecom):
    server, file = Server(tmp_path / "server", SLOTSHEET_WECOM_API=wecom.url), tmp_path / "form.json"
    server.log.parent.mkdir()
    file.write_text(json.dumps(to_document(example("credit-card")) | {"wecom": VALUES}))
    server.run("import_form", str(file))
    wecom.post = over_http(f"{server.url}/wecom/credit-card/")
    with server:
        yield server


@pytest.mark.parametrize("says", ["employee_says", "customer_says"])
def test_a_card_application_reaches_its_row(server, wecom, says):
    def say(user, words):
        before = len(wecom.received[user])
        assert getattr(wecom, says)(user, words) == 200
        return eventually(lambda: wecom.received[user][before])

    say("wang", "办卡，退休，白金卡")
    say("li", "我要办卡")
    say("li", "我是学生，办普卡")
    assert "卡种已改为金卡" in say("li", "刚才说错了，是金卡不是普卡")
    assert wecom.post(*wecom.last_callback) == 200

    server.stop()
    assert getattr(wecom, says)("li", "是首卡") is None
    server.start()
    if says == "employee_says":  # WeCom tries again; a customer's message is fetched without that
        assert wecom.post(*wecom.last_callback) == 200
    assert "额度" in eventually(lambda: wecom.received["li"][3])

    assert "转人工" in say("li", "额度二十万")
    server.shell(
        "from conversations import models, tickets;"
        "tickets.staff_reply(models.TicketRecord.objects.get(conversation__user='li'), 'Approved', 'admin')"
    )
    assert eventually(lambda: wecom.received["li"][5:]) == ["Approved"]

    def rows():
        headings = ("状态", "身份", "卡种", "是否首卡", "期望额度", "转人工原因")
        return {row["用户"]: [row[name] or None for name in headings] for row in server.rows("credit-card")}

    expected = {
        "li": ["转人工", "学生", "金卡", "是", 200000, "大额申请"],
        "wang": ["收集信息", "退休", "白金卡", None, None, None],
    }
    eventually(lambda: rows() == expected)
    assert (len(server.rows("credit-card")), wecom.calls.count("gettoken")) == (2, 1)
    assert not any(secret in server.log.read_text("utf-8") for secret in (VALUES["secret"], *wecom.tokens))


def test_a_burst_of_messages_gets_every_reply_within_the_five(server, wecom):
    for message in ("你好", "多久能下卡", "怎么还款", "办卡", "学生", "金卡", "是首卡", "额度两万"):
        wecom.customer_says("wm1", message, announce=False)
    wecom.announce()
    eventually(lambda: "请核对" in wecom.received["wm1"][-1])
    assert all(words in "".join(wecom.received["wm1"]) for words in ("7 个工作日", "手机银行", "第一张"))
