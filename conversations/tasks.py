"""Celery tasks. They carry only ids, and each may run twice: the database holds the work."""

from celery import shared_task

from conversations.background import timers
from conversations.models import Turn
from conversations.outgoing import outbox  # noqa: F401 (the outbox has tasks of its own)
from conversations.turns import running


@shared_task
def answer(conversation_id: int) -> None:
    running.run_pending(conversation_id)


@timers.every(2)
@shared_task
def sweep_inbox() -> None:
    """Picks up messages whose wake-up was lost with a process or the broker."""
    pending = Turn.objects.filter(status=Turn.Status.PENDING)
    for conversation_id in pending.values_list("conversation_id", flat=True).distinct():
        answer.delay(conversation_id)
