"""Rates of sending, counted across all workers. Each use holds one of a few leases until it is old enough to forget."""

import hashlib
import uuid

from django.utils import timezone

from conversations.background import leases
from conversations.models import Lease
from slots.platform.database import writing


def book(what: str, most: int, seconds: float) -> float:
    """Counts one use and returns 0. With `most` uses in the last `seconds`, it returns the seconds to wait instead."""
    prefix = f"{leases.LASTING}{hashlib.sha256(what.encode()).hexdigest()[:32]}:"  # `what` may hold an address
    with writing():
        Lease.objects.filter(leases.free(), name__startswith=leases.LASTING).delete()
        used = dict(Lease.objects.filter(name__startswith=prefix).values_list("name", "until"))
        places = (f"{prefix}{place}" for place in range(most))
        if any(leases.take(place, uuid.uuid4().hex, seconds) for place in places if place not in used):
            return 0
    return max((min(used.values(), default=timezone.now()) - timezone.now()).total_seconds(), 0.1)
