from celery import shared_task

from conversations.background import timers
from conversations.tables.bitable import news


@timers.every(15)
@shared_task
def poll_bitables() -> None:
    news.poll()
