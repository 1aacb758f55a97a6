"""Where a form's table is, and what this process remembers of it."""

import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings

from conversations.tables import google
from conversations.tables.models import Table
from sheets.backend import Backend
from sheets.excel import Workbook
from sheets.google import Tab
from sheets.grid import Grid
from slots.catalog import LiveForm
from slots.platform.database import writing


@dataclass
class Memory:
    """All of it can be lost: the database says what has been adopted and what is behind."""

    table: Table | None = None
    loaded_at: float = 0.0
    workbook: Workbook | None = None
    known: frozenset[str] = frozenset()  # versions of the file that hold nothing to adopt
    grid: Grid | None = None
    adoptions: int = 0  # rows whose edits this process has adopted
    untouched: dict[int, int] = field(default_factory=dict)  # by the hash of a row as last read: its revision, or 0
    scrubbed: str = ""  # the version that we last wrote, which has no text left over from staff's saves
    reading: threading.Lock = field(default_factory=threading.Lock)
    writing: threading.Lock = field(default_factory=threading.Lock)


_memories: dict[tuple[Path, int], Memory] = {}


def memory_of(form_id: int) -> Memory:
    key = (settings.SLOTSHEET_HOME, form_id)
    return _memories.get(key) or _memories.setdefault(key, Memory())


def load(form: LiveForm) -> Table:
    table = Table.objects.filter(pk=form.id).first()
    if table is None:
        with writing():
            table = Table.objects.get_or_create(form_id=form.id)[0]
    memory = memory_of(form.id)
    memory.workbook = None if table.spreadsheet else Workbook(path_of(form.spec.slug, table))
    memory.table, memory.loaded_at = table, time.monotonic()
    return table


def default_path(slug: str) -> Path:
    return Path(settings.SLOTSHEET_HOME, "tables", f"{slug}.xlsx")


def path_of(slug: str, table: Table) -> Path:
    """The workbook. Beside a table in Google Sheets, only the archives are there."""
    return Path(table.path) if table.path else default_path(slug)


def backend_of(form: LiveForm, table: Table) -> Backend:
    if table.spreadsheet:
        return Tab(google.client_for(table.spreadsheet), int(table.tab))
    if not table.path:
        default_path(form.spec.slug).parent.mkdir(exist_ok=True)
    return Workbook(path_of(form.spec.slug, table))


def location(form: LiveForm) -> str:
    """The workbook's path, or the Google tab's address."""
    table = Table.objects.filter(pk=form.id).first() or Table()
    if table.spreadsheet:
        return f"https://docs.google.com/spreadsheets/d/{table.spreadsheet}/edit#gid={table.tab}"
    return str(path_of(form.spec.slug, table))
