"""The conversation rules that need staff, an action, the clock or a changed form."""

from dataclasses import replace

from conversations.engine import Actor, Event, EventKind
from conversations.engine import commands as do
from conversations.engine.wording import PHRASES
from slots.spec import Option
from tests.conversations.engine.support import CARD, Run, sets, with_webhook
from tests.support import example
from understanding import changes as said
from understanding.changes import Set, Yes

REPAIR = {"device": "笔记本", "model": "X1", "symptom": "黑屏", "impact": "个人"}


def changed_field(form, key, **changes):
    return replace(form, fields=tuple(replace(f, **changes) if f.key == key else f for f in form.fields))


def test_a_change_is_journalled_with_its_maker_and_words():
    run = Run()
    run.user(Set("card_type", "普卡"))
    assert run.user(Set("card_type", "金卡", words="改成金卡")).events == (
        Event(EventKind.SET, Actor.USER, "card_type", "普卡", "金卡", "改成金卡"),
    )


def test_a_staff_edit_after_the_read_back_needs_a_new_yes():
    run = Run()
    run.user(*sets(CARD))
    assert run.staff(Set("limit", "8000")).reply is None
    assert "8000" in run.user(Yes()).reply
    assert run["state"] == "confirming"
    run.user(Yes())
    assert run["state"] == "done"


def test_a_ticket_completed_by_staff_is_read_back_before_a_yes_counts():
    run = Run()
    run.user(Set("identity", "学生"))
    run.staff(*sets(CARD))
    assert (run["state"], run["asking"]) == ("confirming", None)
    run.user(Yes())
    assert run["state"] == "confirming"


def test_a_yes_beside_a_rejected_change_submits_nothing():
    run = Run()
    run.user(*sets(CARD))
    assert "1000" in run.user(Yes(), Set("limit", "5")).reply
    assert (run["state"], run["values"]) == ("confirming", CARD)


def test_an_ok_to_a_pause_or_to_a_dispute_submits_nothing():
    for interruption in (said.Pause(), said.No()):
        run = Run()
        run.user(*sets(CARD))
        run.user(interruption)
        run.user(Yes())
        assert run["state"] == "confirming"


def test_thanks_after_a_pause_asks_nothing_until_another_day():
    run = Run()
    run.user(Set("identity", "学生"), said.Pause())
    run.user(said.SmallTalk("thanks"))
    assert run["asking"] is None
    run.user(said.SmallTalk("thanks"), days=1)
    assert run["asking"] == "card_type"


def test_an_expiry_at_the_read_back_asks_again():
    run = Run("class-dinner")
    run.user(*sets({"when": "2026-05-01 18:00", "people": "9", "budget": "80", "diet": "无"}))
    run.user(Yes(), days=8)
    assert (run["state"], run["asking"], run["statuses"]["people"]) == ("collecting", "people", "expired")


def test_a_day_that_has_gone_by_expires_where_the_past_is_not_allowed():
    run = Run(changed_field(example("spare-key"), "day", min="today"))
    run.user(Set("day", "2026-03-05"))
    run.user(said.Resume(), days=3)
    assert run["statuses"]["day"] == "expired"


def test_a_rule_sees_a_value_that_the_maximum_rejects():
    run = Run()
    run.user(Set("limit", "5000000"))
    assert (run["state"], run["handoff_reason"], run["values"]) == ("handoff", "大额申请", {})


def test_a_rule_does_not_fire_again_after_a_hand_back():
    run = Run()
    run.user(Set("limit", "200000"))
    assert "学生" in run.staff(do.HandBack()).reply
    run.user(Set("identity", "在职"))
    assert (run["state"], run["asking"]) == ("collecting", "card_type")
    run.user(Set("limit", "5000"))
    run.user(Set("limit", "300000"))
    assert run["state"] == "handoff"


def test_small_talk_neither_counts_nor_forgives_an_invalid_answer():
    run = Run()
    run.user(said.Start())
    for change in (said.Invalid("identity"), said.SmallTalk(), said.Question(0), said.Invalid("identity")):
        run.user(change)
        assert run["state"] == "collecting"
    run.user(said.Invalid("identity"))
    assert run["state"] == "handoff"


def test_a_refusal_of_calls_lasts_through_a_hand_back_and_into_the_next_ticket():
    run = Run("device-repair")
    run.user(*sets(REPAIR | {"channel": "电话"}))
    run.user(said.RefuseContact("phone", words="别给我打了"))
    assert run["asking"] == "channel"
    run.user(Set("channel", "电话"))
    assert (run["state"], run["statuses"]["phone"]) == ("handoff", "refused")
    run.staff(do.HandBack())
    assert run["state"] == "confirming"
    run.user(said.Restart())
    assert run.chat.ticket.constraints == {"phone": "别给我打了"}


