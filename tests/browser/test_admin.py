"""An author's work, done as a new user would."""

import json

from playwright.sync_api import expect

from slots.document import to_document
from tests.server import PASSWORD, eventually
from tests.slots.test_editor import EVERYTHING


def log_in(page, name="admin"):
    page.goto("/admin/")
    page.locator("#id_username").fill(name)
    page.locator("#id_password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "/login/" not in url)
    return page


def press(page, name):
    page.get_by_role("button", name=name).click()


def field(page, number):
    return page.locator(".ed-field").nth(number - 1)


def name_field(page, number, label, name):
    """Types the name, and waits for what is suggested from it."""
    field(page, number).get_by_label(label, exact=True).fill(name)
    page.keyboard.press("Tab")
    expect(field(page, number).locator("textarea")).not_to_be_empty()
    return field(page, number)


def stored(server, slug):
    return json.loads(server.run("export_form", slug))


def test_a_new_form_is_filled_in_by_chat_and_lands_in_its_row(server, new_page):
    page = log_in(new_page())
    page.get_by_role("link", name="新建槽位表").click()
    page.get_by_role("link", name="从空白开始").click()
    page.get_by_label("标题", exact=True).fill("订蛋糕")
    flavour = name_field(page, 1, "槽位名称", "口味")
    flavour.get_by_label("回答类型").select_option(label="单选")
    flavour.get_by_label("选项", exact=True).first.fill("巧克力")
    page.keyboard.press("Enter")
    page.keyboard.insert_text("草莓")
    press(page, "添加槽位")
    expect(name_field(page, 2, "槽位名称", "人数").get_by_label("回答类型")).to_have_value("integer")
    press(page, "保存")
    expect(page.get_by_text("已保存，立即生效")).to_be_visible()

    chat = new_page()
    chat.goto("/chat/订蛋糕/")
    for text, shown in (("巧克力", "巧克力"), ("说错了，是草莓不是巧克力", "草莓"), ("8个人", "8"), ("确认", "已提交")):
        chat.locator("#text").fill(text)
        chat.keyboard.press("Enter")
        expect(chat.locator("#ticket-fold")).to_contain_text(shown)
    eventually(
        lambda: [(row["口味"], row["人数"], row["状态"]) for row in server.rows("订蛋糕")] == [("草莓", 8, "完成")]
    )


def test_an_author_makes_previews_and_shares_a_form(server, new_page):
    page = log_in(new_page("en"))
    page.get_by_role("link", name="Add: Users").click()
    page.get_by_label("Username").fill("writer")
    for box in page.locator("input[type=password]").all():
        box.fill(PASSWORD)
    page.get_by_role("radio", name="Form author").check()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was added successfully")).to_be_visible()

    page = log_in(new_page("en"), "writer")
    page.get_by_role("link", name="Make a form").click()
    page.get_by_label("From a list").fill("Impact (me/team/everyone)\nUrgency (low/high)\nEmail")
    press(page, "Suggest a form")
    expect(page.get_by_text("For administrators")).to_have_count(0)
    preview = page.locator("#preview")
    preview.locator(".ed-advice").get_by_role("link", name="Urgency").click()  # leads to the field, to derive it
    field(page, 2).get_by_text("More settings").click()
    field(page, 2).get_by_label("work it out from").select_option(label="Impact")
    for line, result in enumerate(("low", "low", "high")):
        field(page, 2).get_by_role("combobox", name="this field becomes").nth(line).select_option(label=result)
    press(page, "Add a rule")
    rule = page.locator("[data-list=handoff]")
    rule.get_by_label("Hand over when").select_option(label="Urgency")
    rule.get_by_role("combobox", name="Compared with").select_option(label="high")

    preview.get_by_label("Your message").fill("the whole office")
    preview.get_by_role("button", name="Send").click()
    expect(preview.locator(".ed-user")).to_have_count(1)
    expect(preview.locator("table")).not_to_contain_text("high")
    field(page, 1).locator("summary").first.click()
    field(page, 1).get_by_label("Other ways to say it").last.fill("whole office")
    expect(preview.locator("table")).to_contain_text("high")
    expect(preview.locator("[data-part=row]")).to_contain_text("Handoff")

    press(page, "Save")
    page.get_by_role("alert").get_by_role("link", name="title").click()
    page.keyboard.insert_text("Outage report")
    press(page, "Save")
    page.get_by_role("link", name="Get the link and QR code").click()
    expect(page.get_by_role("img", name="QR code")).not_to_have_js_property("naturalWidth", 0)
    press(page, "Copy the link")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    visitor = new_page("en")
    visitor.goto(page.get_by_label("Link", exact=True).input_value())
    expect(visitor.get_by_role("heading", name="Outage report")).to_be_visible()
    derived = stored(server, "outage-report")["fields"][1]["derive"]
    assert derived == {"from": "impact", "map": {"me": "low", "team": "low", "everyone": "high"}}
    assert server.shell("print(Conversation.objects.filter(form__slug='outage-report').count())").strip() == "0"


def test_a_suggestion_does_not_move_a_button_from_under_the_mouse(new_page):
    page = log_in(new_page("en", viewport={"width": 1200, "height": 1400}))
    page.goto("/admin/slots/form/add/")
    page.get_by_label("Field name").fill("Budget")
    page.get_by_role("button", name="Add a field").click(delay=250)
    expect(field(page, 1).get_by_label("Kind of answer")).to_have_value("money")
    expect(page.locator(".ed-field")).to_have_count(2)


def test_the_script_changes_only_what_the_author_does(server, new_page):
    document = to_document(EVERYTHING, secrets=True)
    page = log_in(new_page("en", viewport={"width": 390, "height": 800}))
    page.goto("/admin/slots/form/import/")
    content = {"name": "all.json", "mimeType": "application/json", "buffer": json.dumps(document).encode()}
    page.get_by_label("Import a file").set_input_files(content)
    press(page, "Show what will change")
    press(page, "Make a new form")
    expect(page.locator("#preview table")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    field(page, 1).get_by_role("button", name="Move down").click()
    page.keyboard.press("Enter")  # the button keeps the focus
    field(page, 5).get_by_role("button", name="Remove").click()
    expect(page.locator("#preview")).to_contain_text("is removed")
    press(page, "Put it back")
    field(page, 2).locator("summary").first.drag_to(field(page, 1), target_position={"x": 60, "y": 5})
    press(page, "Save")
    expect(page.get_by_text("is saved")).to_be_visible()
    expected = to_document(EVERYTHING)
    expected["fields"][:3] = expected["fields"][2::-1]
    assert stored(server, EVERYTHING.slug) == expected


def test_an_author_adds_approval_plays_staff_and_saves_after_the_login_has_expired(server, new_page):
    page = log_in(new_page())
    page.goto("/admin/slots/form/add/")
    page.get_by_label("标题", exact=True).fill("借车")
    name_field(page, 1, "槽位名称", "人数")
    page.get_by_text("提交之后").click()
    page.get_by_role("button", name="审批", exact=True).click()
    approved = page.locator("[data-list=stages] > li").nth(1)
    approved.get_by_label("插入某项回答").select_option(label="人数")
    press(page, "添加通知")
    notice = page.locator("[data-list=notify] > li")
    notice.get_by_label("提交时").check()
    notice.get_by_label("已批准").check()
    notice.get_by_label("地址", exact=True).fill("boss@example.com")
    approved.get_by_label("进度", exact=True).fill("可以用车")
    press(page, "发一条测试")
    expect(notice.locator(".ed-failed")).to_contain_text("邮件")  # this server has no mail set up

    field(page, 2).locator("summary").first.click()
    field(page, 2).get_by_label("槽位名称", exact=True).fill("答复")

    preview = page.locator("#preview")
    for text in ("借车，3个人", "确认"):
        preview.locator("[name=text]").fill(text)
        page.keyboard.press("Enter")
    preview.get_by_label("进度").select_option(label="已驳回")
    preview.get_by_label("答复").fill("车在保养")
    press(page, "以运营人员身份提交")
    expect(preview.locator(".ed-bot").last).to_contain_text("未获批准。车在保养")

    page.context.clear_cookies()
    press(page, "保存")
    expect(page.get_by_text("登录已过期")).to_be_visible()
    log_in(page.context.new_page()).close()
    page.get_by_role("button", name="保存").dblclick()
    expect(page.get_by_text("已保存，立即生效")).to_be_visible()
    form = stored(server, "借车")
    assert form["stages"][1] == {"name": "可以用车", "tell": "您的申请已批准。{ren_shu}"}
    assert form["notify"] == [{"on": ["submitted", "可以用车"], "via": "email", "to": "boss@example.com"}]
