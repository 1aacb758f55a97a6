"""The prepared statements against the ORM. The tests on PostgreSQL run them there, in every turn."""

from django.forms.models import model_to_dict

from conversations.models import Conversation, Turn
from slots import catalog
from slots.platform import sql
from tests.support import NOW, example


def turn_of(conversation, **columns):
    return Turn(conversation=conversation, text="%s '; 字", withheld=["illness"], sent_at=NOW, missed=True, **columns)


def conversation():
    return Conversation.objects.create(form=catalog.save_form(example("spare-key")), channel="api", user="ann")


def test_what_one_writes_the_other_reads(db):
    ann = conversation()
    ours, theirs = turn_of(ann, message_id="a"), turn_of(ann, message_id="b", answer={"键": None})
    assert sql.insert(ours)
    theirs.save()
    assert model_to_dict(Turn.objects.get(pk=ours.pk)) == model_to_dict(ours)
    assert Turn.objects.get(answer__isnull=True) == ours
    read = sql.select(Turn, 5, conversation_id=ann.pk, ticket_id=None)
    assert list(map(model_to_dict, read)) == [model_to_dict(ours), model_to_dict(theirs)]
    assert read[0].missed is True


def test_a_repeat_is_not_inserted_and_an_update_needs_its_condition(db):
    ann = conversation()
    turn = turn_of(ann, message_id="a")
    assert (sql.insert(turn), sql.insert(turn_of(ann, message_id="a"))) == (True, False)
    assert not sql.update(turn, {"reply": "no"}, status="done")
    assert turn.reply == ""
    assert sql.update(turn, {"reply": "yes"}, status="pending")
    assert (turn.reply, Turn.objects.get().reply) == ("yes", "yes")


def test_many_rows_are_appended_in_order(db):
    ann, ids = conversation(), list(map(str, range(45)))
    sql.append([turn_of(ann, message_id=each) for each in ids])
    assert list(Turn.objects.order_by("id").values_list("message_id", flat=True)) == ids
