import datetime as dt

import openpyxl
import pytest
from django.utils import timezone

from classroom import homework
from classroom.grading import Examiner, worded
from classroom.grading.effort import is_placeholder
from conversations.trials.rehearsal import Rehearsal, is_miss
from slots.values import parse_value
from tests.classroom.school import FIELDS, NEXT_DAY, RULES, TALKS, book, expect, explain, form

DOUBLE = [*FIELDS[:2], FIELDS[2] | {"question": "哪天借，哪天还？"}, FIELDS[3]]
WRONG = ["相机", expect("confirming", gear="三脚架"), "说错了，改成三脚架"]
PARCEL = [{"key": "firm", "label": "快递公司", "type": "text"}, {"key": "code", "label": "取件码", "type": "text"}]


def keyword(word):
    return form(rules=[{"keywords": [word], "reason": "找人"}]), {"handoff": ["相机", expect("handoff"), word]}


def faults(marks):
    found = {each["point"]: [f["code"] for f in each["findings"] if not f["good"]] for each in marks["points"]}
    return {point: codes for point, codes in found.items() if codes}


def rehearsed(spec, talks):
    """The copy that `Pupil.talk` would leave, made without pages or a database."""
    frozen = {"talks": {}, "diagram": [], "stuck": "", "fixed": "", "essay": ""}
    for kind, texts in talks.items():
        rehearsal, now, noted, said = Rehearsal(spec), timezone.localtime(), {}, frozen["talks"].setdefault(kind, [])
        for text in texts:
            if text is NEXT_DAY:
                now += dt.timedelta(days=1)
            elif isinstance(text, str):
                turn = rehearsal.say(text, now)
                read = {"ticket": turn.ticket, "withheld": False, "missed": is_miss(turn.changes)}
                said.append({"text": text, "at": now.isoformat(), **read, **noted})
                noted = {}
            elif "why" in text:
                said[-1]["predicted"] |= text
            else:
                cells = {key: text.get(f"cell-{key}") for key in spec.by_key}
                values = {key: parse_value(spec.by_key[key], cell, now) for key, cell in cells.items() if cell}
                held = rehearsal.ticket.values(spec) if rehearsal.ticket else {}
                noted = {"predicted": {"values": held | values, "state": text["state"], "why": ""}}
    return frozen


@pytest.mark.parametrize(
    ("spec", "talks", "lost"),
    [
        (form(), {}, {}),
        (form(), {"correction": ["相机", "把器材那项删掉", expect(gear="三脚架"), "三脚架"]}, {}),
        (form([*FIELDS[:3], FIELDS[3] | {"required": False}]), {}, {"table": ["fields_wrong"]}),
        (form(), {"all_at_once": [expect(gear="相机"), "相机"]}, {"table": ["at_once_short"]}),
        (form(), {"all_at_once": TALKS["all_at_once"][1:]}, {"table": ["unpredicted"]}),
        (form(DOUBLE), {}, {"one_question": ["two_questions"]}),
        (form(), {"three_parts": ["相机", expect(count="2"), "2"]}, {"one_question": ["parts_short"]}),
        (form(), {"correction": [expect(gear="相机"), "相机", "改成三脚架"]}, {"overwrites": ["unpredicted"]}),
        (form(), {"correction": WRONG}, {"overwrites": ["unexplained"]}),
        (form(), {"correction": [*WRONG, explain("啊" * 20)]}, {"overwrites": ["unexplained"]}),
        (form(), {"correction": [*WRONG, explain("我以为改完就会复述，其实还缺三项")]}, {}),
        (form(), {"correction": ["相机", "2", expect(count="3"), "改成三脚架"]}, {"overwrites": ["other_cell"]}),
        (form(), {"correction": ["相机", expect(), "说错了，改成相机"]}, {"overwrites": ["unchanged"]}),
        (
            form(),
            {"correction": ["三脚架", expect(gear="相机"), "说错了，换成微单吧"]},
            {"overwrites": ["maybe_misread", "tip_options"]},
        ),
        (form(), {"correction": ["相机", "2"]}, {"overwrites": ["unchanged"], "tested": ["no_correction"]}),
        (
            form(),
            {"correction": ["相机", "重新开始", expect(gear="三脚架"), "三脚架"]},
            {"overwrites": ["unchanged"], "tested": ["no_correction"]},
        ),
        (form(), {"handoff": ["相机", expect("handoff"), "转人工"]}, {"carries": ["never_fired"]}),
        (form(), {"handoff": [expect("handoff"), "东西损坏了"]}, {"carries": ["empty_handed"]}),
        (form(rules=[]), {"handoff": ["相机", "转人工"]}, {"carries": ["no_rule"]}),
        (*keyword("丢了"), {}),
        (*keyword("人工"), {"carries": ["rule_plain"]}),
        (*keyword("asdf"), {"carries": ["rule_nonsense"]}),
        (form(), {"resume": ["相机", expect(), "继续", "2"]}, {"tested": ["not_resumed"]}),
        (form(), {"resume": ["你好", NEXT_DAY, expect(gear="相机"), "相机"]}, {"tested": ["not_resumed"]}),
        (form(), {"resume": ["相机", NEXT_DAY, expect(), "蓝色的风筝"]}, {"tested": ["not_understood"]}),
        (form(), {"resume": []}, {"tested": ["not_tried"]}),
    ],
)
def test_each_point_rests_on_the_students_own_work(spec, talks, lost):
    assert faults(Examiner(spec, rehearsed(spec, TALKS | talks)).marks()) == lost


