from celery import shared_task

from conversations.background import timers
from conversations.lists import following
from slots.lists.models import NamedList


@timers.every(2)
@shared_task
def follow_lists() -> None:
    for name in NamedList.objects.values_list("name", flat=True):
        following.follow(name)
