"""A form is edited while it has tickets."""

import json
from dataclasses import replace

import pytest

from conversations.models import TicketRecord, Turn
from conversations.tables import sync
from conversations.tables.places import default_path, location
from slots import catalog
from slots.document import from_document, to_document
from slots.files import read_rows
from slots.models import Form
from slots.platform.access import Role
from tests.botadmin.pages import inputs, logged_in
from tests.conversations.outgoing.notices.support import LEAVE, say, staff_set, submit

pytestmark = pytest.mark.usefixtures("inline")


@pytest.fixture
def form(inline):
    return catalog.save_form(from_document(LEAVE))


@pytest.fixture
def edit(form):
    """Saves in the editor. Gives what the page said of tickets first, after saying yes to it."""
    client, url = logged_in(Role.AUTHOR, form), f"/admin/slots/form/{form.pk}/change/"

    def save(**changed):
        version, page = (
            catalog.by_slug("leave").version,
            client.post(url, dict(inputs(client.get(url), **changed).lists())),
        )
        if page.status_code == 302:
            return []
        assert catalog.by_slug("leave").version == version
        assert client.post(url, dict(inputs(page, accepted=page.context["accepted"]).lists())).status_code == 302
        return page.context["effects"]

    return save


def column(heading):
    sync.flush()
    top, *rows = read_rows("a.xlsx", default_path("leave").read_bytes())[0].rows
    return [row.cells[top.cells.index(heading)] for row in rows]


def test_a_renamed_option_keeps_the_answers_of_unfinished_tickets(edit):
    staff_set(submit("finished"), "已批准")
    submit("waiting")
    say("我要请假", "年假", "回老家", "ann@example.com", user="confirming")
    assert edit(form_f0_o1__value="年休假") == [(2, "Their answer to “假别” changes from “年假” to “年休假”.")]
    assert say("确认", user="confirming").stage == "待审批"
    assert column("假别") == ["年假", "年休假", "年休假"]


def test_a_renamed_or_removed_stage_keeps_its_tickets_and_tells_nobody(edit):
    submit("waiting")
    staff_set(submit("approved"), "已批准")
    told = Turn.objects.count()
    assert set(edit(form_s0__name="等经理批", form__stages=["form_s0", "form_s2"])) == {
        (1, "Their stage “待审批” is now called “等经理批”."),
        (1, "They stay in the removed stage “已批准” until staff move them."),
    }
    assert (column("进度"), Turn.objects.count()) == (["等经理批", "已批准"], told)


def test_a_field_removed_and_added_again_keeps_its_column(edit):
    staff_set(submit(), "已批准")
    rest = [f"form_f{number}" for number in range(6)]
    assert edit(form__fields=[rest[0], *rest[2:], "form_f6"]) == []
    edit(form__fields=[*rest, "n1"], n1__label="事由")
    assert column("事由") == ["回老家"]


def test_open_tickets_are_counted_when_they_will_be_asked_more(edit):
    say("我要请假", "年假")
    assert edit(form__title="休假") == []
    changed = {"form_f0__options": ["form_f0_o0", "n2"], "n2__value": "调休", "n1__label": "天数"}
    assert set(edit(form__fields=["form_f0", "n1"], form_s2__tell="", **changed)) == {
        (1, "Their answer to “假别” no longer fits, and will be asked for again."),
        (1, "Their answer to “审批人” stays in the table, but the bot no longer uses it."),
        (1, "They will also be asked for “天数”."),
    }


def test_a_file_renames_an_option_by_its_synonym_and_a_key_by_its_label(form):
    submit()
    document = json.loads(json.dumps(to_document(catalog.live(form).spec)).replace('"why"', '"reason"'))
    document["fields"][0]["options"][1] = {"value": "年休假", "synonyms": ["年假"]}
    catalog.save_form(from_document(document))
    assert (column("假别"), column("事由")) == (["年休假"], ["回老家"])


def test_a_new_form_does_not_inherit_the_rows_of_a_deleted_one(form):
    submit(why="旧的")
    assert column("事由") == ["旧的"]
    spec = catalog.live(form).spec
    Form.objects.all().delete()
    catalog.save_form(replace(spec, title="别人的"))
    submit(why="新的")
    assert (column("事由"), TicketRecord.objects.count()) == (["新的"], 1)
    assert len(list(default_path("leave").parent.glob("leave (deleted *).xlsx"))) == 1


def test_a_deleted_forms_workbook_that_excel_holds_is_left_alone(form, monkeypatch):
    def held(*paths):
        raise PermissionError

    submit()
    sync.flush()
    Form.objects.all().delete()
    monkeypatch.setattr("pathlib.Path.rename", held)
    assert location(catalog.live(catalog.save_form(from_document(LEAVE)))) != str(default_path("leave"))
