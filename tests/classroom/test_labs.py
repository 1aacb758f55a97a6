from dataclasses import replace

import pytest
from django.test import Client

from classroom import material
from classroom.labs import retraction
from classroom.models import LabResult
from conversations.turns import assist
from slots.platform.access import Role
from tests.botadmin.pages import inputs, logged_in
from tests.fakes.model_server import ModelServer
from understanding.model import from_environment


class Bench:
    def __init__(self, language):
        self.texts, self.chinese = material.load("labs", language), language == "zh"
        self.client = Client(headers={"Accept-Language": "zh-hans" if self.chinese else "en"})

    def run(self, name, lines=None, **sent):
        url = f"/classroom/labs/{name}/"
        sent |= {"lines": "\n".join(lines)} if lines else {}
        return self.client.post(url, inputs(self.client.get(url)).dict() | sent).context


@pytest.fixture(params=material.LANGUAGES)
def bench(request, db):
    return Bench(request.param)


def test_the_history_bot_forgets_asks_three_things_and_keeps_the_old_value(bench):
    shown = bench.run("history", all="")
    rounds = shown["rounds"][::-1]
    assert sum(map(rounds[0].guess.reply.count, "?？")) == 3
    assert (rounds[3].guess.values["people"], bool(rounds[3].outdated)) == ("10", True)
    assert "date" in rounds[1].guess.values and "date" not in rounds[19].guess.values and rounds[19].forgotten
    assert shown["row"].state == "done" and [line.value for line in shown["row"].lines][1].startswith("12")
    assert all(sum(map(each.reply.count, "?？")) <= 1 for each in rounds) and shown["theirs"] > 2 * shown["ours"]
    last = bench.run("history", all="", window="30")["rounds"][0]
    assert last.outdated and not last.forgotten


