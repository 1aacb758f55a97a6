"""Which columns a form uses, and who may make a form use them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from slots import catalog
from slots.lists.models import NamedList
from slots.models import Form
from slots.platform.access import Visitor, is_administrator, may_author
from slots.schema.parts import Path, Problem, shown
from slots.schema.sheet import plain_heading
from slots.spec import FormSpec

Reach = Mapping[str, Sequence[str]]  # the lists that somebody may use, each with its headings


@dataclass(frozen=True)
class Use:
    name: str
    column: str
    label: str  # of the field that it is for
    path: Path  # of the setting in the form's document


def uses_of(form: FormSpec) -> Iterator[Use]:
    for at, field in enumerate(form.fields):
        if field.list:
            for key in ("column", "id_column"):
                if column := getattr(field.list, key):
                    yield Use(field.list.name, column, field.label, ("fields", at, "list"))
        if field.derive and field.derive.column and (source := form.by_key[field.derive.source].list):
            yield Use(source.name, field.derive.column, field.label, ("fields", at, "derive"))
    for at, limit in enumerate(form.limits):
        if limit.max and limit.max.column and (first := form.by_key[limit.same[0]]).list:
            yield Use(first.list.name, limit.max.column, first.label, ("limits", at, "max"))


def forms_with_lists(**only: object) -> list[FormSpec]:
    """The database passes over most of the others, so this costs little however many there are."""
    likely = Form.objects.filter(practice=False, definition__icontains='"column"', **only).defer("definition")
    return [spec for form in likely if (spec := catalog.live(form).spec).list_fields]


def usable_lists(user: Visitor) -> QuerySet[NamedList]:
    """Every list for an administrator. For an author: those that they were given, and the samples."""
    lists = NamedList.objects.defer("cells")
    if is_administrator(user):
        return lists
    given = NamedList.authors.through.objects.filter(user=user.pk).values("namedlist_id")
    return lists.filter(Q(pk__in=given) | Q(source=NamedList.Source.SAMPLE)) if may_author(user) else lists.none()


def reach_of(user: Visitor | None = None) -> Reach:
    """Without a user, as for a command: every list."""
    lists = NamedList.objects.all() if user is None else usable_lists(user)
    return dict(lists.values_list("name", "headings"))


def problems(form: FormSpec, stored: FormSpec | None, reach: Reach, *, trusted: bool) -> list[Problem]:
    """What is wrong with the form's new uses of lists. Only somebody `trusted` may name a list that is yet to come."""
    before = {(use.name, use.column, use.label) for use in uses_of(stored)} if stored else set()
    found = []
    for use in (each for each in uses_of(form) if (each.name, each.column, each.label) not in before):
        names = {"label": use.label, "list": shown(use.name), "column": shown(use.column)}
        if use.name not in reach and not trusted:
            message = _("Field “%(label)s”: You were not given a list “%(list)s”. Ask an administrator for it.")
            found.append(Problem(use.path, message % names))
        elif use.name in reach and plain_heading(use.column) not in map(plain_heading, reach[use.name]):
            message = _("Field “%(label)s”: The list “%(list)s” has no column “%(column)s”. It has: %(others)s.")
            found.append(Problem(use.path, message % (names | {"others": ", ".join(reach[use.name])})))
    return list(dict.fromkeys(found))
