"""The `evaluate` command."""

import io
import json
import shutil

import pytest
from django.core.management import CommandError, call_command
from django.utils import translation

from conversations.trials.evaluation.folder import SAMPLE
from conversations.turns.assist import setting
from tests.fakes.model_server import ModelServer

pytestmark = pytest.mark.django_db(transaction=True)
NOW = "2026-03-04T10:00:00"


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(SAMPLE / "forms", tmp_path / "forms")
    (tmp_path / "dialogues").mkdir()
    return tmp_path


def write(path, *lines):
    path.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), "utf-8")


def dialogue(*turns, **more):
    return {"id": "d", "form": "shuttle", "now": NOW, "turns": list(turns), **more}


def evaluate(*arguments):
    out = io.StringIO()
    with translation.override("en"):
        call_command("evaluate", *map(str, arguments), stdout=out)
    return [" ".join(line.split()) for line in out.getvalue().splitlines()]


def test_the_sample_is_scored_when_no_folder_is_named():
    assert {"bike-hire", "shuttle", "from_stop"} <= {line.split(" ")[0] for line in evaluate()}


def test_scores_and_misses_follow_the_labels(folder):
    first = {"user": "去研发园", "state": {"to_stop": "研发园"}}
    mislabelled = {"user": "3个人", "asked": ["people"], "state": {"to_stop": "研发园", "people": 4}}
    write(folder / "dialogues" / "a.jsonl", dialogue(first, mislabelled))
    lines = evaluate(folder)
    assert "shuttle 50.0% (1/2) 66.7% (2/3) 66.7% (2/3) -" in lines
    assert "people 50.0% (1/2) 0.0% (0/1) 0.0% (0/1) -" in lines
    assert lines[lines.index("d people: expected 4, got 3") + 1] == "3个人"


def test_predictions_need_no_labels_and_use_the_datas_question(folder):
    write(folder / "dialogues" / "a.jsonl", dialogue({"user": "总部", "asked": ["to_stop"]}, {"user": "两个人"}))
    case = {"language": "zh", "type": "money", "now": NOW}
    write(folder / "values.jsonl", case | {"text": "两万五"}, case | {"text": "你好"})
    assert evaluate(folder, "--predictions", folder / "out.jsonl") == [
        "The folder has no labels, so nothing was scored."
    ]
    assert [json.loads(line) for line in (folder / "out.jsonl").read_text("utf-8").splitlines()] == [
        {"id": "d", "states": [{"to_stop": "总部"}, {"to_stop": "总部", "people": "2"}]},
        {"line": 0, "value": "25000"},
        {"line": 1, "value": None},
    ]


def test_a_file_saved_on_windows_reads_the_same(folder):
    write(file := folder / "dialogues" / "a.jsonl", dialogue({"user": "去研发园", "state": {"to_stop": "研发园"}}))
    clean = evaluate(folder)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert evaluate(folder) == clean


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([], "has nothing in dialogues"),
        ([[1]], "a.jsonl:1: Each line must be one JSON object"),
        ([dialogue(form="gone")], "a.jsonl:1: No file in forms/ has the slug “gone”"),
        ([dialogue(), dialogue()], "a.jsonl:2: Another dialogue has the id “d”"),
        ([dialogue(now="soon")], "“now” must be a date and time"),
        ([dialogue({"bot": "hi"})], "“user” must be given, as a text"),
        ([dialogue({"user": "x" * 4001})], "longer than 4000"),
        ([dialogue({"user": "hi", "asked": ["seat"]})], "has no field “seat”"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(folder, lines, cause):
    write(folder / "dialogues" / "a.jsonl", *lines)
    with pytest.raises(CommandError, match=cause):
        evaluate(folder)


def test_a_missing_folder_a_bad_form_and_a_missing_model_are_refused(folder, monkeypatch):
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_MODEL"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(CommandError, match="is not a folder"):
        evaluate(folder / "nowhere")
    with pytest.raises(CommandError, match="No model is set up"):
        evaluate("--model")
    (folder / "forms" / "shuttle.json").write_text("{")
    with pytest.raises(CommandError, match=r"shuttle\.json: .*not valid JSON"):
        evaluate(folder)


def test_with_a_model_only_the_doubtful_turns_cost_a_call(folder, monkeypatch):
    plain = {"user": "去研发园", "state": {"to_stop": "研发园"}}
    doubtful = {"user": "销售部那边临时凑了4个脑袋", "state": {"to_stop": "研发园", "people": "4"}}
    write(folder / "dialogues" / "a.jsonl", dialogue(plain, doubtful))
    assert "people 50.0% (1/2) - 0.0% (0/1) -" in evaluate(folder)
    with ModelServer() as server:
        server.propose(("set", "people", "4", "4"))
        for name, value in {"BASE_URL": server.url, "API_KEY": "sk-test", "MODEL": "evaluated"}.items():
            monkeypatch.setenv(f"OPENAI_{name}", value)
        setting.forget_cached()
        lines = evaluate(folder, "--model")
    setting.forget_cached()
    assert "people 100.0% (2/2) 100.0% (1/1) 100.0% (1/1) -" in lines
    assert lines[-1] == "Model calls: 1. Fell back to offline: 0."
