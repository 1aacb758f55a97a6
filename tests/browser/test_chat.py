from playwright.sync_api import expect

from tests.browser.steps import say
from tests.server import eventually

PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}


def value(page, key):
    return page.locator(f"#ticket [data-field={key}] td")


def test_from_the_home_page_by_buttons_and_a_correction_to_the_row(page, server):
    page.goto("/")
    page.get_by_role("link", name="信用卡申请").click()
    for button in ("办卡", "学生", "普卡", "是"):
        page.get_by_role("button", name=button, exact=True).click()
    expect(value(page, "first_card")).to_have_text("是")
    expect(page.locator("#ticket .missing")).to_contain_text("期望额度")
    say(page, "说错了，是金卡，额度两万")
    expect(value(page, "card_type")).to_have_text("金卡")
    page.get_by_role("button", name="确认", exact=True).click()
    expect(page.locator("#ticket-summary .state")).to_have_text("已提交")
    number = page.locator("#ticket .number").inner_text()
    wanted = {"工单号": number, "状态": "完成", "卡种": "金卡", "期望额度": 20000}
    eventually(lambda: any(wanted.items() <= row.items() for row in server.rows("credit-card")))


def test_a_visitor_finds_their_own_ticket_again_and_nobody_elses(new_page):
    page = new_page()
    page.goto("/chat/spare-key/")
    say(page, "登记钥匙，放蓝柜")
    # Only cookies with an expiry outlive the browser.
    kept = [cookie for cookie in page.context.cookies() if cookie["expires"] > 0]
    again = new_page(storage_state={"cookies": kept, "origins": []})
    again.goto("/chat/spare-key/")
    expect(value(again, "cabinet")).to_have_text("蓝柜")
    stranger = new_page()
    stranger.goto("/chat/spare-key/")
    expect(stranger.locator(".bubble.user")).to_have_count(0)
    expect(value(stranger, "cabinet")).to_have_text("—")


def test_markup_stays_text_and_a_denied_detail_is_not_shown(page):
    page.goto("/chat/device-repair/")
    say(page, "报修笔记本，我身份证号330106200304175923")
    say(page, "<b>X1</b>")
    expect(value(page, "model")).to_have_text("<b>X1</b>")
    assert page.locator("main b").count() == 0
    assert "330106" not in page.content()


def test_a_message_that_is_refused_or_cannot_be_sent_is_kept(page):
    page.goto("/chat/class-dinner/")
    page.fill("#text", "聚" * 4001)
    page.press("#text", "Enter")
    expect(page.locator("#trouble")).to_contain_text("4000")
    expect(page.locator("#text")).to_have_value("聚" * 4001)
    page.context.set_offline(True)
    page.fill("#text", "聚餐，10个人")
    page.press("#text", "Enter")
    expect(page.locator("#trouble")).to_contain_text("没有响应")
    expect(page.locator("#outbox")).to_have_text("聚餐，10个人")
    expect(page.get_by_role("button", name="重新发送")).to_be_visible()
    page.context.set_offline(False)
    expect(value(page, "people")).to_have_text("10 人")
    expect(page.locator(".bubble.user")).to_have_count(1)


def test_on_a_slow_network_messages_show_at_once_and_stay_apart_even_across_forms(page):
    page.goto("/chat/?form=spare-key")
    held, messages = [], ["我要办卡", "学生", "金卡"]
    page.route("**/chat/**", lambda route: held.append(route) if route.request.method == "POST" else route.fallback())
    for message in messages:
        page.fill("#text", message)
        page.press("#text", "Enter")
    expect(page.locator(".bubble.user")).to_have_text(messages)
    eventually(lambda: page.wait_for_timeout(50) or held)
    held[0].continue_()
    page.unroute("**/chat/**")
    expect(value(page, "card_type")).to_have_text("金卡")
    expect(page.locator("#thread .bubble.user")).to_have_text(messages)


def test_the_second_half_of_a_double_tap_does_not_press_the_next_questions_button(page):
    page.goto("/chat/credit-card/")
    say(page, "办卡，学生，金卡，额度两万")
    # The second tap lands at the very moment that the read-back's buttons appear.
    page.evaluate("""() => new MutationObserver(() => document.querySelector("#buttons .chip")?.click())
        .observe(document.getElementById("buttons"), { childList: true })""")
    page.get_by_role("button", name="是", exact=True).click()
    expect(page.get_by_role("button", name="确认", exact=True)).to_be_enabled()
    expect(page.locator(".bubble.user")).to_have_count(2)


def test_on_a_phone_the_page_fits_and_the_ticket_unfolds(new_page):
    page = new_page("en-GB", **PHONE)
    page.goto("/chat/meeting-room/")
    say(page, "Book a room for 8 people")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    expect(page.locator("#text")).to_be_in_viewport()
    page.locator("#ticket-summary").tap()
    expect(value(page, "people")).to_be_visible()


def test_the_page_works_without_scripts(new_page):
    page = new_page(java_script_enabled=False)
    page.goto("/chat/credit-card/")
    page.fill("#text", "我要办卡")
    page.get_by_role("button", name="发送").click()
    page.get_by_role("button", name="退休").click()
    expect(value(page, "identity")).to_have_text("退休")


def test_the_shared_page_routes_switches_and_comes_back(page):
    page.goto("/chat/")
    page.fill("[name=text]", "我想办卡，我是学生")
    page.press("[name=text]", "Enter")
    expect(value(page, "identity")).to_have_text("学生")
    page.fill("#text", "我要报修打印机")
    page.press("#text", "Enter")
    expect(value(page, "device")).to_have_text("打印机")
    page.get_by_role("link", name="信用卡申请").click()
    expect(value(page, "identity")).to_have_text("学生")


def test_the_shared_page_asks_when_unsure_and_keeps_the_message(page):
    page.goto("/chat/")
    page.fill("[name=text]", "明天")
    page.press("[name=text]", "Enter")
    page.get_by_role("button", name="备用钥匙登记").click()
    expect(page.locator(".bubble.user")).to_have_text("明天")
