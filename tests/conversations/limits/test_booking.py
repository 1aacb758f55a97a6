"""Limits across tickets, through the real inbox, turn and database."""

import random
from collections import Counter
from itertools import count

import pytest

from conversations import tickets
from conversations.engine import Actor, EventKind, decide
from conversations.engine import commands as do
from conversations.engine.places import holdings
from conversations.forgetting import erasing
from conversations.forgetting.models import Forgetting
from conversations.limits import booking
from conversations.limits.models import Place
from conversations.limits.tasks import sweep_waiting_lists
from conversations.models import Conversation, TicketRecord, Turn
from slots import catalog
from slots.platform.database import writing
from tests.conversations.engine.support import sets
from tests.conversations.limits.forms import COURT, QUEUE, TOUR, field, form
from tests.conversations.talk import Talk
from tests.support import NOW
from understanding import changes as said

pytestmark = pytest.mark.usefixtures("inline")
STAFF = tickets.Origin(Actor.STAFF, "desk", "lin")
_users = count()


def talk(spec, *texts):
    user = Talk(spec, f"u{next(_users)}")
    for text in texts:
        user.say(text)
    return user


def court(start, end, *then):
    return talk(form(COURT), "订球场", "3月9日", start, end, "东场", *then)


def stage(user):
    return TicketRecord.objects.get(number=user.ticket["id"]).stage


def test_a_clash_names_the_taken_time_and_what_is_free_and_holds_the_value():
    court("14:00", "16:00", "确认")
    user = court("15:00", "17:00")
    assert "14:00–16:00 已被预订" in user.turn.reply and "西场有空" in user.turn.reply
    assert (user.ticket["statuses"]["court"], Conversation.objects.get(user=user.user).pending["buttons"]) == (
        "invalid",
        ["西场"],
    )
    user.say("开始时间改成16:00")
    assert (user.ticket["state"], user.ticket["values"]["court"]) == ("confirming", "东场")


def test_what_is_free_is_answered_without_a_ticket():
    court("14:00", "16:00", "确认")
    user = talk(form(COURT), "3月9日有空的场地吗")
    assert (user.ticket, "14:00–16:00" in user.turn.reply, "西场" in user.turn.reply) == (None, True, True)
    assert "日期" in user.say("东场有空吗")


def test_a_booking_keeps_its_place_until_its_change_is_confirmed():
    owner = court("14:00", "16:00", "确认", "结束时间改成15:00")
    assert court("15:00", "16:00").ticket["state"] == "collecting"
    owner.say("确认")
    assert court("15:00", "16:00").ticket["state"] == "confirming"


def test_a_button_shows_what_is_left_and_stands_for_its_option():
    talk(form(TOUR), "我要报名", "展厅", "4人", "确认")
    user = talk(form(TOUR), "我要报名")
    assert Conversation.objects.get(user=user.user).pending["buttons"] == ["车间·剩3", "展厅·剩1"]
    user.say("车间·剩3")
    assert user.ticket["values"] == {"route": "车间"}
    assert "1 个名额" in user.say("展厅还有名额吗")


def test_a_yes_that_was_decided_before_the_last_place_went_is_not_stored():
    slow, quick = (talk(form(TOUR), "我要报名", "车间", "2人") for _ in range(2))
    record = TicketRecord.objects.get(number=slow.ticket["id"])
    outcome = decide(slow.form.spec, record.ticket, [said.Yes()], NOW, places=booking.StoredPlaces(slow.form))
    quick.say("确认")
    with pytest.raises(tickets.StaleTicket), writing():
        tickets.store_outcome(slow.form, record.conversation, record, outcome, tickets.CHAT)
    assert "只剩 1" in slow.say("确认")


def test_a_duplicate_is_found_whatever_its_case_width_and_spaces():
    spec = form(TOUR, fields=[field("code", "券码")], limits=[{"type": "unique", "same": ["code"]}])
    talk(spec, "我要报名", "AB 1234", "确认")
    assert talk(spec, "我要报名", "ａｂ1234").ticket["statuses"] == {"code": "invalid"}


def test_a_full_form_says_so_and_asks_nothing():
    spec = form(TOUR, limits=[{"type": "capacity", "max": 1}])
    talk(spec, "我要报名", "车间", "1人", "确认")
    user = talk(spec, "我要报名", "展厅", "1人", "确认", "确认")
    assert (user.turn.reply, user.ticket["state"] == "done") == ("参观报名已经满了。", False)


def test_the_earliest_that_fits_moves_up_and_is_told():
    first, second, large, small, last = (
        talk(form(QUEUE), "我要报名", "车间", f"{people}人", "确认") for people in (2, 1, 2, 1, 1)
    )
    assert "候补" in Turn.objects.filter(conversation__user=large.user).order_by("-id")[1].reply  # the read-back
    second.say("取消这个工单")
    assert [stage(each) for each in (first, large, small, last)] == ["已报名", "候补", "已报名", "候补"]
    assert small.ticket["id"] in Turn.objects.filter(conversation__user=small.user).latest("id").reply


