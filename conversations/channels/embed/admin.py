"""The admin's page that lists the sites and gives the line to paste."""

import re
import secrets
import unicodedata
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.channels.embed.models import MAX_ORIGIN, Site
from conversations.channels.links import public_url
from slots.editor import links
from slots.editor.tabs import setup_page, show
from slots.models import Form
from slots.platform.database import writing

links.register(gettext_lazy("Chat box"), "embed_setup", administrators_only=True)

USUAL_PORTS = {"http": 80, "https": 443}


def origin_of(address: str) -> str:
    """The origin of any page's address, as a browser spells it. Raises ValueError."""
    address = unicodedata.normalize("NFKC", address)  # a Chinese keyboard types a full-width colon
    parts = urlsplit(address if "://" in address else f"https://{address}")
    host = (parts.hostname or "").encode("idna").decode()
    port = "" if parts.port in (None, USUAL_PORTS.get(parts.scheme)) else f":{parts.port}"
    origin = f"{parts.scheme}://{host}{port}"
    # It goes into a header, so nothing but a plain host name passes.
    if not re.fullmatch(r"https?://[a-z0-9-]+(\.[a-z0-9-]+)*(:[1-9][0-9]*)?", origin) or len(origin) > MAX_ORIGIN:
        raise ValueError(address)
    return origin


class SiteForm(forms.Form):
    address = forms.CharField(max_length=2000)

    def clean_address(self) -> str:
        try:
            return origin_of(self.cleaned_data["address"])
        except ValueError:
            raise forms.ValidationError(
                _("Give one website's address, such as https://shop.example.com, without a *.")
            ) from None


@setup_page
def setup(request: HttpRequest, form: Form) -> HttpResponse:
    sites, new_secret = Site.objects.filter(form=form), None
    adding = SiteForm(request.POST if "address" in request.POST else None)
    if adding.is_valid():
        with writing():
            site = Site.objects.get_or_create(form=form, origin=adding.cleaned_data["address"])[0]
        messages.success(request, _("%s may now show the chat box.") % site.origin)
        return redirect(request.path)
    if "remove" in request.POST:
        with writing():
            sites.filter(origin=request.POST["remove"]).delete()
        messages.success(request, _("That website no longer shows the chat box. Its tickets are kept."))
        return redirect(request.path)
    if renewed := sites.filter(origin=request.POST.get("renew", "")).first():
        renewed.secret = new_secret = secrets.token_hex(32)
        with writing():
            renewed.save()
    line = format_html(
        '<script src="{}" data-chat="{}" data-label="{}" async></script>',
        public_url(request, static("embed/box.js")),
        public_url(request, reverse("embed", args=[form.slug])),
        form.title,
    )
    context = {"sites": sites, "adding": adding, "line": line, "new_secret": new_secret}
    return show(request, "embed/setup.html", _("Chat box"), form, **context)
