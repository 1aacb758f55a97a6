"""The cascade. Whatever holds a user's words hangs on a conversation or a ticket, or listens to `words_erased`."""

import datetime as dt
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from conversations import tickets
from conversations.engine import Actor, Outcome, Ticket, decide
from conversations.engine.erasing import revealing, without, without_words
from conversations.forgetting import quotes, scrubbing
from conversations.forgetting.models import Farewell, Forgetting
from conversations.models import Conversation, Delivery, JournalEntry, TicketRecord, Turn
from conversations.tables import sync
from memory import preferences
from memory.episodes import procedures
from memory.models import Profile
from slots import catalog
from slots.catalog import LiveForm
from slots.platform.database import after_commit, writing
from slots.text import CUT

# Sent inside the transaction, with `conversations` (a queryset), `before` (chat text that arrived before this time is
# gone) and `keys` (the fields whose values are gone too). A receiver deletes its own copies.
words_erased = Signal()
_ORIGIN = tickets.Origin(Actor.SYSTEM, "forgetting")


@dataclass(frozen=True)
class Asker:
    by: Forgetting.By
    name: str = ""  # of the member of staff, or of the token
    turn_id: int | None = None  # the message that confirmed it, which still has to be answered


def record(form_id: int, what: Forgetting.What, asker: Asker, count: int) -> None:
    Forgetting.objects.create(form_id=form_id, what=what, by=asker.by, name=asker.name, tickets=count)
    after_commit(scrubbing.wake)


def forget_user(channel: str, user: str, asker: Asker, form_ids: Iterable[int] | None = None) -> int:
    """Deletes all that is held about the user on these forms, or on every form. Returns how many tickets that was."""
    mine, total = Conversation.objects.filter(channel=channel, user=user), 0
    mine = mine if form_ids is None else mine.filter(form_id__in=form_ids)
    with writing():
        for form_id in mine.order_by("form").values_list("form", flat=True):
            sync.lock(form_id)
        for conversation in mine.select_for_update():
            quotes.cut_values(catalog.required(conversation.form_id), conversation)
            form_id, count = conversation.form_id, delete_tickets(conversation.form_id, conversation.tickets.all())
            words_erased.send(
                Conversation, conversations=mine.filter(pk=conversation.pk), before=timezone.now(), keys=set()
            )
            if asker.turn_id and conversation.turns.filter(pk=asker.turn_id).exists():
                _leave_only_farewell(conversation, asker.turn_id)
            else:
                conversation.delete()
            record(form_id, Forgetting.What.USER, asker, count)
            total += count
    return total


def _leave_only_farewell(conversation: Conversation, turn_id: int) -> None:
    Profile.objects.filter(pk=conversation.pk).delete()
    Conversation.objects.filter(pk=conversation.pk).update(pending=None)
    conversation.deliveries.all().delete()
    conversation.turns.filter(pk__lt=turn_id).delete()
    conversation.turns.filter(pk=turn_id).update(text="")
    conversation.files.filter(turn=turn_id).update(turn=None)
    Farewell.objects.get_or_create(turn_id=turn_id)


def delete_tickets(form_id: int, doomed: QuerySet[TicketRecord]) -> int:
    numbers = list(doomed.values_list("number", flat=True))
    sync.forget(form_id, numbers)
    procedures.withdraw_unsupported(form_id, going=doomed.values("pk"))
    Turn.objects.filter(ticket__in=doomed).delete()
    TicketRecord.objects.filter(pk__in=doomed).delete()
    return len(numbers)


def forget_field(conversation_id: int, key: str, asker: Asker) -> None:
    """Takes one field out of all the user's tickets on the form.

    The chat's text goes too: a value can be in it in any spelling, so nothing less would be sure to remove it.
    """
    with writing():
        conversations = Conversation.objects.filter(pk=conversation_id)
        sync.lock(conversations.get().form_id)
        conversation = conversations.select_for_update().get()
        form = catalog.required(conversation.form_id)
        keys = revealing(form.spec, key)
        records = list(conversation.tickets.select_for_update())
        quotes.cut_values(form, conversation, keys)
        for each in records:
            _rewrite(form, each, lambda ticket: _without_refusals_words(without(form.spec, ticket, keys)))
            for gone in keys:
                sync.forget_field(each.pk, gone)
        JournalEntry.objects.filter(ticket__conversation=conversation, field__in=keys).delete()
        conversation.files.filter(field__in=keys).update(ticket=None)  # and their messages go with the chat
        profile = preferences.profile_of(conversation_id)
        for habit_key, habit in profile.habits.items():  # a sentence that states one habit may name another
            profile.keep(habit_key, None if habit_key in keys else replace(habit, words="", asked_about=()))
        profile.save()
        erase_words(form, conversations, timezone.now(), keys)
        record(form.id, Forgetting.What.FIELD, asker, len(records))


def _without_refusals_words(ticket: Ticket) -> Ticket:
    """A refused way of contact stays in force, but its sentence may hold the value: "don't call me on 139…"."""
    return replace(ticket, constraints=dict.fromkeys(ticket.constraints, CUT))


def erase_words(form: LiveForm, conversations: QuerySet[Conversation], before: dt.datetime, keys: set[str]) -> int:
    """Deletes the chat that arrived before a time, and the words quoted from it. Returns how much there was."""
    sync.lock(form.id)
    quotes.cut_chat(form, conversations, before)
    # An open question may quote the message that raised it, which is the conversation's last.
    conversations.filter(pending__isnull=False).exclude(turns__received_at__gte=before).update(pending=None)
    old = Turn.objects.filter(conversation__in=conversations, received_at__lt=before)
    count = old.exclude(status=Turn.Status.PENDING).delete()[0]
    entries = JournalEntry.objects.filter(ticket__conversation__in=conversations, at__lt=before)
    for each in TicketRecord.objects.filter(pk__in=entries.filter(kind="moved").exclude(words="").values("ticket")):
        if without_words(form.spec, each.ticket) != each.ticket:
            _rewrite(form, each, lambda ticket: without_words(form.spec, ticket))
    count += entries.filter(kind="rejected").exclude(new=None).update(new=None)
    count += entries.exclude(words="").update(words="")
    sent = Delivery.objects.filter(conversation__in=conversations, created_at__lt=before)
    count += sent.exclude(status=Delivery.Status.WAITING).delete()[0]
    words_erased.send(Conversation, conversations=conversations, before=before, keys=keys)
    return count


def _rewrite(form: LiveForm, record: TicketRecord, change: Callable[[Ticket], Ticket]) -> None:
    """Stores the changed ticket, in the state that now fits it. Its row follows like any other change."""
    settled = decide(form.spec, change(record.ticket), [], timezone.localtime(), Actor.SYSTEM)
    outcome = Outcome(settled.ticket, settled.events, None)
    tickets.store_outcome(form, record.conversation, record, outcome, _ORIGIN)
