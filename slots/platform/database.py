"""Transactions that write, jobs that exclude other processes, and bringing the database up to date."""

import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar

from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from slots.platform import disk

_sqlite_writer = threading.RLock()
# Only the thread at the head of each queue waits for `_sqlite_writer`. So the two take turns, however long either is.
_queue, _side_queue = threading.RLock(), threading.RLock()
_own_queue = ContextVar("queue", default=_queue)


class Taken(Exception):
    """Another process on this database is doing that job."""


@contextmanager
def writing() -> Iterator[None]:
    """A transaction. Make no network or file call inside it.

    SQLite has one writer, and those who wait for it sleep in growing steps, for seconds under load. So this process's
    threads queue on a lock instead. A thread inside a transaction, such as the stock admin's, is the writer already,
    and would deadlock by joining that queue.
    """
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    queue = _own_queue.get() if queues else nullcontext()
    try:
        with queue, _sqlite_writer if queues else nullcontext(), transaction.atomic():
            yield
    except DatabaseError as error:
        disk.note(error)
        raise


@contextmanager
def overtaking() -> Iterator[None]:
    """This thread's transactions wait in a queue apart from the turns', for work that must keep up with them."""
    token = _own_queue.set(_side_queue)
    try:
        yield
    finally:
        _own_queue.reset(token)


def after_commit(work: Callable[[], object]) -> None:
    """Runs `work` once the transaction has committed. Its failure is logged and undoes nothing."""
    transaction.on_commit(work, robust=True)


@contextmanager
def exclusive(job: str, *, wait: bool = True) -> Iterator[None]:
    """One process at a time. It needs no table, and ends with its process. Without `wait` it may raise `Taken`."""
    with (_file_lock if connection.vendor == "sqlite" else _advisory_lock)(job, wait):
        yield


@contextmanager
def _file_lock(job: str, wait: bool) -> Iterator[None]:
    import filelock

    try:
        held = filelock.FileLock(f"{connection.settings_dict['NAME']}.{job}.lock").acquire(blocking=wait)
    except filelock.Timeout:
        raise Taken(job) from None
    with held:
        yield


@contextmanager
def _advisory_lock(job: str, wait: bool) -> Iterator[None]:
    key = zlib.crc32(f"slotsheet {job}".encode())
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)" if wait else "SELECT pg_try_advisory_lock(%s)", [key])
        if cursor.fetchone()[0] is False:
            raise Taken(job)
    try:
        yield
    finally:
        with suppress(DatabaseError), connection.cursor() as cursor:  # a lost connection has released it
            cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


def migrate() -> None:
    """Applies missing migrations, so that any command works on an empty data folder or after an upgrade."""
    with exclusive("migrate"):
        apply_migrations()


def apply_migrations() -> None:
    """For a caller that holds the job `migrate` already."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, interactive=False)
        if connection.vendor == "sqlite":  # its log still has the pages as they were, such as secrets in plain text
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
