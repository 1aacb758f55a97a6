"""The real encoder, from the hub or its cache. The messages share no telling word with what they mean."""

import importlib.util
import json
import subprocess
import sys

import pytest

from conversations.trials.rehearsal import Rehearsal
from slots.examples import examples
from slots.spec import Faq, FieldSpec, FieldType, FormSpec, Option
from tests.support import NOW, ROOT, missing
from understanding import meaning, offline
from understanding.changes import Context, Question, Suggest
from understanding.meaning import State, loading

FORM = FormSpec(
    "hire",
    "租车",
    (FieldSpec("fuel", "动力", FieldType.CHOICE, options=(Option("汽油"), Option("纯电"))),),
    faqs=(Faq(("需要驾照吗",), "需要。"), Faq(("可以带宠物吗",), "可以。"), Faq(("出了事故怎么办",), "先报警。")),
)
ASKED = Context(NOW, asked=("fuel",))


@pytest.fixture(autouse=True)
def installed():
    if not importlib.util.find_spec("ctranslate2"):
        missing("The extra `meaning` is not installed.")


@pytest.fixture
def on(monkeypatch):
    monkeypatch.setenv("SLOTSHEET_MEANING", "on")
    if meaning.wait_for_model() is State.NOT_FETCHED:
        missing(f"{loading.RECOMMENDED} could not be downloaded.")


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("烧油的", Suggest("fuel", "汽油")),
        ("我的狗能一起上吗", Question(1)),
        ("what if I crash the car", Question(2)),
        ("食堂几点开门？", Question(None)),
    ],
)
def test_options_and_faqs_are_found_by_meaning(on, text, change):
    assert meaning.read(FORM, text, ASKED).changes == (change,)


@pytest.mark.parametrize("text", ["汽油", "今天天气不错", "随便", "转人工", "\N{GRINNING FACE}", "长" * 4000])
def test_what_it_has_nothing_to_add_to_stays(on, text):
    assert meaning.read(FORM, text, ASKED) == offline.read(FORM, text, ASKED)


@pytest.mark.parametrize(("fault", "kind"), [("水龙头一直漏水", "水暖"), ("椅子腿断了", "家具"), ("有股怪味", None)])
def test_a_description_gives_the_option_that_it_clearly_falls_under(on, fault, kind):
    kinds = FieldSpec("kind", "类别", FieldType.CHOICE, options=(Option("水暖"), Option("照明"), Option("家具")))
    form = FormSpec("repair", "报修", (FieldSpec("fault", "故障描述", FieldType.TEXT), kinds))
    changes = meaning.read(form, fault, Context(NOW, asked=("fault",))).changes
    assert {each.field: each.value for each in changes}.get("kind") == kind


@pytest.mark.parametrize(("cause", "stays"), [("龟头炎", False), ("台风", True), ("爆胎", True)])
def test_an_illness_that_the_denylist_lacks_is_cut_and_a_look_alike_stays(on, cause, stays):
    assert (cause in Rehearsal(FORM).say(f"因为{cause}想改期", NOW).text) is stays


def test_a_form_is_found_by_meaning(on):
    forms = [FORM, *examples()]
    assert offline.route(forms, "rent a car", NOW) == []
    assert meaning.route(forms, "rent a car", NOW)[0] == FORM
    assert meaning.route(forms, "你好", NOW) == []


def test_without_the_setting_none_of_its_libraries_is_imported(monkeypatch):
    monkeypatch.delenv("SLOTSHEET_MEANING", raising=False)
    script = (
        "import sys, datetime; from understanding import meaning, changes; from slots.spec import FormSpec;"
        "meaning.read(FormSpec('a', 'A', ()), 'why?', changes.Context(datetime.datetime.now()));"
        "print(meaning.state(), *{'numpy', 'ctranslate2', 'huggingface_hub', 'tokenizers'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split() == ["off"]


@pytest.mark.django_db
def test_a_folder_that_cannot_be_used_is_explained_and_stops_nothing(tmp_path, monkeypatch, admin_client):
    def page(folder):
        monkeypatch.setenv("SLOTSHEET_MEANING", f'"{folder}"')
        meaning.wait_for_model()
        assert meaning.read(FORM, "烧油的", ASKED) == offline.read(FORM, "烧油的", ASKED)
        return admin_client.get("/admin/assist/modelsetting/").text

    assert "does not hold the four files" in page(tmp_path / "absent")
    (tmp_path / "1_Pooling").mkdir()
    for name in loading.FILES:
        (tmp_path / name).write_text(json.dumps({}))
    assert "could not be loaded" in page(tmp_path)
