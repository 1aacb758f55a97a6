from playwright.sync_api import expect

from tests.browser.steps import log_in
from tests.conversations.channels.bots import say
from tests.fakes.wecom_bot import FakeWeComBot
from tests.server import Server


def test_an_administrator_pastes_two_keys_and_the_bot_answers(browser, tmp_path):
    with FakeWeComBot() as bot, Server(tmp_path, **bot.env) as server:
        page = browser.new_page(base_url=server.url, locale="zh-CN")
        log_in(page)
        page.get_by_role("link", name="聊天软件").click()
        page.get_by_role("link", name="企业微信智能机器人").click()
        page.get_by_label("Bot ID").fill(bot.keys["account"])
        page.get_by_label("Secret").fill("mistyped")
        expect(page.get_by_label("请假申请")).to_be_hidden()
        page.get_by_label("仅限下面勾选").check()
        page.get_by_label("请假申请").check()
        page.get_by_label("后勤维修").check()
        page.get_by_role("button", name="保存并连接").click()
        expect(page.get_by_role("status")).to_contain_text("重新复制")

        page.get_by_label("Secret").fill(bot.keys["secret"])
        page.get_by_role("button", name="测试连接").click()
        expect(page.get_by_role("status")).to_contain_text("已连接")
        assert len(say(bot, "li", "你好").splitlines()) == 3
        page.goto("/desk/health/")
        expect(page.locator("#health")).to_contain_text("已连接")
        page.close()
