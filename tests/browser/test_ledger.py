import openpyxl
from playwright.sync_api import expect

from tests.browser.steps import log_in, say
from tests.conversations.tables.ledger.books import leave_book
from tests.server import eventually


def test_from_an_uploaded_ledger_to_a_new_row_under_its_old_ones(server, page, new_page, tmp_path):
    book = leave_book()
    book.active["A1"], book.active["I2"] = "2030年调休登记台账", "身份证号"
    book.save(upload := tmp_path / "台账.xlsx")
    old = list(book.active.values)

    log_in(page, then="/admin/slots/form/start/")
    page.get_by_role("link", name="从我的表格开始").click()
    page.set_input_files("#file", upload)
    page.get_by_role("button", name="读取它的列").click()
    expect(page.locator("#name")).to_have_value("调休")
    expect(page.get_by_role("row", name="身份证号")).to_contain_text("禁收清单")
    page.get_by_label("领导批示: 新的一行里").select_option("own")
    page.get_by_role("button", name="生成槽位表").dblclick()
    expect(page.get_by_text("台账已成为")).to_be_visible()

    chat = new_page()
    chat.goto("/chat/调休/")
    for text in ("我要调休", "林岑", "年假", "2031年4月7日", "2天", "确认"):
        say(chat, text)

    def written():
        lines = list(openpyxl.load_workbook(server.home / "tables" / "调休 (ledger).xlsx").active.values)
        return lines if "完成" in lines[8] else None

    lines = eventually(written)
    assert [line[:3] for line in lines[:8]] == [line[:3] for line in old[:8]]
    assert (lines[8][:3], lines[8][5]) == ((7, "林岑", "年假"), "=E9*100")
    assert (lines[9][0], lines[9][4]) == ("合计", "=SUM(E3:E9)")
    assert [path.name for path in (server.home / "tables").glob("调休*")] == ["调休 (ledger).xlsx"]

    page.get_by_role("link", name="打开看板").click()
    expect(page.locator("#rows")).to_contain_text("林岑")
    expect(page.locator("#own-rows tbody tr")).to_have_count(6)
    expect(page.locator("#own-rows tbody tr").first).to_contain_text("同意")
