from playwright.sync_api import expect

from tests.browser.steps import log_in, say
from tests.conversations.files.support import photo


def choose(page, *contents):
    files = [{"name": f"{n}.jpg", "mimeType": "image/jpeg", "buffer": each} for n, each in enumerate(contents)]
    page.locator("#attach [multiple]").set_input_files(files)


def test_photos_go_from_a_phone_to_the_desk(new_page):
    phone = new_page(viewport={"width": 375, "height": 667}, is_mobile=True, has_touch=True)
    phone.goto("/chat/repair-dispatch/")
    say(phone, "后勤维修，三楼茶水间的水龙头漏水")
    expect(phone.locator(".camera")).to_be_visible()
    choose(phone, photo(), b"<script>alert(1)</script>", photo(colour="green"))
    expect(phone.get_by_role("button", name="跳过")).to_be_disabled()
    phone.get_by_role("button", name="发送").click()
    expect(phone.locator("#tray-refusal")).to_contain_text("第 2 个文件")
    phone.get_by_role("button", name="1.jpg").click()
    phone.get_by_role("button", name="发送").click()
    expect(phone.locator("#thread .file img")).to_have_count(2)
    phone.get_by_role("button", name="删除现场照片第1张").click()
    expect(phone.locator("[data-field=photo] img")).to_have_count(1)
    expect(phone.locator("#thread .file")).to_have_text(["已移除", "1"])
    for message in ("跳过", "确认"):
        say(phone, message)
    expect(phone.locator("#ticket-summary")).to_contain_text("待派单")
    assert phone.evaluate("document.documentElement.scrollWidth") == 375

    desk, number = new_page(), phone.locator("#ticket .number").text_content()
    log_in(desk, then=f"/desk/tickets/{number}/")
    expect(desk.locator("#values .file img")).to_have_js_property("naturalHeight", 60)
    with desk.expect_popup() as opened:
        desk.locator("#values .file").click()
    expect(opened.value.locator("img")).to_have_js_property("naturalWidth", 40)
