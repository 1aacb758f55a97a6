"""Steps, similar cases, the report of failures, and procedures, through the desk's pages."""

import datetime as dt
import html
import re
from dataclasses import replace

import openpyxl
import pytest
import time_machine
from django.apps import apps
from django.utils import timezone

from conversations.forgetting import tasks
from conversations.forgetting.models import Forgetting, Retention
from conversations.tables import sync
from conversations.tables.models import Notice
from desk.models import Case
from desk.procedures import failures
from memory.episodes import procedures
from memory.episodes.models import Episode, Procedure, Step
from memory.episodes.wording import Words, key_of
from slots.models import Form
from slots.platform.access import Role
from tests.botadmin.pages import inputs, logged_in
from tests.support import example

FIX = ["取出卡纸", "清洁搓纸轮"]


@pytest.fixture
def office(open_office):
    return open_office(example("device-repair"))


def report(office, user, symptom="总是卡纸", device="打印机", phone="13900417001", model="M7400"):
    office.say(user, f"报修{device}，影响个人，电话{phone}，型号{model}", symptom, "转人工")
    ticket = office.record(user).ticket
    assert (ticket.state, [ticket.stored[key] for key in ("model", "symptom", "phone")]) == (
        "handoff",
        [model, symptom, phone],
    )


def work(office, user, steps=FIX, end="finish", **details):
    report(office, user, **details)
    for step in steps:
        assert office.press(office.ann, user, "steps", step=step).status_code == 204
    if end:
        assert office.press(office.ann, user, end, reason="缺配件").status_code == 204


def text(client, url):
    response = client.get(url)
    assert response.status_code == 200
    return html.unescape(response.content.decode())


def approve(office, steps=FIX, url=None, **more):
    url = url or f"{office.url}proposals/{next(iter(procedures.proposals(office.id)))}/"
    assert office.author.post(url, {"name": "卡纸处理", "steps": "\n".join(steps), **more}).status_code == 302
    return Procedure.objects.latest("pk")


def write(office, **more):
    return approve(office, url=f"{office.url}procedures/new/", **more)


def tick(office, user, procedure, *steps):
    return [office.press(office.ann, user, "steps", tick=f"{procedure.pk}:{key_of(s)}").status_code for s in steps]


def similar(office, who, user):
    return re.findall(r">(T-\w+)</a><span class=\"state", text(who, f"{office.page(user)}similar/"))


def everything():
    models = [*apps.get_app_config("episodes").get_models(), Case]
    return repr([list(model.objects.values()) for model in models])


def test_two_successes_make_a_proposal_and_failures_do_not_count(office):
    work(office, "a")
    work(office, "b", end="fail")
    work(office, "c", end=None)
    work(office, "d", FIX[::-1])
    assert procedures.proposals(office.id) == {}
    work(office, "e", [" 取出 卡紙。", "清洁搓纸轮"])
    assert list(procedures.proposals(office.id).values()) == [2]
    assert "取出卡纸 → 清洁搓纸轮" in text(office.ann, f"{office.url}procedures/")
    office.author.post(f"{office.url}procedures/", {"successes": 3})
    assert procedures.proposals(office.id) == {}


def test_only_an_owner_decides_and_only_the_forms_staff_read(office):
    work(office, "a")
    work(office, "b")
    proposal = f"{office.url}proposals/{next(iter(procedures.proposals(office.id)))}/"
    assert office.record("a").number in text(office.ann, proposal)
    version = f"{office.url}procedures/{write(office, steps=['换机']).pk}/"
    stranger = logged_in(Role.STAFF, name="stranger")
    for url in (proposal, version, f"{office.url}procedures/", f"{office.url}procedures/new/"):
        assert office.ann.post(url, {"name": "x", "steps": "y", "successes": 1}).status_code == 403
        assert stranger.get(url).status_code == 404
    for url in (f"{office.url}failures/", *(f"{office.page('a')}{end}/" for end in ("similar", "user-data", "forget"))):
        assert stranger.get(url).status_code == 404
    assert [office.press(stranger, "a", end, step="x", sure="1").status_code for end in ("steps", "forget")] == [
        404
    ] * 2
    assert Procedure.objects.count() == 1


