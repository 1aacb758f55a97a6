from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils.encoding import escape_uri_path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from botadmin import sections
from slots.editor import links
from slots.models import Form
from slots.platform.access import is_administrator

register = template.Library()
register.filter("purpose", sections.purpose)

Tab = tuple[str, str, bool]  # its title, its address, and whether it is the one shown

# In the order of an author's work: make the form, put it before users, follow its tickets, look after it.
# A page that is not named here joins the last group.
_GROUPS = [
    (gettext_lazy("Edit"), ["change", "check_form"]),
    (gettext_lazy("Share"), ["share", "embed_setup", "wecom_setup"]),
    (gettext_lazy("Tickets"), ["desk:board"]),
    (gettext_lazy("More"), ["history", "import", "form_table", "form_ledger", "memory_settings"]),
]


@register.simple_tag
def form_tabs(request: HttpRequest, form: Form) -> dict[str, list[Tab]]:
    """The `groups` of pages about the form, and the `pages` of the group that is shown."""
    own = {
        "change": _("Fields and rules"),
        "share": _("Link and QR code"),
        "import": _("Import and export"),
        "history": _("History"),
    }
    pages = {name: (title, reverse(f"admin:slots_form_{name}", args=[form.pk])) for name, title in own.items()}
    others = links.registered(administrator=is_administrator(request.user))
    pages |= {link.url_name: (str(link.title), link.url(form.slug)) for link in others}
    tabs = {name: (title, url, escape_uri_path(request.path).startswith(url)) for name, (title, url) in pages.items()}
    groups = [(str(title), [tabs.pop(name) for name in names if name in tabs]) for title, names in _GROUPS]
    groups[-1][1].extend(tabs.values())
    current = next((group for _title, group in groups if any(tab[2] for tab in group)), [])
    return {"groups": [(title, group[0][1], group is current) for title, group in groups if group], "pages": current}
