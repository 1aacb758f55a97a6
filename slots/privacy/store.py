"""The denylist in force: the built-in entries, with what administrators have added."""

import time
from typing import Any, NamedTuple

from django.apps.registry import Apps
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from slots.denylist import BUILT_IN, Denylist
from slots.platform.database import after_commit, writing
from slots.privacy.models import StoredEntry

FRESH_SECONDS = 1.0  # how long another process's change can go unseen


class _Loaded(NamedTuple):
    edition: object
    at: float
    denylist: Denylist


_edition = object()  # replaced by each change in this process, so a read that raced with the change is not trusted
_loaded = _Loaded(None, 0.0, BUILT_IN)


def current() -> Denylist:
    """Asks the database at most once a second, and returns the same object while nothing has changed."""
    global _loaded
    edition, now, loaded = _edition, time.monotonic(), _loaded
    if loaded.edition is edition and 0 <= now - loaded.at < FRESH_SECONDS:
        return loaded.denylist
    stored = [row.as_entry() for row in StoredEntry.objects.order_by("kind")]
    denylist = Denylist(tuple({entry.kind: entry for entry in (*BUILT_IN.entries, *stored)}.values()))
    if denylist == loaded.denylist:
        denylist = loaded.denylist  # its patterns are already compiled
    _loaded = _Loaded(edition, now, denylist)
    return denylist


def refresh() -> None:
    """Makes the next `current()` read the database. Saving or deleting an entry does this by itself."""
    global _edition
    _edition = object()


@receiver([post_save, post_delete], sender=StoredEntry)
def _changed(**_: Any) -> None:
    refresh()
    after_commit(refresh)  # other threads see the change only then


def add_built_in_rows(apps: Apps | None = None, **_: Any) -> None:
    """Gives each built-in entry a row, so that the admin lists it. It is in force with or without one."""
    if apps is not None and "storedentry" not in apps.all_models["privacy"]:
        return  # migrated to before the table
    with writing():
        StoredEntry.objects.bulk_create(
            [StoredEntry(kind=each.kind) for each in BUILT_IN.entries], ignore_conflicts=True
        )
