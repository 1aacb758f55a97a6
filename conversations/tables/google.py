"""Google Sheets for every form: one service account, and one budget of requests that all workers share."""

import datetime as dt
import time

from django.conf import settings
from django.utils import timezone

from conversations.tables.models import GoogleAccount
from sheets.backend import Cause, Trouble, TryAgain
from sheets.google import Client
from sheets.google.client import Kind
from slots.platform.database import writing

SPACING = dt.timedelta(seconds=1.1)  # 55 reads and 55 writes a minute, where Google allows 60 of each
LONGEST_WAIT = dt.timedelta(seconds=3)  # a writer that waits holds one of the worker's threads


def pace(kind: Kind, insist: bool) -> None:
    """Books the next free moment for a request, and waits for it."""
    with writing():
        account = GoogleAccount.objects.select_for_update().get()
        now = timezone.now()
        moment = max(now, getattr(account, f"next_{kind}"))
        if moment - now > dt.timedelta(minutes=1):  # the clock was put back
            moment = now
        if moment - now > LONGEST_WAIT and not insist:
            raise TryAgain
        GoogleAccount.objects.update(**{f"next_{kind}": moment + SPACING})
    time.sleep(max(0, (moment - timezone.now()).total_seconds()))


def client_for(spreadsheet: str) -> Client:
    if not (key := _key()):
        raise Trouble(Cause.NO_KEY)
    return Client(key, spreadsheet, pace, settings.SLOTSHEET_GOOGLE_URL)


def _key() -> dict[str, str]:
    return GoogleAccount(pk=1).key or {}


def set_key(key: dict[str, str]) -> None:
    with writing():
        account = GoogleAccount(pk=1)
        account.key = key
        account.save()


def address() -> str:
    """Whom a spreadsheet must be shared with. Empty until there is a key."""
    return _key().get("client_email", "")
