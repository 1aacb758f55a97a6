from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from botadmin import first_run, listening, pulse, running, stopping
from botadmin.web import Web
from botadmin.worker import Worker
from conversations.background import leases
from slots.platform.database import Taken, exclusive


class Command(BaseCommand):
    help = "Runs Slotsheet: the pages, the API and a Celery worker."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves the local network too")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-worker", action="store_true", help="leave the turns to `worker` processes")

    def handle(self, *args: Any, host: str, port: int, no_worker: bool, **options: Any) -> None:
        alone = not settings.CELERY_BROKER_URL
        if no_worker and alone:
            raise CommandError("--no-worker needs CELERY_BROKER_URL, or no worker could ever hear of a message.")
        listener = listening.bind(host, port)
        address = listening.announce(host, listener.getsockname()[1])
        stop = stopping.stop_event()
        running.prepare()
        with ExitStack() as held:
            if alone:
                _be_the_only_server(held)
            with exclusive("first-run"):
                first_run.load_examples_once()
                login = first_run.ensure_administrator()
            parts: list[Web | Worker] = [Web(listener), *([] if no_worker else [Worker(alone=alone)])]
            for part in reversed(parts):
                part.start()
            self.stdout.write(
                "Slotsheet is running. Ctrl+C stops it. 落表已启动，按 Ctrl+C 停止。\n"
                f"  Open   打开  {address}/\n"
                f"  Admin  后台  {address}/admin/\n"
                f"  Login  登录  {login}\n"
                f"  Tables 表格  {settings.SLOTSHEET_HOME / 'tables'}"
            )
            running.run(parts, stop)


def _be_the_only_server(held: ExitStack) -> None:
    try:
        held.enter_context(exclusive("serve", wait=False))
    except Taken:
        raise CommandError(
            "Another Slotsheet is already serving this data. Use that one, stop it, or set another SLOTSHEET_HOME.\n"
            "已有另一个落表在使用这份数据。请直接使用它，或先关闭它，或另设 SLOTSHEET_HOME。"
        ) from None
    if not leases.is_held(pulse.NAME):  # no worker with a broker is about either, so every holder is dead
        leases.release_all()
