"""What is wrong with the lists that forms use, in words for staff."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils import timezone
from django.utils.translation import gettext as _

from slots.lists.models import NamedList
from slots.lists.uses import forms_with_lists, uses_of
from slots.schema.parts import page_language
from slots.spec import FormSpec


@dataclass(frozen=True)
class Fault:
    name: str  # the list's
    message: str


def faults_of(forms: Iterable[FormSpec], *, uploads_only: bool = False) -> list[Fault]:
    """`uploads_only` is for just after a save, when a list that is followed may still be fetching a new column."""
    wanted: dict[str, dict[str, None]] = {}
    for use in (use for form in forms for use in uses_of(form)):
        wanted.setdefault(use.name, {})[use.column] = None
    lists = {each.name: each for each in NamedList.objects.defer("cells").filter(name__in=wanted)} if wanted else {}
    if uploads_only:
        wanted = {name: wanted[name] for name, each in lists.items() if not each.followed}
    said = ((name, fault_of(name, lists.get(name), columns)) for name, columns in wanted.items())
    return [Fault(name, message) for name, message in said if message]


def fault_of(name: str, named: NamedList | None, columns: Iterable[str]) -> str:
    if named is None:
        return _("There is no list “%s”, so the bot cannot take an answer from it. An administrator can add it.") % name
    names = {"name": name, "when": f"{timezone.localtime(named.read_at):%Y-%m-%d %H:%M}"}
    if named.trouble:
        names["cause"] = named.trouble[page_language()]
        return _("The list “%(name)s” cannot be read, and stays as it was at %(when)s. %(cause)s") % names
    if lacking := [column for column in columns if column not in named.stored]:
        names["columns"] = ", ".join(lacking)
        if named.source == NamedList.Source.UPLOAD:
            return _("The list “%(name)s” has not kept these columns: %(columns)s. Upload its file again.") % names
        return _("The list “%(name)s” lacks these columns, or the denylist refuses them: %(columns)s.") % names
    return ""


def for_forms(form_ids: Iterable[int]) -> list[Fault]:
    return faults_of(forms_with_lists(pk__in=form_ids))