def test_a_declined_proposal_does_not_come_back_nor_is_one_approved_twice(office):
    work(office, "a")
    work(office, "b")
    url = f"{office.url}proposals/{next(iter(procedures.proposals(office.id)))}/"
    office.author.post(url, {"decline": ""})
    office.author.post(url, {"name": "late", "steps": "x"})
    work(office, "c")
    assert (procedures.proposals(office.id), [each.status for each in Procedure.objects.all()]) == ({}, ["declined"])


@pytest.mark.parametrize(
    ("device", "symptom", "shown"),
    [("打印机", "又卡纸了", True), ("打印机", "缺墨", False), ("收银机", "又卡纸了", False)],
)
def test_a_checklist_is_on_matching_tickets_only(office, device, symptom, shown):
    procedure = write(office, keywords="卡纸，夹纸", **{"when-device": ["打印机", "一体机"]})
    report(office, "a", symptom, device)
    assert ("卡纸处理" in text(office.ann, office.page("a"))) is shown
    assert tick(office, "a", procedure, FIX[0]) == [204 if shown else 409]


def test_versions_and_deprecation(office):
    first = write(office)
    second = approve(office, [*FIX, "打印测试页"], f"{office.url}procedures/{first.pk}/")
    assert approve(office, ["late"], f"{office.url}procedures/{first.pk}/") == second
    assert list(Procedure.objects.values_list("version", "status")) == [(1, "replaced"), (2, "approved")]
    report(office, "a")
    assert tick(office, "a", first, FIX[0]) + tick(office, "a", second, "打印测试页") == [409, 204]
    url = f"{office.url}procedures/{second.pk}/"
    assert "Say why" in office.author.post(url, {"note": " "}).content.decode()
    office.author.post(url, {"note": "机型已淘汰"})
    assert "卡纸处理" not in text(office.ann, office.page("a"))
    assert "机型已淘汰" in text(office.ann, f"{office.url}procedures/")


def test_a_procedure_is_flagged_while_two_of_its_last_five_fail(office):
    procedure, flags = write(office), []
    for user, end in enumerate(["fail", "取消", "fail", "finish", "finish", "finish", "finish"]):
        report(office, f"u{user}")
        tick(office, f"u{user}", procedure, FIX[0])
        office.say(f"u{user}", end) if end == "取消" else office.press(office.ann, f"u{user}", end)
        flags.append("Failing:" in text(office.ann, f"{office.url}procedures/"))
    assert flags == [False, False, True, True, True, True, False]


def test_a_high_risk_ticket_is_finished_only_by_a_whole_approved_procedure(office):
    office.author.post(f"{office.url}procedures/", {"successes": 2, "high_risk": "on"})
    work(office, "a", ["随手一拍"], end=None)
    assert "高风险" in office.press(office.ann, "a", "finish").content.decode()
    procedure = write(office, **{"when-device": "打印机"})
    tick(office, "a", procedure, FIX[0])
    assert office.press(office.ann, "a", "finish").status_code == 409
    tick(office, "a", procedure, FIX[1])
    office.type(office.ann, "a", "device", "收银机")
    assert office.press(office.ann, "a", "finish").status_code == 409
    office.type(office.ann, "a", "device", "打印机")
    assert office.press(office.ann, "a", "finish").status_code == 204
    assert office.press(office.ann, "a", "steps", untick=key_of(FIX[0])).status_code == 409
    assert Episode.objects.get().followed == procedure
    work(office, "b", [], end="fail")
    assert (office.record("a").state, office.record("b").state) == ("done", "failed")


def test_done_typed_in_the_table_meets_the_same_guard(office, home):
    def type_done(**cells):
        sync.flush()
        path = home / "tables" / "device-repair.xlsx"
        book = openpyxl.load_workbook(path)
        for heading, cell in zip(*book.worksheets[0][1:2], strict=True):
            cell.value = {"状态": "完成", **cells}.get(heading.value, cell.value)
        book.save(path)
        sync.read_edits(office.form, confirming=True)
        sync.flush()
        return office.record("a")

    office.author.post(f"{office.url}procedures/", {"successes": 2, "high_risk": "on"})
    procedure = write(office)
    report(office, "a")
    record = type_done(型号="M7605")
    assert (record.state, record.ticket.stored["model"]) == ("handoff", "M7605")
    assert "高风险" in Notice.objects.get(kind=Notice.Kind.NOT_ADOPTED).detail
    tick(office, "a", procedure, *FIX)
    assert type_done().state == "done"


