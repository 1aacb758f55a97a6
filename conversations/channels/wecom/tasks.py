from celery import shared_task
from django.utils import timezone

from conversations.background import timers
from conversations.channels.wecom import pulling
from conversations.channels.wecom.models import Account
from slots.platform.database import writing


@shared_task
def pull(account_id: int) -> None:
    pulling.pull(account_id)


@timers.every(3)
@shared_task
def sweep_accounts() -> None:
    """Picks up pulls that failed, or whose wake-up was lost."""
    for account_id in Account.objects.filter(pulling.due()).values_list("pk", flat=True):
        pull.delay(account_id)


@timers.every(300)
@shared_task
def catch_up() -> None:
    """Fetches what came while no callback could reach us. Rarely: WeCom rations pulls that no callback asked for."""
    idle = Account.objects.filter(due_at=None)
    if idle.exists():
        with writing():
            idle.update(due_at=timezone.now())
        sweep_accounts()
