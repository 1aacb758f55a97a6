from playwright.sync_api import expect

from tests.browser.steps import log_in
from tests.server import eventually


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
