"""Reading a list from its source, at first and whenever that or the forms have changed."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from conversations.background import leases
from conversations.lists import sources
from slots.checks import FormError
from slots.files.kept import KeptTable
from slots.files.rows import refusal
from slots.lists import keeping
from slots.lists.models import LONGEST_LIST_NAME, NamedList
from slots.lists.uses import uses_of
from slots.platform.database import after_commit, writing
from slots.privacy import store as denylists
from slots.schema.parts import page_language
from slots.spec import FormSpec
from slots.text import clean

MOST_LISTS = 200
READ_WITHIN = 120.0  # seconds, after which another worker may try


def draft(name: str, source: str, place: str, sheet: str = "", kind: str = "") -> NamedList:
    """The list of this name, or a new one, with this source and not yet saved. Raises FormError for a bad name."""
    name = " ".join(clean(name).split())
    if not 0 < len(name) <= LONGEST_LIST_NAME:
        raise refusal(_("Give the list a name of 1 to %d characters.") % LONGEST_LIST_NAME)
    named = NamedList.objects.filter(name=name).first()
    if named is None and NamedList.objects.count() >= MOST_LISTS:
        raise refusal(_("There are already %d lists. Delete one that is not needed.") % MOST_LISTS)
    named = named or NamedList(name=name)
    named.source, named.place, named.sheet, named.kind = source, place, sheet, kind
    named.used = keeping.used_columns().get(name, {})
    return named


def start(name: str, source: str, place: str, sheet: str = "", kind: str = "") -> NamedList:
    """Makes the list follow this file or tab. Raises FormError with the cause, and then changes nothing."""
    named = draft(name, source, place, sheet, kind)
    named.spare = []
    named.seen = _stamp(named)  # before the read, so that a save during it is not missed
    keeping.take(named, sources.fetch(named)())
    keeping.save(named)
    return named


def upload(name: str, file_name: str, table: KeptTable, columns: Collection[str]) -> NamedList:
    """The file is not kept, so `columns` are stored for forms that are yet to use them. Raises FormError."""
    named = draft(name, NamedList.Source.UPLOAD, clean(Path(file_name).name)[:200], table.sheet)
    keeping.keep_spare(named, columns)
    keeping.take(named, table)
    if not named.stored:
        raise refusal(_("No column would be kept. Choose the file again, and tick the columns that forms will use."))
    named.seen = _stamp(named)
    keeping.save(named)
    return named


def _stamp(named: NamedList) -> str:
    """Changes when there is reason to read the list again."""
    return keeping.digest(sources.version(named), keeping.wanted_of(named), denylists.current().entries)


def follow(name: str, *, at_once: bool = False) -> None:
    """Reads the list again if that is due, or `at_once`. What cannot be read leaves it as it was, with the cause."""
    named = NamedList.objects.defer("cells").filter(name=name).first()
    if named is None or not (at_once or named.seen != _stamp(named)):
        return
    with leases.held(f"list:{named.pk}", READ_WITHIN) as holder:
        if holder and (named := NamedList.objects.filter(name=name).first()):
            _read_again(named)


def _read_again(named: NamedList) -> None:
    unchanged = NamedList.objects.filter(pk=named.pk, seen=named.seen, place=named.place, edition=named.edition)
    named.seen, changed = _stamp(named), ["seen", "trouble"]
    if named.followed and _took(named, sources.fetch(named)):
        changed += ["headings", "count", "read_at"]
    if "read_at" not in changed:  # what forms no longer use goes even so, and so does what is newly denied
        keeping.put(named, keeping.screened(named.cells, keeping.wanted_of(named)))
    with writing():
        # Somebody may have given the list another source while this one was being read.
        edition = unchanged.select_for_update().values_list("edition", flat=True).first()
        if edition is not None:
            keeping.save(named, changed + ["cells", "stored", "edition"] * (edition != named.edition))


def _took(named: NamedList, table: Callable[[], KeptTable]) -> bool:
    """If not, the list has the cause in each language, since nobody knows who will look at the desk."""
    named.trouble = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            try:
                keeping.take(named, table())
            except FormError as error:
                named.trouble[page_language()] = " ".join(problem.message for problem in error.problems)
            else:
                return True
    return False


def follow_forms(**_sent: Any) -> None:
    """After a form was saved. A tab is left to the timer, so that saving never waits for another service."""
    changed = NamedList.objects.filter(name__in=keeping.note_uses()).exclude(source=NamedList.Source.TAB)
    for name in changed.values_list("name", flat=True):
        follow(name)


def follow_deleted_form(**_sent: Any) -> None:
    after_commit(follow_forms)


def prepare_for(form: FormSpec, names: Collection[str]) -> None:
    """Fetches the columns that an unsaved form uses of these lists, so that it can be tried."""
    for named in NamedList.objects.defer("cells").filter(name__in={use.name for use in uses_of(form)} & set(names)):
        wanted = keeping.wanted_of(named)
        if named.followed and (new := {use.column for use in uses_of(form) if use.name == named.name} - {*wanted}):
            keeping.keep_spare(named, new | ({*named.spare} & {*wanted}))
            keeping.save(named, ["spare", "spare_until"])
            follow(named.name)
