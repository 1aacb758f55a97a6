from playwright.sync_api import expect

from slots.privacy import store
from slots.text import CUT
from tests.browser.launching import launched


def test_an_administrator_tries_an_entry_and_then_saves_it(live_server, admin_client, settings):
    session = {"name": settings.SESSION_COOKIE_NAME, "value": admin_client.session.session_key, "url": live_server.url}
    with launched() as browser:
        page = browser.new_page(locale="zh-CN")
        page.context.add_cookies([session])
        page.goto(f"{live_server.url}/admin/privacy/storedentry/add/")
        page.get_by_label("中文名称").fill("工资")
        page.get_by_label("提示词").fill("工资\n月薪")
        page.locator("#sentence").fill("我的月薪是8000想办金卡")
        page.keyboard.press("Enter")
        expect(page.locator("output")).to_have_text(f"{CUT}想办金卡", timeout=30_000)
        page.locator("[name=_save]").click()
        expect(page.locator("#result_list")).to_contain_text("工资 · 月薪", timeout=30_000)
    assert store.current().redact("月薪8000").kinds == ("工资",)
    store.refresh()
