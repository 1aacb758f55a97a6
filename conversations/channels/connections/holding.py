"""Keeps each connection open, in exactly one process. When that one dies its lease runs out, and another takes over."""

import logging
import random
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

from django import db
from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy

from conversations.background import leases
from conversations.channels.connections.link import DROPPED, Link
from conversations.channels.connections.models import Connection
from conversations.channels.connections.service import Service, Trouble, services
from conversations.outgoing import outbox
from slots.platform.database import overtaking, writing

logger = logging.getLogger(__name__)
LEASE = 20.0
TICK = 0.5
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 60.0
STEADY = 30.0  # seconds that a connection must have lasted for the pauses to start small again
LANES = 4  # threads that store messages, so that one slow picture does not hold up everybody
PATIENCE = 10.0  # seconds that a stop waits for each connection
_FAULT = gettext_lazy("Slotsheet met an error of its own, and is connecting again. The server's log has the place.")
_NO_SECRET = gettext_lazy("The stored secret cannot be read. Paste it again.")

_lock = threading.Lock()
_holders: dict[int, "_Holder"] = {}
_stopping = threading.Event()


def take_up() -> None:
    """Starts holding each connection that nobody holds."""
    for connection in Connection.objects.filter(enabled=True, kind__in=list(services())):
        with _lock:
            if connection.pk in _holders or _stopping.is_set() or leases.is_held(connection.lease):
                continue
            holder = _Holder(connection)
            if leases.take(connection.lease, holder.token, LEASE):
                _holders[connection.pk] = holder
                holder.start()


def release() -> None:
    """Closes this process's connections, once what has arrived is stored."""
    with _lock:
        holders = list(_holders.values())
    for holder in holders:
        holder.done.set()
    for holder in holders:
        holder.join(PATIENCE)


def stop() -> None:
    _stopping.set()
    release()


def session_of(connection: Connection) -> Any:
    """What the service gave to `Link.opened`. Raises what makes the outbox wait, or leave a message to the holder."""
    holder = _holders.get(connection.pk)
    if holder and holder.link and (session := holder.link.session) is not None:
        return session
    if holder is None and connection.is_open and leases.is_held(connection.lease):
        raise outbox.Elsewhere(gettext("Only the worker that holds the chat app's connection can send this."))
    raise outbox.Paced(gettext("The chat app is not connected. This is sent as soon as it is."), 5)


def pause_after(failures: int) -> float:
    """It doubles up to a minute, and varies, so that many servers do not all dial at the same moment."""
    return min(FIRST_PAUSE * 2 ** min(failures, 10), LONGEST_PAUSE) * random.uniform(0.75, 1)


class _State(NamedTuple):
    revision: int
    is_open: bool = False
    trouble: Trouble | None = None


class _Holder(threading.Thread):
    """Renews the lease, stores the state and watches for changed settings, while a second thread dials and reads."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(name=connection.lease, daemon=True)
        self.connection, self.token = connection, uuid.uuid4().hex
        self.service: Service = services()[connection.kind]
        self.link: Link | None = None
        self._state = _State(connection.revision)
        self.done, self._redial = threading.Event(), threading.Event()
        self._lanes = [ThreadPoolExecutor(1, f"{connection.lease}-in") for _ in range(LANES)]

    def run(self) -> None:
        dialler = threading.Thread(target=self._keep_open, name=f"{self.name}-socket", daemon=True)
        try:
            dialler.start()
            with overtaking():
                self._watch(dialler)
        finally:
            self.done.set()
            self._hang_up()
            if dialler.is_alive():
                dialler.join(PATIENCE)
            for lane in self._lanes:
                lane.submit(db.connections.close_all)
                lane.shutdown()
            with suppress(db.Error):
                self._report(_State(self.connection.revision))
                leases.release(self.connection.lease, self.token)
            db.connections.close_all()
            with _lock:
                del _holders[self.connection.pk]

    def _hang_up(self) -> None:
        self._redial.set()
        if link := self.link:
            link.ending.set()

    def _watch(self, dialler: threading.Thread) -> None:
        renewed, reported = time.monotonic(), None
        while dialler.is_alive() and not self.done.wait(TICK) and time.monotonic() - renewed < LEASE:
            try:
                if (now := time.monotonic()) - renewed > LEASE / 4:
                    if not leases.take(self.connection.lease, self.token, LEASE):
                        return
                    renewed = now
                if (state := self._state) is not reported:
                    self._report(state)
                    reported = state
                stored = Connection.objects.filter(pk=self.connection.pk, enabled=True).first()
                if stored is None:
                    return
                if stored.revision != self.connection.revision:
                    self.connection = stored
                    self._hang_up()
                if settings.CELERY_BROKER_URL and self.link and self.link.session is not None:
                    outbox.sweep_outbox()  # other workers leave to this one what must go over its socket
            except db.Error:
                db.close_old_connections()

    def _keep_open(self) -> None:
        failures = 0
        while not self.done.is_set():
            self._redial.clear()
            link = self.link = Link(self.service, self.connection, self._lanes, self._opened)
            if link.connection.revision != self._state.revision or self._state.is_open:
                self._state = _State(link.connection.revision)
            trouble = self._dial(link)
            ended = self._redial.is_set() or self.done.is_set()
            if ended or (link.opened_at and time.monotonic() - link.opened_at > STEADY):
                failures = 0
                if trouble is None or ended:
                    continue
            trouble = trouble or Trouble(DROPPED)
            self._state = _State(link.connection.revision, trouble=trouble)
            self._redial.wait(max(pause_after(failures), trouble.after))
            failures += 1
        db.connections.close_all()

    def _dial(self, link: Link) -> Trouble | None:
        try:
            db.close_old_connections()
            if not link.connection.secret:
                return Trouble(_NO_SECRET, LONGEST_PAUSE)
            if not (self.done.is_set() or self._redial.is_set()):
                self.service.run(link)
        except Trouble as trouble:
            return trouble
        except Exception:
            logger.exception("Connection %s failed", link.connection.pk)
            return Trouble(_FAULT)
        return None

    def _opened(self) -> None:
        self._state = _State(self._state.revision, is_open=True)

    def _report(self, state: _State) -> None:
        causes = state.trouble.by_language() if state.trouble else {}
        row = Connection.objects.filter(pk=self.connection.pk)
        with writing():
            if not leases.take(self.connection.lease, self.token, LEASE):
                return  # the state is another holder's by now
            if causes and row.exclude(trouble=causes).exists():
                logger.warning("Connection %s is down: %s", self.connection.pk, causes["en"])
            row.exclude(is_open=state.is_open).update(since=timezone.now())
            row.update(is_open=state.is_open, trouble=causes, reported=state.revision)
            if state.is_open:
                outbox.hurry(self.connection.kind)
