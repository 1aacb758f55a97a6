"""A roster and a stock list, from the office's own files through the editor to the chat page and the desk."""

import openpyxl
from playwright.sync_api import expect

from slots.files.kept import MAX_BYTES
from tests.browser.steps import log_in, say
from tests.browser.test_admin import name_field, press, stored
from tests.conversations.lists.support import ROSTER
from tests.server import eventually

STOCK = [["器材", "单价", "库存"], ["投影仪", 80, 5], ["相机", 120.5, 1], ["合计", None, 6]]


def workbook(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def upload_the_roster(page, path):
    page.get_by_role("link", name="名单", exact=True).click()
    page.get_by_label("名单的名称").fill("员工名册")
    page.get_by_label(".xlsx 或 .csv 文件").set_input_files(path.with_name("huge.csv"))
    expect(page.get_by_text("20 MB").last).to_contain_text("超过")
    page.get_by_label(".xlsx 或 .csv 文件").set_input_files(path)
    expect(page.get_by_role("checkbox", name="账号")).to_be_visible()
    page.get_by_role("button", name="添加这份名单").click()  # too early, and the file must stay chosen
    expect(page.locator("[name=columns]:invalid")).to_have_js_property("validationMessage", "请至少勾选一列。")
    for column in ("账号", "姓名", "部门"):
        page.get_by_role("checkbox", name=column).check()
    expect(page.get_by_role("checkbox", name="身份证号")).to_be_disabled()
    press(page, "添加这份名单")
    expect(page.get_by_text(f"名单“员工名册”共 {len(ROSTER) - 1} 行")).to_be_visible()


def follow_the_stock(page, path):
    page.goto("/admin/lists/")
    page.get_by_label("名单的名称").fill("器材")
    page.get_by_label("服务器上的文件").check()
    page.get_by_label("文件的完整路径").fill(str(path))
    press(page, "添加这份名单")
    expect(page.get_by_text("名单“器材”共 2 行")).to_be_visible()


def from_list(page, number, label, name):
    field = name_field(page, number, "槽位名称", label)
    field.get_by_label("回答类型").select_option("choice")
    field.get_by_text("更多设置").click()
    field.get_by_label("从名单里取选项").select_option(name)
    expect(field.get_by_label("名单中的列")).to_have_value(label)
    return field


def from_row(page, number, label, source):
    field = name_field(page, number, "槽位名称", label)
    field.get_by_text("更多设置").click()
    field.get_by_label("不询问，由这个槽位推导").select_option(label=source)
    expect(field.get_by_label("取名单的哪一列")).to_have_value(label)


def make_the_form(page):
    page.goto("/admin/slots/form/add/")
    page.get_by_label("标题", exact=True).fill("借器材")
    from_list(page, 1, "姓名", "员工名册").get_by_label("按哪一列识别用户").select_option("账号")
    press(page, "添加槽位")
    from_row(page, 2, "部门", "姓名")
    press(page, "添加槽位")
    from_list(page, 3, "器材", "器材")
    press(page, "添加槽位")
    from_row(page, 4, "单价", "器材")
    page.get_by_text("规则和限制：").click()
    press(page, "添加限制")
    limit = page.locator("[data-list=limits] > li").last
    limit.get_by_role("combobox").first.select_option("capacity")
    limit.get_by_role("combobox").nth(1).select_option(label="器材")
    limit.get_by_label("每个选项的数量取自名单的哪一列").select_option("库存")
    page.locator("[name=_save]").click()
    expect(page.get_by_text("已保存，立即生效")).to_be_visible()


def test_from_an_uploaded_roster_and_a_followed_file_to_the_row(server, new_page, tmp_path):
    admin, user, stock = new_page(), new_page(), tmp_path / "器材.xlsx"
    (tmp_path / "huge.csv").write_bytes(bytes(MAX_BYTES + 1))
    log_in(admin)
    upload_the_roster(admin, workbook(tmp_path / "名册.xlsx", [["2031年员工名册"], [], *ROSTER]))
    follow_the_stock(admin, workbook(stock, STOCK))
    make_the_form(admin)
    assert stored(server, "借器材")["fields"][0]["list"] == {"name": "员工名册", "column": "姓名", "id_column": "账号"}

    user.goto("/chat/借器材/")
    for text in ("借器材", "还有谁"):
        say(user, text)
    assert [row[1] for row in ROSTER[1:] if row[1] in user.content()] == []
    for text in ("林涔", "是", "相机", "确认"):
        say(user, text)
    for shown in ("林岑", "财务部", "120.5", "已提交"):
        expect(user.locator("#ticket-fold")).to_contain_text(shown)

    known = server.say("借器材", "e003", "借器材，相机")
    assert (list(known["ticket"]["values"].values()), "满了" in known["reply"]) == (["周禾", "销售部"], True)

    stock.unlink()

    def health():
        admin.goto("/desk/health/")
        return "名单“器材”读不出来" in admin.content()

    eventually(health)
    expect(admin.get_by_text("这个路径下没有文件")).to_be_visible()
    workbook(stock, STOCK)
    eventually(lambda: not health())  # the other tests share this server