def test_with_a_model_the_history_bot_is_a_prompt_with_only_its_window(db, monkeypatch):
    url, client = "/classroom/labs/history/", logged_in(Role.TEACHER)
    with ModelServer() as model:
        settings = from_environment({"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "k", "OPENAI_MODEL": "tiny"})
        monkeypatch.setattr(assist, "current_settings", lambda: replace(settings, deadline=120))
        model.content, page = "Which day? How many?", client.get(url)
        for _turn in range(3):
            page = client.post(url, dict(inputs(page, next="", window="2", lines="one\ntwo\nthree\nfour").lists()))
        assert [each["content"] for each in model.requests[-1]["messages"][1:]] == ["two", model.content, "three"]
        assert page.context["theirs"] == 6 and "A simulation by rules" not in page.text
        model.status = 400
        page = client.post(url, dict(inputs(page, all="").lists()))
        assert "The model gave no answer" in page.text and not page.context["running"]
        assert "A simulation by rules" in Client().get(url).text


def test_only_versioned_state_survives_a_retraction(bench):
    def answers(*lines):
        shown = bench.run("retraction", lines)
        return [shown[f"by_{memory}"] for memory in ("similarity", "summary", "state")]

    records = bench.texts["retraction"]["records"]
    red, blue, undo, green, third = (
        ("红柜", "蓝柜", "撤回第五条", "钥匙从红柜挪到3号抽屉", "3号抽屉")
        if bench.chinese
        else (
            "red cabinet",
            "blue cabinet",
            "Retract record 5",
            "The key went from the red cabinet to the top drawer",
            "top drawer",
        )
    )
    assert answers(*records) == [blue, "", red]
    assert answers(*records[:4]) == [blue, blue, blue]
    assert answers(*records, undo)[1:] == ["", blue]
    assert answers(*records, green)[1:] == [third, third]


@pytest.mark.parametrize(
    ("language", "record", "place"),
    [
        ("zh", "钥匙放进了保险柜。", "保险柜"),
        ("zh", "钥匙现在在前台的抽屉里", "前台的抽屉"),
        ("zh", "钥匙从红柜拿出来放到签到台上了", "签到台"),
        ("zh", "钥匙放门卫室了，我在开会", "门卫室"),
        ("zh", "钥匙不在红柜了", ""),
        ("zh", "钥匙从红柜拿走了", ""),
        ("zh", "钥匙不在红柜了，现在在A区储物箱", "A区储物箱"),
        ("zh", "钥匙没放在蓝柜", "红柜"),
        ("zh", "钥匙在哪里？", "红柜"),
        ("en", "The key is in the safe now.", "safe"),
        ("en", "The key to the lab was moved to the front desk on Monday.", "front desk"),
        ("en", "The key is no longer in the red cabinet.", ""),
        ("en", "Someone took the key out of the red cabinet.", ""),
        ("en", "The key isn't in the red cabinet but in the Dean's office", "Dean's office"),
        ("en", "Is the key in the drawer?", "red cabinet"),
    ],
)
def test_a_record_is_read_as_a_student_would_read_it(language, record, place):
    words = material.load("labs", language)["retraction"]
    assert retraction.by_state(retraction.read([words["records"][0], record], words)) == place


def test_a_student_keeps_each_labs_result_and_the_teacher_reads_it(school):
    pupil, sent = school.enrol("a"), {"keep": "", "seen": "The row kept what the window lost"}
    played = {"opening": "For 12 people", "field": "date", "question": "Which day?", "answer": "Friday"}
    school.enrol("b")

    def keep(client, name, **more):
        url = f"/classroom/labs/{name}/"
        shown = inputs(client.get(url)).dict()
        del shown["next"]  # the language switch's, which the lab would take for its own button
        return client.post(url, shown | sent | more).text

    assert "run the lab first" in keep(pupil.client, "history")
    assert "sentence of your own" in keep(pupil.client, "retraction", seen="aaa bbb ccc ddd")
    assert "Save my result" not in keep(Client(), "retraction") and not LabResult.objects.exists()
    for name, more in {"history": {"shown": "3"}, "retraction": {}, "compression": {}, "pairs": played}.items():
        assert "Result saved" in keep(pupil.client, name, **more)
    keep(pupil.client, "retraction", seen="Only the versions could go back")
    for language in ("en", "zh-hans"):
        page = school.teacher.get(f"{school.url}labs/", headers={"Accept-Language": language}).text
        assert (page.count("1 / 2"), page.count(sent["seen"])) == (4, 3)
        assert "Only the versions could go back" in page and "red cabinet" in page


def test_three_tiers_keep_the_state_and_a_careless_summary_loses_the_refusal(bench):
    shown = bench.run("compression")
    kinds = """small_talk request retracted retraction explanation refusal explanation
    small_talk value value confirmation small_talk"""
    assert [line.kind for line in shown["lines"]] == kinds.split()
    full, short, careless = shown["rebuilt"]
    assert short["same"] and short["size"] < 0.7 * full["size"] and full["card"].state == "done"
    assert [line.value for line in careless["card"].lines] == [line.value for line in full["card"].lines]
    assert ("不方便接电话" if bench.chinese else "call") in careless["lost"][0]


def test_a_value_stays_where_its_retraction_would_not_make_sense_without_it(db):
    shown = Bench("zh").run("compression", ["笔记本", "楼层是3层", "撤回"])
    assert [line.kind for line in shown["lines"]] == ["value", "value", "retraction"] and shown["rebuilt"][1]["same"]


def test_a_pairs_questions_are_counted_beside_the_bots(db):
    rounds = {
        "field": ["date", "budget", "food", "room"],
        "question": ["哪天？", "预算多少，想吃什么？", "吃什么？", "要包间吗？"],
        "answer": ["下周五", "人均80元，吃火锅", "火锅", "要"],
    }
    shown = Bench("zh").run("pairs", opening="下周五12个人聚餐", **rounds)
    assert [(each.needless, each.double) for each in shown["rounds"]] == [
        (True, False),
        (False, True),
        (True, False),
        (False, False),
    ]
    assert (shown["asked"], shown["card"].missing) == (2, [])


@pytest.mark.parametrize("name", ["history", "retraction", "compression"])
def test_too_long_a_script_is_refused_and_kept(db, name):
    page = Client().post(f"/classroom/labs/{name}/", {"lines": "hello\n" * 41, "window": 8}).text
    assert "At most 40 lines" in page and page.count("hello") == 41
