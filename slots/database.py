"""Transactions that write, and bringing the database up to date."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

_sqlite_writer = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction. Make no network or file call inside it.

    SQLite has one writer, and those who wait for it sleep in growing steps, for seconds under load. So this process's
    threads queue on a lock instead.
    """
    with _sqlite_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield


def after_commit(work: Callable[[], object]) -> None:
    """Runs `work` once the transaction has committed. Its failure is logged and undoes nothing."""
    transaction.on_commit(work, robust=True)


def migrate() -> None:
    """Applies missing migrations, so that any command works on an empty data folder or after an upgrade."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, interactive=False)
