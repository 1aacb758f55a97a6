"""The admin's page that sets up mail, and tests it."""

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from conversations.channels.interface import new_key
from conversations.channels.links import is_only_here
from conversations.models import Delivery
from conversations.outgoing import outbox
from conversations.outgoing.models import MailSetting, site_url
from conversations.outgoing.notices import mail
from conversations.outgoing.notices.message import Message
from slots.platform.access import is_administrator
from slots.platform.database import writing
from slots.schema.addresses import is_address


class MailForm(forms.ModelForm):
    sender = forms.EmailField(
        label=_("Sender's address"), required=False, help_text=_("Notices come from this mailbox.")
    )
    password = forms.CharField(
        label=_("Password"),
        required=False,
        max_length=500,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("QQ, 163 and most company mailboxes want an app password (授权码) here."),
    )
    test_to = forms.EmailField(label=_("Send a test to"), required=False)
    field_order = ["host", "sender", "password", "security", "port", "user", "site_url", "test_to"]

    class Meta:
        model = MailSetting
        fields = ["host", "sender", "security", "port", "user", "site_url"]
        help_texts = {
            "host": _("Your mail provider's SMTP server, such as smtp.exmail.qq.com."),
            "port": _("Leave it empty for the usual one."),
            "user": _("Leave it empty if it is the sender's address."),
            "site_url": _("As others open it, such as http://192.168.1.20:8000. Links in notices lead there."),
        }

    def __init__(self, data: Any) -> None:
        super().__init__(data, instance=MailSetting.stored())
        for name in ("sender", "port", "test_to"):  # the admin's style is for plain boxes
            self.fields[name].widget = forms.TextInput()
        if self.instance.password:
            self.fields["password"].widget.attrs["placeholder"] = _("Saved. Leave empty to keep it.")
        if settings.SLOTSHEET_URL:
            del self.fields["site_url"]

    def clean_host(self) -> str:
        host: str = self.cleaned_data["host"]
        if host and not (is_address(f"http://{host}") and urlsplit(f"//{host}").hostname == host.lower()):
            raise forms.ValidationError(gettext("Give only the server's name, such as smtp.example.com."))
        return host

    def clean_port(self) -> int | None:
        port: int | None = self.cleaned_data["port"]
        if port is not None and not 0 < port < 65536:
            raise forms.ValidationError(gettext("A port is a number from 1 to 65535."))
        return port

    def clean_site_url(self) -> str:
        url: str = self.cleaned_data["site_url"].rstrip("/")
        if url and not is_address(url):
            raise forms.ValidationError(gettext("Give a whole address, such as http://192.168.1.20:8000."))
        return url

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("host") and data.get("sender") == "":
            self.add_error("sender", forms.Field.default_error_messages["required"])
        # A stored password is never sent to another server.
        if data.get("password") or "host" in self.changed_data:
            self.instance.password = data.get("password", "")
        return data


@never_cache
@login_required
def page(request: HttpRequest) -> HttpResponse:
    if not is_administrator(request.user):
        raise PermissionDenied
    entries = MailForm(request.POST or None)
    if entries.is_valid():
        with writing():
            entries.save()
        messages.success(request, gettext("The mail settings are saved."))
        if address := entries.cleaned_data["test_to"]:
            _test(request, address)
        outbox.hurry(mail.KIND)
        return redirect(request.path)
    waiting = Delivery.objects.filter(kind=mail.KIND, status=Delivery.Status.WAITING).exclude(cause="")
    context = {
        "title": gettext("Mail"),
        "entries": entries,
        "from_environment": bool(settings.EMAIL_URL) and not MailSetting.stored().host,
        "local_links": is_only_here(site_url()),
        "waiting": waiting.count(),
        "cause": waiting.order_by("-due_at").values_list("cause", flat=True).first(),
    }
    return render(request, "notices/mail.html", admin.site.each_context(request) | context)


def _test(request: HttpRequest, address: str) -> None:
    try:
        mail.send(address, Message(gettext("A test mail from Slotsheet"), link=f"{site_url()}/"), new_key())
    except (outbox.TryLater, outbox.GiveUp) as cause:
        messages.error(request, gettext("The test failed. %(cause)s") % {"cause": cause})
    else:
        messages.success(request, gettext("The mail server took the test. Look in %s, and in its spam.") % address)
