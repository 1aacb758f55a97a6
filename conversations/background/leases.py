"""Jobs that only one worker may do at a time, on any number of machines. A dead holder's lease runs out."""

import datetime as dt
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Q
from django.utils import timezone

from conversations.background import clock
from conversations.models import Lease
from slots.platform.database import writing

LASTING = "rate:"  # leases with this start count uses, and outlast their holder


def free() -> Q:
    return clock.over("since", "until")


def take(name: str, holder: str, seconds: float) -> bool:
    """Takes the lease, or extends one's own. False if another holder has it."""
    now = timezone.now()
    held = {"holder": holder, "since": now, "until": now + dt.timedelta(seconds=seconds)}
    with writing():
        if Lease.objects.filter(Q(holder=holder) | free(), name=name).update(**held):
            return True
        return Lease.objects.get_or_create(name=name, defaults=held)[1]


def is_held(name: str) -> bool:
    return Lease.objects.filter(~free(), name=name).exists()


def release(name: str, holder: str) -> None:
    with writing():
        Lease.objects.filter(name=name, holder=holder).delete()


@contextmanager
def held(name: str, seconds: float) -> Iterator[str | None]:
    """Gives the holder's id, with which `take` extends the lease, or None if another has it."""
    holder = uuid.uuid4().hex
    if not take(name, holder, seconds):
        yield None
        return
    try:
        yield holder
    finally:
        release(name, holder)


def release_all() -> None:
    """For a server that runs the only worker: whoever held a lease before it started is dead."""
    with writing():
        Lease.objects.exclude(name__startswith=LASTING).delete()
