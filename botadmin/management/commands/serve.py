import threading
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.wsgi import get_wsgi_application
from waitress import create_server

from botadmin import first_run, listening, stopping
from botadmin.worker import Worker
from conversations import leases
from slots.database import migrate

WEB_THREADS = 32
MAX_REQUEST = 20 * 1024 * 1024


class Command(BaseCommand):
    help = "Runs Slotsheet: the pages, the API and a Celery worker."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves the local network too")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-worker", action="store_true", help="leave the turns to `worker` processes")

    def handle(self, *args: Any, host: str, port: int, no_worker: bool, **options: Any) -> None:
        if no_worker and not settings.CELERY_BROKER_URL:
            raise CommandError("--no-worker needs CELERY_BROKER_URL, or no worker could ever hear of a message.")
        listener = listening.bind(host, port)
        address = listening.announce(host, listener.getsockname()[1])
        stop = stopping.stop_event()
        migrate()
        first_run.load_examples_once()
        login = first_run.ensure_administrator()
        alone = not settings.CELERY_BROKER_URL
        if alone:
            leases.release_all()
        worker = None if no_worker else Worker(alone=alone)
        if worker:
            worker.start()
        server = create_server(
            get_wsgi_application(),
            sockets=[listener],
            threads=WEB_THREADS,
            connection_limit=400,  # Windows's select() takes 512 sockets
            max_request_body_size=MAX_REQUEST,
            inbuf_overflow=MAX_REQUEST,  # a larger body would be spooled to disk before the denylist saw it
            clear_untrusted_proxy_headers=False,  # Django decides whether to believe them
            ident="Slotsheet",
        )
        threading.Thread(target=server.run, name="web", daemon=True).start()
        self.stdout.write(
            "Slotsheet is running. Ctrl+C stops it. 落表已启动，按 Ctrl+C 停止。\n"
            f"  Open   打开  {address}/\n"
            f"  Admin  后台  {address}/admin/\n"
            f"  Login  登录  {login}\n"
            f"  Tables 表格  {settings.SLOTSHEET_HOME / 'tables'}"
        )
        stopping.wait(stop)
        server.accepting = False
        server.task_dispatcher.shutdown(cancel_pending=False, timeout=10)
        if worker:
            worker.stop()
