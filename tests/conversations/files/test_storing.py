"""Files through the API: who gets them, what is refused, and when their bytes go."""

import datetime as dt
import errno
import io
import shutil

import pytest
import time_machine
from django.core.files.storage import default_storage
from django.test import Client
from django.utils import timezone

from conversations.channels.api import tokens
from conversations.files import storing
from conversations.files.chats import hand_in
from conversations.files.models import SentFile
from conversations.forgetting import erasing, tasks
from conversations.forgetting.models import Forgetting, Retention
from conversations.models import Conversation, TicketRecord, Token, Turn
from conversations.tickets import CHAT, editing
from slots import catalog
from slots.fieldtypes.attachments import ids_in
from slots.models import Form
from slots.platform.refusals import Refused
from tests.conversations.channels.openapi import DESCRIPTION, validate
from tests.conversations.files.support import PDF, photo, repair, stored
from tests.support import example

pytestmark = pytest.mark.usefixtures("form")


@pytest.fixture
def form(inline):
    catalog.save_form(example("credit-card"))
    return catalog.save_form(repair())


def api(**limits):
    return Client(headers={"Authorization": f"Bearer {tokens.issue(Token(name='tests', **limits))}"})


def send(*files, text="", slug="repair", user="ann", **more):
    route = "/forms/{slug}/messages" if slug else "/messages"
    body = {"user": user, "text": text, "file": [io.BytesIO(each) for each in files], **more}
    got = api().post(f"/api/v1{route.format(slug=slug)}", body)
    validate(got.json(), DESCRIPTION["paths"][route]["post"]["responses"][str(got.status_code)])
    return got.status_code, got.json()


def sent(*files, **more):
    return ids_in(send(*files, **more)[1]["ticket"]["values"]["photo"])


def test_a_file_is_served_to_a_token_of_its_form_and_cannot_run(form):
    picture, pdf = (f"/api/v1/files/{name}" for name in sent(photo(), PDF))
    shown, saved = api(form=form).get(picture), api().get(pdf)
    assert (shown["Content-Type"], shown["X-Content-Type-Options"]) == ("image/jpeg", "nosniff")
    assert "sandbox" in shown["Content-Security-Policy"] and shown.getvalue()[:2] == b"\xff\xd8"
    assert saved.getvalue() == PDF and saved["Content-Disposition"].startswith("attachment")
    assert api(form=Form.objects.get(slug="credit-card")).get(picture).status_code == 404
    assert Client().get(picture).status_code == 401


def test_a_repeated_message_stores_its_file_once(home):
    assert send(PDF, message_id="m-1") == send(PDF, message_id="m-1")
    assert len(stored(home)) == Turn.objects.count() == 1


def test_the_same_file_counts_once_in_a_ticket(home):
    (name,) = sent(PDF, PDF, text="302")
    assert "只算一份" in send(PDF)[1]["reply"] and stored(home) == [name]
    send(text="确认")
    again = send(PDF)[1]
    assert "只算一份" in again["reply"] and not TicketRecord.objects.get().ticket.amending
    assert (again["ticket"]["state"], again["ticket"]["values"]["photo"]) == ("done", name)
    assert len(sent(PDF, photo(), text="报修，301")) == len(sent(photo())) == 2


def test_a_file_that_was_removed_can_be_sent_again():
    sent(PDF)
    send(text="删除照片")
    assert len(sent(PDF)) == 1


def test_one_bad_file_refuses_the_whole_message(home):
    assert send(photo(), b"MZ", text="302")[0] == 400
    assert send(*[PDF] * 10) == (400, {"error": "One message may have at most 9 files."})
    assert send(file="a path")[0] == send(picture=io.BytesIO(PDF))[0] == send()[0] == 400
    assert not stored(home) and not Turn.objects.exists()


