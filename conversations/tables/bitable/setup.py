"""Choosing a Bitable for a form, and saying how edits to it are noticed."""

import datetime as dt
import secrets
from dataclasses import dataclass
from typing import Literal

from django.core.exceptions import ValidationError
from django.db.models import Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.background import leases
from conversations.tables.bitable import budget, following
from conversations.tables.bitable.models import BITABLE, Followed
from conversations.tables.health import explain
from conversations.tables.models import Table
from sheets.backend import Cause, Trouble
from sheets.bitable.client import parse_address
from sheets.bitable.tab import TO_BE_MADE
from sheets.layout import find_headings
from slots.catalog import LiveForm


@dataclass(frozen=True)
class Checked:
    place: Table  # not stored
    name: str
    warning: str  # why events will not come, if that is known


@dataclass(frozen=True)
class Hearing:
    """How edits to one table are noticed."""

    state: Literal["unsubscribed", "unconnected", "unheard", "heard"]
    heard_at: dt.datetime | None
    polled_by: dt.datetime  # by about when the slow poll will have read it

    @property
    def advice(self) -> str:
        return _advice(self.state)


@dataclass(frozen=True)
class Overview:
    spending: budget.Spending
    hearings: list[tuple[str, Hearing]]  # each with its form's title


def check(form: LiveForm, text: str) -> Checked:
    """Proves that we may read and write. Raises ValidationError.

    The table at the address is used if it has our headings. Otherwise the first write adds one beside it.
    """
    if (address := parse_address(text)) is None:
        raise ValidationError(_("Open the Bitable in a browser, and paste the whole address from its address bar."))
    try:
        place, name, tables = following.reach(address)
        client, here = following.connect(place).client, following.tables_at(following.base_of(place))
        client.rename(name)  # which changes nothing, but only an editor may
        free = place.tab in tables and not here.filter(tab=place.tab).exclude(pk=form.id).exists()
        ours = free and find_headings([[field["field_name"] for field in client.fields()]])[0]
    except Trouble as trouble:
        raise ValidationError(explain(trouble.cause)) from None
    if (present := here.filter(pk=form.id).first()) and (present.tab == place.tab or not ours):
        place = present
    elif not ours:
        place.tab = TO_BE_MADE + secrets.token_hex(4)
    try:
        client.subscribe()
    except Trouble as trouble:
        following.let_in(client.base, subscribed=False)
        passing = trouble.cause in (Cause.FEISHU_UNREACHABLE, Cause.FEISHU_BUSY)
        return Checked(place, name, explain(trouble.cause) if passing else _advice("unsubscribed"))
    following.let_in(client.base, subscribed=True)
    return Checked(place, name, "" if _is_connected(client.base) else _advice("unconnected"))


def hearing(table: Table) -> Hearing | None:
    """None unless the table is in a Bitable that has been read, and can be now."""
    if table.kind != BITABLE or table.trouble or budget.spending().spent:
        return None
    base = following.base_of(table)
    followed = Followed.objects.filter(base=base, table=table.tab).first()
    if followed is None or not followed.shared.get("digest"):
        return None
    ahead = Followed.objects.filter(polled_at__lt=followed.polled_at).aggregate(calls=Sum("cost", default=0))["calls"]
    polled_by = max(budget.current().next_poll, timezone.now()) + budget.poll_pause(ahead)
    if not followed.shared["subscribed"]:
        return Hearing("unsubscribed", followed.heard_at, polled_by)
    if not _is_connected(base):
        return Hearing("unconnected", followed.heard_at, polled_by)
    return Hearing("heard" if followed.heard_at else "unheard", followed.heard_at, polled_by)


def overview(form_ids: list[int]) -> Overview | None:
    """For Health. None while no form and no list uses a Bitable."""
    if not Followed.objects.exists():
        return None
    tables = Table.objects.filter(pk__in=form_ids, kind=BITABLE).select_related("form").order_by("pk")
    return Overview(budget.spending(), [(table.form.title, found) for table in tables if (found := hearing(table))])


def _is_connected(base: str) -> bool:
    connection = following.connection_at(base)
    return connection is not None and connection.is_open and leases.is_held(connection.lease)


def _advice(state: str) -> str:
    return {
        "unsubscribed": _(
            "Feishu will not tell Slotsheet of edits, so they count only at the next slow check. Give the app "
            "“Can manage” on the Bitable, and the permission docs:event:subscribe. Then press Test connection."
        ),
        "unconnected": _(
            "The connection to Feishu is not open, so edits count only at the next slow check. See Chat apps."
        ),
        "unheard": _(
            "Feishu has not told of any edit yet. Change a cell and reload this page. If this line stays, add the two "
            "Bitable events to the app and publish it."
        ),
        "heard": _("Feishu tells Slotsheet of each edit, which counts within seconds."),
    }[state]
