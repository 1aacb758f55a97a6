"""Waits that are stored as times, and that must not freeze when the server's clock is set back."""

import datetime as dt

from django.db.models import Q
from django.utils import timezone

SKEW = dt.timedelta(seconds=10)  # by which the workers' clocks may differ


def over(begun: str, ends: str) -> Q:
    """Rows whose wait, between these two columns, has ended. So has one that begins in the future."""
    now = timezone.now()
    return Q(**{f"{ends}__lte": now}) | Q(**{f"{begun}__gt": now + SKEW, f"{ends}__isnull": False})
