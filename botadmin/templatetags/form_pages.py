from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils.encoding import escape_uri_path
from django.utils.translation import gettext as _

from botadmin import sections
from slots.editor import links
from slots.models import Form
from slots.platform.access import is_administrator

register = template.Library()
register.filter("purpose", sections.purpose)

# In the order of an author's work: make the form, put it before users, follow its tickets, look after it.
_ORDER = [
    "change",
    "check_form",
    "share",
    "embed_setup",
    "wecom_setup",
    "form_table",
    "desk:board",
    "memory_settings",
    "import",
    "history",
]


@register.simple_tag
def form_tabs(request: HttpRequest, form: Form) -> list[tuple[str, str, bool]]:
    """The title and address of each page about the form, and whether it is the one shown."""
    own = {"change": _("Edit"), "share": _("Share"), "import": _("Import and export"), "history": _("History")}
    tabs = {name: (title, reverse(f"admin:slots_form_{name}", args=[form.pk])) for name, title in own.items()}
    others = links.registered(administrator=is_administrator(request.user))
    tabs |= {link.url_name: (str(link.title), link.url(form.slug)) for link in others}
    ordered = [tabs.pop(name) for name in _ORDER if name in tabs] + list(tabs.values())
    return [(title, url, escape_uri_path(request.path).startswith(url)) for title, url in ordered]
