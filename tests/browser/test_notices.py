"""A leave request, from the editor through the approver's mail to the user's screen."""

import re

from playwright.sync_api import expect

from tests.browser.steps import log_in, say
from tests.fakes.mailbox import Mailbox
from tests.server import eventually


def set_mail_up(page, mailbox):
    page.get_by_role("link", name="邮件", exact=True).click()
    page.get_by_label("邮件服务器").fill("127.0.0.1")
    page.get_by_label("发件地址").fill("bot@example.com")
    page.get_by_label("加密方式").select_option("none")
    page.get_by_label("端口").fill(str(mailbox.port))
    page.get_by_role("button", name="保存").click()
    expect(page.get_by_text("邮件设置已保存")).to_be_visible()


def make_the_form(page):
    page.goto("/admin/slots/form/add/")
    page.get_by_label("标题", exact=True).fill("休假申请")
    for place, name in enumerate(("姓名", "天数")):
        if place:
            page.get_by_role("button", name="添加槽位").click()
        field = page.locator(".ed-field").nth(place)
        field.get_by_label("槽位名称", exact=True).fill(name)
        page.keyboard.press("Tab")
        expect(field.locator("textarea")).not_to_be_empty()
    page.get_by_text("提交之后：审批、进度与通知").click()
    page.get_by_role("button", name="审批", exact=True).click()
    page.get_by_role("button", name="添加通知").click()
    notice = page.locator("[data-list=notify]")
    notice.get_by_role("checkbox", name="提交时").check()
    notice.get_by_label("方式", exact=True).select_option("email")
    notice.get_by_label("地址", exact=True).fill("manager@example.com")
    notice.get_by_label("附上处理链接").check()
    notice.get_by_role("button", name="发一条测试").click()
    expect(notice.get_by_role("status")).to_contain_text("已发")
    page.locator("[name=_save]").click()
    expect(page.get_by_text("已保存，立即生效")).to_be_visible()


def test_a_request_is_decided_from_the_mail_on_a_phone_and_its_user_sees_it(server, new_page):
    admin, user, phone = new_page(), new_page(), new_page(viewport={"width": 375, "height": 667})
    with Mailbox() as mailbox:
        log_in(admin)
        set_mail_up(admin, mailbox)
        make_the_form(admin)
        user.goto("/chat/休假申请/")
        for text in ("休假申请", "林岑", "3天", "确认"):
            say(user, text)
        _test, mail = eventually(lambda: mailbox.mails[1:] and mailbox.mails)
    assert mail.recipients == ["manager@example.com"]

    phone.goto(re.search(r"http\S+", mail.text)[0])
    expect(phone.get_by_role("table")).to_contain_text("林岑")
    assert phone.evaluate("document.documentElement.scrollWidth") == 375
    phone.get_by_label("审批意见").fill("月底盘点")
    phone.get_by_role("button", name="已驳回").dblclick()
    expect(phone.get_by_role("status")).to_contain_text("已驳回")

    expect(user.locator(".bubble.bot", has_text="未获批准。月底盘点")).to_have_count(1)
    expect(user.locator("#requests .state")).to_have_text("已驳回")
    eventually(lambda: [(row["进度"], row["审批意见"]) for row in server.rows("休假申请")] == [("已驳回", "月底盘点")])
    admin.goto(f"/desk/tickets/{re.search(r'T-[0-9A-Z]+', mail.text)[0]}/")
    expect(admin.locator("#timeline")).to_contain_text("发给 manager@example.com 的通知")