def test_the_shared_address_finds_the_form_that_takes_files():
    assert send(PDF, slug="")[1]["form"] == "repair"
    Form.objects.filter(slug="repair").update(listed=False)
    assert "文件没有保存" in send(PDF, slug="", user="bo")[1]["reply"]


def test_a_file_that_no_field_takes_is_erased_unless_staff_have_the_ticket(home):
    assert "没有保存" in send(PDF, slug="credit-card")[1]["reply"]
    assert not stored(home) and not SentFile.objects.exists()
    send(PDF, slug="credit-card", text="转人工")
    send(PDF, slug="credit-card")
    assert len(stored(home)) == 2


def test_a_quota_lasts_a_day_and_is_each_users_own(monkeypatch):
    monkeypatch.setattr(storing, "DAILY_FILES", 3)
    assert [send(PDF, photo())[0], send(PDF, PDF)[0], send(PDF, PDF, user="bo")[0]] == [200, 413, 200]
    with time_machine.travel(timezone.now() + dt.timedelta(hours=25)):
        assert send(PDF, PDF)[0] == 200


def test_a_full_disk_refuses_files_and_not_words(monkeypatch, home):
    assert send(PDF)[0] == 200 and not storing.trouble()
    usage = shutil.disk_usage(home)._replace(free=storing.RESERVE - 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    status, answer = send(PDF)
    assert status == 503 and "disk is full" in answer["error"]
    assert send(text="报修")[0] == 200 and "PDFs are refused" in storing.trouble()


def test_a_write_that_fails_leaves_nothing(monkeypatch, home):
    save = default_storage.save

    def filling(name, content):
        if stored(home):
            raise OSError(errno.ENOSPC, "No space left on device")
        save(name, content)

    monkeypatch.setattr(default_storage, "save", filling)
    assert "disk is full" in send(photo())[1]["error"]
    assert not stored(home) and not SentFile.objects.exists()


def test_a_file_whose_message_was_never_stored_is_swept_later(home):
    storing.take_in("api", "ann", [PDF])
    assert storing.erase_unused() and stored(home)
    with time_machine.travel(timezone.now() + 2 * storing.ARRIVAL):
        assert storing.erase_unused() and not stored(home)


def test_staff_can_empty_the_field_but_name_no_file():
    (theirs,), _mine = sent(PDF, user="bo"), sent(PDF)
    record = TicketRecord.objects.get(conversation__user="ann")
    with pytest.raises(Refused):
        editing.edit(record, {"photo": theirs}, None, CHAT)
    editing.edit(record, {"photo": ""}, None, CHAT)
    assert TicketRecord.objects.get(pk=record.pk).ticket.stored == {}


@pytest.mark.parametrize("how", ["api", "chat", "field", "form"])
def test_forgetting_erases_the_bytes(home, form, how):
    sent(photo())
    if how == "api":
        api().delete("/api/v1/users/ann")
    elif how == "chat":
        send(text="忘掉我的信息"), send(text="确认")
    elif how == "field":
        erasing.forget_field(Conversation.objects.get().pk, "photo", erasing.Asker(Forgetting.By.USER))
    else:
        form.delete(), storing.erase_unused()
    assert not stored(home) and not SentFile.objects.exists()


def test_a_tickets_file_outlasts_the_chat_and_goes_with_the_ticket(home, form):
    kept = sent(PDF)
    send(text="转人工"), send(PDF)
    Retention.objects.create(form=form, chat_days=1, ticket_days=10)
    for days, left in ((2, kept), (11, [])):
        with time_machine.travel(timezone.now() + dt.timedelta(days=days)):
            tasks.enforce_retention()
        assert stored(home) == left


def test_a_chat_service_is_told_why_and_the_words_still_count(form):
    for _repeat in range(2):
        hand_in(catalog.live(form), "im:1", "ann", "报修，302", [b"GIF"], "m-1", timezone.now())
    refusal, answer = Turn.objects.order_by("pk")
    assert "JPEG" in refusal.reply and answer.answer["values"] == {"room": "302"}
