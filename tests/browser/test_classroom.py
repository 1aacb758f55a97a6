"""A teacher, one careful student and three careless ones, from joining to the exported grades."""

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
PHONE = {"width": 390, "height": 760}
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


def design(page, names="人数\n使用日期\n预算\n联系电话", keyword="演出"):
    page.fill("#names", names)
    press(page, "打开编辑器")
    page.get_by_label("标题", exact=True).fill("约排练室")
    page.get_by_role("button", name="添加规则").click()
    rule = page.locator("[data-list=handoff] > li")
    rule.locator("select").first.select_option(index=0)
    rule.locator("[name$=keywords]").fill(keyword)
    rule.locator("[name$=reason]").fill("要审批")
    press(page, "保存")
    expect(page.locator("#form .findings")).to_be_visible()


def converse(page, *texts):
    for text in texts:
        with page.expect_response(lambda response: response.url.endswith("/coach/")):
            say(page, text)


def decide(page, text, state="收集信息", **cells):
    """Predicts the row and the state, and sends the deciding message."""
    page.locator("#predict summary").click()
    for label, value in cells.items():
        page.locator("#predict").get_by_label(label).fill(value)
    page.locator("#predict").get_by_label("状态").select_option(label=state)
    press(page, "保存预测")
    expect(page.locator("#waiting")).to_contain_text(state)
    converse(page, text)
    expect(page.locator("#waiting")).to_have_count(0)


def open_test(page, title):
    if "/tests/" in page.url:
        follow(page, "返回作业")
    follow(page, title)
    expect(page.locator("#predict")).to_be_visible()


def fill_the_row(page):
    open_test(page, "一次说全")
    whole = {"人数": "4", "使用日期": "明天", "预算": "200", "联系电话": "13800138000"}
    decide(page, "4个人，使用日期是明天，预算200元，电话13800138000", "待确认", **whole)
    expect(page.locator(".coach .rows")).to_contain_text("13800138000")
    open_test(page, "分三次")
    converse(page, "4个人", "明天")
    decide(page, "200元，电话13800138000", "待确认", 预算="200", 联系电话="13800138000")


def correct(page, state="收集信息"):
    open_test(page, "中途改口")
    converse(page, "4个人")
    decide(page, "说错了，人数改成6个人", state, 人数="6")


def resume_and_hand_over(page, keyword="我们要办演出"):
    open_test(page, "退出再回")
    converse(page, "4个人")
    expect(page.locator(".verdict")).to_contain_text("还不算")
    press(page, "第二天")
    expect(page.locator(".coach")).to_contain_text("现在是")
    decide(page, "继续")
    open_test(page, "转人工")
    converse(page, "4个人")
    decide(page, keyword, "转人工")
    follow(page, "返回作业")


def hand_in(page):
    """Submits, and gives the report's reasons for each point that was lost."""
    press(page, "提交作业")
    expect(page.locator(".score")).to_be_visible()
    lost = page.locator(".point:has(h3 .bad)").all()
    return {each.locator("h3").inner_text().strip(): each.locator("li .bad").all_inner_texts() for each in lost}


def assert_lost(reasons, **expected):
    assert list(reasons) == list(expected)
    for point, words in expected.items():
        assert words in " ".join(reasons[point]), reasons[point]


def draw(page):
    follow(page, "去连线")
    for move in ("collecting-done", *MOVES.split()):
        page.check(f"[value={move}]")
    press(page, "检查我的状态图")
    expect(page.locator("#drawn")).to_contain_text("收集信息 → 完成: 只有真的办成了")
    page.uncheck("[value=collecting-done]")
    press(page, "检查我的状态图")
    follow(page, "去下一步")


def careful(page, guest):
    design(page)
    draw(page)
    fill_the_row(page)
    correct(page, state="待确认")  # a wrong prediction, which they explain
    page.get_by_label("为什么和预测不同？").fill("我以为改完就会复述，其实还缺三项。")
    press(page, "保存解释")
    expect(page.get_by_role("link", name="下一项")).to_be_visible()
    resume_and_hand_over(page)
    guest.goto(page.locator("[data-link]").inner_text())
    for text in ("我们有五个人", "看情况吧"):
        say(guest, text)
    press(page, "刷新试用记录")
    expect(page.locator("#guests")).to_contain_text("看情况吧")
    page.get_by_label("对方卡在哪里？").fill("不知道日期该怎么说")
    page.get_by_label("你随后改了什么？").fill("在问法里加了例子")
    page.get_by_label("你的回答").fill(ESSAY)
    expect(page.locator("#autosaved")).to_have_text("已保存。")
    page.reload()
    expect(page.locator(".steps .done")).to_have_count(5)
    assert hand_in(page) == {}


