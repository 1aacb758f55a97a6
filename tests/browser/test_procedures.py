"""From two episodes to an approved checklist, and on to forgetting one of their users."""

import json

from playwright.sync_api import expect

from slots.document import to_document
from tests.browser.steps import log_in
from tests.server import PASSWORD
from tests.support import example

FIX = ["取出卡纸", "清洁搓纸轮"]


def test_two_episodes_become_an_approved_checklist(server, new_page, tmp_path):
    (tmp_path / "form.json").write_text(json.dumps(to_document(example("device-repair")) | {"slug": "jams"}))
    server.run("import_form", str(tmp_path / "form.json"))
    server.shell(
        "from django.contrib.auth.models import User\n"
        "from slots.platform.access import *; from slots.models import Form\n"
        "for role in (Role.STAFF, Role.AUTHOR):\n"
        f"  user = User.objects.create_user(f'jams-{{role}}', password={PASSWORD!r})\n"
        "  set_role(user, role, Form.objects.filter(slug='jams'))"
    )
    staff, owner = new_page(), new_page()
    log_in(staff, "jams-staff", then="/desk/")

    def claim(user, symptom):
        for text in ("报修打印机，影响个人，用企业微信，型号M7400", symptom, "转人工"):
            number = server.say("jams", user, text)["ticket"]["id"]
        staff.goto(f"/desk/tickets/{number}/")
        staff.locator("#do-claim").click()
        expect(staff.locator("#do-finish")).to_be_visible()
        return number

    def finish():
        staff.locator("#do-finish").click()
        expect(staff.locator("#standing .state")).to_have_text("完成")

    first = claim("jam-1", "进纸口总是卡纸")
    for count, step in enumerate(FIX, 1):
        staff.get_by_label("您做了什么？").fill(step)
        staff.keyboard.press("Enter")
        expect(staff.locator(".taken li")).to_have_count(count)
    finish()

    claim("jam-2", "一打印就卡纸")
    expect(staff.locator("#similar")).to_contain_text("取出卡纸 → 清洁搓纸轮")
    for count, step in enumerate(FIX, 1):
        staff.get_by_role("button", name=f"+ {step}").click()
        expect(staff.locator(".taken li")).to_have_count(count)
    finish()

    log_in(owner, "jams-author", then="/desk/forms/jams/")
    owner.get_by_role("link", name="处理流程").click()
    owner.get_by_label("高风险").check()
    owner.get_by_role("button", name="保存").click()
    owner.get_by_role("link", name="成功 2 次").click()
    expect(owner.locator(".episodes li")).to_have_count(2)
    expect(owner.get_by_label("打印机")).to_be_checked()
    owner.get_by_label("名称").fill("卡纸处理")
    owner.get_by_role("button", name="批准").click()
    expect(owner.locator(".procedure")).to_contain_text("卡纸处理")

    claim("jam-3", "又卡纸了")
    staff.locator("#do-finish").click()
    expect(staff.locator("#trouble")).to_contain_text("高风险")
    for step in FIX:
        box = staff.get_by_role("checkbox", name=step)
        box.press("Space")
        expect(box).to_be_checked()
        expect(box).to_be_focused()
    finish()

    staff.goto(f"/desk/tickets/{first}/")
    with staff.expect_download() as download:
        staff.get_by_role("link", name="下载该用户的数据").click()
    assert "清洁搓纸轮" in download.value.path().read_text("utf-8")
    staff.get_by_role("link", name="忘掉该用户").click()
    staff.get_by_label("无法撤销").check()
    staff.get_by_role("button", name="忘掉该用户").click()
    expect(staff.get_by_role("status")).to_contain_text("删除了 1 张工单")
    owner.reload()
    expect(owner.locator(".procedure")).to_contain_text("2 个案例中有 1 个已被遗忘")
