"""How a connection is doing, in words for its set-up page and for Health."""

import datetime as dt
import time
from dataclasses import dataclass
from typing import Literal

from django.db.models import F
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from conversations.background import leases
from conversations.channels.connections.models import Connection, serving
from conversations.channels.connections.service import NextStep, Service, Trouble, services
from slots.models import Form
from slots.platform.database import writing
from slots.platform.refusals import Refused

GRACE = dt.timedelta(minutes=1)  # a shorter break mends itself, and needs nobody
TEST_WAIT = 25.0


@dataclass(frozen=True)
class Standing:
    connection: Connection
    service: Service
    state: Literal["off", "unheld", "dialling", "down", "lacking", "unfinished", "open"]
    cause: str = ""  # of a fault
    next_step: str = ""  # of an unfinished set-up

    @property
    def label(self) -> str:
        labels = {
            "off": _("Switched off"),
            "dialling": _("Connecting"),
            "lacking": _("Connected, but its last test failed"),
            "unfinished": _("Connected, but its set-up is not finished"),
            "open": _("Connected"),
        }
        return labels.get(self.state, pgettext("chat app", "Not connected"))

    @property
    def needs_somebody(self) -> bool:
        return self.state in ("unheld", "down") and timezone.now() - self.connection.since > GRACE


def of(connection: Connection) -> Standing:
    service = services()[connection.kind]
    if not connection.enabled:
        return Standing(connection, service, "off")
    if not leases.is_held(connection.lease):
        cause = _("No worker has taken up this connection. If that lasts, check that Slotsheet's worker is running.")
        return Standing(connection, service, "unheld", cause)
    if connection.reported != connection.revision or not (connection.is_open or connection.trouble):
        return Standing(connection, service, "dialling")
    if not connection.is_open:
        return Standing(connection, service, "down", _worded(connection.trouble))
    if connection.lacks:
        return Standing(connection, service, "lacking", _worded(connection.lacks))
    if connection.next_step:
        return Standing(connection, service, "unfinished", next_step=_worded(connection.next_step))
    return Standing(connection, service, "open")


def _worded(causes: dict[str, str]) -> str:
    return causes.get(translation.get_language() or "en", causes["en"])


def of_all() -> list[Standing]:
    return [of(each) for each in Connection.objects.filter(kind__in=list(services())).order_by("pk")]


def for_forms(form_ids: list[int]) -> list[Standing]:
    if not Connection.objects.exists():
        return []
    slugs = list(Form.objects.filter(pk__in=form_ids).values_list("slug", flat=True))
    return [of(each) for each in serving(slugs=slugs).filter(kind__in=list(services()))]


def test(connection: Connection) -> str:
    """The next step of an unfinished set-up, or nothing if it passes. Raises `Refused` with what to mend.

    It asks the holder, since a second connection could push the real one out.
    """
    row = Connection.objects.filter(pk=connection.pk)
    if not connection.enabled:
        raise Refused(_("It is switched off. Switch it on and save."))
    if of(connection).state == "down":
        with writing():
            row.update(revision=F("revision") + 1)
    deadline = time.monotonic() + TEST_WAIT
    while (now := of(row.first() or connection)).state in ("unheld", "dialling") and time.monotonic() < deadline:
        time.sleep(0.2)
    if now.state not in ("open", "lacking", "unfinished"):
        raise Refused(now.cause or _("The service has not answered yet. Try again in a minute."))
    lacks, next_step = {}, {}
    try:
        now.service.check(now.connection)
    except NextStep as step:
        next_step = step.by_language()
    except Trouble as trouble:
        lacks = trouble.by_language()
    with writing():
        row.update(lacks=lacks, next_step=next_step)
    if lacks:
        raise Refused(_worded(lacks))
    return _worded(next_step) if next_step else ""
