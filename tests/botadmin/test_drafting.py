"""A form drafted by a model, and wordings that it suggests. Nothing is stored until the author says so."""

import json

import pytest

from conversations.turns.assist import setting
from conversations.turns.assist.models import ModelSetting
from slots import catalog
from slots.models import Form
from slots.platform.access import Role
from tests.botadmin.pages import inputs, logged_in
from tests.fakes.model_server import ModelServer
from tests.support import example

pytestmark = pytest.mark.django_db
START, SUGGESTIONS = "/admin/slots/form/start/", "/admin/slots/form/suggestions/credit-card/"
DRAFT = {
    "title": "器材借用",
    "triggers": ["借器材"],
    "fields": [
        {"label": "器材", "type": "choice", "question": "借什么？", "options": ["相机", "投影仪", "相机"]},
        {"label": "归还日期", "type": "date", "question": "哪天还？", "options": ["明天"], "required": False},
        {"label": "用途", "type": "essay", "question": None},
        {"label": "器材"},
        7,
    ],
}


@pytest.fixture
def server():
    with ModelServer() as fake:
        setting.save(ModelSetting(pk=1, enabled=True, base_url=fake.url, model="m"))
        yield fake
    setting.forget_cached()


def test_without_a_model_no_draft_is_offered():
    setting.forget_cached()
    assert "From a sentence" not in logged_in(Role.AUTHOR).get(START).text


def test_a_draft_opens_in_the_editor_and_is_stored_by_saving(server):
    author, server.content = logged_in(Role.AUTHOR), json.dumps(DRAFT)
    assert "From a sentence" in author.get(START).text
    editor = author.post(START, {"description": "借相机或投影仪，我的身份证110101199003074512"})
    assert not Form.objects.exists()
    assert "110101" not in str(server.requests)
    assert author.post("/admin/slots/form/add/", dict(inputs(editor).lists())).status_code == 302
    spec = catalog.live(Form.objects.get()).spec
    assert (spec.title, spec.language, spec.triggers) == ("器材借用", "zh", ("借器材",))
    assert [(each.label, each.type, len(each.options), each.required) for each in spec.fields] == [
        ("器材", "choice", 2, True),
        ("归还日期", "date", 0, False),
        ("用途", "text", 0, True),
    ]


@pytest.mark.parametrize(("quirk", "cause"), [({"status": 402}, "out of credit"), ({"content": "{}"}, "not the JSON")])
def test_a_failure_is_named_and_the_description_kept(server, quirk, cause):
    vars(server).update(quirk)
    page = logged_in(Role.AUTHOR).post(START, {"description": "Lend <cameras>"}).text
    assert cause in page
    assert "Lend &lt;cameras&gt;" in page


def test_only_new_wordings_are_suggested_and_only_ticked_ones_added(server):
    author = logged_in(Role.AUTHOR, catalog.save_form(example("credit-card")))
    wordings = {"办卡要多久": ["几时能拿到卡"], "金卡": ["金色那张", "贵的", "普卡"], "白金卡": ["贵的", "顶配"]}

    def answer(body):
        subjects = json.loads(body["messages"][-1]["content"])["subjects"]
        said = {(each.get("faq") or each["said_as"])[0]: each["number"] for each in subjects}
        return json.dumps({"suggestions": [{"number": said[name], "wordings": new} for name, new in wordings.items()]})

    server.content = answer
    rows = {row["words"]: row["id"] for row in author.post(SUGGESTIONS, {"ask": ""}).context["rows"]}
    assert (list(rows), Form.objects.get().version) == (["几时能拿到卡", "金色那张", "顶配"], 1)
    for _ in range(2):  # a double click
        author.post(SUGGESTIONS, {"accept": "", "wording": [rows["几时能拿到卡"], rows["顶配"]]})
    form = catalog.by_slug("credit-card")
    assert (form.version, form.spec.faqs[0].questions[-1]) == (2, "几时能拿到卡")
    assert form.spec.by_key["card_type"].options[2].synonyms[-1] == "顶配"
    assert "金色那张" not in repr(form.spec)