def types_anything(page):
    design(page, "书名和作者\n学院和专业\n楼栋和房间号\n父母收入", keyword="zzzz")
    open_test(page, "中途改口")
    converse(page, "书名和作者是aaa", "说错了，书名和作者改成bbb")
    open_test(page, "转人工")
    converse(page, "书名和作者是aaa", "zzzz")
    follow(page, "返回作业")
    reasons = hand_in(page)
    assert_lost(
        reasons,
        状态落在表里="还没有测“一次说全”",
        一次只问一项="“请问楼栋和房间号是什么？”一次问了两件事",
        改口会覆盖="没有写下对它的预测",
        转人工带着已填的值="“zzzz”不是用户会说的话",
        **{"改口、续填、转人工都测过": "还没有测“退出再回”"},
    )


def hands_in_another_form(page):
    design(page)
    fill_the_row(page)
    correct(page)
    resume_and_hand_over(page)
    follow(page, "修改槽位表")
    page.get_by_role("button", name="添加槽位").click()
    page.locator(".ed-field").last.locator("[name$=label]").fill("邮箱")
    page.locator("[data-list=handoff] [name$=reason]").fill("演出要审批")  # which alone would cost nothing
    press(page, "保存")
    assert_lost(hand_in(page), 状态落在表里="在旧的槽位表上测的", 一次只问一项="在旧的槽位表上测的")


def guesses(page):
    design(page, keyword="人工")
    fill_the_row(page)
    correct(page, state="完成")
    resume_and_hand_over(page, keyword="人工")
    assert_lost(hand_in(page), 改口会覆盖="和预测不同，还没有", 转人工带着已填的值="“人工”只是要求找人")


def test_from_joining_to_the_exported_grades(server, new_page, tmp_path):
    server.shell(TEACHER)
    teacher = new_page()
    log_in(teacher, "laoshi", then="/classroom/")
    teacher.get_by_label("班级名称").fill("人工智能通识 1 班")
    teacher.get_by_role("button", name="新建班级").dblclick()
    listed = "学号,姓名,,学号,姓名\n01,张三,,03,王五\n02,李四,,04,孙七\n共4人\n".encode("gb18030")
    teacher.set_input_files("#roster", {"name": "名单.csv", "mimeType": "text/csv", "buffer": listed})
    press(teacher, "导入名单")
    class_code = teacher.locator(".code").inner_text()
    personal_code = teacher.locator("tr", has_text="李四").locator("code").text_content()
    press(teacher, "布置作业")

    careful(join(new_page(), class_code, "zhangsan", "张三"), new_page(viewport=PHONE))
    types_anything(join(new_page(), personal_code, "lisi"))
    hands_in_another_form(join(new_page(), class_code, "wangwu", "王五"))
    guesses(join(new_page(viewport=PHONE), class_code, "zhaoliu", "赵六"))

    teacher.reload()
    expect(teacher.locator("tr", has_text="张三").locator(".remarks")).to_have_text("请老师核对")
    for remark in ("随手填的值", "过度收集", "状态图", "真人试用", "简答"):
        expect(teacher.locator("tr", has_text="李四").locator(".remarks")).to_contain_text(remark)
    follow(teacher, "李四")
    follow(teacher, "“请问学院和专业是什么？”一次问了两件事。")
    expect(teacher.locator(":target")).to_contain_text("学院和专业")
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
    assert grades == {"张三": (5, 5), "李四": (1, 0), "王五": (3, 3), "赵六": (3, 3), "孙七": (None, None)}


def test_autosave_says_when_it_fails_and_goes_on_after_a_new_login(server, new_page):
    server.shell(TEACHER.replace("laoshi", "yulan"))
    page = new_page()
    log_in(page, "yulan", then="/classroom/")
    page.get_by_label("班级名称").fill("预览")
    press(page, "新建班级")
    press(page, "布置作业")
    follow(page, "以学生身份预览")
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    page.context.clear_cookies()
    page.get_by_label("你的回答").fill(ESSAY)
    expect(page.locator("#autosaved")).to_contain_text("你已退出登录")
    log_in(page.context.new_page(), "yulan", then="/classroom/")
    expect(page.locator("#autosaved")).to_have_text("已保存。")
    other_tab.get_by_label("对方卡在哪里？").fill("日期")
    expect(other_tab.locator("#autosaved")).to_have_text("已保存。")
    page.reload()
    expect(page.get_by_label("你的回答")).to_have_value(ESSAY)
    expect(page.get_by_label("对方卡在哪里？")).to_have_value("日期")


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
