"""Stages, staff fields and rules that wait, in the engine alone."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations.engine import EventKind, Ticket
from conversations.engine import commands as do
from conversations.engine.stages import is_finished
from slots.document import from_document
from tests.conversations.engine.support import Run, sets
from understanding import changes as said

DOCUMENT = {
    "slug": "loan", "title": "借用",
    "fields": [
        {"key": "thing", "label": "物品", "type": "choice", "options": [{"value": "相机"}, {"value": "音箱"}]},
        {"key": "days", "label": "天数", "type": "integer", "max": 30},
        {"key": "note", "label": "意见", "type": "text", "staff": True},
        {"key": "keeper", "label": "保管人", "type": "text", "staff": True,
         "derive": {"from": "thing", "map": {"相机": "甲", "音箱": "乙"}}},
    ],
    "stages": [
        {"name": "待审"}, {"name": "已借出", "locked": True}, {"name": "已批准"},
        {"name": "已驳回", "tell": "不行：{note}", "frees": True},
    ],
}  # fmt: skip
FORM = from_document(DOCUMENT)
VALUES = {"thing": "相机", "days": "3"}


def submitted(form=FORM):
    run = Run(form)
    assert "保管人" not in run.user(*sets(VALUES)).reply
    run.user(said.Yes())
    return run


def kinds(outcome):
    return [event.kind for event in outcome.events if event.kind in ("submitted", "amended", "cancelled", "staged")]


def test_a_stage_is_told_with_the_values_of_the_same_change_and_only_once():
    run = submitted()
    assert run.staff(do.SetStage("已驳回"), said.Set("note", "在修")).reply == "工单 T-TEST1：不行：在修"
    assert run.staff(do.SetStage("已驳回"), said.Set("note", "修好了")).reply is None


def test_an_unknown_stage_names_the_known_ones_and_changes_nothing():
    run = submitted()
    outcome = run.staff(do.SetStage("已阅"))
    assert ("已批准" in outcome.rejected[0][1], run["stage"]) == (True, "待审")


def test_a_confirmed_change_goes_back_to_the_first_stage_and_keeps_the_first_time():
    run = submitted()
    first = run["submitted_at"]
    run.staff(do.SetStage("已批准"))
    run.user(said.Correcting(), said.Set("days", "12"), days=1)
    assert kinds(run.user(said.Yes())) == ["amended", "staged"]
    assert (run["stage"], run["submitted_at"]) == ("待审", first)


def test_a_change_that_is_undone_needs_no_new_approval():
    run = submitted()
    run.staff(do.SetStage("已批准"))
    run.user(said.Correcting(), said.Set("days", "12")), run.user(said.Undo())
    assert (kinds(run.user(said.Yes())), run["stage"]) == ([], "已批准")


def test_staffs_value_outlasts_the_default_until_they_empty_it():
    run = submitted()
    run.staff(said.Set("keeper", "丙"))
    run.user(said.Correcting(), said.Set("thing", "音箱"), said.Set("keeper", "我自己"))
    assert run["values"]["keeper"] == "丙"
    run.staff(said.Clear("keeper"))
    assert run["values"]["keeper"] == "乙"
    assert run.user(said.Yes()).ticket.state == "done"  # with no new read-back


def test_undo_leaves_staffs_later_value():
    run = Run(FORM)
    run.user(said.Set("days", "3")), run.user(said.Set("days", "5")), run.staff(said.Set("days", "8"))
    assert "工作人员" in run.user(said.Undo()).reply
    assert run["values"] == {"days": "8"}


def test_a_tightened_maximum_holds_for_an_open_ticket_but_not_for_a_submitted_one():
    tighter = replace(FORM, fields=(FORM.fields[0], replace(FORM.fields[1], max="2"), *FORM.fields[2:]))
    open_, done = Run(FORM), submitted()
    open_.user(*sets(VALUES))
    open_.chat.form = done.chat.form = tighter
    open_.user(said.Yes()), done.staff(said.Set("note", "好"))
    assert (open_["asking"], done["values"]["days"]) == ("days", "3")


@pytest.mark.parametrize("test", [{"field": "days", "op": ">", "value": 2}, {"keywords": ["加急"]}])
def test_a_rule_can_wait_until_nothing_is_missing_and_say_its_own_sentence(test):
    run = Run(
        from_document(DOCUMENT | {"handoff": [test | {"reason": "特批", "when": "complete", "message": "请等电话"}]})
    )
    run.user(said.Set("days", "3"), *[said.Keyword(0)] * ("keywords" in test))
    assert run["state"] == "collecting"
    assert run.user(said.Set("thing", "相机")).reply.endswith("请等电话")
    run.staff(do.HandBack())
    assert run.user(said.Yes()).ticket.stage == "待审"


def test_five_messages_in_a_row_that_are_not_understood_go_to_a_person():
    run = Run(FORM)
    for change in (said.Start(), *[said.Unclear()] * 4, said.Set("days", "3"), *[said.Unclear()] * 4, said.SmallTalk()):
        run.user(change)
    assert run["state"] == "collecting"
    assert run.user(said.Unclear()).ticket.state == "handoff"


def test_work_is_finished_in_a_stage_that_frees_and_in_the_last_that_does_not():
    ticket = submitted().chat.ticket
    finished = [is_finished(FORM, replace(ticket, stage=stage.name)) for stage in FORM.stages]
    assert finished == [False, False, True, True]


def test_a_newer_releases_keys_are_passed_over():
    data = submitted().chat.ticket.to_json()
    newer = data | {"colour": "red", "answers": {key: each | {"mood": 1} for key, each in data["answers"].items()}}
    assert Ticket.from_json(newer) == Ticket.from_json(data)


OF_USER = [
    [said.Correcting(), said.Set("days", "9")], [said.Correcting(), said.Set("thing", "音箱")], [said.Clear("days")],
    [said.Set("days", "4")], [said.Set("note", "同意")], [said.Yes()], [said.Yes()], [said.No()], [said.Undo()],
    [said.CallOff()], [said.Human()], [said.Pause()], [said.Cancel()],
]  # fmt: skip
OF_STAFF = [[do.SetStage(stage.name)] for stage in FORM.stages] + [[do.HandBack()], [do.Finish()], [do.HandOver()]]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(OF_USER + OF_STAFF), max_size=25))
def test_nothing_stays_in_a_stage_with_other_values_than_it_entered_with(inputs):
    run = submitted()
    entered = run.chat.ticket.user_values(FORM)
    for changes in inputs:
        outcome = run.user(*changes) if changes in OF_USER else run.staff(*changes)
        ticket = outcome.ticket
        if any(event.kind is EventKind.STAGED for event in outcome.events):
            entered = ticket.user_values(FORM)
        assert Ticket.from_json(json.loads(json.dumps(ticket.to_json()))) == ticket
        assert "note" not in ticket.stored
        assert not ticket.stage or ticket.user_values(FORM) == entered
        assert bool(ticket.stage) == (ticket.in_force and ticket.kept is None)
        assert ticket.stage or ticket.state != "done"
