"""What is kept of a list: only the columns that forms use, less what the denylist cuts."""

import datetime as dt
import hashlib
import json
from collections.abc import Collection, Mapping, Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from slots.denylist import Denylist
from slots.files.kept import KeptTable
from slots.files.rows import refusal
from slots.lists import store
from slots.lists.models import NamedList
from slots.lists.uses import forms_with_lists, uses_of
from slots.platform.database import after_commit, writing
from slots.privacy import store as denylists
from slots.spec import Allowance, FieldSpec, FieldType, FormSpec
from slots.text import clean

SPARE_FOR = dt.timedelta(days=7)
LONGEST_CELL = 500
Columns = Mapping[str, Sequence[str]]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()


def used_columns() -> dict[str, dict[str, list[str]]]:
    """By list, the columns that forms use, each with the denied kinds that every one of those forms allows."""
    found: dict[str, dict[str, list[str]]] = {}
    for form in forms_with_lists():
        for use in uses_of(form):
            allowed, columns = {each.kind for each in form.allow}, found.setdefault(use.name, {})
            columns[use.column] = sorted(allowed.intersection(columns.get(use.column, allowed)))
    return found


def note_uses() -> list[str]:
    """Tells each list what forms now use of it. Returns the names of those for which that has changed."""
    if not NamedList.objects.exists():
        return []
    with writing():
        before, now = dict(NamedList.objects.select_for_update().values_list("name", "used")), used_columns()
        changed = [name for name, used in before.items() if used != now.get(name, {})]
        for name in changed:
            NamedList.objects.filter(name=name).update(used=now.get(name, {}))
    return changed


def wanted_of(named: NamedList) -> Columns:
    """The columns to store, each with the denied kinds that it may hold."""
    lasts = named.source == NamedList.Source.SAMPLE or (named.spare_until and named.spare_until > timezone.now())
    return {**dict.fromkeys(named.spare if lasts else (), ()), **named.used}


def keep_spare(named: NamedList, columns: Collection[str]) -> None:
    """Marks columns that no saved form uses yet as wanted for some days. The caller saves the list."""
    named.spare, named.spare_until = sorted(columns), timezone.now() + SPARE_FOR


def denied_kinds(heading: str, denylist: Denylist) -> tuple[str, ...]:
    """The kinds of denied detail that a column of this name holds."""
    return denylist.asked_by(FieldSpec("", heading, FieldType.TEXT))


def screened(cells: Columns, wanted: Columns) -> dict[str, list[str]]:
    denylist, found = denylists.current(), {}
    for column, allowed in wanted.items():
        if column in cells and set(denied_kinds(column, denylist)) <= set(allowed):
            form = FormSpec("", "", (), allow=tuple(Allowance(kind, "") for kind in allowed))
            safe = {cell: denylist.redact(clean(cell[:LONGEST_CELL]), form).text for cell in set(cells[column])}
            found[column] = [safe[cell] for cell in cells[column]]
    return found


def take(named: NamedList, table: KeptTable) -> None:
    """Gives the list this table's rows. The caller saves it. Raises FormError if forms would lose by that."""
    if not table.rows:
        raise refusal(_("There are no rows under the headings."))
    for column in (each for each in named.used if each in named.stored):
        table.required(column)
    wanted, denylist = wanted_of(named), denylists.current()
    places = {column: place for column in wanted if (place := table.column(column)) is not None}
    named.headings = [denylist.redact(heading).text for heading in table.headings if heading]
    named.count, named.read_at, named.trouble = len(table.rows), timezone.now(), {}
    put(named, screened({column: [row.cells[at] for row in table.rows] for column, at in places.items()}, wanted))


def put(named: NamedList, cells: dict[str, list[str]]) -> None:
    named.cells, named.stored, named.edition = cells, sorted(cells), digest(cells)


def save(named: NamedList, only: Sequence[str] | None = None) -> None:
    with writing():
        named.save(update_fields=only)
        after_commit(store.refresh)
    store.refresh()
