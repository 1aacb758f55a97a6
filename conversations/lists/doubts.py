"""The cells of a list that its forms cannot use. They leave a field empty or a limit off, so somebody should know."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.engine.listed import cell_value
from slots.lists.directory import number_in
from slots.lists.models import NamedList
from slots.lists.uses import Use, forms_with_lists, uses_of
from slots.schema.parts import shown, type_title
from slots.spec import FieldType, FormSpec

MOST_QUOTED = 3


def doubts_of(named: NamedList) -> list[str]:
    """It reads every different cell, so it is for the list's own page and not for each of the desk's."""
    uses = ((form, use) for form in forms_with_lists() for use in uses_of(form) if use.name == named.name)
    found = (_doubts(form, use, named.cells[use.column]) for form, use in uses if use.column in named.cells)
    return list(dict.fromkeys(doubt for each in found for doubt in each))


def _doubts(form: FormSpec, use: Use, cells: list[str]) -> Iterator[str]:
    names, now = {"column": shown(use.column)}, timezone.localtime()
    if not any(cells):
        yield _("The column “%(column)s” is empty. If it has formulas, save the file in Excel or WPS.") % names
    elif use.path[0] == "limits":
        if odd := _quoted(cells, number_in):
            message = _("Some cells of “%(column)s” hold no number, and so set no limit: %(cells)s. For none, write 0.")
            yield message % (names | {"cells": odd})
    elif use.path[-1] == "derive":
        field = form.fields[int(use.path[1])]
        if field.type is not FieldType.TEXT and (odd := _quoted(cells, lambda cell: cell_value(field, cell, now))):
            message = _("Some cells of “%(column)s” cannot be read as “%(type)s”, and fill nothing in: %(cells)s.")
            said = message % (names | {"type": type_title(field.type), "cells": odd})
            dated = field.type in (FieldType.DATE, FieldType.DATETIME)
            yield said + " " + _("Write the year first, like this: 2026-03-04.") if dated else said


def _quoted(cells: Iterable[str], read: Callable[[str], object]) -> str:
    """The first few cells that hold something, of which `read` makes nothing."""
    odd = (cell for cell in dict.fromkeys(cells) if cell.strip("-—/") and read(cell) is None)
    return ", ".join(f"“{shown(cell)}”" for cell in islice(odd, MOST_QUOTED))