def test_a_step_passes_the_denylist_and_stays_text(office):
    work(office, "a", ["核对身份证号110101199003077777", "<b>重启</b>", "<b>重启</b>"], end=None)
    assert [office.press(office.ann, "a", "steps", step=bad).status_code for bad in (" \0", "长" * 201)] == [409, 409]
    assert (Step.objects.count(), "1101011990" in everything()) == (2, False)
    assert "<b>重启" not in office.ann.get(office.page("a")).content.decode()
    office.press(office.ann, "a", "steps", untick=key_of("<b>重启</b>"))
    assert Step.objects.count() == 1


def test_similar_cases_are_closed_alike_and_from_forms_this_person_may_see(office, open_office):
    other = open_office(replace(example("device-repair"), slug="branch"))
    work(other, "far", symptom="进纸口总是卡纸")
    work(office, "near", symptom="进纸口卡纸", end="fail")
    work(office, "loose", [], symptom="打印出来有黑线")
    work(office, "unlike", symptom="屏幕闪烁", device="笔记本", model="X1")
    report(office, "open", "进纸口总是卡纸")
    report(office, "now", "进纸口总是卡纸")
    near, far = office.record("near").number, other.record("far").number
    found = similar(office, office.ann, "now")
    assert found[0] == near
    assert not {far, office.record("open").number, office.record("unlike").number} & set(found)
    assert "缺配件" in text(office.ann, f"{office.page('now')}similar/")
    assert set(similar(office, logged_in(Role.STAFF, *Form.objects.all(), name="both"), "now")[:2]) == {near, far}


def test_the_report_says_at_which_step_and_in_which_contexts(office):
    work(office, "a", end="fail")
    work(office, "b", end="fail")
    work(office, "c")
    work(office, "d", ["重装系统"], device="笔记本")
    work(office, "e", [], device="笔记本")
    office.say("f", "报修笔记本", "取消")
    found = failures.report(office.form)
    assert (len(found.whole.failed), found.whole.total, found.withdrawn) == (2, 5, 1)
    assert [(each.label, len(each.failed), each.total) for each in found.steps] == [("清洁搓纸轮", 2, 3)]
    assert (found.contexts[0].label, found.contexts[0].percent) == ("设备类型: 打印机", 67)
    assert "清洁搓纸轮" in text(office.ann, f"{office.url}failures/?days=7")


def test_a_proposal_goes_with_its_support(office):
    work(office, "a")
    work(office, "b")
    page = office.page("a")
    assert office.ann.post(f"{page}forget/").status_code == 200  # not confirmed
    assert len(procedures.proposals(office.id)) == 1
    office.ann.post(f"{page}forget/", {"sure": "on"})
    assert (procedures.proposals(office.id), Episode.objects.count()) == ({}, 1)
    assert list(Forgetting.objects.values_list("by", "name")) == [("staff", f"ann-{office.id}")]


def test_a_procedure_outlives_a_forgotten_user_but_none_of_their_words(office):
    steps = ["回电 139-0041-7009", "检查泛紫光的屏幕", "转告我家小猫打翻了咖啡", "重启"]
    work(office, "gone", steps, end=None, symptom="泛紫光", phone="13900417009")
    office.say("gone", "是我家小猫打翻了咖啡", "重启")
    office.press(office.ann, "gone", "finish")
    work(office, "stays", steps)
    procedure = approve(office, [*steps, "再问泛紫光没有"], name="泛紫光", keywords="泛紫光")
    office.author.post(f"{office.url}procedures/{procedure.pk}/", {"note": "13900417009 说没用"})
    held = office.ann.get(f"{office.page('gone')}user-data/").json()["forms"][0]["tickets"][0]["episode"]
    assert ([step["text"] for step in held["steps"]], held["supports"]) == (steps, ["泛紫光"])
    office.ann.post(f"{office.page('gone')}forget/", {"sure": "on"})
    assert not re.search("7009|紫光|小猫", everything())
    procedure.refresh_from_db()
    assert procedure.steps[:4] == ["回电 ███", "检查███的屏幕", "转告███", "重启"]
    assert procedure.steps[:4] == [step.text for step in Step.objects.all()]
    assert "Lost support: 1 of 2" in text(office.ann, f"{office.url}procedures/")


