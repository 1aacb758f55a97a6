"""The web server, in threads of this process."""

import socket
import threading
import time
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress import wasyncore
from waitress.server import create_server

from botadmin import crowding

PATIENCE = 15  # seconds that a stop waits for the answers in hand


class Web:
    def __init__(self, listener: socket.socket) -> None:
        import_module(settings.ROOT_URLCONF)  # now, and not in several requests' threads at once
        self._server: Any = create_server(
            crowding.refusing_large_bodies(get_wsgi_application()),
            sockets=[listener],
            threads=settings.SLOTSHEET_WEB_THREADS,
            connection_limit=crowding.MOST_CONNECTIONS,
            asyncore_use_poll=True,  # select() fails on a file number over 1023
            clear_untrusted_proxy_headers=False,  # Django decides whether to believe them
            ident="Slotsheet",
        )
        crowding.install(self._server)
        self._loop = threading.Thread(target=self._server.run, name="web", daemon=True)

    def start(self) -> None:
        self._loop.start()

    def running(self) -> bool:
        return self._loop.is_alive()

    def stop(self) -> None:
        """Refuses new connections, and closes each open one once its answer has gone out."""
        # The loop's thread owns the sockets, and is also the one that sends the end of each answer.
        in_loop, deadline = self._server.trigger.pull_trigger, time.monotonic() + PATIENCE
        in_loop(lambda: wasyncore.dispatcher.close(self._server))
        while True:
            time.sleep(0.02)
            if not (self._server.accepting or self._server.active_channels) or time.monotonic() > deadline:
                return
            in_loop(self._close_idle)

    def _close_idle(self) -> None:
        for channel in list(self._server.active_channels.values()):
            if not channel.requests:
                channel.close_when_flushed = True
