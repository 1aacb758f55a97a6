import datetime as dt
from collections.abc import Iterable
from urllib.parse import quote

from django import template
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _

from desk.board import Cell, handed_over
from desk.timeline import page_language
from slots.fieldtypes.attachments import counted, ids_in
from slots.platform.access import Role, Visitor, role_of, watched_forms
from slots.spec import FieldType

register = template.Library()


@register.inclusion_tag("desk/_link.html")
def desk_link(user: Visitor | str) -> dict[str, object]:
    """The link to the desk, with the number of tickets that wait for a person. Empty for those who have no desk."""
    if isinstance(user, str) or not user.is_active:  # an error page may have no user
        return {}
    forms = list(watched_forms(user).values_list("pk", flat=True))
    if not forms and role_of(user) in (Role.TEACHER, Role.MEMBER):
        return {}
    return {"shown": True, "waiting": handed_over(forms).count()}


@register.simple_tag
def form_links(forms: Iterable[tuple[str, str]], current: str) -> str:
    """There may be hundreds, and reversing an address for each would take most of a page's time."""
    before, _slug, after = reverse("desk:board", args=["*"]).partition("*")
    links = ((before + quote(slug) + after, "true" if slug == current else "false", title) for slug, title in forms)
    return format_html_join("\n", '<a href="{}" aria-current="{}">{}</a>', links)


@register.filter
def waited(since: dt.datetime) -> str:
    return duration(timezone.now() - since)


@register.filter
def duration(span: dt.timedelta | None) -> str:
    if span is None:
        return "—"
    minutes = int(span.total_seconds() // 60)
    if minutes < 1:
        return _("under a minute")
    if minutes < 120:
        return _("%d min") % minutes
    return _("%d hours") % (minutes // 60) if minutes < 48 * 60 else _("%d days") % (minutes // (24 * 60))


def files_url(number: str) -> str:
    """What the id of one of this ticket's files follows."""
    return reverse("desk:file", args=[number, "-"]).removesuffix("-")


@register.filter
def in_words(cell: Cell) -> str:
    """A cell's text, with files counted and not named."""
    return (cell.field.type is FieldType.FILE and counted(ids_in(cell.text), page_language())) or cell.text


def _content(number: str, address: str, hint: str, cell: Cell, focus: bool = False) -> str:
    if cell.field.sources and not cell.field.staff:
        return format_html('<span class="derived">{}</span>', cell.text)
    files = ids_in(cell.text) if cell.field.type is FieldType.FILE else []
    return format_html(
        '<a class="cell" id="cell-{0}-{1}" href="{2}" hx-get="{2}" title="{3}"{4}>{5}</a>{6}',
        number,
        cell.column,
        f"{address}?field={quote(cell.field.key, safe='')}",
        hint % cell.field.label,
        " autofocus" if focus else "",
        in_words(cell),
        render_to_string("files/_thumbnails.html", {"files": files, "files_url": files_url(number)}) if files else "",
    )


@register.filter
def place_of(files: list[str], name: str) -> int | None:
    return files.index(name) + 1 if name in files else None


@register.simple_tag
def cell_content(number: str, cell: Cell, focus: bool = False) -> str:
    return _content(number, reverse("desk:cell", args=[number]), _("Change %s"), cell, focus)


@register.simple_tag
def row_cells(number: str, cells: Iterable[Cell]) -> str:
    """A board has hundreds of cells, and a template loop would take most of the page's time."""
    address, hint = reverse("desk:cell", args=[number]), _("Change %s")
    pairs = (("value number" if cell.numeric else "value", _content(number, address, hint, cell)) for cell in cells)
    return format_html_join("", '<td class="{}">{}</td>', pairs)
