"""What this process remembers of each table. All of it can be lost: the database says what is adopted and behind."""

import threading
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings

from conversations.tables.models import Table
from sheets.backend import Backend
from sheets.grid import Grid


@dataclass
class TableCache:
    table: Table | None = None
    loaded_at: float = 0.0
    watched: Backend | None = None  # the back end, if asking for its version tells whether the table has changed
    known: frozenset[str] = frozenset()  # versions that hold nothing to adopt
    noticed: str | None = None  # the last version that the watcher tried to read
    grid: Grid | None = None
    adoptions: int = 0  # rows whose edits this process has adopted
    untouched: dict[int, int] = field(default_factory=dict)  # by the hash of a row as last read: its revision, or 0
    scrubbed: str = ""  # the version that we last wrote, which has no text left over from staff's saves
    mirrored: tuple[str, int] | None = None  # the table's and the form's version whose own rows the board has
    reading: threading.Lock = field(default_factory=threading.Lock)
    writing: threading.Lock = field(default_factory=threading.Lock)


_caches: dict[tuple[Path, int], TableCache] = {}


def cache_of(form_id: int) -> TableCache:
    key = (settings.SLOTSHEET_HOME, form_id)
    return _caches.get(key) or _caches.setdefault(key, TableCache())


def drop_deleted(living: Collection[int]) -> None:
    """Frees the cells of forms that no longer exist."""
    for key, cache in list(_caches.items()):
        if key[1] not in living and cache.grid:
            del _caches[key]
