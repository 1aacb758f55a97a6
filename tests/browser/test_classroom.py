"""A teacher and two students, from joining to the exported grades."""

import openpyxl
from playwright.sync_api import expect

from tests.browser.steps import log_in, say
from tests.server import PASSWORD

TEACHER = f"""
from django.contrib.auth.models import User
from slots.platform.access import Role, set_role
set_role(User.objects.create_user("laoshi", password="{PASSWORD}"), Role.TEACHER)
"""
MOVES = """collecting-confirming confirming-collecting confirming-executing executing-done executing-failed
collecting-handoff handoff-done"""
ESSAY = (
    "聊天记录里新旧说法并排放着。我测改口时先说四个人，后来改成六个，记录里两个数都在，表里只有六。"
    "第二天回来，机器人看一眼那一行就知道还缺什么，不用从头再读。转人工时，接手的人也只要看这一行。"
)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def join(page, code, username, name=None):
    page.goto("/classroom/")
    page.get_by_label("班级码或个人码").fill(code)
    press(page, "加入班级")
    if name:
        page.get_by_label("你的姓名").fill(name)
    page.fill("[name=username]", username)
    page.fill("[name=password1]", PASSWORD)
    page.fill("[name=password2]", PASSWORD)
    press(page, "加入")
    follow(page, "让状态落表")
    return page


def design(page, question=None):
    page.fill("#names", "人数\n使用日期\n预算\n联系电话")
    press(page, "打开编辑器")
    page.get_by_label("标题", exact=True).fill("约排练室")
    if question:
        first = page.locator(".ed-field").first
        first.locator("summary").first.click()
        first.get_by_label("问法", exact=True).fill(question)
    page.get_by_role("button", name="添加规则").click()
    rule = page.locator("[data-list=handoff] > li")
    rule.locator("select").first.select_option(index=0)
    rule.locator("[name$=keywords]").fill("演出")
    rule.locator("[name$=reason]").fill("演出要审批")
    press(page, "保存")
    expect(page.locator("#form")).to_contain_text("槽位表有转人工规则")


def converse(page, *texts):
    for text in texts:
        say(page, text)


def run_trials(page, correction):
    follow(page, "一次说全")
    converse(page, "4个人，使用日期是明天，预算200元，电话13800138000", "确认")
    expect(page.locator(".coach .rows")).to_contain_text("13800138000")
    follow(page, "下一项")
    converse(page, "4个人", "明天", "200元，电话13800138000")
    follow(page, "下一项")
    converse(page, "4个人", correction)
    follow(page, "返回作业")
    follow(page, "退出再回")
    converse(page, "4个人")
    expect(page.locator(".verdict")).to_contain_text("还不算")
    press(page, "第二天")
    expect(page.locator(".coach")).to_contain_text("现在是")
    converse(page, "继续")
    follow(page, "下一项")
    converse(page, "4个人", "我们要办演出")
    follow(page, "下一项")


def draw(page):
    follow(page, "去连线")
    for move in ("collecting-done", *MOVES.split()):
        page.check(f"[value={move}]")
    press(page, "检查我的状态图")
    expect(page.locator("#drawn")).to_contain_text("收集信息 → 完成: 只有真的办成了")
    page.uncheck("[value=collecting-done]")
    press(page, "检查我的状态图")
    follow(page, "去下一步")


def test_from_joining_to_the_exported_grades(server, new_page, tmp_path):
    server.shell(TEACHER)
    teacher = new_page()
    log_in(teacher, "laoshi", then="/classroom/")
    teacher.get_by_label("班级名称").fill("人工智能通识 1 班")
    press(teacher, "新建班级")
    roster = {"name": "名单.csv", "mimeType": "text/csv", "buffer": "学号,姓名\n02,李四\n03,王五\n".encode("gb18030")}
    teacher.set_input_files("#roster", roster)
    press(teacher, "导入名单")
    class_code = teacher.locator(".code").inner_text()
    personal_code = teacher.locator("tr", has_text="李四").locator("code").inner_text()
    press(teacher, "布置作业")

    good = join(new_page(), class_code, "zhangsan", "张三")
    design(good)
    draw(good)
    run_trials(good, "说错了，人数改成6个人")
    guest = new_page(viewport={"width": 390, "height": 760})
    guest.goto(good.locator("[data-link]").inner_text())
    converse(guest, "我们有五个人", "看情况吧")
    press(good, "刷新试用记录")
    expect(good.locator("#guests")).to_contain_text("看情况吧")
    good.get_by_label("对方卡在哪里？").fill("不知道日期该怎么说")
    good.get_by_label("你随后改了什么？").fill("在问法里加了例子")
    with good.expect_response(lambda response: response.status == 204):
        good.get_by_label("你的回答").fill(ESSAY)
    good.reload()
    expect(good.locator(".steps .done")).to_have_count(5)
    press(good, "提交作业")
    expect(good.locator(".score")).to_contain_text("5 / 5")

    weak = join(new_page(), personal_code, "lisi")
    design(weak, "几个人，哪天来？")
    run_trials(weak, "说错了，人数改成4个人")
    press(weak, "提交作业")
    expect(weak.locator(".score")).to_contain_text("3 / 5")

    teacher.reload()
    follow(teacher, "李四")
    follow(teacher, "“几个人，哪天来？”一次问了两件事。")
    expect(teacher.locator(":target")).to_contain_text("几个人，哪天来？")
    teacher.get_by_label("改口会覆盖").check()
    teacher.get_by_label("评语").fill("课上已当面演示改口。")
    press(teacher, "保存评分")
    follow(teacher, "让状态落表")
    with teacher.expect_download() as download:
        follow(teacher, "导出成绩册")
    download.value.save_as(tmp_path / "grades.xlsx")
    headings, *lines = openpyxl.load_workbook(tmp_path / "grades.xlsx").worksheets[0].values
    rows = [dict(zip(headings, line, strict=True)) for line in lines]
    grades = {row["学生"]: (row["得分"], row["自动评分"]) for row in rows}
    assert grades == {"张三": (5, 5), "李四": (4, 3), "王五": (None, None)}


def test_the_labs_compute_again_on_the_page(new_page):
    page = new_page("en")
    page.goto("/classroom/labs/history/")
    press(page, "Next message")
    expect(page.locator("#theirs")).to_have_text("3")
    expect(page.locator("#ours")).to_have_text("1")
    press(page, "Play all")
    expect(page.locator("#row")).to_contain_text("Done")
    page.goto("/classroom/labs/retraction/")
    expect(page.locator("#state .figure")).to_have_text("red cabinet")
    page.fill("[name=lines]", "The key is in the green box.")
    press(page, "Compute again")
    expect(page.locator("#state .figure")).to_have_text("green box")
    page.goto("/classroom/labs/pairs/")
    page.fill("[name=opening]", "A class dinner for 12 people")
    press(page, "Begin")
    page.select_option("#field", "people")
    page.fill("#question", "How many?")
    page.fill("#answer", "12")
    press(page, "Add this turn")
    expect(page.get_by_text("already said", exact=True)).to_be_visible()
    expect(page.locator("#question")).to_be_empty()
