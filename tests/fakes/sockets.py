"""The WebSocket side of a fake chat service, on loopback."""

import contextlib
import logging
import random
import socket
import threading

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

_silent = logging.Logger("fake sockets", logging.CRITICAL)  # or the fake itself would log each ticket


class Sockets:
    """`admit(connection, request)` returns a response to refuse the handshake. `hear(connection, data)` gets frames."""

    def __init__(self, admit, hear):
        self.open, self.opened, self._hear = [], 0, hear
        options = {"process_request": admit, "ping_interval": None, "logger": _silent}
        self._server = serve(self._listen, "127.0.0.1", 0, **options)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"

    def start(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self.drop()

    def _listen(self, connection):
        self.open.append(connection)
        self.opened += 1
        try:
            with contextlib.suppress(ConnectionClosed):
                for data in connection:
                    self._hear(connection, data)
        finally:
            self.retire(connection)

    def send(self, *frames):
        """To one connection at random, as the services do. False if there is none."""
        try:
            connection = random.choice(self.open)
            for frame in frames:
                connection.send(frame)
        except (IndexError, ConnectionClosed):
            return False
        return True

    def retire(self, connection):
        """Nothing more is sent to it."""
        with contextlib.suppress(ValueError):
            self.open.remove(connection)

    def drop(self):
        """Cuts every connection with no closing handshake, as a failing network does."""
        for connection in list(self.open):
            self.retire(connection)
            with contextlib.suppress(OSError):
                connection.socket.shutdown(socket.SHUT_RDWR)
