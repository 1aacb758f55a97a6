"""The model in a live turn, its setting in the admin and the record of its use."""

import json

import pytest
from django.contrib.auth.models import User
from django.db import connection

from conversations.turns import assist
from conversations.turns.assist import setting, turn
from conversations.turns.assist.models import ModelSetting
from slots import catalog
from slots.models import Form
from slots.platform.access import Role, set_role
from slots.spec import FieldSpec, FieldType, FormSpec
from tests.fakes.model_server import ModelServer
from tests.support import NOW
from understanding.changes import Context, Reading, Set, Unclear
from understanding.model import Role as ModelRole
from understanding.model.exam import tasks

pytestmark = pytest.mark.django_db
SETTING, USAGE = "/admin/assist/modelsetting/", "/admin/assist/dailyusage/"
UNSURE = Reading((Unclear(),), sure=False)


@pytest.fixture(autouse=True)
def fresh_setting():
    setting.forget_cached()
    yield
    setting.forget_cached()


@pytest.fixture
def server():
    with ModelServer() as fake:
        fake.propose(("set", "guests", "4", "4"), ("set", "guests", "9", "9"))
        yield fake


@pytest.fixture
def model(server, request):
    name = request.node.name
    setting.save(ModelSetting(pk=1, enabled=True, base_url=server.url, model=name, api_key="sk-stored", deadline=25))


def saved_form(slug):
    return catalog.live(
        catalog.save_form(FormSpec(slug, f"The {slug}", (FieldSpec("guests", "人数", FieldType.INTEGER),)))
    )


@pytest.fixture
def form():
    return saved_form("dinner")


def refine(form, offline=UNSURE, recent=list):
    return assist.refine(form, "凑了4位", Context(NOW), offline, recent)


def typed(server, **fields):
    return {"enabled": "on", "server": "", "base_url": server.url, "model": "small", "deadline": 25} | fields


def test_without_a_model_or_a_doubt_nothing_is_read(form, django_assert_num_queries):
    sure = Reading((Set("guests", "4"),))
    with django_assert_num_queries(0):
        assert refine(form, sure, recent=pytest.fail) is sure
    assert refine(form, recent=pytest.fail) is UNSURE


def test_calls_tokens_and_fallbacks_are_counted(form, server, model, caplog):
    assert refine(form).changes == (Set("guests", "4"),)
    server.status = 429
    assert refine(form) is UNSURE
    used = assist.usage([form.id])
    assert (used.calls, used.tokens, used.fallbacks, used.taken, used.dropped) == (2, 120, 1, 1, 1)
    assert "rate limit" in used.last_failure
    assert assist.usage([form.id + 1]).calls == 0
    assert "凑了" not in caplog.text


@pytest.mark.parametrize(("role", "status", "slugs"), [("lead", 200, ["hall"]), ("lead", 503, []), ("assist", 200, [])])
def test_a_model_that_leads_chooses_the_form_when_no_word_does(form, server, model, monkeypatch, role, status, slugs):
    monkeypatch.setenv("SLOTSHEET_MODEL_ROLE", role)
    server.content, server.status = '{"forms": ["hall", "no-such-form"]}', status
    likely = turn.likely_forms([form, saved_form("hall")], "找个地方排练，身份证110101199003074512", NOW)
    assert [each.spec.slug for each in likely] == slugs
    assert "110101" not in str(server.requests)


def test_a_failing_server_is_rested_and_then_tried_again(form, server, model, monkeypatch):
    monkeypatch.setattr(turn, "REST", 3600)
    server.status = 503
    assert [refine(form) for _ in range(5)] == [UNSURE] * 5
    assert (len(server.requests), assist.usage([form.id]).fallbacks) == (3, 5)
    server.status = 200
    monkeypatch.setattr(turn, "REST", 0)
    assert refine(form).changes == (Set("guests", "4"),)


def test_the_environment_turns_a_model_on_and_the_admin_replaces_it(form, server, monkeypatch, admin_client):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_MODEL", "of-the-environment")
    assert refine(form).changes == (Set("guests", "4"),)
    assert "Connected." in admin_client.post(SETTING, {"test_environment": "1"}, follow=True).text
    admin_client.post(SETTING, typed(server))
    assert assist.current_settings().model == "small"