def test_a_procedure_whose_last_source_is_forgotten_is_withdrawn_until_approved_again(office):
    for user in "ab":
        work(office, user)
    procedure = approve(office, FIX)
    in_force = []
    for user in "ab":
        office.ann.post(f"{office.page(user)}forget/", {"sure": "on"})
        in_force.append(procedures.approved(office.id).count())
    assert in_force == [1, 0]
    page = f"{office.url}procedures/{procedure.pk}/"
    office.author.post(page, inputs(office.author.get(page).text.partition('class="card revise"')[2]))
    report(office, "c")
    office.ann.post(f"{office.page('c')}forget/", {"sure": "on"})
    assert procedures.approved(office.id).get().version == 2
    assert "Lost support" not in text(office.ann, f"{office.url}procedures/")


def test_a_forgotten_number_leaves_the_refusal_to_be_called_in_force_but_not_its_sentence(office):
    office.say("a", "报修打印机，电话13900417001", "别给我打电话13900417001")
    assert "13900417001" in office.record("a").ticket.constraints["phone"]
    office.say("a", "忘掉我的手机号", "确认")
    assert "13900417001" not in everything()
    assert "No phone calls" in text(office.ann, office.page("a"))


def test_reciting_a_procedure_and_being_forgotten_does_not_spoil_it(office):
    procedure = write(office)
    report(office, "a", FIX[1])
    tick(office, "a", procedure, *FIX)
    office.say("a", "忘掉我的信息", "确认")
    procedure.refresh_from_db()
    assert (procedure.steps, Episode.objects.count()) == (FIX, 0)


def test_staff_download_and_forget_only_on_their_own_forms(office, open_office):
    other = open_office(example("credit-card"))
    other.say("a", "我要办卡")
    report(office, "a")
    assert [each["form"] for each in office.ann.get(f"{office.page('a')}user-data/").json()["forms"]] == [
        "device-repair"
    ]
    assert other.form.spec.title not in text(office.ann, f"{office.page('a')}forget/")
    office.ann.post(f"{office.page('a')}forget/", {"sure": "on"})
    assert other.record("a").state == "collecting"


def test_a_forgotten_field_leaves_steps_and_test_cases(office):
    work(office, "a", ["回电 13900417001", *FIX])
    office.ann.post(f"{office.page('a')}save-case/")
    assert Case.objects.exists()
    office.say("a", "忘掉我的手机号", "确认")
    assert ("13900417001" in everything(), Step.objects.count()) == (False, 3)


def test_old_chat_text_leaves_steps_and_test_cases(office):
    work(office, "a", ["问清小猫打翻了咖啡的时间", "查看进纸口总是卡纸的原因"], end=None, symptom="进纸口总是卡纸")
    office.say("a", "是小猫打翻了咖啡")
    Retention.objects.create(form_id=office.id, chat_days=7)
    with time_machine.travel(timezone.now() + dt.timedelta(days=6)):
        office.say("a", "好了吗")
        office.ann.post(f"{office.page('a')}save-case/")
        tasks.enforce_retention()
        assert (Case.objects.count(), "小猫" in Step.objects.first().text) == (1, True)
    with time_machine.travel(timezone.now() + dt.timedelta(days=8)):
        tasks.enforce_retention()
    assert not Case.objects.exists()
    assert [step.text for step in Step.objects.all()] == ["问清███的时间", "查看进纸口总是卡纸的原因"]


def test_a_value_is_cut_in_any_case_but_not_out_of_a_longer_word():
    assert Words(("Ann", "+8613900417001")).cut_from("Plan a call: ANN, annual, 139 0041 7001") == (
        "Plan a call: ███, annual, ███"
    )
