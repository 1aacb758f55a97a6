"""Rules within a ticket."""

import pytest

from slots.document import from_document, to_document
from tests.conversations.engine.support import Run, sets
from tests.conversations.limits.forms import AWAY, COURT, QUEUE, TOUR, field, form
from understanding import changes as said

BOOKING = {"day": "2026-03-09", "start": "14:00", "end": "15:30", "court": "东场"}


def booked():
    run = Run(form(COURT))
    run.user(*sets(BOOKING))
    return run


@pytest.mark.parametrize("document", [COURT, AWAY, TOUR, QUEUE])
def test_a_form_with_rules_and_limits_survives_json(document):
    assert from_document(to_document(form(document))) == form(document)


def test_a_value_that_breaks_a_rule_is_invalid_and_leaves_an_old_one():
    run = Run(form(COURT))
    assert "晚于" in run.user(*sets(BOOKING | {"end": "13:00"})).reply
    assert (run["asking"], run["statuses"]["end"]) == ("end", "invalid")
    run.user(said.Set("end", "15:30")), run.user(said.Set("end", "13:00"))
    assert (run["values"]["end"], run["values"]["hours"]) == ("15:30", "1.5")


def test_a_change_of_the_other_field_empties_it_unless_both_change():
    run = booked()
    run.user(said.Set("start", "16:00"), said.Set("end", "17:00"))
    assert run["state"] == "confirming"
    run.user(said.Set("start", "18:00"))
    assert run["values"] == {"day": "2026-03-09", "start": "18:00", "court": "东场"}


@pytest.mark.parametrize(
    ("key", "value"), [("start", "16:00"), ("end", "13:00"), ("end", "19:00"), ("day", "2026-03-08")]
)
def test_staffs_edit_of_a_submitted_ticket_is_refused_and_empties_nothing(key, value):
    run = booked()
    run.user(said.Yes())
    assert run.staff(said.Set(key, value)).rejected
    assert run["values"] == BOOKING | {"hours": "1.5"}


@pytest.mark.parametrize(("key", "value", "told"), [("day", "2026-03-07", "周五"), ("start", "03:00", "08:00")])
def test_the_reply_says_which_days_and_hours_are_allowed(key, value, told):
    run = Run(form(COURT))
    assert told in run.user(said.Set(key, value)).reply
    assert run["statuses"][key] == "invalid"


def test_an_end_given_as_a_time_is_on_the_day_of_its_start():
    fields = [field("start", "开始", "datetime"), field("end", "结束", "datetime")]
    run = Run(form(COURT, fields=fields, limits=[]))
    run.user(said.Set("start", "2026-03-09 14:00")), run.user(said.Set("end", "16:00"))
    assert run["values"]["end"] == "2026-03-09 16:00"


def test_a_length_waits_for_the_start_and_then_fills_the_end():
    run = Run(form(COURT))
    run.user(said.Start(), said.Set("hours", "1.5")), run.user(said.Set("start", "14:00"))
    assert run["values"]["end"] == "15:30"
    run.user(said.Add("hours", "1"))
    assert (run["values"]["end"], run["values"]["hours"]) == ("16:30", "2.5")


@pytest.mark.parametrize(
    ("start", "end", "days", "boss"),
    [
        ("2026-02-13", "2026-02-24", "3", "主管"),  # Saturday the 14th is worked, and the 15th to the 23rd are not
        ("2026-03-05", "2026-03-10", "4", "经理"),
        ("2026-03-02", "2026-03-09", "6", "总监"),
    ],
)
def test_working_days_follow_the_holidays_and_a_range_picks_the_approver(start, end, days, boss):
    by_ends, by_length = Run(form(AWAY)), Run(form(AWAY))
    assert f"天数：{days}" in by_ends.user(*sets({"start": start, "end": end})).reply
    by_length.user(*sets({"days": days, "start": start}))
    assert by_ends["values"] == by_length["values"] == {"start": start, "end": end, "days": days, "boss": boss}


def test_a_year_without_its_decree_is_named():
    assert "2060" in Run(form(AWAY)).user(*sets({"start": "2060-05-03", "end": "2060-05-04"})).reply.split("\n")[0]


def test_a_handoff_rule_tests_a_product_and_a_sum_counts_what_is_there():
    numbers = [field(key, key, "money") for key in ("price", "count", "post")]
    computed = [
        field("goods", "goods", "money", compute={"op": "product", "of": ["price", "count"]}),
        field("total", "total", "money", compute={"op": "sum", "of": ["goods", "post"]}),
    ]
    run = Run(form(TOUR, fields=numbers + computed, limits=[], handoff=[{"field": "total", "op": ">", "value": 50}]))
    run.user(said.Set("price", "19.9"), said.Set("count", "3"))
    assert (run["values"]["total"], run["state"]) == ("59.7", "handoff")


def test_outside_its_time_a_form_opens_and_submits_nothing_but_cancels():
    early = Run(form(TOUR, opens="2026-03-05 09:00")).user(said.Start())
    assert (early.ticket, "2026-03-05 09:00" in early.reply) == (None, True)
    run = Run(form(TOUR))
    run.user(*sets({"route": "车间", "people": "1"}))
    assert "截止" in run.user(said.Yes(), days=7).reply
    assert run["state"] == "confirming"
    assert run.user(said.Cancel()).ticket.state == "failed"