@pytest.mark.parametrize("talks", [{}, {"correction": WRONG, "resume": [], "handoff": ["相机", "转人工"]}])
def test_each_finding_links_to_its_evidence(school, talks):
    submission = school.enrol("a").do(**talks).submit()
    assert submission.score == 5 - len(talks)
    page = school.teacher.get(f"/classroom/submissions/{submission.pk}/").text
    for anchor in {finding["anchor"] for point in submission.marks["points"] for finding in point["findings"]}:
        assert f'href="#{anchor}"' in page and f'id="{anchor}"' in page


def test_a_test_on_an_older_form_counts_only_if_it_replays_the_same(school):
    pupil = school.enrol("a").do()
    homework.save_form(pupil.work, form(rules=[RULES[0] | {"reason": "借得太多了"}]), "")
    reworded = pupil.submit()
    assert reworded.score == 5 and "借得太多了" in str(reworded.marks)
    homework.save_form(pupil.work, form([*FIELDS, {"key": "mail", "label": "邮箱", "type": "email"}]), "")
    assert faults(pupil.submit().marks) == {"table": ["outdated"], "one_question": ["outdated"]}


def test_a_correction_in_another_cell_does_not_count_and_the_bot_takes_the_blame(school):
    pupil = school.enrol("a")
    homework.save_form(pupil.work, form([*PARCEL, *FIELDS[2:]], rules=[]), "")
    # The student means the firm, in words that any reader would take for the code.
    pupil.talk("correction", "快递公司是顺丰，取件码是8-2-1075", expect(firm="圆通"), "取件码改成圆通")
    submission = pupil.submit()
    assert faults(submission.marks)["overwrites"] == ["misplaced", "tip_text"]
    assert "no_correction" not in faults(submission.marks)["tested"]
    assert "the bot misread it" in worded(submission.to_check[0])
    assert "Make “快递公司” a choice" in pupil.client.get(f"{pupil.url}tests/correction/coach/").text


def test_a_prediction_is_checked_and_is_void_after_starting_again(school):
    pupil = school.enrol("a").do()
    url = f"{pupil.url}tests/correction/"
    pupil.client.post(url, {"again": ""})
    assert "cannot hold that" in pupil.client.post(f"{url}coach/", expect(count="很多")).text
    pupil.talk("correction", "相机", "改成三脚架")
    assert faults(pupil.submit().marks) == {"overwrites": ["unpredicted"]}


