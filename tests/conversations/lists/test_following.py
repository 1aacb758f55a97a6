"""Lists from files and uploads: what is stored, who reaches it, and what the desk says."""

import csv
import io
import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone

from conversations.channels.vouching import vouched_id
from conversations.lists.tasks import follow_lists
from conversations.models import Conversation, TicketRecord
from conversations.outgoing.notices.readers import reader
from slots import catalog, files
from slots.checks import FormError, checked
from slots.denylist import BUILT_IN
from slots.document import to_document
from slots.editor import Editor
from slots.lists import keeping, store
from slots.lists.models import NamedList
from slots.platform.access import Role
from tests.botadmin.pages import inputs, logged_in
from tests.conversations.lists.support import BOSS, DAY, DEPARTMENT, ID_NUMBER, IN_STOCK, NAME, ROSTER, THING, document
from tests.conversations.talk import Talk

pytestmark = pytest.mark.usefixtures("inline")


@pytest.fixture(autouse=True)
def english_pages(settings):
    settings.LANGUAGE_CODE = "en"
    store.refresh()


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def form(*fields, **more):
    return checked(document(*fields, **more), BUILT_IN)


def stored():
    return NamedList.objects.get().cells


@pytest.fixture
def roster(tmp_path):
    path = tmp_path / "roster.csv"
    path.write_bytes(as_csv([["员工花名册"], [], *ROSTER]))
    call_command("import_list", "花名册", str(path), stdout=io.StringIO())
    return path


def test_only_the_columns_that_forms_use_are_stored(roster):
    assert stored() == {}
    catalog.save_form(form(NAME, DEPARTMENT))
    assert sorted(stored()) == sorted(["账号", "姓名", "部门"])
    catalog.save_form(form(NAME))
    assert "部门" not in stored()
    catalog.save_form(form(NAME)).delete()
    assert stored() == {}


def test_cells_pass_the_denylist_and_a_denied_column_needs_an_exception(roster):
    roster.write_bytes(as_csv([ROSTER[0], ["e001", "林岑", f"财务部 {ID_NUMBER}", "", ID_NUMBER]]))
    catalog.save_form(form(NAME, DEPARTMENT))
    assert stored()["部门"][0].startswith("财务部")
    assert ID_NUMBER not in str(stored())
    number = {"key": "n", "label": "编号", "type": "text", "derive": {"from": "name", "column": "身份证号"}}
    with pytest.raises(FormError, match="denylist"):
        form(NAME, number)
    catalog.save_form(form(NAME, number, allow=[{"kind": "id_number", "reason": "保险"}]))
    assert stored()["身份证号"] == [ID_NUMBER]


def test_a_saved_change_counts(roster):
    talk = Talk(form(), "somebody")
    roster.write_bytes(as_csv([*ROSTER, ["e900", "陈默", "法务部"]]))
    follow_lists()
    talk.say("我是陈默，要借用")
    assert talk.ticket["values"]["dept"] == "法务部"


