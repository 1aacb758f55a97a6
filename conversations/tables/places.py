"""Where a form's table is. `KINDS` is the one list of back ends."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from conversations.tables import google
from conversations.tables.bitable import following
from conversations.tables.bitable.models import BITABLE
from conversations.tables.cache import cache_of
from conversations.tables.models import EXCEL, Table
from sheets.backend import Backend, Freshness
from sheets.bitable import tab as bitable
from sheets.excel import Workbook
from sheets.google import Tab, parse_address
from slots.catalog import LiveForm
from slots.platform.database import writing

GOOGLE = "google"


@dataclass(frozen=True)
class Kind:
    """A back end, joined to what is stored about a table. Both functions take the form's slug and its `Table`."""

    freshness: Freshness
    connect: Callable[[str, Table], Backend]
    location: Callable[[str, Table], str]  # a path, or the address of a page
    # The document's id and its tab's, from a pasted address of this kind. It may raise Trouble.
    find: Callable[[str], tuple[str, str] | None] = lambda _address: None
    # Where changes are announced: makes the next read take in everything, in case an announcement was lost.
    recheck: Callable[[Table], None] = lambda _table: None


def default_path(slug: str) -> Path:
    return Path(settings.SLOTSHEET_HOME, "tables", f"{slug}.xlsx")


def path_of(slug: str, table: Table) -> Path:
    """The workbook. For a table in an online service, only the archives are there."""
    return default_path(slug).parent / table.path if table.path else default_path(slug)


def workbook_at(path: Path) -> Workbook:
    """A missing folder is made again only in the data folder. Elsewhere it may be a drive that is not connected."""
    return Workbook(path, make_folder=path.parent == default_path("any").parent)


def _google_tab(text: str) -> tuple[str, str] | None:
    if (address := parse_address(text)) is None:
        return None
    spreadsheet, tab = address
    return spreadsheet, str(Tab.first(google.client_for(spreadsheet)) if tab is None else tab)


KINDS = {
    EXCEL: Kind(
        Workbook.freshness,
        lambda slug, table: workbook_at(path_of(slug, table)),
        lambda slug, table: str(path_of(slug, table)),
    ),
    GOOGLE: Kind(
        Tab.freshness,
        lambda _, table: Tab(google.client_for(table.spreadsheet), int(table.tab)),
        lambda _, table: f"https://docs.google.com/spreadsheets/d/{table.spreadsheet}/edit#gid={table.tab}",
        _google_tab,
    ),
    BITABLE: Kind(
        bitable.Tab.freshness,
        lambda _, table: following.connect(table),
        lambda _, table: following.location(table),
        following.find,
        following.recheck,
    ),
}


def at_address(text: str) -> Table | None:
    """The online tab at a pasted address, as a `Table` that is not stored. Raises Trouble."""
    found = ((name, kind.find(text)) for name, kind in KINDS.items())
    return next((Table(kind=name, spreadsheet=ids[0], tab=ids[1]) for name, ids in found if ids), None)


def freshness_of(table: Table) -> Freshness:
    return KINDS[table.kind].freshness


def backend_of(form: LiveForm, table: Table) -> Backend:
    return KINDS[table.kind].connect(form.spec.slug, table)


def location(form: LiveForm) -> str:
    """The workbook's path, or the table's address."""
    table = Table.objects.filter(pk=form.id).first() or Table()
    return KINDS[table.kind].location(form.spec.slug, table)


def load(form: LiveForm) -> Table:
    table = Table.objects.filter(pk=form.id).first()
    if table is None:
        with writing():
            table = Table.objects.get_or_create(form_id=form.id)[0]
    cache = cache_of(form.id)
    cache.watched = None if freshness_of(table).remote else backend_of(form, table)
    cache.table, cache.loaded_at = table, time.monotonic()
    return table