def test_an_explanation_must_be_a_sentence(school):
    pupil = school.enrol("a")
    homework.save_form(pupil.work, form(), "")
    pupil.talk("correction", *WRONG)
    assert "at least 8 words" in pupil.client.post(f"{pupil.url}tests/correction/coach/", explain("不知道")).text
    pupil.talk("correction", explain("我以为改完就会复述，其实还缺三项"))
    submission = pupil.submit()
    assert submission.earned["overwrites"] and "其实还缺三项" in worded(submission.to_check[0])


def test_a_doubt_costs_no_point_and_is_left_to_the_teacher(school):
    submission = school.enrol("a").do(form([*FIELDS[:3], FIELDS[3] | {"question": "宿舍/家里的号码？"}])).submit()
    assert (submission.score, [each["code"] for each in submission.to_check]) == (5, ["maybe_two"])
    assert "may ask for two things" in school.grades()["a"]["For the teacher to check"]


def test_placeholders_and_unfinished_steps_stand_beside_the_mark(school):
    pupil = school.enrol("a")
    homework.save_form(pupil.work, form([*PARCEL, *FIELDS[2:]], rules=[]), "")
    pupil.talk("resume", "快递公司是aaa", NEXT_DAY, expect(code="bbb"), "bbb")
    assert "not_understood" in faults(pupil.submit(essay="字" * 100).marks)["tested"]
    row, page = school.grades()["a"], school.teacher.get(school.glance).text
    assert "aaa" in row["Placeholder values"] and row["Unfinished steps"] == "Form, Diagram, Tests, Guest, Short answer"
    assert "Placeholder values" in page and "Form · Diagram · Tests · Guest · Short answer" in page


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("aaa|aaa bbb|asdf|sdfgh|x|啊啊啊|阿巴阿巴|测试1|Test|123456|1111|？？|好的 好的 好的", True),
        ("圆通|丽丽|Coco|A|HDMI|111|8-2-1075|test tubes|strengths|3号楼|iPad", False),
    ],
)
def test_placeholders_are_told_from_short_real_answers(texts, expected):
    assert [text for text in texts.split("|") if is_placeholder(text) != expected] == []


def test_a_form_without_conversations_earns_nothing(school):
    pupil = school.enrol("a")
    assert pupil.submit() is None
    homework.save_form(pupil.work, form(), "")
    assert pupil.submit().score == 0


def test_over_collection_is_flagged_and_costs_nothing(school):
    nosy = [FIELDS[0], FIELDS[1] | {"question": "你几岁？"}, *FIELDS[2:]]
    resume = ["相机，我身份证号是110101199003071234", NEXT_DAY, expect(count="2"), "2"]
    submission = school.enrol("a").do(form(nosy), resume=resume).submit()
    assert [flag["code"] for flag in submission.marks["flags"]] == ["personal", "withheld"]
    assert submission.score == 5
    assert "110101" not in str(submission.frozen)


def test_the_copy_is_frozen_and_the_due_date_ends_resubmitting(school):
    pupil = school.enrol("a").do()
    first = pupil.submit(essay="第一稿")
    homework.save_form(pupil.work, form(DOUBLE), "")
    second = pupil.submit(essay="第二稿")
    page = pupil.client.get(f"/classroom/submissions/{first.pk}/").text
    assert "第一稿" in page and "哪天还" not in page and (first.score, second.score) == (5, 4)
    school.course.assignments.update(due_at=timezone.now() - dt.timedelta(minutes=1))
    assert pupil.submit() == second
    late = school.enrol("b").do()
    page = late.client.get(late.url).text
    assert "You can submit once" in page and "You can submit again" not in page
    assert late.submit().late


def test_the_student_downloads_the_live_workbook_and_the_frozen_one(school):
    pupil = school.enrol("a").do()
    written = openpyxl.load_workbook(pupil.workbook_path())
    for each in (written, book(pupil.client.get(f"{pupil.url}workbook/"))):
        assert [row[3] for row in each.worksheets[0].values] == ["器材", "相机", "相机", "三脚架", "相机", "相机"]
    frozen = book(pupil.client.get(f"/classroom/submissions/{pupil.submit().pk}/workbook/"))
    assert frozen.sheetnames == ["Report", "Form", "Table", "Conversations"]
    assert "器材: 相机 → 三脚架" in [row[4] for row in frozen["Conversations"].values]