@pytest.mark.django_db(transaction=True)
def test_the_connection_is_tested_outside_a_transaction(admin_client, server):
    database, right = connection.connection, server.content
    server.content = lambda body: "" if getattr(database, "in_transaction", False) else right
    server.key = "sk-typed"
    page = admin_client.post(SETTING, typed(server, new_key="sk-typed", test="1"), follow=True).text
    assert "Connected." in page
    assert "sk-typed" not in page


def sitting_the_exam(mistakes):
    """A model that knows the answers, but for the first few."""
    answers = {task.message: task.values if number >= mistakes else {} for number, task in enumerate(tasks())}

    def answer(body):
        message = json.loads(body["messages"][-1]["content"])["message"]
        values = answers[message].items()
        return json.dumps({"changes": [{"quote": message, "action": "set", "field": k, "value": v} for k, v in values]})

    return answer


@pytest.mark.parametrize(("mistakes", "role"), [(0, ModelRole.LEAD), (1, ModelRole.LEAD), (2, ModelRole.ASSIST)])
def test_the_exam_decides_whether_a_model_leads(admin_client, server, mistakes, role):
    server.content = sitting_the_exam(mistakes)
    page = admin_client.post(SETTING, typed(server, test="1"), follow=True).text
    assert f"read {8 - mistakes} of 8 test messages" in page
    assert ("It leads:" in page) is (role is ModelRole.LEAD)
    assert assist.current_settings().role is role


def test_another_model_inherits_no_score(admin_client, server):
    server.content = sitting_the_exam(0)
    admin_client.post(SETTING, typed(server, test="1"))
    assert "not been tested" in admin_client.post(SETTING, typed(server, model="smaller"), follow=True).text
    assert assist.current_settings().role is ModelRole.ASSIST


def test_the_administrator_overrules_the_exam_and_the_environment_overrules_both(admin_client, server, monkeypatch):
    admin_client.post(SETTING, typed(server, test="1", role="lead"))
    assert assist.current_settings().role is ModelRole.LEAD
    monkeypatch.setenv("SLOTSHEET_MODEL_ROLE", "assist")
    setting.forget_cached()
    assert assist.current_settings().role is ModelRole.ASSIST
    monkeypatch.setenv("SLOTSHEET_MODEL_ROLE", "boss")
    assert "must be lead or assist" in admin_client.get(SETTING).text


def test_a_failed_test_names_the_cause(admin_client, server):
    server.key = "sk-right"
    page = admin_client.post(SETTING, typed(server, new_key="sk-wrong", test="1"), follow=True).text
    assert "did not accept the API key" in page
    assert "sk-wrong" not in page


def test_the_key_is_kept_until_it_is_removed(admin_client, server, model):
    admin_client.post(SETTING, typed(server))
    assert (setting.stored().model, setting.stored().api_key) == ("small", "sk-stored")
    admin_client.post(SETTING, typed(server, remove_key="on"))
    assert setting.stored().api_key == ""


def test_the_stored_key_does_not_follow_a_new_address(admin_client, model):
    with ModelServer() as other:
        assert "The server has changed" in admin_client.post(SETTING, typed(other, test="1")).text
        assert other.requests == []


def test_a_provider_brings_its_address(admin_client, server):
    admin_client.post(SETTING, typed(server, base_url="") | {"server": "deepseek"})
    assert assist.current_settings().base_url == "https://api.deepseek.com/v1"


@pytest.mark.parametrize(
    "url", ["", "example.com", "ftp://example.com", "http://a:b@example.com", "http://[", "http://a:x"]
)
def test_a_bad_address_is_not_saved(admin_client, server, url):
    assert "Nothing was saved" in admin_client.post(SETTING, typed(server, base_url=url)).text
    assert not ModelSetting.objects.exists()


def test_an_author_sees_their_own_usage_and_not_the_setting(client, form, model):
    for each in (form, saved_form("secret")):
        refine(each)
    author = User.objects.create_user("author")
    set_role(author, Role.AUTHOR, [Form.objects.get(pk=form.id)])
    client.force_login(author)
    page = client.get(USAGE).text
    assert "The dinner" in page
    assert "The secret" not in page
    assert (client.get(SETTING).status_code, client.post(SETTING).status_code) == (403, 403)
