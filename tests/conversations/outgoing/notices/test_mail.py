import pytest
from django.urls import reverse

from conversations.models import Delivery
from conversations.outgoing import notices, outbox
from conversations.outgoing.notices import sending
from slots.platform.access import Role
from slots.platform.refusals import Refused
from tests.botadmin.pages import logged_in
from tests.conversations.outgoing.notices.support import leave, say, staff_set, submit
from tests.fakes.mailbox import Mailbox, self_signed


def test_each_occasion_is_told_once(mailbox):
    leave({"on": ["submitted", "changed", "cancelled", "待审批", "已批准"]})
    record = submit()
    staff_set(record, "已批准")
    staff_set(record, remark="不是新闻")
    say("邮箱改成 bo@example.com", "确认", "取消这个工单")
    ends = ("已提交", "进度为“已批准”", "已修改", "已取消")
    assert [mail["Subject"].strip() for mail in mailbox.mails] == [f"请假：工单 {record.number} {end}" for end in ends]
    assert all(
        part in mailbox.mails[0].text for part in ("假别：年假", "进度：待审批", f"/desk/tickets/{record.number}/")
    )


def test_a_condition_and_a_field_choose_the_reader(mailbox):
    leave({"to": "{boss}"}, {"to": "x@example.com", "if": {"field": "kind", "op": "=", "value": "事假"}})
    submit()
    assert [mail.recipients for mail in mailbox.mails] == [["boss@example.com"]]


def test_a_users_words_forge_no_header_and_no_line(mailbox):
    leave({"on": ["已批准"]})
    staff_set(submit(), "已批准", why="回家\r\nBcc: x@example.com\n进度：已驳回")
    [mail] = mailbox.mails
    assert mail.recipients == ["boss@example.com"]
    assert "事由：回家 Bcc: x@example.com 进度" in mail.text


def test_a_typed_address_gets_no_link_and_only_what_the_user_may_see(mailbox):
    leave({"on": ["已批准"], "to": "{mail}", "act": True})
    staff_set(submit(), "已批准", opinion="同意", remark="第三次了")
    [mail] = mailbox.mails
    assert (mail.recipients, "同意" in mail.text) == (["ann@example.com"], True)
    assert not any(hidden in mail.text for hidden in ("http", "第三次了", "boss@"))


def test_a_typed_address_gets_only_so_many_a_day(mailbox, later, monkeypatch):
    monkeypatch.setattr(sending, "MOST_TO_AN_ADDRESS", 2)
    leave({"to": "{mail}"})
    for user in "abc":
        submit(user)
    assert len(mailbox.mails) == 2
    later(sending.DAY)
    outbox.retry(Delivery.objects.get(status="failed"))
    assert len(mailbox.mails) == 3


def test_a_dead_server_is_shown_and_loses_nothing(stopped_mailbox, later):
    leave({})
    submit()
    for _ in range(20):
        later(3600)
    admin = logged_in(Role.ADMINISTRATOR)
    assert all("邮件服务器没有响应" in admin.get(reverse(page)).text for page in ("desk:health", "mail"))
    with stopped_mailbox:
        later(300)
        later(300)
    assert len(stopped_mailbox.mails) == 1


def test_a_refused_address_can_be_mended_and_retried(mailbox):
    mailbox.unknown.add("boss@example.com")
    leave({})
    submit()
    assert "550" in Delivery.objects.get(status="failed").cause
    leave({"to": "new@example.com"})
    outbox.retry(Delivery.objects.get())
    assert [mail.recipients for mail in mailbox.mails] == [["new@example.com"]]


def test_a_waiting_notice_follows_its_address_and_goes_to_no_other(stopped_mailbox, later):
    leave({"to": "gone@example.com"}, {})
    submit()
    leave({})
    with stopped_mailbox:
        later(10)
    assert [mail.recipients for mail in stopped_mailbox.mails] == [["boss@example.com"]]


def test_an_administrator_sets_mail_up_and_what_waited_goes(later):
    form = leave({})
    submit()
    with pytest.raises(Refused, match="not set up"):
        notices.send_test(form, form.notify[0])
    admin = logged_in(Role.ADMINISTRATOR)
    with Mailbox(password="right-password") as mailbox:
        entries = {"host": "127.0.0.1", "port": mailbox.port, "security": "none", "sender": "bot@example.com"}

        def save(**more):
            return admin.post(reverse("mail"), entries | {"test_to": "me@example.com"} | more, follow=True).text

        assert "refused the login" in save(password="wrong")
        assert "encryption" in save(security="starttls").partition("messagelist")[2].partition("</ul>")[0]
        assert "right-password" not in save(password="right-password")
        assert "took the test" in save()
        later(0)
    assert [mail.recipients for mail in mailbox.mails] == [["me@example.com"]] * 2 + [["boss@example.com"]]


@pytest.mark.parametrize(("scheme", "option"), [("smtps", "ssl_context"), ("smtp+tls", "tls_context")])
def test_encrypted_mail_goes_only_to_a_trusted_server(inline, settings, monkeypatch, tmp_path, scheme, option):
    form = leave({})
    with Mailbox("p@ss", **{option: self_signed(tmp_path / "server.pem")}) as mailbox:
        settings.EMAIL_URL = f"{scheme}://bot%40example.com:p%40ss@127.0.0.1:{mailbox.port}"
        with pytest.raises(Refused, match="certificate"):
            notices.send_test(form, form.notify[0])
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "server.pem"))
        notices.send_test(form, form.notify[0])
    assert [mail["From"] for mail in mailbox.mails] == ["bot@example.com"]
