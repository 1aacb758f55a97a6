"""Staff at the desk."""

import json

import pytest
from playwright.sync_api import expect

from slots.document import to_document
from tests.browser.steps import log_in, say
from tests.desk.leave import LEAVE
from tests.server import PASSWORD
from tests.support import example

# The second half of a double click, landing on a button that has just appeared. It must do nothing.
SECOND_CLICK = "button => button.dispatchEvent(new MouseEvent('click', {detail: 2, bubbles: true, cancelable: true}))"


@pytest.fixture(scope="module")
def forms(server, tmp_path_factory):
    """Each test has a copy of one form, with a member of staff of the same name."""
    folder, slugs = tmp_path_factory.mktemp("forms"), ["handoff", "live", "misses"]
    for slug in slugs:
        (folder / f"{slug}.json").write_text(json.dumps(to_document(example("credit-card")) | {"slug": slug}))
    (folder / "stages.json").write_text(json.dumps(LEAVE | {"slug": "stages"}))
    slugs.append("stages")
    server.run("import_form", *map(str, folder.iterdir()))
    server.shell(
        "from django.contrib.auth.models import User\n"
        "from slots.platform.access import *; from slots.models import Form\n"
        f"for slug in {slugs}:\n"
        f"  user = User.objects.create_user(slug, password={PASSWORD!r})\n"
        "  set_role(user, Role.AUTHOR if slug == 'misses' else Role.STAFF, Form.objects.filter(slug=slug))"
    )


def test_a_handoff_is_claimed_answered_and_handed_back(forms, new_page):
    user, staff = new_page(), new_page()
    log_in(staff, "handoff", then="/")
    expect(staff.locator("#handoff-count")).to_be_hidden()
    user.goto("/chat/handoff/")
    say(user, "我是学生，想办金卡，不方便接电话")
    say(user, "额度要20万")
    expect(staff.locator("#handoff-count")).to_have_text("1")

    staff.locator("#handoff-count").click()
    staff.get_by_role("link", name="大额申请").click()
    expect(staff.locator(".summary")).to_contain_text("不方便接电话")
    staff.get_by_role("button", name="认领", exact=True).click()
    expect(staff.locator("#standing")).to_contain_text("handoff 已认领")
    expect(staff.locator("#reply")).to_be_focused()
    staff.locator("#do-hand-back").evaluate(SECOND_CLICK)
    staff.keyboard.insert_text("学生最高可以申请12万，请到杭州市西湖区文三路138号2幢301室领卡")
    staff.keyboard.press("Control+Enter")
    expect(staff.locator("#cut")).to_contain_text("███")
    staff.get_by_role("button", name="按我的原话发送").click()
    expect(user.locator(".bubble.staff")).to_contain_text("文三路138号")
    expect(staff.locator("#reply")).to_have_value("")

    staff.locator("#reply").fill("还没写完的话")
    staff.get_by_title("修改期望额度").click()
    staff.get_by_label("期望额度", exact=True).fill("12万")
    say(user, "可以的")
    expect(staff.locator(".bubble.user").last).to_have_text("可以的")
    staff.keyboard.press("Enter")
    expect(staff.locator("#timeline li").first).to_contain_text("200000 → 120000")
    expect(staff.locator("#reply")).to_have_value("还没写完的话")

    staff.get_by_role("button", name="交还机器人").click()
    expect(user.locator(".bubble.bot").last).to_contain_text("这是您的第一张信用卡吗")
    say(user, "是的")
    expect(user.locator("#ticket-summary .state")).to_have_text(
        "待您确认"
    )  # still over the rule's limit, and not handed over again
    say(user, "确认")
    expect(staff.locator("#standing .state")).to_have_text("完成")
    expect(staff.locator("#handoff-count")).to_be_hidden()


