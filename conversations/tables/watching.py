"""Reading each save as it happens. A colleague's save may replace it a second later, and its edits with it."""

import logging
import threading
import time

from django.db import close_old_connections

from conversations.tables import places, sync
from conversations.tables.cache import cache_of, drop_deleted
from conversations.tables.models import Table
from sheets.backend import Backend, Trouble
from sheets.grid import ABSENT
from slots import catalog

logger = logging.getLogger(__name__)
PAUSE = 0.2
PAUSE_A_TABLE = 0.01  # with many tables each is looked at less often, so that watching costs little
LIST_SECONDS = 2


def keep_watch(stop: threading.Event) -> None:
    """Runs in a thread of each worker. It is no task, since tasks may queue for seconds behind slow turns."""
    watched: dict[int, Backend] = {}
    listed_at = -float(LIST_SECONDS)
    while not stop.wait(max(PAUSE, PAUSE_A_TABLE * len(watched))):
        try:
            if time.monotonic() - listed_at > LIST_SECONDS:
                listed_at = time.monotonic()
                watched = watched_tables()
            read_saves(watched)
        except Exception as error:  # the database is down; the next look tries again
            logger.warning("Could not watch the tables: %s", type(error).__name__)
            close_old_connections()
            stop.wait(LIST_SECONDS)


def watched_tables() -> dict[int, Backend]:
    """By form, the back ends that are not remote."""
    tables = Table.objects.select_related("form").only("kind", "path", "spreadsheet", "tab", "form__slug").in_bulk()
    drop_deleted(tables)
    return {
        pk: places.KINDS[table.kind].connect(table.form.slug, table)
        for pk, table in tables.items()
        if not places.freshness_of(table).remote
    }


def read_saves(watched: dict[int, Backend]) -> None:
    for form_id, backend in watched.items():
        try:
            version = backend.version()
        except Trouble:  # the writer reports it
            continue
        cache = cache_of(form_id)
        # Each version gets one try here. If that fails, the writer tries again and reports the cause.
        if version not in (ABSENT, cache.noticed, *cache.known) and (form := catalog.by_id(form_id)):
            cache.noticed = version
            sync.read_edits(form, confirming=False)
