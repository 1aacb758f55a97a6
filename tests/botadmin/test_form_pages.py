import json
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from slots.catalog import by_slug, save_form
from slots.document import to_document
from slots.editor import links
from slots.examples import load_examples
from slots.models import Form
from slots.platform.access import Role, editable_forms
from slots.spec import Action, Allowance
from tests.botadmin.pages import inputs, logged_in
from tests.support import example

pytestmark = pytest.mark.django_db

FORMS = "/admin/slots/form/"
HOOK = Action("webhook", "https://example.com/hook", "whsec_c2VjcmV0c2VjcmV0")


@pytest.fixture
def form():
    return save_form(replace(example("spare-key"), action=HOOK, allow=(Allowance("address", "上门送钥匙"),)))


@pytest.fixture
def author(form):
    return logged_in(Role.AUTHOR, form)


def save(client, url, **changed):
    return client.post(url.partition("?")[0], dict(inputs(client.get(url), **changed).lists()))


def upload(client, url, name, content):
    return client.post(url, {"file": SimpleUploadedFile(name, content)})


def test_a_form_from_an_example_gets_a_free_slug_and_belongs_to_its_author(author):
    for _ in range(2):
        assert save(author, f"{FORMS}add/?example=meeting-room").status_code == 302
    slugs = ["spare-key", "meeting-room-booking", "meeting-room-booking-2"]
    assert [each.slug for each in editable_forms(author.user)] == slugs
    assert by_slug(slugs[1]).spec == replace(example("meeting-room"), slug=slugs[1])


def test_a_new_form_never_replaces_one_with_its_slug(author, form):
    page = save(author, f"{FORMS}add/?example=meeting-room", form__slug="SPARE-KEY")
    assert "Another form has this short name" in page.text
    assert list(Form.objects.values_list("version", flat=True)) == [1]


def test_a_pasted_list_becomes_a_draft(author):
    page = author.post(f"{FORMS}start/", {"names": "姓名\n手机号\n尺码（S/M/L）"})
    author.post(f"{FORMS}add/", dict(inputs(page, form__title="订 T 恤").lists()))
    assert [each.type for each in by_slug("订-t-恤").spec.fields] == ["text", "phone", "choice"]
    assert "one a line" in author.post(f"{FORMS}start/", {"names": " "}).context["mistake"]


def test_a_copy_has_no_secret_and_an_authors_has_no_connections(author, form):
    save(author, f"{FORMS}add/?copy={form.pk}", form__slug="mine")
    save(logged_in(Role.ADMINISTRATOR), f"{FORMS}add/?copy={form.pk}", form__slug="theirs")
    mine, theirs = by_slug("mine").spec, by_slug("theirs").spec
    assert (mine.fields, mine.action, mine.allow) == (example("spare-key").fields, Action(), ())
    assert (theirs.action, len(theirs.allow)) == (replace(HOOK, secret=""), 1)


def test_saving_unchanged_keeps_the_version_and_listing_can_be_switched_off(author, form):
    assert save(author, f"{FORMS}{form.pk}/change/", listed=[]).status_code == 302
    form.refresh_from_db()
    assert (form.version, form.listed) == (1, False)


def test_a_save_over_a_newer_version_is_caught_and_can_be_repeated(author, form):
    url = f"{FORMS}{form.pk}/change/"
    typed = inputs(author.get(url), form__title="我的标题")
    save_form(replace(by_slug(form.slug).spec, triggers=("别人加的",)), "colleague")
    page = author.post(url, dict(typed.lists()))
    assert "colleague changed this form" in page.text
    assert "别人加的" in page.text
    assert by_slug(form.slug).spec.title == "备用钥匙登记"
    author.post(url, dict(inputs(page).lists()))
    assert by_slug(form.slug).spec.title == "我的标题"


