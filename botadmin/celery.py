"""The Celery app. The broker only wakes workers: the database holds the work, so losing a task loses nothing."""

from celery import Celery
from django.conf import settings

app = Celery("slotsheet", fixups=[])  # Celery's Django fix-up would reconnect to the database around every task
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL or "memory://localhost/",
    broker_transport=None if settings.CELERY_BROKER_URL else "botadmin.broker:Transport",
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_publish_retry=False,
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    # With a limit, the threads pool fetches no more until the consumer's loop next wakes, up to 2 s later.
    worker_prefetch_multiplier=0,
)
app.set_default()
