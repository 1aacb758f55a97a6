"""Joins a Bitable's back end to what is stored: the keys of a Feishu connection, the budget and `Followed`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from conversations.channels.connections.models import Connection
from conversations.channels.feishu.keys import KIND, app_of
from conversations.tables.bitable import budget
from conversations.tables.bitable.models import BITABLE, Followed
from conversations.tables.models import Table
from sheets.backend import Cause, Trouble
from sheets.bitable.client import Address, Client, parse_address
from sheets.bitable.mirror import Mirror
from sheets.bitable.shared import Shared
from sheets.bitable.tab import TO_BE_MADE, Tab
from slots.platform.database import writing
from slots.platform.feishu import App

UNUSED_SECONDS = 3 * 3600  # a table in use is connected to at least once an hour

_mirrors: dict[tuple[Path, str, str], tuple[Mirror, float]] = {}  # each with when it was last wanted


def connections() -> QuerySet[Connection]:
    return Connection.objects.filter(kind=KIND).order_by("-enabled", "pk")


def base_of(table: Table) -> str:
    """`Table.spreadsheet` is the Bitable's address, such as `acme.feishu.cn/base/TOKEN`."""
    return table.spreadsheet.rpartition("/")[2]


def tables_at(base: str) -> QuerySet[Table]:
    return Table.objects.filter(kind=BITABLE, spreadsheet__endswith=f"/{base}")


def location(table: Table) -> str:
    return f"https://{table.spreadsheet}" + ("" if table.tab.startswith(TO_BE_MADE) else f"?table={table.tab}")


class Stored:
    """A `sheets.bitable.shared.Store`."""

    def __init__(self, base: str, table: str) -> None:
        self.base, self.table = base, table
        self.rows = Followed.objects.filter(base=base, table=table)

    def load(self) -> Shared:
        return Shared(**self.rows.values_list("shared", flat=True).first() or {})

    @contextmanager
    def changing(self) -> Iterator[Shared]:
        with writing():
            followed = Followed.objects.select_for_update().get_or_create(base=self.base, table=self.table)[0]
            shared = Shared(**followed.shared)
            yield shared
            self.rows.update(shared=asdict(shared))

    def read_whole(self, calls: int) -> None:
        with writing():
            self.rows.update(read_at=timezone.now(), polled_at=timezone.now(), cost=calls)
            budget.rest_poll(calls)

    def replace(self, table: str) -> None:
        with writing():
            tables_at(self.base).filter(tab=self.table).update(tab=table, seen="", coming="", twins={}, form_version=0)
            self.rows.update(table=table, shared={})


def connect(table: Table) -> Tab:
    """It costs no query until it is used."""
    base, now = base_of(table), time.monotonic()
    for unused in [key for key, (_, wanted) in list(_mirrors.items()) if now - wanted > UNUSED_SECONDS]:
        _mirrors.pop(unused, None)
    key = (settings.SLOTSHEET_HOME, base, table.tab)
    mirror = _mirrors.setdefault(key, (Mirror(), now))[0]
    _mirrors[key] = (mirror, now)
    return Tab(Client(partial(_admit_at, base), base, table.tab), Stored(base, table.tab), mirror)


def recheck(table: Table) -> None:
    """The next read takes in the whole table, whatever the events said."""
    with Stored(base_of(table), table.tab).changing() as shared:
        shared.doubt()


def let_in(base: str, *, subscribed: bool) -> None:
    """A test has passed, and what was mended holds for every table of that Bitable. It costs the sound ones no call."""
    for table in Followed.objects.filter(base=base).values_list("table", flat=True):
        with Stored(base, table).changing() as shared:
            shared.news += 1  # which ends a `Hold`
            shared.subscribed |= subscribed


def connection_at(base: str) -> Connection | None:
    accounts = Followed.objects.filter(base=base).values("account")
    return connections().filter(account__in=accounts).first() or connections().first()


def _admit_at(base: str) -> App:
    return _admit(connection_at(base))


def _admit(connection: Connection | None) -> App:
    if connection is None or not (app := app_of(connection)).secret:
        raise Trouble(Cause.NO_FEISHU)
    if budget.spending().spent:
        raise Trouble(Cause.FEISHU_BUDGET)
    return app


def reach(address: Address) -> tuple[Table, str, dict[str, str]]:
    """The table at that address or else the first, the Bitable's name, and the names of all its tables by id.

    Each Feishu connection is tried, and the one that is let in is remembered. Raises Trouble.
    """
    troubles = []
    for connection in connections():
        client = Client(partial(_admit, connection), address.token)
        try:
            client.base = client.base_in_wiki() if address.wiki else address.token
            name, tables = client.describe()["name"], client.tables()
        except Trouble as trouble:
            troubles.append(trouble)
            continue
        if not tables:
            raise Trouble(Cause.FEISHU_HIDDEN)
        tab = address.table or next(iter(tables))
        with writing():
            Followed.objects.get_or_create(base=client.base, table=tab)
            Followed.objects.filter(base=client.base).update(account=connection.account)
        return Table(kind=BITABLE, spreadsheet=f"{address.host}/base/{client.base}", tab=tab), name, tables
    raise troubles[0] if troubles else Trouble(Cause.NO_FEISHU)


def find(text: str) -> tuple[str, str] | None:
    """See `places.Kind.find`."""
    if (address := parse_address(text)) is None:
        return None
    table, _, tables = reach(address)
    if table.tab not in tables:
        raise Trouble(Cause.FEISHU_NOT_FOUND)
    recheck(table)
    return table.spreadsheet, table.tab
