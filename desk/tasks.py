"""Running saved cases in the background, and dropping those whose words were forgotten."""

from typing import Any

from celery import shared_task
from django.db.models import F, QuerySet
from django.dispatch import receiver

from conversations.background import leases, timers
from conversations.forgetting.erasing import words_erased
from conversations.models import Conversation
from desk import cases
from desk.models import Case
from slots import catalog


@shared_task
def run_cases(form_id: int) -> None:
    cases.run(form_id)


@receiver(catalog.form_saved)
def _form_saved(form: catalog.LiveForm, **_sent: Any) -> None:
    if cases.of_form(form.id).exists():
        run_cases.delay(form.id)


@timers.every(10)
@shared_task
def sweep_cases() -> None:
    """Catches forms that a command saved, in a process whose wake-up reaches no worker."""
    due = Case.objects.filter(version__lt=F("conversation__form__version"))
    for form_id in due.values_list("conversation__form_id", flat=True).distinct():
        with leases.held(f"cases:{form_id}", 120) as holder:
            if holder:
                cases.run(form_id)


@receiver(words_erased)
def _drop_outlived_cases(conversations: QuerySet[Conversation], **_sent: Any) -> None:
    """A case goes with its last message by itself. It must not outlive its earlier ones either."""
    for case in Case.objects.filter(conversation__in=conversations).select_related("turn"):
        kept = case.conversation.turns.filter(ticket=case.turn.ticket_id, pk__lte=case.turn_id, speaker="user")
        if kept.count() < sum("text" in step for step in case.steps):
            case.delete()
