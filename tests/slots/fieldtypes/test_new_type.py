"""A type of field that the product has never heard of, added as one file."""

from pathlib import Path

import pytest
from django.core.management import call_command

from conversations.tables import sync
from conversations.tables.places import default_path
from conversations.turns import inbox
from slots import catalog, fieldtypes
from slots.denylist import BUILT_IN
from slots.files import read_form, read_rows, write_workbook
from slots.platform.access import Role
from tests.botadmin.pages import inputs, logged_in


@pytest.fixture(autouse=True)
def _toy_in_the_folder(monkeypatch):
    monkeypatch.setattr(fieldtypes, "__path__", [*fieldtypes.__path__, str(Path(__file__).with_name("toy"))])
    fieldtypes.kinds.cache_clear()
    yield
    fieldtypes.kinds.cache_clear()


def test_it_goes_through_the_editor_a_sheet_a_chat_and_the_row(inline):
    author, url = logged_in(Role.AUTHOR), "/admin/slots/form/add/"
    page = author.get(url)
    assert '<option value="colour">Colour</option>' in page.text
    typed = {"form__title": "Banner", "form_f0__label": "Background", "form_f0__type": "colour"}
    assert author.post(url, dict(inputs(page, form__triggers="order a banner", **typed).lists())).status_code == 302
    form = catalog.by_slug("banner")

    assert read_form("other.xlsx", write_workbook(form.spec), BUILT_IN) == form.spec
    assert read_form("other.csv", "字段,类型\n底色,色值".encode(), BUILT_IN).fields[0].type == "colour"

    def say(text):
        turn = inbox.accept(form, "api", "ann", text)
        turn.refresh_from_db()
        return turn.reply

    say("I'd like to order a banner")
    assert "needs a colour like" in say("#12345")
    assert "#00AA7F" in say("#00aa7f")
    say("yes")
    sync.flush()
    top, row = read_rows("a.xlsx", default_path("banner").read_bytes())[0].rows
    assert {("Background", "#00AA7F"), ("State", "Done")} <= set(zip(top.cells, row.cells, strict=False))
    call_command("check_form", "banner")