def test_a_value_given_before_its_field_applies_is_not_asked_for_again():
    run = Run("device-repair")
    run.user(*sets(REPAIR | {"phone": "13900417726"}))
    assert "phone" not in run["values"]
    run.user(Set("channel", "电话"))
    assert (run["state"], run["values"]["phone"]) == ("confirming", "13900417726")


def test_undo_restores_a_field_that_the_change_had_dropped():
    run = Run("device-repair")
    run.user(*sets({"channel": "电话", "phone": "13900417726"}))
    run.user(Set("channel", "企业微信"))
    run.user(said.Undo())
    assert run["values"] == {"channel": "电话", "phone": "13900417726"}


def test_undo_takes_back_the_users_change_and_not_staffs():
    run = Run()
    run.user(Set("identity", "学生"))
    run.user(Set("identity", "在职"))
    run.staff(Set("card_type", "金卡"))
    run.user(said.Undo())
    assert run["values"] == {"identity": "学生", "card_type": "金卡"}


def test_a_derived_field_is_never_taken_from_anybody():
    run = Run("device-repair")
    run.user(Set("impact", "个人"), Set("urgency", "高"))
    assert run.staff(Set("urgency", "高")).rejected
    assert run["values"]["urgency"] == "低"


def test_either_half_of_a_datetime_can_be_given_or_corrected_alone():
    run = Run("class-dinner")
    assert "18:30" in run.user(Set("when", "18:30")).reply
    for half, whole in [
        ("2026-03-07", "2026-03-07 18:30"),
        ("19:00", "2026-03-07 19:00"),
        ("2026-03-08", "2026-03-08 19:00"),
    ]:
        run.user(Set("when", half))
        assert run["values"] == {"when": whole}


def test_a_typo_is_taken_only_on_a_yes():
    for answer, values in ((Yes(), {"card_type": "白金卡"}), (said.No(), {})):
        run = Run()
        assert "白金卡" in run.user(said.Suggest("card_type", "白金卡")).reply
        assert run["values"] == {}
        run.user(answer)
        assert run["values"] == values


def test_a_correction_after_done_amends_even_in_two_messages():
    run = Run()
    run.user(*sets(CARD))
    run.user(Yes())
    run.user(said.Correcting())
    run.user(Set("card_type", "普卡"))
    assert (run["id"], run["state"], run["values"]["card_type"]) == ("T-TEST1", "confirming", "普卡")


def test_a_correction_after_a_webhook_goes_to_staff_and_is_not_executed_twice():
    run = Run(with_webhook(example("credit-card")))
    run.user(*sets(CARD))
    assert "已提交" not in run.user(Yes()).reply
    assert "已提交" in run.staff(do.ActionSucceeded()).reply
    run.user(said.Correcting(), Set("card_type", "普卡", words="改成普卡"))
    assert (run["state"], run["values"], "改成普卡" in run["handoff_reason"]) == ("handoff", CARD, True)
    run.staff(do.HandBack())
    assert (run["state"], run.chat.ticket.runs) == ("done", 1)


def test_a_failed_action_can_be_retried():
    run = Run(with_webhook(example("credit-card")))
    run.user(*sets(CARD))
    run.user(Yes())
    run.staff(do.ActionFailed("HTTP 400"))
    assert run["failure_reason"] == "HTTP 400"
    run.staff(do.Retry())
    assert (run["state"], run.chat.ticket.runs) == ("executing", 2)


def test_starting_over_fails_the_old_ticket_with_its_values():
    run = Run()
    run.user(Set("identity", "学生"))
    ended = run.user(said.Restart()).ended.ticket
    assert (ended.state, ended.stored, run["values"]) == ("failed", {"identity": "学生"}, {})


def test_an_open_ticket_follows_the_form_and_a_done_one_keeps_what_it_had():
    fewer = changed_field(example("credit-card"), "card_type", options=(Option("普卡"), Option("黑卡")))
    open_one, done = Run(), Run()
    for run in (open_one, done):
        run.user(*sets(CARD))
    done.user(Yes())
    for run in (open_one, done):
        run.chat.form = fewer
    assert "卡种的填写要求变了" in open_one.user(Yes()).reply
    done.user(Yes())
    assert (open_one["asking"], open_one["statuses"]["card_type"]) == ("card_type", "invalid")
    assert done["values"] == CARD


def test_a_users_question_mark_adds_no_second_question():
    run = Run("device-repair")
    assert run.user(Set("symptom", "为什么黑屏？")).reply.count("？") == 1


def test_both_languages_have_the_same_sentences_and_only_questions_ask():
    assert PHRASES["zh"].keys() == PHRASES["en"].keys()
    for phrases in PHRASES.values():
        asking = {name for name, text in phrases.items() if {"?", "？"} & set(text)}
        assert asking == {name for name in phrases if name.startswith("ask_")}