def test_asking_for_more_places_than_are_left_keeps_those_that_are_held():
    owner, _ = (talk(form(QUEUE), "我要报名", "车间", f"{people}人", "确认") for people in (1, 2))
    assert "只剩 1" in owner.say("人数改成3人")
    owner.say("取消修改")
    assert (stage(owner), owner.ticket["values"]["people"]) == ("已报名", "1")


def test_a_new_limit_counts_the_tickets_that_are_there_and_changes_none():
    users = [talk(form(TOUR, limits=[]), "我要报名", "车间", "2人", "确认") for _ in range(2)]
    assert "满了" in talk(form(TOUR), "我要报名", "车间").turn.reply
    assert [TicketRecord.objects.get(number=each.ticket["id"]).state for each in users] == ["done", "done"]


def test_a_failed_webhook_gives_its_place_back(monkeypatch):
    monkeypatch.setattr("conversations.outgoing.outbox._send_in_background", lambda *_: None)
    spec = form(TOUR, action={"type": "webhook", "url": "http://127.0.0.1:9/"})
    user = talk(spec, "我要报名", "车间", "3人", "确认")
    assert talk(spec, "我要报名", "车间").ticket["values"] == {}
    tickets.apply(user.turn.ticket_id, [do.ActionFailed()], tickets.Origin(Actor.SYSTEM, "action"))
    assert talk(spec, "我要报名", "车间").ticket["values"] == {"route": "车间"}


def _as_user(live, name, changes):
    """What a turn does after reading a message."""
    conversation, _ = Conversation.objects.get_or_create(form_id=live.id, channel="api", user=name)
    record, places = conversation.ticket, booking.StoredPlaces(live, conversation.pk)
    outcome = decide(live.spec, record and record.ticket, changes, NOW, Actor.USER, tickets.new_number(), places)
    with writing():
        tickets.store_outcome(live, conversation, record, outcome, tickets.CHAT)


def _taken():
    taken = Counter()
    for name, amount in Place.objects.filter(waiting=False).values_list("name", "amount"):
        taken[name] += amount
    return taken


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_events_oversells_nothing_leaks_nothing_and_keeps_the_queue(seed):
    rng, live = random.Random(seed), catalog.live(catalog.save_form(form(QUEUE)))
    most = {booking.name_of(live.id, claim, None): size for route, size in (("车间", 3), ("展厅", 5))
            for claim in booking.claims_of(live.spec, {"route": route})}  # fmt: skip
    for _ in range(50):
        name, before = f"user{rng.randrange(8)}", _taken()
        queue = list(Place.objects.filter(waiting=True).order_by("id").values_list("ticket", "name", "amount"))
        values = {"route": rng.choice(["车间", "车间", "展厅"]), "people": rng.choice("1123")}
        some = TicketRecord.objects.order_by("id")[rng.randrange(8) :].first()
        by_staff = False
        match rng.choices(["submit", "change", "answer", "staff", "forget"], [5, 2, 4, 2, 1])[0]:
            case "submit":
                _as_user(live, name, [said.Restart(), *sets(values)]), _as_user(live, name, [said.Yes()])
            case "change":
                _as_user(live, name, [said.Correcting(), rng.choice(sets(values))])
            case "answer":
                _as_user(live, name, [rng.choice([said.Yes(), said.Cancel(), said.CallOff(), said.Human()])])
            case "staff" if some:
                edits = [do.SetStage("已退出"), do.SetStage("已报名"), do.HandBack(), do.Fail(), *sets(values)]
                by_staff = bool(tickets.apply(some.pk, [rng.choice(edits)], STAFF).events)
            case "forget":
                erasing.forget_user("api", name, erasing.Asker(Forgetting.By.USER))
        sweep_waiting_lists()

        after, records = _taken(), {record.pk: record for record in TicketRecord.objects.all()}
        assert by_staff or all(used <= max(most[key], before[key]) for key, used in after.items())
        claimed = [(pk, claim.amount) for pk, each in records.items() for claim in holdings(live.spec, each.ticket)]
        assert sorted(Place.objects.values_list("ticket", "amount")) == sorted(claimed)
        waiting = list(Place.objects.filter(waiting=True).order_by("id").values_list("ticket", "name", "amount"))
        assert all(amount > most[key] - after[key] for _, key, amount in waiting)
        assert [each for each in queue if each in waiting] == [each for each in waiting if each in queue]
        for place, (pk, key, amount) in enumerate(queue):
            moved = pk in records and records[pk].journal.order_by("id").filter(kind=EventKind.MOVED_UP).exists()
            if moved and not records[pk].ticket.waiting and not by_staff:
                assert not any(each in waiting and each[1] == key and each[2] <= amount for each in queue[:place])
