"""The editor's button that sends a test of one notice, as it stands unsaved."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from conversations.outgoing.notices import send_test
from slots.editor import Editor
from slots.platform import throttle
from slots.platform.refusals import Refused
from slots.spec import FormSpec, Notice

RATE = "20/minute"


def _address(form: FormSpec, notice: Notice, trusted: bool) -> str:
    """What stands in for the field that holds the address: the first one that the form itself names."""
    if notice.waiting:
        raise Refused(_("This notice has no address yet. An administrator can fill it in."))
    if not notice.to_field:
        return ""
    derive = form.by_key[notice.to_field].derive
    if not derive or derive.column or not trusted:
        raise Refused(_("This notice's address comes from each ticket. To try it, submit a ticket in the chat."))
    return derive.pairs[0][1]


def test_notice(request: HttpRequest, editor: Editor) -> HttpResponse:
    """Answers with one sentence for the author."""
    try:
        form, notice = editor.notice_in(request.POST.get("notice", ""))
        address = _address(form, notice, editor.trusted)
        if not throttle.allow("test notice", str(request.user.pk), RATE):
            raise Refused(_("That is a lot of tests. Wait a minute, then try again."))
        send_test(form, notice, address)
    except Refused as refusal:
        return HttpResponse(str(refusal), "text/plain; charset=utf-8", status=422)
    said = _("A test was sent to %s.") % address if address else _("A test was sent. See whether it has arrived.")
    return HttpResponse(said, "text/plain; charset=utf-8")
