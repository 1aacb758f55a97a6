from playwright.sync_api import expect

from tests.browser.steps import log_in
from tests.conversations.tables.bitable.served import CONNECT_FEISHU
from tests.fakes.feishu.bitable import ADDRESS, FakeBitable
from tests.fakes.feishu.messages import FakeFeishuBot
from tests.server import Server, eventually


def test_an_administrator_moves_a_table_to_a_shared_folder(server, page, tmp_path):
    server.say("class-dinner", "table-page", "12个人")
    log_in(page, then="/admin/table/class-dinner/")
    place, keep = page.get_by_label("文件夹或文件"), page.get_by_role("button", name="把表格放在这里")
    place.fill("shared")
    keep.click()
    expect(page.get_by_role("alert")).to_contain_text("完整路径")
    place.fill(str(tmp_path))
    keep.click()
    expect(page.locator("code").first).to_have_text(str(tmp_path / "class-dinner.xlsx"))
    eventually((tmp_path / "class-dinner.xlsx").exists)
    place.fill("")
    keep.click()
    expect(page.locator("code").first).to_have_text(str(server.home / "tables" / "class-dinner.xlsx"))


def test_a_failed_test_of_a_bitable_is_in_sight_and_the_table_moves_once_it_is_mended(browser, tmp_path):
    with FakeFeishuBot() as feishu, Server(tmp_path, **feishu.env) as server:
        base = FakeBitable(feishu)
        server.shell(CONNECT_FEISHU)
        page = browser.new_page(base_url=server.url, locale="zh-CN", viewport={"width": 1200, "height": 650})
        log_in(page, then="/admin/table/leave-request/")
        card, base.role = page.locator("#bitable-card"), None
        card.get_by_label("粘贴多维表格的地址").fill(ADDRESS)
        card.get_by_role("button", name="测试连接").click()
        expect(page.get_by_role("alert")).to_contain_text("添加文档应用")
        expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
        base.role = "manager"
        card.get_by_role("button", name="改用这个多维表格").dblclick()
        expect(card).to_contain_text("正在使用")
        eventually(lambda: page.reload() and page.get_by_text("每一行都是最新的").is_visible())
        assert [table.name for table in base.tables.values()] == ["Table 1", "请假申请"]

        keep = page.get_by_role("button", name="把表格放在这里")
        base.role = None
        keep.click()
        expect(page.get_by_role("alert")).to_contain_text("还没有搬")
        base.role = "manager"
        page.get_by_label("仍然搬走").check()
        keep.click()
        expect(card).not_to_contain_text("正在使用")
        page.close()
