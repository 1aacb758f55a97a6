"""Forgetting, down to the bytes of a real server's data folder."""

import datetime as dt
import json
import shutil
import zipfile

import pytest
import time_machine
from django.utils import timezone

from conversations.forgetting import tasks
from conversations.forgetting.models import Forgetting, Retention
from conversations.models import Conversation, JournalEntry, TicketRecord, Turn
from tests.conversations.talk import Talk
from tests.server import Server, eventually

REPAIR = "device-repair"


def holders(server, secret):
    needles = {secret.encode(), json.dumps(secret)[1:-1].encode(), secret.encode("ascii", "xmlcharrefreplace")}
    found = []
    for path in filter(lambda path: path.is_file(), [server.log, *server.home.rglob("*")]):
        content = path.read_bytes()
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        found += [path.name] * any(needle in content for needle in needles)
    return found


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("forgetting")) as running:
        yield running


def report(server, user, symptom, phone):
    for text in ("报修笔记本", "X1", symptom, "个人", "电话", phone, "确认"):
        ticket = server.say(REPAIR, user, text)["ticket"]
    assert ticket["state"] == "done"
    eventually(lambda: server.ticket(REPAIR, user)["synced"])
    assert f"{REPAIR}.xlsx" in eventually(lambda: holders(server, symptom))
    return ticket["id"]


def put_back(server, copy):
    shutil.copy(copy, copy.with_suffix(".tmp")).replace(server.home / "tables" / f"{REPAIR}.xlsx")


def test_a_deleted_user_is_in_no_file_and_an_old_copy_brings_nothing_back(server, tmp_path):
    report(server, "gone-7391", "屏幕泛紫光", "13900417001")
    kept = report(server, "stays", "键盘粘连", "13900417002")
    server.say("exam-paper", "gone-7391", "我以后都用苏科版哈")
    old = shutil.copy(server.home / "tables" / f"{REPAIR}.xlsx", tmp_path / "old.xlsx")
    assert "屏幕泛紫光" in server.request("GET", "/api/v1/users/gone-7391/data")[1].decode()
    secrets = ("屏幕泛紫光", "13900417001", "gone-7391", "苏科版哈")

    assert server.request("DELETE", "/api/v1/users/gone-7391")[0] == 204
    eventually(lambda: not any(holders(server, secret) for secret in secrets))
    assert server.request("GET", f"/api/v1/forms/{REPAIR}/users/gone-7391/ticket")[0] == 404

    put_back(server, old)
    eventually(lambda: not any(holders(server, secret) for secret in secrets))
    assert kept in [row["工单号"] for row in server.rows(REPAIR)]


def test_a_user_is_forgotten_in_the_chat_only_after_confirming(server):
    report(server, "asks", "风扇啸叫", "13900417003")
    server.say(REPAIR, "asks", "忘掉我的信息")
    assert server.say(REPAIR, "asks", "不用了")["ticket"]["state"] == "done"
    server.say(REPAIR, "asks", "忘掉我的信息")
    server.say(REPAIR, "asks", "谢谢")
    assert server.say(REPAIR, "asks", "确认")["ticket"]["state"] == "done"  # the question had lapsed
    server.say(REPAIR, "asks", "忘掉我的信息")
    answer = server.say(REPAIR, "asks", "确认")
    assert (answer["ticket"], "已删除" in answer["reply"]) == (None, True)
    eventually(lambda: not holders(server, "风扇啸叫") and not holders(server, "13900417003"))


def test_one_field_is_forgotten_and_the_rest_stays(server, tmp_path):
    number = report(server, "partly", "转轴松动", "139 0041 7004")
    old = shutil.copy(server.home / "tables" / f"{REPAIR}.xlsx", tmp_path / "old.xlsx")
    server.say(REPAIR, "partly", "忘掉我的手机号")
    ticket = server.say(REPAIR, "partly", "确认")["ticket"]
    assert (ticket["state"], ticket["values"]["symptom"], "phone" in ticket["values"]) == ("done", "转轴松动", False)
    eventually(lambda: not holders(server, "13900417004") and not holders(server, "0041 7004"))
    put_back(server, old)
    eventually(lambda: not holders(server, "13900417004"))
    assert [row["故障现象"] for row in server.rows(REPAIR) if row["工单号"] == number] == ["转轴松动"]


def test_a_token_for_one_form_forgets_only_there(server):
    token = server.run("create_token", "narrow", "--form", "credit-card").split()[-1]
    server.say("credit-card", "both", "我要办卡")
    server.say("spare-key", "both", "登记钥匙")
    assert server.request("DELETE", "/api/v1/users/both", token="")[0] == 401
    assert server.request("DELETE", "/api/v1/users/both", token=token)[0] == 204
    assert ("error" in server.ticket("credit-card", "both"), "id" in server.ticket("spare-key", "both")) == (True, True)


def later(**time):
    return time_machine.travel(timezone.now() + dt.timedelta(**time))


@pytest.mark.parametrize("minutes", [3, -60])
def test_the_farewell_goes_too_and_only_a_record_without_content_stays(inline, minutes):
    talk = Talk()
    talk.finish()
    talk.say("忘掉我的信息")
    talk.say("确认")
    with later(minutes=minutes):
        tasks.finish_forgetting()
    assert (Conversation.objects.count(), Turn.objects.count(), JournalEntry.objects.count()) == (0, 0, 0)
    assert list(Forgetting.objects.values_list("what", "by", "name", "tickets")) == [("user", "user", "", 1)]


@pytest.mark.parametrize(("days", "turns", "tickets"), [(6, 2, 1), (8, 0, 1), (29, 0, 1), (31, 0, 0)])
def test_retention_periods(inline, days, turns, tickets):
    talk = Talk()
    talk.finish()
    Talk("credit-card").say("我要办卡")
    Retention.objects.create(form_id=talk.form.id, chat_days=7, ticket_days=30)
    with later(days=days):
        tasks.enforce_retention()
    mine = {"conversation__form": talk.form.id}
    assert (Turn.objects.filter(**mine).count(), TicketRecord.objects.filter(**mine).count()) == (turns, tickets)
    assert JournalEntry.objects.filter(ticket__form=talk.form.id).exclude(words="").exists() == bool(turns)
    assert Conversation.objects.count() == 1 + tickets
    assert Turn.objects.exclude(**mine).count() == 1
