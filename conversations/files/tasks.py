from celery import shared_task

from conversations.background import timers
from conversations.files import storing


@timers.every(60)
@shared_task
def sweep_files() -> None:
    """Erases the files of a deleted form, and whatever a crash left behind."""
    storing.erase_unused()
