import re

import pytest
from django.urls import reverse

from conversations.models import TicketRecord, Turn
from conversations.outgoing.notices import links
from slots.platform.access import Role
from tests.botadmin.pages import logged_in
from tests.conversations.outgoing.notices.support import leave, say, staff_set, submit


def link_in(mail):
    return re.search(r"/act/\S+", mail.text)[0]


def now():
    return TicketRecord.objects.get()


def filled_in(page, stage="", **typed):
    """What a browser would send from this page."""
    hidden = dict(re.findall(r'type="hidden" name="(seen[^"]*)" value="([^"]*)"', page.text))
    untouched = {name.replace("seen:", "value:"): value for name, value in hidden.items()}
    return hidden | untouched | {"stage": stage} | {f"value:{key}": text for key, text in typed.items()}


@pytest.fixture
def link(mailbox):
    leave({"on": ["submitted", "changed"], "to": "{boss}", "act": True})
    submit()
    return link_in(mailbox.mails[0])


def test_opening_changes_nothing_and_a_double_click_tells_the_user_once(link, client):
    revision = now().revision
    assert "回老家" in client.get(link).text
    assert now().revision == revision
    sent = filled_in(client.get(link), "已驳回", opinion="月底盘点")
    for _ in range(2):
        page = client.post(link, sent, follow=True)
    assert (page.status_code, now().stage) == (200, "已驳回")
    assert Turn.objects.filter(reply__contains="未获批准：月底盘点").count() == 1
    timeline = logged_in(Role.ADMINISTRATOR).get(reverse("desk:ticket", args=[now().number])).text
    assert "boss@example.com 的通知" in timeline


def test_it_reaches_only_staff_fields_and_keeps_what_others_wrote(link, client):
    sent = filled_in(client.get(link), why="改了", opinion="同意") | {"seen:why": "回老家"}
    staff_set(now(), remark="同事写的")
    client.post(link, sent)
    values = now().ticket.stored
    assert (values["why"], values["opinion"], values["remark"]) == ("回老家", "同意", "同事写的")


@pytest.mark.parametrize("wrong", [{"stage": "已阅"}, {"value:until": "不知道"}, {"seen": "an older page"}])
def test_a_refusal_changes_nothing_and_keeps_what_was_typed(link, client, wrong):
    page = client.post(link, filled_in(client.get(link), "已批准", opinion="写了很久") | wrong)
    assert (page.status_code, "写了很久" in page.text) == (400, True)
    assert (now().stage, "opinion" in now().ticket.stored) == ("待审批", False)


def test_it_rests_during_a_correction_and_dies_with_the_change(link, client, mailbox):
    sent = filled_in(client.get(link), "已批准")
    say("邮箱改成 bo@example.com")
    assert client.get(link).status_code == 409
    say("确认")
    assert (client.post(link, sent).status_code, now().stage) == (410, "待审批")
    assert client.get(link_in(mailbox.mails[1])).status_code == 200


@pytest.mark.parametrize("cause", ["time", "cancel", "reassigned", "removed", "deleted", "altered"])
def test_a_dead_link_shows_nothing(link, client, later, cause):
    {
        "time": lambda: later(links.LIFE.total_seconds() + 1),
        "cancel": lambda: say("取消这个工单"),
        "reassigned": lambda: staff_set(now(), boss="other@example.com"),
        "removed": lambda: leave(),
        "deleted": lambda: now().delete(),
        "altered": lambda: None,
    }[cause]()
    page = client.get(link.replace(".", ".1", 1) if cause == "altered" else link)
    assert (page.status_code in (404, 410), "回老家" in page.text, 'role="alert"' in page.text) == (True, False, True)
