"""The page on which an administrator says where a form's handoffs are announced."""

import base64
import secrets

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from conversations.outgoing import outbox
from conversations.outgoing.actions import notices
from conversations.outgoing.actions.models import HandoffNotice
from slots import catalog
from slots.checks.connections import MAX_URL, is_address
from slots.editor.tabs import setup_page, show
from slots.models import Form
from slots.platform.database import writing


class _Address(forms.Form):
    url = forms.CharField(required=False, max_length=MAX_URL)

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        if url and not is_address(url):
            raise forms.ValidationError(_("Give a whole address, such as https://example.com/hook."))
        return url


@setup_page
def handoff_notice(request: HttpRequest, form: Form) -> HttpResponse:
    notice, secret = HandoffNotice.objects.filter(form=form).first(), ""
    address = _Address(request.POST or None, initial={"url": notice.url if notice else ""})
    if "test" in request.POST and notice:
        _test(request, form, notice)
        return redirect(request.path)
    if address.is_valid():
        if not address.cleaned_data["url"]:
            with writing():
                HandoffNotice.objects.filter(form=form).delete()
            messages.success(request, _("The handoff notice was switched off."))
            return redirect(request.path)
        kept = notice.secret if notice and "renew" not in request.POST else ""
        if not kept:
            secret = "whsec_" + base64.b64encode(secrets.token_bytes(24)).decode()
        notice = HandoffNotice(form=form, url=address.cleaned_data["url"], secret=secret or kept)
        with writing():
            notice.save()
        messages.success(request, _("Saved. Each handoff is now announced at this address."))
    return show(
        request,
        "actions/handoff_notice.html",
        _("Handoff notice"),
        form,
        address=address,
        on=bool(notice),
        secret=secret,
    )


def _test(request: HttpRequest, form: Form, notice: HandoffNotice) -> None:
    try:
        notices.send_test(catalog.live(form).spec, notice)
    except (outbox.TryLater, outbox.GiveUp) as cause:
        messages.error(request, str(cause))
    else:
        messages.success(request, _("The receiver took the test notice."))
