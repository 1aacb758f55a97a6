"""The file or the tab that a list follows: whether it has changed, and its table."""

import os
import stat
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

from django.utils.translation import gettext as _

from conversations.tables import health, places
from conversations.tables.models import Table
from sheets.backend import Backend, Trouble, TryAgain
from slots.files.kept import MAX_BYTES, KeptTable, best_table, read_table
from slots.files.rows import refusal
from slots.lists.models import NamedList

POLL = 60  # seconds between reads of a tab whose service cannot say whether it has changed
RETRY = 600  # seconds after which a tab that could not be read is tried again, changed or not


def _tab(named: NamedList) -> Table:
    return Table(kind=named.kind, spreadsheet=named.place, tab=named.sheet)


def _backend(named: NamedList) -> Backend:
    return places.KINDS[named.kind].connect("", _tab(named))


def tab_at(address: str) -> tuple[str, str, str]:
    """The place, the sheet and the kind of the tab at a pasted address. Raises FormError."""
    try:
        table = places.at_address(address)
    except Trouble as trouble:
        _refuse(trouble)
    if table is None:
        raise refusal(_("That is not the address of a Google tab or a Feishu Bitable. Copy it from the browser."))
    return table.spreadsheet, table.tab, table.kind


def whole_path(typed: str) -> str:
    """Raises FormError for one that would depend on where the server was started."""
    path = typed.strip('"')  # as Windows copies a path
    if not Path(path).is_absolute():
        raise refusal(_("Give the file's whole path, from the drive or the root."))
    return path


def _refuse(error: Exception) -> NoReturn:
    match error:
        case Trouble():
            cause = health.explain(error.cause)
        case TryAgain():
            cause = _("The table was being changed while it was read.")
        case FileNotFoundError():
            cause = _("There is no file at that path. It may have been moved or renamed, or its drive disconnected.")
        case PermissionError():
            cause = _("Another program has locked the file, or the server is not allowed to read it.")
        case _:
            cause = _("The file cannot be opened: %s.") % getattr(error, "strerror", error)
    raise refusal(cause) from None


def location(named: NamedList) -> str:
    """A file's name or path, or the address of a tab."""
    return places.KINDS[named.kind].location("", _tab(named)) if named.source == NamedList.Source.TAB else named.place


def version(named: NamedList) -> object:
    """Changes when the source may have. It costs no call to another service."""
    if named.source == NamedList.Source.PATH:
        try:
            # Opened, since a file that another program had locked is just the same once it is let go.
            with open(named.place, "rb", opener=_without_waiting) as file:
                facts = os.fstat(file.fileno())
        except (OSError, ValueError) as error:
            return type(error).__name__
        return facts.st_mtime_ns, facts.st_size, facts.st_ino
    if named.source == NamedList.Source.TAB:
        try:
            known = _backend(named).version()
        except Trouble:
            known = None
        return known, time.time() // (POLL if known is None else RETRY) if known is None or named.trouble else 0
    return None


def _without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))  # a pipe would otherwise hold the worker for ever


def fetch(named: NamedList) -> Callable[[], KeptTable]:
    """Gets the source once. What it returns gives the table, or raises FormError in the language of that moment."""
    wanted = list(named.used)
    try:
        if named.source == NamedList.Source.TAB:  # it has an id, and no name that a message could give
            return partial(best_table, [("", each.lines, each.merges) for each in _backend(named).contents()], wanted)
        with open(named.place, "rb", opener=_without_waiting) as file:
            content = file.read(MAX_BYTES + 1) if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else b""
    except (Trouble, TryAgain, OSError, ValueError) as error:
        return partial(_refuse, error)
    return partial(read_table, named.place, content, named.sheet, wanted)
