"""Pages explain themselves to someone who sees them for the first time."""

import pytest

from slots.catalog import save_form
from slots.platform.access import Role
from tests.botadmin.pages import logged_in
from tests.support import example

pytestmark = pytest.mark.django_db

ENGLISH = {"Accept-Language": "en"}


def test_the_index_says_what_every_list_is_for_and_leads_with_forms():
    client = logged_in(Role.ADMINISTRATOR)
    sections = client.get("/admin/", headers=ENGLISH).context["sections"]
    assert sections[0]["admin_url"] == "/admin/slots/form/"
    assert [section["name"] for section in sections if not section["purpose"]] == []
    tokens = client.get("/admin/conversations/token/", headers=ENGLISH).text
    assert "<h1>API tokens</h1>" in tokens
    assert "other programs" in tokens


def test_a_stock_page_leads_neither_to_djangos_apps_nor_to_a_pop_up_editor():
    form = save_form(example("spare-key"), "test")
    page = logged_in(Role.ADMINISTRATOR).get("/admin/conversations/token/add/").text
    assert form.title in page
    assert 'href="/admin/conversations/"' not in page
    assert "_popup" not in page


def test_the_shared_chat_page_says_why_part_of_a_message_is_gone(client):
    save_form(example("spare-key"), "test")
    save_form(example("credit-card"), "test")
    page = client.post("/chat/", {"text": "I have asthma"}, headers=ENGLISH).text
    assert "asthma" not in page
    assert "was not kept" in page
    assert "was not kept" not in client.post("/chat/", {"text": "hm"}, headers=ENGLISH).text


def test_a_forms_tabs_follow_the_authors_work():
    form = save_form(example("spare-key"), "test")
    page = logged_in(Role.ADMINISTRATOR).get(f"/admin/slots/form/{form.pk}/history/", headers=ENGLISH)
    tabs = page.text.partition('<nav class="tabs"')[2]
    places = [tabs.index(f">{name}</a>") for name in ("Edit", "Share", "Tickets", "More", "History", "Table")]
    assert places == sorted(places)
