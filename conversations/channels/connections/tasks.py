import datetime as dt

from celery import shared_task
from django.utils import timezone

from conversations.background import timers
from conversations.channels.connections import holding, menus
from conversations.channels.connections.models import Menu, Receipt
from slots.platform.database import writing

RECEIPT_LIFE = dt.timedelta(days=4)  # 微信客服 can give a message again for three


@timers.every(2)
@shared_task
def hold_connections() -> None:
    holding.take_up()


@timers.every(600)
@shared_task
def clear_away() -> None:
    now = timezone.now()
    with writing():
        Menu.objects.filter(at__lte=now - menus.LIFE).delete()
        Receipt.objects.filter(at__lte=now - RECEIPT_LIFE).delete()
