from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils.encoding import escape_uri_path
from django.utils.translation import gettext as _

from slots.access import is_administrator
from slots.editor import links
from slots.models import Form

register = template.Library()


@register.simple_tag
def form_tabs(request: HttpRequest, form: Form) -> list[tuple[str, str, bool]]:
    """The title and address of each page about the form, and whether it is the one shown."""
    own = {"change": _("Edit"), "share": _("Share"), "import": _("Import and export"), "history": _("History")}
    tabs = [(title, reverse(f"admin:slots_form_{name}", args=[form.pk])) for name, title in own.items()]
    others = links.registered(administrator=is_administrator(request.user))
    tabs += [(str(link.title), link.url(form.slug)) for link in others]
    return [(title, url, escape_uri_path(request.path).startswith(url)) for title, url in tabs]
