"""The chat box on a page of another origin, set up as an administrator would."""

import hmac
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser.steps import log_in, say
from tests.conversations.files.support import PDF, photo


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Security-Policy", f"default-src {self.server.slotsheet}")
        self.end_headers()
        self.wfile.write(f"<!doctype html><title>Shop</title>{self.server.line}<h1>Shop</h1>".encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def shop(server, new_page):
    """`localhost` is another site than the server's `127.0.0.1`, so the frame is a third party."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as shop:
        threading.Thread(target=shop.serve_forever, args=[0.05], daemon=True).start()
        shop.url, shop.slotsheet, shop.admin = f"http://localhost:{shop.server_port}", server.url, new_page("en-US")
        log_in(shop.admin, then="/admin/chat-box/credit-card/")
        shop.admin.get_by_label("Address of the website").fill(f"{shop.url}/index.html")
        shop.admin.get_by_role("button", name="Add the website").click()
        expect(shop.admin.locator(".lines")).to_contain_text(shop.url)
        shop.line = shop.admin.locator("#line").input_value()
        yield shop
        shop.shutdown()


def open_box(page, url):
    page.goto(url)
    page.get_by_role("button", name="信用卡申请").click()
    return page.frame_locator("iframe")


def test_a_guest_fills_in_the_form_without_a_cookie_and_resumes(page, new_page, shop):
    box = open_box(page, shop.url)
    say(box, "我要办卡，我是学生")
    box.get_by_role("button", name="金卡", exact=True).click()
    expect(box.locator("[data-field=card_type]")).to_contain_text("金卡")
    box = open_box(page, shop.url)
    expect(box.locator(".bubble.user")).to_have_count(2)
    for message in ("是首卡，额度两万", "确认"):
        say(box, message)
    expect(box.locator("#ticket-summary")).to_contain_text("已提交")
    box.get_by_role("button", name="我的数据").click()
    with page.expect_download() as download:
        box.locator("a[download]").click()
    assert "金卡" in download.value.path().read_text("utf-8")
    box.locator("#forgetting form").last.locator("[name=sure]").check()
    box.locator("[value=forget]").click()
    expect(box.locator("#held .notice")).to_contain_text("删除")
    box.locator("#my-data .topbar button").click()
    expect(box.locator(".bubble.user")).to_have_count(0)
    assert page.context.cookies() == []
    box.locator("#text").press("Escape")
    expect(page.locator("iframe")).to_be_hidden()

    stranger = open_box(new_page(), shop.url)
    say(stranger, "你好")
    expect(stranger.locator(".bubble.user")).to_have_text(["你好"])


def test_a_signed_user_resumes_on_another_device_until_the_signature_expires(new_page, shop):
    shop.admin.locator(f'[name=renew][value="{shop.url}"]').click()
    secret, line = shop.admin.locator("#secret").input_value(), shop.line

    def visit(seconds, **device):
        claim = f"{int(time.time()) + seconds}:会员+7"
        signature = hmac.new(secret.encode(), claim.encode(), "sha256").hexdigest()
        shop.line = line.replace(" async", f' data-user="{signature}:{claim}" async')
        return open_box(new_page(**device), shop.url)

    say(visit(3600), "办卡，在职")
    phone = visit(7200, viewport={"width": 375, "height": 667})
    expect(phone.locator(".bubble.user")).to_have_text(["办卡，在职"])
    late = visit(-1)
    expect(late.get_by_role("alert")).to_contain_text("刷新")
    expect(late.locator(".bubble.user")).to_have_count(0)


def test_a_site_that_is_not_listed_is_told_so(page, shop):
    box = open_box(page, f"http://127.0.0.1:{shop.server_port}")
    expect(box.locator("body")).to_contain_text("还不能显示")


PASTE = """(box, bytes) => {
  const clipboardData = new DataTransfer();
  clipboardData.items.add(new File([new Uint8Array(bytes)], "image.png", { type: "image/png" }));
  box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def test_a_guest_pastes_a_screenshot_for_staff(page, shop):
    box = open_box(page, shop.url)
    expect(box.locator("#attach")).to_be_hidden()
    say(box, "我要办卡，转人工")
    expect(box.locator("#attach")).to_be_visible()
    box.locator("#text").evaluate(PASTE, list(photo("PNG")))
    say(box, "")
    expect(box.locator("#thread .file img")).to_have_js_property("naturalHeight", 60)
    box.locator("#thread .file").click()
    expect(box.locator("#whole-picture img")).to_be_visible()
    expect(box.locator("#whole-picture img")).to_have_js_property("naturalHeight", 60)
    box.get_by_role("button", name="关闭").press("Escape")
    expect(box.locator("#whole-picture")).to_be_hidden()
    box.locator("#attach [multiple]").set_input_files({"name": "a.pdf", "mimeType": "application/pdf", "buffer": PDF})
    say(box, "")
    with page.expect_download() as download:
        box.locator("#thread .file").last.click()
    assert download.value.suggested_filename.endswith(".pdf")


def test_a_screenshot_pasted_where_no_field_takes_it_is_said_not_to_be_kept(page, shop):
    box = open_box(page, shop.url)
    box.locator("#text").evaluate(PASTE, list(photo("PNG")))
    box.locator("#text").press("Enter")
    expect(box.locator(".bubble.bot").last).to_contain_text("1张图片没有保存")
    expect(box.locator(".file")).to_have_count(0)
