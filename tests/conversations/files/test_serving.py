"""Who can open a file from a page, and what staff and the user can do with it."""

import io
import json
import re
import zipfile
from urllib.parse import unquote

import pytest
from django.test import Client

from conversations.channels.embed.models import Site
from conversations.files.models import SentFile
from conversations.models import TicketRecord, Turn
from conversations.outgoing.notices import links, readers
from desk import cases
from slots import catalog
from slots.platform.access import Role
from tests.botadmin.pages import logged_in
from tests.conversations.files.support import PDF, photo, repair, stored
from tests.support import example

pytestmark = pytest.mark.usefixtures("form")


@pytest.fixture
def form(inline):
    notice = {"on": ["submitted"], "via": "email", "to": "crew@example.com", "act": True}
    return catalog.save_form(repair(stages=[{"name": "待派单"}], notify=[notice]))


def send(client, text="", *files, to="/chat/repair/"):
    """Gives the ids of all files so far."""
    assert client.post(to, {"text": text, "file": [io.BytesIO(each) for each in files]}).status_code == 302
    return list(SentFile.objects.values_list("name", flat=True))


def test_only_the_sender_and_the_forms_staff_open_a_file(client, form):
    (name,) = send(client, "报修", photo())
    stranger, other = Client(), catalog.save_form(example("credit-card"))
    send(stranger, "报修")
    mine, theirs = (f"/desk/tickets/{each.number}/files/{name}" for each in TicketRecord.objects.order_by("pk"))
    staff, outsider = logged_in(Role.STAFF, form), logged_in(Role.STAFF, other, name="outsider")
    tries = [(client, f"/chat/repair/files/{name}?small"), (staff, mine)]
    assert [who.get(address).status_code for who, address in tries] == [200, 200]
    tries = [(stranger, f"/chat/repair/files/{name}"), (outsider, mine), (staff, theirs), (client, mine)]
    assert [who.get(address).status_code for who, address in tries] == [404, 404, 404, 302]


def test_in_the_chat_box_a_file_needs_its_senders_header(form):
    Site.objects.create(form=form, origin="https://shop.example")
    guest, other = (Client(headers={"Slotsheet-Guest": letter * 64}) for letter in "ab")
    (name,) = send(guest, "", PDF, to="/embed/repair/?site=https://shop.example")
    answers = [who.get(f"/embed/repair/files/{name}?site=https://shop.example") for who in (guest, other, Client())]
    assert [each.status_code for each in answers] == [200, 404, 403]
    assert "sandbox" in answers[0]["Content-Security-Policy"]


def test_an_approver_sees_the_tickets_files_while_the_link_holds(client, form):
    send(client, "报修，302", PDF)
    dropped, kept = send(client, "换成这张", photo())
    send(client, "确认")
    spec, record = catalog.live(form).spec, TicketRecord.objects.get()
    page = links.address(record, record.revision, readers.reader(spec, spec.notify[0], record.ticket))
    assert f'src="files/{kept}?small"' in Client().get(page).text
    assert [Client().get(f"{page}files/{name}").status_code for name in (kept, dropped)] == [200, 404]
    send(client, "取消这个工单")
    assert Client().get(f"{page}files/{kept}").status_code == 404


def test_the_buttons_for_files_show_only_where_files_are_taken(client):
    catalog.save_form(example("credit-card"))

    def offered(slug):
        return not re.search(r'id="attach"[^>]* hidden', client.get(f"/chat/{slug}/").text)

    assert (offered("repair"), offered("credit-card")) == (True, False)
    send(client, "转人工", to="/chat/credit-card/")
    assert offered("credit-card")


def test_staff_put_a_handoffs_photo_in_the_field_but_nobody_elses(client, form):
    send(client, "报修，转人工")
    record = TicketRecord.objects.get()
    send(client, "", photo())
    own, foreign = send(Client(), "", photo())
    staff, cell = logged_in(Role.STAFF, form), f"/desk/tickets/{record.number}/cell/?field=photo"
    assert own in staff.get(cell).text and foreign not in staff.get(cell).text
    for name in (own, foreign):
        staff.post(cell, {"value": name, "seen": TicketRecord.objects.get(pk=record.pk).ticket.stored.get("photo", "")})
    assert TicketRecord.objects.get(pk=record.pk).ticket.stored == {"photo": own}
    assert SentFile.objects.get(name=own).ticket == record


def test_the_users_download_holds_their_files(client):
    (name,) = send(client, "", PDF)
    send(Client(), "", photo())
    with zipfile.ZipFile(io.BytesIO(client.get("/chat/repair/memory/?download").getvalue())) as archive:
        assert archive.namelist() == ["my-data.json", f"files/{name}"] and archive.read(f"files/{name}") == PDF
        assert json.loads(archive.read("my-data.json"))["forms"][0]["messages"][0]["files"] == [name]


def test_a_saved_case_plays_its_files(client, form):
    send(client, "", PDF)
    send(client, "302")
    case = cases.save(catalog.live(form), Turn.objects.last(), "staff")
    assert "photo" in case.expected and cases.play(catalog.live(form).spec, case).problems == []


def test_a_photo_that_was_taken_out_can_still_be_deleted(client, home):
    send(client, "", photo())
    send(client, "删除照片")
    assert '<option value="photo">' in client.get("/chat/repair/memory/").text
    client.post("/chat/repair/memory/", {"do": "forget_field", "field": "photo", "sure": "on"})
    assert not stored(home)


def tiles(page):
    return re.findall(r'(\w+\.pdf)" target="_blank">PDF<small>(.*?)</small>', page.text)


def test_tiles_and_downloads_go_by_the_place_in_the_field(client, form):
    send(client, "报修，302", PDF, PDF + b"2")
    gone, first, second = send(client, "", PDF + b"3")
    send(client, "删除第1张")
    send(client, "确认")
    spec, record, staff = catalog.live(form).spec, TicketRecord.objects.get(), logged_in(Role.STAFF, form)
    approver = links.address(record, record.revision, readers.reader(spec, spec.notify[0], record.ticket))
    desk, numbered = f"/desk/tickets/{record.number}/", {(first, "1"), (second, "2")}
    assert set(tiles(client.get("/chat/repair/"))) == {(gone, "已移除"), *numbered}
    assert set(tiles(staff.get(desk, headers={"Accept-Language": "zh"}))) == {(gone, "已移除"), *numbered}
    assert set(tiles(Client().get(approver))) == set(tiles(staff.get(f"{desk}cell/?field=photo"))) == numbered
    for who, address in ((client, "/chat/repair/"), (staff, desk), (Client(), approver)):
        saved_as = unquote(who.get(f"{address}files/{second}")["Content-Disposition"])
        assert saved_as.endswith(f"''{record.number}-现场照片-2.pdf")


def test_staff_read_that_the_user_had_no_file(client, form):
    for message in ("报修，302", "没有现场照片"):
        send(client, message)
    desk = f"/desk/tickets/{TicketRecord.objects.get().number}/"
    assert "had no file for 现场照片" in logged_in(Role.STAFF, form).get(desk, headers={"Accept-Language": "en"}).text