@pytest.mark.parametrize("content", [None, b"PK\x03\x04broken", as_csv(ROSTER[:1]), as_csv(row[:2] for row in ROSTER)])
def test_a_file_that_cannot_be_used_leaves_the_list_and_the_desk_says_so(roster, content):
    talk, desk, good = Talk(form(), "e001"), logged_in(Role.ADMINISTRATOR), roster.read_bytes()
    roster.unlink() if content is None else roster.write_bytes(content)
    follow_lists()
    talk.say("我要借用")
    assert talk.ticket["values"]["dept"] == "财务部"
    for address in ("/desk/health/", f"/desk/tickets/{talk.turn.ticket.number}/"):
        assert "stays as it was" in desk.get(address).text
    roster.write_bytes(good)
    follow_lists()
    assert "stays as it was" not in desk.get("/desk/health/").text


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="This system has no named pipes.")
def test_a_bad_file_makes_no_list(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    for name in ("missing.xlsx", "pipe.csv", "."):
        with pytest.raises(CommandError, match="Nothing was imported"):
            call_command("import_list", "花名册", str(tmp_path / name))
    assert not NamedList.objects.exists()


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        ([["剪刀", "2把", "12.5"], ["胶带", "", "-"]], ""),
        ([["剪刀", "少量", "12.5"], ["胶带", "缺货", "3"]], "hold no number, and so set no limit: “少量”."),
        ([["剪刀", "2", "1.250,5"], ["胶带", "2", "面议"]], "fill nothing in: “1.250,5”, “面议”"),
        ([["", "2", "3"], ["", "2", "4"]], "“物品” is empty"),
    ],
)
def test_cells_that_forms_cannot_use_are_named(tmp_path, rows, warning):
    price = {"key": "price", "label": "单价", "type": "money", "derive": {"from": "thing", "column": "单价"}}
    catalog.save_form(form(THING, price, limits=[IN_STOCK]))
    (tmp_path / "stock.csv").write_bytes(as_csv([["物品", "库存", "单价"], *rows]))
    call_command(
        "import_list", "库存", str(tmp_path / "stock.csv"), stdout=io.StringIO(), stderr=(said := io.StringIO())
    )
    page = logged_in(Role.ADMINISTRATOR).get(f"/admin/lists/{NamedList.objects.get().pk}/")
    assert page.context["doubts"] == said.getvalue().splitlines()
    assert [warning in each for each in page.context["doubts"]] == [True] * bool(warning)


def test_an_import_names_a_column_that_the_list_lacks(roster):
    with pytest.raises(FormError, match="no column “科室”"):
        files.prepare(form(NAME, DEPARTMENT | {"derive": {"from": "name", "column": "科室"}}), trusted=True)


def test_an_address_from_a_list_may_get_the_approvers_link(roster):
    notice = {"on": ["submitted"], "via": "email", "to": "{boss}", "act": True}
    talk = Talk(form(NAME, BOSS, DAY, notify=[notice], stages=[{"name": "待审批"}, {"name": "已批准"}]), "e003")
    talk.say("明天借用")
    found = reader(talk.form.spec, talk.form.spec.notify[0], talk.turn.ticket.ticket)
    assert (found.address, found.may_act) == ("xiao@example.com", True)


def test_of_two_who_confirm_the_last_one_only_the_first_gets_it(tmp_path):
    (tmp_path / "stock.csv").write_bytes(as_csv([["物品", "库存"], ["订书机", "1"], ["剪刀", "2"]]))
    call_command("import_list", "库存", str(tmp_path / "stock.csv"), stdout=io.StringIO())
    talks = [Talk(form(THING, limits=[IN_STOCK]), user) for user in "ab"]
    for text in ("借用订书机", "确认"):
        for talk in talks:
            talk.say(text)
    assert [talk.ticket["state"] for talk in talks] == ["done", "collecting"]


def test_every_setting_survives_the_sheet_and_the_editor():
    spec = form(NAME, DEPARTMENT, THING | {"ask_if": {"field": "name", "op": "=", "value": "林岑"}}, limits=[IN_STOCK])
    assert files.read_form("a.xlsx", files.write_workbook(spec), BUILT_IN) == spec
    assert Editor(spec, Editor(spec).form.data).result == spec
    assert to_document(store.attached(spec))["fields"][0] == NAME


def test_a_sheet_needs_only_the_lists_name():
    sheet = as_csv([["字段", "名单", "推导自", "取名单的哪一列"], ["姓名", "花名册"], ["部门", "", "姓名", "部门"]])
    name, department = files.read_form("a.csv", sheet, BUILT_IN).fields
    assert (name.type, name.list.column, department.derive.column) == ("choice", "姓名", "部门")


@pytest.mark.parametrize(
    ("channel", "user", "vouched"),
    [
        ("api", "e001", "e001"),
        ("embed:https://a.example", "e001", "e001"),
        ("embed:https://a.example", "guest-1f", ""),
        ("web", "web-1f", ""),
        ("classroom", "e001", ""),
        ("wecom:corp", "e001", "e001"),
        ("feishu:app", "e001", "e001"),
        ("dingtalk:app", "e001", "e001"),
    ],
)
def test_which_channels_vouch(channel, user, vouched):
    assert vouched_id(Conversation(channel=channel, user=user)) == vouched


