"""Forgetting on a timer."""

import datetime as dt

from celery import shared_task
from django.db.models import QuerySet
from django.utils import timezone

from conversations.background import clock, timers
from conversations.forgetting import erasing, scrubbing
from conversations.forgetting.models import Farewell, Forgetting, Retention
from conversations.models import Conversation, TicketRecord, Turn
from memory.models import Profile
from slots import catalog
from slots.platform.database import writing

FAREWELL = dt.timedelta(minutes=2)
BATCH = 200  # tickets in one transaction, so that turns are not held up
_RETENTION = erasing.Asker(Forgetting.By.RETENTION)


@timers.every(10)
@shared_task
def finish_forgetting() -> None:
    # One that is dated in the future was made before the clock was set back.
    due = Farewell.objects.exclude(at__range=(timezone.now() - FAREWELL, timezone.now() + clock.SKEW))
    for farewell in due.select_related("turn__conversation"):
        conversation = farewell.turn.conversation
        with writing():
            Turn.objects.filter(pk=farewell.pk).delete()
            _delete_empty(Conversation.objects.filter(pk=conversation.pk))
            latest = Forgetting.objects.filter(form=conversation.form_id).order_by("-pk")[:1]
            Forgetting.objects.filter(pk__in=list(latest.values_list("pk", flat=True))).update(scrubbed=False)
    scrubbing.scrub()


@timers.every(600)
@shared_task
def enforce_retention() -> None:
    for retention in Retention.objects.exclude(chat_days=None, ticket_days=None):
        form, now = catalog.required(retention.pk), timezone.now()
        conversations = Conversation.objects.filter(form_id=form.id)
        if retention.ticket_days:
            _delete_tickets(form.id, now - dt.timedelta(days=retention.ticket_days))
        with writing():
            if retention.chat_days:
                before = now - dt.timedelta(days=retention.chat_days)
                if erasing.erase_words(form, conversations, before, set()):
                    erasing.record(form.id, Forgetting.What.CHAT, _RETENTION, 0)
            _delete_empty(conversations)


def _delete_tickets(form_id: int, before: dt.datetime) -> None:
    old = TicketRecord.objects.filter(form_id=form_id, updated_at__lt=before)
    while batch := list(old.values_list("pk", flat=True)[:BATCH]):
        with writing():
            count = erasing.delete_tickets(form_id, old.filter(pk__in=batch))
            erasing.record(form_id, Forgetting.What.TICKETS, _RETENTION, count)


def _delete_empty(conversations: QuerySet[Conversation]) -> None:
    """A user of whom only the id is left. One with preferences or switches stays: those go only when the user says."""
    kept = Profile.objects.exclude(stored_habits={}, muted=[], on=True).values("pk")
    conversations.filter(tickets=None, turns=None).exclude(pk__in=kept).delete()
