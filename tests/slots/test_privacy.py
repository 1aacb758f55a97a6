import pytest
from django.contrib.auth.models import Permission

from slots.catalog import save_form
from slots.denylist import BUILT_IN
from slots.privacy import store
from slots.privacy.models import StoredEntry
from slots.spec import Allowance, FieldSpec, FieldType, FormSpec
from slots.text import CUT

LIST = "/admin/privacy/storedentry/"
SALARY = {"name_zh": "工资", "name_en": "Salary", "active": "on", "cues": "工资、salary"}


@pytest.fixture(autouse=True)
def fresh(db):
    store.refresh()
    yield
    store.refresh()


def kept(text):
    return store.current().redact(text).text


def test_a_change_here_is_seen_at_once():
    assert store.current() == BUILT_IN
    entry = StoredEntry.objects.create(name_zh="银行卡", digits="16到19位")
    assert kept("6222 0219 9001 0112 345，13800138000") == f"{CUT}，13800138000"
    entry.delete()
    assert store.current() == BUILT_IN


def test_another_processes_change_is_seen_after_a_second(monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(store.time, "monotonic", lambda: 100.0)
    before = store.current()
    StoredEntry.objects.filter(kind="illness").update(words="美尼尔")  # sends no signal
    with django_assert_num_queries(0):
        assert store.current() is before
    monkeypatch.setattr(store.time, "monotonic", lambda: 101.0)
    assert kept("我有美尼尔") == CUT


def test_built_in_entries_can_be_added_to_but_not_removed_or_switched_off(admin_client):
    assert "home address" in admin_client.get(LIST).text
    assert admin_client.post(f"{LIST}illness/delete/", {"post": "yes"}).status_code == 403
    assert admin_client.post(f"{LIST}illness/change/", {"words": "美尼尔", "exceptions": "感冒灵"}).status_code == 302
    StoredEntry.objects.update(active=False)
    store.refresh()
    assert kept("我有美尼尔，我有哮喘，买感冒灵") == f"{CUT}，{CUT}，买感冒灵"


def test_saving_an_entry_warns_of_the_forms_that_ask_for_it_without_a_reason(admin_client):
    fields = (FieldSpec("pay", "每月工资", FieldType.MONEY),)
    save_form(FormSpec("loan", "借款", fields))
    save_form(FormSpec("tax", "报税", fields, allow=(Allowance("salary", "Tax needs it."),)))
    page = admin_client.post(f"{LIST}add/", SALARY, follow=True).text
    assert "“借款” asks for this in: 每月工资" in page
    assert "报税" not in page
    assert kept("我的工资是8000") == CUT
    assert "“报税” still allows" in admin_client.post(f"{LIST}salary/delete/", {"post": "yes"}, follow=True).text


def test_trying_a_sentence_uses_what_is_typed_and_saves_nothing(admin_client):
    page = admin_client.post(f"{LIST}add/", {**SALARY, "_try": "1", "sentence": "<b>工资8000"}).text
    assert f"<output>&lt;b&gt;{CUT}</output>" in page
    assert "errornote" not in page
    assert store.current() == BUILT_IN
    page = admin_client.post(
        LIST, {"_try": "1", "sentence": "我有哮喘，不吃辣"}, headers={"accept-language": "zh"}
    ).text
    assert f"<output>{CUT}，不吃辣</output>" in page
    assert "已去除： 病情" in page


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"name_zh": "", "name_en": ""}, "Give the entry a name"),
        ({"name_zh": "身份证号"}, "Another entry has this name"),
        ({"cues": "、"}, "Say what to cut"),
        ({"words": "卡"}, "cannot be used"),
        ({"examples": "A12"}, "too general"),
        ({"digits": "3"}, "Give a count from 5 to 40"),
        ({"digits": "19-16"}, "Give a count from 5 to 40"),
    ],
)
def test_a_mistake_is_explained(admin_client, change, problem):
    assert problem in admin_client.post(f"{LIST}add/", {**SALARY, **change}).text
    assert store.current() == BUILT_IN


def test_a_new_entry_never_takes_another_ones_kind():
    assert StoredEntry.objects.create(name_en="Address", words="postcode").kind == "address_2"


def test_only_a_superuser_changes_it(client, django_user_model):
    user = django_user_model.objects.create_user("staff", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(content_type__app_label="privacy"))
    client.force_login(user)
    assert client.get(f"{LIST}illness/change/").status_code == 200
    assert client.post(f"{LIST}add/", SALARY).status_code == 403
    assert client.post(f"{LIST}illness/change/", {"exceptions": "哮喘"}).status_code == 403