def test_the_board_refreshes_but_never_under_an_edit(forms, server, new_page):
    page = new_page("en-US")
    log_in(page, "live", then="/desk/forms/live/?show=all")
    server.say("live", "first", "学生，金卡")
    page.get_by_title("Change 卡种").focus()
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    editor = page.get_by_label("期望额度", exact=True)
    expect(editor).to_be_focused()
    page.keyboard.insert_text("很多")

    server.say("live", "second", "在职，普卡")
    expect(page.locator("#chip-")).to_have_text("All 2")
    expect(page.get_by_text("Paused while you edit")).to_be_visible()
    expect(editor).to_have_value("很多")
    page.keyboard.press("Enter")
    expect(page.locator(".editor [role=alert]")).to_contain_text("期望额度")
    editor.fill("2万")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(2)
    expect(page.get_by_role("link", name="20000")).to_be_focused()
    assert server.ticket("live", "first")["values"]["limit"] == "20000"

    page.keyboard.press("Enter")
    editor.fill("9000")
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="20000")).to_be_focused()
    page.get_by_role("searchbox").fill("在职")
    page.keyboard.press("Enter")
    expect(page.locator("tbody .user")).to_have_text(["second"])

    page.set_viewport_size({"width": 375, "height": 700})
    ticket = server.ticket("live", "first")["id"]
    for path in ("", "health/", "forms/live/", "forms/live/charts/", f"tickets/{ticket}/"):
        page.goto(f"/desk/{path}")
        assert page.locator("html").evaluate("html => html.scrollWidth") <= 375, path


def test_stages_go_from_the_desk_to_the_users_requests(forms, server, new_page):
    user, staff = new_page(), new_page()
    user.goto("/chat/stages/")
    for text in ("请假，年假，3天", "确认"):
        say(user, text)
    user.get_by_role("button", name="再办一张").click()
    expect(user.locator("#requests li")).to_have_count(2)
    for text in ("事假，1天", "确认"):
        say(user, text)
    second, first = user.locator("#requests li").all()
    number = first.locator(".number").inner_text()

    log_in(staff, "stages", then="/desk/forms/stages/?layout=cards")
    staff.locator(".lane .card", has_text=number).drag_to(staff.locator("[data-stage=已批准]"))
    staff.get_by_role("button", name="更改并通知用户").click()
    expect(staff.locator("[data-stage=已批准]")).to_contain_text(number)
    expect(first.locator(".state")).to_have_text("已批准")
    expect(user.locator(".bubble.bot").last).to_contain_text("已批准")

    # The user changes the other ticket while staff are typing their answer to it.
    staff.locator("[data-stage=待审批] a").click()
    staff.get_by_label("审批意见").fill("月底太忙")
    for text in ("天数改成12天", "确认"):
        say(user, text)
    expect(staff.locator("#values")).to_contain_text("12")
    staff.get_by_role("button", name="已驳回").click()
    expect(staff.locator("#trouble")).to_contain_text("重新看一遍")
    expect(staff.locator(".refused")).to_have_count(0)
    staff.get_by_role("button", name="已驳回").click()
    expect(user.locator(".bubble.bot").last).to_contain_text("未获批准：月底太忙")
    expect(second.locator(".state")).to_have_text("已驳回")

    user.get_by_role("button", name=f"取消 {number}").click()
    user.locator("#buttons .chip").first.click()
    expect(first.locator(".state")).to_have_text("已取消")
    expect(second.locator(".state")).to_have_text("已驳回")


def test_a_miss_becomes_a_synonym_and_its_case_passes(forms, server, page):
    for text in ("我要办卡", "搬砖的"):
        server.say("misses", "mason", text)
    log_in(page, "misses", then="/desk/forms/misses/")
    page.get_by_role("link", name="没听懂").click()
    page.get_by_role("button", name="存为测试用例").click()
    page.get_by_role("link", name="测试用例").click()
    expect(page.locator("#cases .state")).to_have_text("未通过")
    expect(page.locator(".runs li")).to_have_text(["0"])

    page.get_by_role("link", name="没听懂").click()
    page.get_by_role("button", name="在职", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("测试用例已通过")
    expect(page.locator(".miss")).to_have_count(0)
    page.get_by_role("link", name="测试用例").click()
    expect(page.locator("#cases .state")).to_have_text("通过")
    expect(page.locator(".runs li")).to_have_text(["0", "100"])
    server.say("misses", "another", "我要办卡")
    assert server.say("misses", "another", "搬砖的")["ticket"]["values"] == {"identity": "在职"}