def test_history_shows_changes_and_restores_without_touching_the_webhook(author, form):
    moved = replace(HOOK, url="https://example.com/moved")
    save_form(replace(by_slug(form.slug).spec, title="新标题", action=moved), "colleague")
    page = author.get(f"{FORMS}{form.pk}/history/").text
    assert "“备用钥匙登记” becomes “新标题”" in page
    assert "example.com" not in page
    for seen, expected in (("1", "新标题"), ("2", "备用钥匙登记")):
        author.post(f"{FORMS}{form.pk}/history/1/restore/", {"version": seen})
        assert (by_slug(form.slug).spec.title, by_slug(form.slug).spec.action) == (expected, moved)


def test_an_import_changes_nothing_until_it_is_confirmed(author):
    page = upload(author, f"{FORMS}import/", "访客.csv", "字段,类型\n姓名,文本\n人数,整数\n".encode("gb18030"))
    assert "人数" in page.text
    assert by_slug("访客") is None
    assert "out of date" in author.post(f"{FORMS}import/", {"token": "another tab"}).text
    author.post(f"{FORMS}import/", {"token": inputs(page)["token"]})
    assert editable_forms(author.user).filter(slug="访客").exists()


def test_a_bad_file_names_its_row(author):
    page = upload(author, f"{FORMS}import/", "x.csv", b"Field,Type\nName,text\nAge,colour\n")
    assert "row 3" in page.context["problems"][0].message.lower()


def test_an_authors_import_sets_no_connection_and_replaces_no_one_elses_form(author, form):
    document = to_document(by_slug(form.slug).spec) | {"title": "改了", "action": {"type": "record"}}
    content = json.dumps(document).encode()
    stranger = logged_in(Role.AUTHOR, name="stranger")
    document["fields"].pop()
    [offer] = upload(stranger, f"{FORMS}import/", "a.json", json.dumps(document | {"allow": []}).encode()).context[
        "offers"
    ]
    assert (offer.slug, offer.replaced) == ("spare-key-2", None)
    author.post(f"{FORMS}import/", {"token": inputs(upload(author, f"{FORMS}import/", "a.json", content))["token"]})
    assert (by_slug(form.slug).spec.title, by_slug(form.slug).spec.action) == ("改了", HOOK)


@pytest.mark.parametrize("ending", ["xlsx", "json"])
@pytest.mark.parametrize("role", [Role.AUTHOR, Role.ADMINISTRATOR])
def test_an_export_imports_back_with_no_change(form, role, ending):
    client = logged_in(role, form)
    content = client.get(f"{FORMS}{form.pk}/export.{ending}").getvalue()
    assert HOOK.secret.encode() not in content
    assert upload(client, f"{FORMS}{form.pk}/import/", f"renamed.{ending}", content).context["offers"][0].changes == []


def test_the_template_imported_twice_offers_a_second_form_first(author):
    content = author.get(f"{FORMS}template/").getvalue()
    for slugs in (["mine"], ["mine-2", "mine"]):
        page = upload(author, f"{FORMS}import/", "mine.xlsx", content)
        assert [offer.slug for offer in page.context["offers"]] == slugs
        assert f"Short name: {slugs[0]}" in page.text
        assert "Minimum: 1; Maximum: 50; Required: No" in page.text
        sent = dict(inputs(page, token=page.context["offers"][0].token).lists())
        assert len({author.post(f"{FORMS}import/", sent).url for _click in range(2)}) == 1
    assert [each.slug for each in editable_forms(author.user)] == ["spare-key", "mine", "mine-2"]


def test_a_double_click_saves_once(author, form):
    for url, count in ((f"{FORMS}{form.pk}/change/", 1), (f"{FORMS}add/?example=meeting-room", 2)):
        sent = dict(inputs(author.get(url), form__title="新标题").lists())
        assert len({author.post(url.partition("?")[0], sent).url for _click in range(2)}) == 1
        assert Form.objects.count() == count


