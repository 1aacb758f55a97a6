import json

from playwright.sync_api import expect

from tests.browser.steps import log_in, say


def test_a_visitor_sees_corrects_downloads_and_deletes_their_memory(page):
    page.goto("/chat/exam-paper/")
    say(page, "以后都用人教版")
    say(page, "出卷，七年级，人教版，中等，带答案，范围是有理数")
    say(page, "确认")
    page.get_by_role("link", name="我的数据").click()
    edition = page.locator("[data-field=edition]")
    expect(edition).to_contain_text("您说过“以后都用人教版”")
    edition.locator("select").select_option("苏科版")
    edition.get_by_role("button", name="设为常用").click()
    page.locator("[data-field=grade]").get_by_role("button", name="不要记").click()
    expect(page.locator("[data-field=grade]")).to_contain_text("您已关闭这一项")
    with page.expect_download() as download:
        page.get_by_role("link", name="下载").click()
    assert json.loads(download.value.path().read_bytes())["forms"][0]["tickets"][0]["values"]["scope"] == "有理数"

    page.goto("/chat/exam-paper/")
    say(page, "出卷")
    expect(page.locator(".bubble").last).to_have_text("还是苏科版，对吧？")

    page.get_by_role("link", name="我的数据").click()
    page.get_by_role("button", name="关闭记忆").click()
    expect(page.locator("#statistics")).to_contain_text("办完 1 张")
    page.get_by_label("删除我在所有槽位表里的").check()
    page.get_by_role("button", name="忘掉我", exact=True).click()
    expect(page.locator("#statistics")).to_contain_text("办完 0 张")
    page.goto("/chat/exam-paper/")
    expect(page.locator(".bubble.user")).to_have_count(0)


def test_an_unfinished_ticket_is_offered_and_not_forced(page, server):
    page.goto("/chat/credit-card/")
    say(page, "我要办卡，退休")
    number = page.locator("#ticket .number").inner_text()
    server.shell(
        "import datetime as dt; from conversations.models import Turn; from django.db.models import F\n"
        f"Turn.objects.filter(ticket__number='{number}').update(received_at=F('received_at') - dt.timedelta(days=2))"
    )
    page.reload()
    expect(page.get_by_role("button", name="重新开始")).to_be_visible()
    page.get_by_role("button", name="接着上次办").click()
    expect(page.locator(".bubble").last).to_contain_text("普卡、金卡还是白金卡")
    expect(page.locator("#ticket .number")).to_have_text(number)


def test_an_administrator_sets_thresholds_and_retention(new_page):
    page = new_page("en-GB")
    log_in(page, then="/admin/memory/spare-key/")
    page.fill("[name=lasting_tickets]", "12")
    page.fill("[name=chat_days]", "90")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".errorlist")).to_contain_text("looked at")
    page.fill("[name=window]", "12")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".messagelist")).to_contain_text("Saved")
    expect(page.locator("[name=chat_days]")).to_have_value("90")
