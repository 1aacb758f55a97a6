from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from botadmin import running, stopping
from botadmin.worker import Worker


class Command(BaseCommand):
    help = "Runs one more Celery worker, on CELERY_BROKER_URL."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.CELERY_BROKER_URL:
            raise CommandError(
                "A separate worker needs CELERY_BROKER_URL, such as redis://127.0.0.1:6379/0, and so does `serve`. "
                "Without it, `serve` runs a worker of its own."
            )
        stop = stopping.stop_event()
        running.prepare()
        worker = Worker(alone=False)
        worker.start()
        self.stdout.write(f"The worker is running, with {settings.SLOTSHEET_WORKER_THREADS} threads.")
        running.run([worker], stop)