def test_an_account_page_left_open_takes_away_only_what_was_unticked(author, form):
    administrator, url = logged_in(Role.ADMINISTRATOR), f"/admin/auth/user/{author.user.pk}/change/"
    sent = dict(inputs(administrator.get(url), given=[]).lists())
    save(author, f"{FORMS}add/?example=meeting-room", form__slug="newer")
    assert administrator.post(url, sent).status_code == 302
    assert [each.slug for each in editable_forms(author.user)] == ["newer"]


def test_one_button_hides_the_examples_that_nobody_has_edited(author, form):
    load_examples()
    save(author, f"{FORMS}{form.pk}/change/", form__title="我们在用")
    administrator = logged_in(Role.ADMINISTRATOR)
    assert author.post(f"{FORMS}examples/").status_code == 403
    assert "Hide all examples" in administrator.get(FORMS).text
    assert "Show the examples again" in administrator.post(f"{FORMS}examples/", follow=True).text
    assert list(Form.objects.filter(listed=True)) == [form]
    administrator.post(f"{FORMS}examples/", {"show": ""})
    assert not Form.objects.filter(listed=False)


def test_sharing_uses_the_public_address(author, form, settings):
    settings.SLOTSHEET_URL = "http://192.168.1.5:8000"
    page = author.get(f"{FORMS}{form.pk}/share/")
    assert (page.context["link"], page.context["local"]) == ("http://192.168.1.5:8000/chat/spare-key/", False)
    assert author.get(f"{FORMS}{form.pk}/qr.png").getvalue().startswith(b"\x89PNG")


def test_registered_pages_are_tabs_for_those_who_may_open_them(author, form, monkeypatch):
    monkeypatch.setattr(links, "_links", {})
    links.register("Secret tab", "admin:auth_user_history", administrators_only=True)
    url = f"{FORMS}{form.pk}/history/"
    assert '/spare-key/history/">Secret tab</a>' in logged_in(Role.ADMINISTRATOR).get(url).text
    assert "Secret tab" not in author.get(url).text


def test_an_author_deletes_only_their_own_unused_form(author, form):
    url = f"{FORMS}{form.pk}/delete/"
    assert author.post(url, {"post": "yes"}).status_code == 403
    Form.objects.update(owner=author.user)
    assert author.get(url).status_code == 200
    conversation = form.conversations.create(channel="api", user="someone")
    form.tickets.create(number="T-1", conversation=conversation, data={})
    assert author.post(url, {"post": "yes"}).status_code == 403
    administrator = logged_in(Role.ADMINISTRATOR)
    assert "tickets (1)" in administrator.get(url).text
    administrator.post(url, {"post": "yes"})
    assert not Form.objects.exists()


def test_the_preview_follows_unsaved_edits_and_stores_nothing(author, form, home):
    def row(**changed):
        said = ["登记钥匙", "放在天蓝那个", "", "我的身份证号是110101199003074514"]
        sent = inputs(author.get(f"{FORMS}{form.pk}/change/"), preview=said, form__title="", **changed)
        page = author.post(f"{FORMS}{form.pk}/preview/", dict(sent.lists()))
        assert "110101199003074514" not in page.text
        return {line.label: line.value for line in page.context["card"].lines if line.value}

    assert row(form_f0__label="柜子", form_f0_o1__synonyms="天蓝那个") == {"柜子": "红柜"}
    assert (by_slug(form.slug).version, form.conversations.count(), list(home.iterdir())) == (1, 0, [])


def test_the_preview_gives_advice_and_names_what_stops_it(author):
    def preview(**changed):
        return author.post(f"{FORMS}preview/", {"form-fields": "n1", "n1-label": "Contact", **changed})

    assert "id_n1-label" in dict(preview(**{"n1-question": "Who are you? And when?"}).context["advice"]).values()
    assert "no options to choose from" in preview(**{"n1-type": "choice"}).text
    assert preview(preview=["hello"] * 61).status_code == 413
