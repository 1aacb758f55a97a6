from celery import shared_task

from conversations.background import timers
from conversations.limits import booking
from conversations.limits.models import Place
from slots import catalog


@timers.every(3)
@shared_task
def sweep_waiting_lists() -> None:
    """For places freed by a higher maximum, a forgotten user or a deleted row, and for those that a crash left."""
    for form_id in Place.objects.filter(waiting=True).values_list("form", flat=True).distinct():
        booking.move_up(catalog.required(form_id))