def test_somebody_logged_in_is_known_on_the_chat_page_until_they_log_out(roster):
    catalog.save_form(form())
    client = logged_in(Role.MEMBER, name="e001")
    client.post("/chat/borrow/", {"text": "我要借用", "message_id": "m1"})
    assert TicketRecord.objects.get().ticket.stored["name"] == "林岑"
    client.logout()
    assert "林岑" not in client.get("/chat/borrow/").text


def upload(client, address="/admin/lists/", **sent):
    file = SimpleUploadedFile("roster.csv", as_csv(ROSTER))
    return client.post(address, {"name": "花名册", "source": "upload", "file": file} | sent)


def test_an_upload_keeps_the_ticked_columns_until_forms_have_had_their_chance(monkeypatch):
    author = logged_in(Role.AUTHOR)
    assert "主管邮箱" in upload(author, offer="").text
    assert "No column would be kept" in upload(author).text
    upload(author, columns=["账号", "姓名", "部门", "身份证号"])
    assert sorted(stored()) == sorted(["账号", "姓名", "部门"])
    catalog.save_form(form(NAME))
    later = timezone.now() + keeping.SPARE_FOR
    monkeypatch.setattr(timezone, "now", lambda: later)
    follow_lists()
    assert sorted(stored()) == sorted(["账号", "姓名"])
    catalog.save_form(form(NAME, DEPARTMENT))
    assert "Upload its file again" in author.get("/admin/lists/").text


def test_only_an_administrator_follows_a_path_or_changes_anothers_list(roster):
    author, named = logged_in(Role.AUTHOR), NamedList.objects.get()
    assert upload(author, name="另一个", source="path", path=str(roster)).status_code == 403
    assert "is taken" in upload(author, columns=["姓名"]).text
    assert author.get(f"/admin/lists/{named.pk}/").status_code == 404
    logged_in(Role.ADMINISTRATOR).post(f"/admin/lists/{named.pk}/", {"give": "", "authors": [author.user.pk]})
    assert str(roster) not in author.get(f"/admin/lists/{named.pk}/").text
    assert upload(author, f"/admin/lists/{named.pk}/", columns=["姓名"]).status_code == 403


def test_an_author_reaches_only_a_list_that_they_were_given(roster):
    saved = catalog.save_form(form(NAME, DAY))
    author, page = logged_in(Role.AUTHOR, saved), f"/admin/slots/form/{saved.pk}"
    more = {"form_f1__type": "text", "form_f1__source": "form_f0", "form_f1__derive_column": "部门"}

    def tries():
        editor = author.get(f"{page}/change/")
        file = SimpleUploadedFile("a.json", files.write_json(form()))
        return {
            "editor": "主管邮箱" in editor.text,
            "preview": "已记下"
            in author.post(f"{page}/preview/", dict(inputs(editor, preview="林岑要借用").lists())).text,
            "new column": "财务部"
            in author.post(f"{page}/preview/", dict(inputs(editor, preview="林岑要借用", **more).lists())).text,
            "import": "not given" not in author.post(f"{page}/import/", {"file": file}).text,
            "self-test": "林岑" in author.get("/admin/check/borrow/").text,
        }

    assert set(tries().values()) == {False}
    NamedList.objects.get().authors.add(author.user)
    assert [name for name, reached in tries().items() if not reached] == []


def test_a_students_form_reaches_no_list(roster):
    saved = catalog.save_form(form())
    saved.practice = True
    saved.save()
    assert catalog.live(saved).spec.fields[0].directory is None
    assert Editor(None, Editor(form()).form.data).result is None


@pytest.mark.parametrize(("columns", "warned"), [(["账号", "姓名"], True), (["账号", "姓名", "部门"], False)])
def test_saving_in_the_editor_tells_of_a_column_that_the_upload_did_not_keep(columns, warned):
    admin = logged_in(Role.ADMINISTRATOR)
    upload(admin, columns=columns)
    page = f"/admin/slots/form/{catalog.save_form(form(NAME, DEPARTMENT)).pk}/change/"
    saved = admin.post(page, dict(inputs(admin.get(page)).lists()), follow=True).text
    assert ("is saved" in saved, "has not kept these columns: 部门" in saved) == (True, warned)
