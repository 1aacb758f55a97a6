"""One try at a connection, as a service's `run` sees it: its socket, and the way in for its messages."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from django import db
from django.utils.translation import gettext_lazy as _

from conversations.channels.connections import reception
from conversations.channels.connections.incoming import Incoming
from conversations.channels.connections.models import Connection
from conversations.channels.connections.service import Service, Trouble
from conversations.turns import inbox
from slots.platform import outbound

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

logger = logging.getLogger(__name__)
MAX_FRAME = 4_000_000
MOST_WAITING = 1000  # messages not yet stored. Past it the socket is not read, so the service holds the rest.
TICK = 0.25
PING = 20.0  # seconds between the protocol's own pings, and for each one's answer
PAUSES = (1, 3, 10)  # seconds before a message that the database refused is tried again
UNREACHABLE = _("The service cannot be reached. Check this computer's internet connection, proxy and firewall.")
DROPPED = _("The connection was lost. Slotsheet is connecting again.")
# The library logs addresses and frames, which hold tickets, keys and users' words.
_SILENT = logging.Logger("websockets", logging.CRITICAL + 1)


class Link:
    def __init__(
        self, service: Service, connection: Connection, lanes: Sequence[Executor], on_open: Callable[[], None]
    ) -> None:
        self.service, self.connection = service, connection
        self.opened_at: float | None = None
        self.session: Any = None  # for a service that sends over the socket: see `holding.session_of`
        self.ending = threading.Event()
        self._lanes, self._on_open = lanes, on_open
        self._room = threading.Semaphore(MOST_WAITING)

    def opened(self, session: Any = None) -> None:
        """Call it once the service has accepted the keys."""
        self.session, self.opened_at = session, time.monotonic()
        self._on_open()

    @contextmanager
    def socket(self, url: str, *, pings: bool = True) -> Iterator["ClientConnection"]:
        """An open WebSocket, whose failures become `Trouble`.

        `pings` are the protocol's own, and end a line that has gone silent. Without them, give `frames` a `beat`.
        """
        from websockets.exceptions import WebSocketException
        from websockets.sync.client import connect

        try:
            opened = connect(
                url,
                proxy=outbound.proxy_for(url.replace("ws", "http", 1)),
                ping_interval=PING if pings else None,
                ping_timeout=PING,
                close_timeout=2,
                max_size=MAX_FRAME,
                user_agent_header="Slotsheet",
                logger=_SILENT,
            )
        except (OSError, ValueError, ImportError, WebSocketException):  # a SOCKS proxy needs a further library
            raise Trouble(UNREACHABLE) from None
        try:
            with opened:
                yield opened
        except (OSError, WebSocketException):
            raise Trouble(DROPPED) from None
        finally:
            self.session = None

    def frames(
        self, socket: "ClientConnection", beat: Callable[[], object] | None = None, every: float = 30
    ) -> Iterator[str | bytes]:
        """What arrives, until the holder ends the link.

        `beat` sends the service's own ping `every` so many seconds. With two of them unanswered, the line is dead.
        """
        last_beat, unanswered = time.monotonic(), 0
        while not self.ending.is_set():
            if beat and time.monotonic() - last_beat >= every:
                if unanswered >= 2:
                    raise Trouble(DROPPED)
                beat()
                last_beat, unanswered = time.monotonic(), unanswered + 1
            try:
                frame = socket.recv(TICK)
            except TimeoutError:
                continue
            unanswered = 0
            yield frame

    def take(self, message: Incoming, acknowledge: Callable[[], object] | None = None) -> None:
        """Stores the message and then acknowledges it, in another thread. One user's messages keep their order."""
        self._room.acquire()
        self._lanes[hash(message.user) % len(self._lanes)].submit(self._take, message, acknowledge)

    def _take(self, message: Incoming, acknowledge: Callable[[], object] | None) -> None:
        from websockets.exceptions import WebSocketException

        try:
            self._store(message)
            if acknowledge:
                with suppress(OSError, WebSocketException):  # it comes again, and is known by its id
                    acknowledge()
        except Exception:
            logger.exception("A message of connection %s could not be stored", self.connection.pk)
        finally:
            self._room.release()

    def _store(self, message: Incoming) -> None:
        """Some services never deliver a message again, so a database that is briefly away is waited for."""
        for pause in (*PAUSES, None):
            try:
                db.close_old_connections()
                if connection := Connection.objects.filter(pk=self.connection.pk).first():  # its forms may have changed
                    reception.take(self.service.door(connection), message)
                return
            except inbox.BadMessage:
                logger.warning("Passed over a message of connection %s, whose ids are not valid", self.connection.pk)
                return
            except (db.OperationalError, db.InterfaceError):
                if pause is None:
                    raise
                time.sleep(pause)
