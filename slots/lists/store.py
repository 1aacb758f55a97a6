"""The stored lists as this process has them in memory, and the forms that may look into them."""

import threading
import time
from collections.abc import Container
from dataclasses import dataclass, field, replace

from slots.lists.directory import Directory
from slots.lists.models import NamedList
from slots.platform import sql
from slots.spec import FieldSpec, FormSpec, ListSource

FRESH_SECONDS = 1.0  # how long another process's change can go unseen


@dataclass
class _Loaded:
    edition: str = ""
    cells: dict[str, list[str]] = field(default_factory=dict)
    at: float = -FRESH_SECONDS
    directories: dict[tuple[str, str, bool, bool], Directory] = field(default_factory=dict)


_loaded: dict[str, _Loaded] = {}
_building = threading.Lock()  # or every thread that meets a new edition would index it


def _current(name: str) -> _Loaded:
    loaded, now = _loaded.get(name) or _Loaded(), time.monotonic()
    if not 0 <= now - loaded.at < FRESH_SECONDS:
        if sql.values(NamedList, ("edition",), name=name) != [[loaded.edition]]:
            loaded = _Loaded(*next(iter(sql.values(NamedList, ("edition", "cells"), name=name)), ()))
        loaded.at, _loaded[name] = now, loaded
    return loaded


def refresh() -> None:
    """Makes the next look-up ask the database whether its list has changed."""
    for loaded in list(_loaded.values()):
        loaded.at = -FRESH_SECONDS


def directory_of(source: ListSource, joined: bool, people: bool) -> Directory | None:
    """None while there is no such list, or that column of it is not stored."""
    loaded, key = _current(source.name), (source.column, source.id_column, joined, people)
    if key not in loaded.directories and source.column in loaded.cells:
        with _building:
            if key not in loaded.directories:
                loaded.directories[key] = Directory(loaded.cells, *key)
    return loaded.directories.get(key)


def attached(form: FormSpec, only: Container[str] | None = None) -> FormSpec:
    """The form with the means to look into its lists, or into `only` those of them. Without it, they seem empty."""

    def attach(each: FieldSpec) -> FieldSpec:
        if each.list is None:
            return each
        reaches = only is None or each.list.name in only
        return replace(each, list=replace(each.list, look_up=directory_of if reaches else None))

    return replace(form, fields=tuple(map(attach, form.fields))) if form.list_fields else form
