from playwright.sync_api import expect

from slots.text import CUT
from tests.browser.steps import log_in
from tests.server import eventually


def test_an_administrator_tries_an_entry_and_then_saves_it(page, server):
    def warned():
        return "工资" in server.say("credit-card", "salaried", "月薪8000")["reply"]

    log_in(page, then="/admin/privacy/storedentry/add/")
    page.get_by_label("中文名称").fill("工资")
    page.get_by_label("提示词").fill("工资\n月薪")
    page.locator("#sentence").fill("我的月薪是8000想办金卡")
    page.keyboard.press("Enter")
    expect(page.locator("output")).to_have_text(f"{CUT}想办金卡")
    assert not warned()
    page.locator("[name=_save]").click()
    expect(page.locator("#result_list")).to_contain_text("工资 · 月薪")
    eventually(warned)
