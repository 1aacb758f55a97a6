"""The page behind a notice's link. Opening it changes nothing, since mail programs open links to scan them."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from conversations import tickets
from conversations.engine import Actor
from conversations.files import serving
from conversations.models import TicketRecord
from conversations.outgoing import outbox
from conversations.outgoing.notices import links
from conversations.outgoing.notices.readers import Reader
from conversations.tickets import editing
from conversations.tickets.cards import card
from conversations.tickets.staff_inputs import staff_inputs, typed_values
from slots import catalog
from slots.platform.database import writing
from slots.platform.refusals import Refused
from slots.spec import FormSpec, Via


@csrf_exempt  # the link is the only credential, and a chat app's own browser may keep no cookie
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, token: str) -> HttpResponse:
    try:
        record = TicketRecord.objects.filter(number=links.ticket_number(token)).first()
        if record is None:
            raise Refused(_("This ticket has been deleted."), 410)
    except Refused as refused:
        return _closed(request, refused)
    form = catalog.required(record.form_id).spec
    with outbox.in_language_of(form):
        try:
            return _open(request, token, form, record)
        except Refused as refused:
            return _closed(request, refused)


@require_safe
def file(request: HttpRequest, token: str, name: str) -> FileResponse:
    """A file that the page shows, for as long as its link holds."""
    try:
        record = get_object_or_404(TicketRecord, number=links.ticket_number(token))
        form = catalog.required(record.form_id).spec
        links.holder(token, form, record)
    except Refused as refused:
        raise Http404(refused.cause) from None
    shown = [each for line in card(form, record.ticket).lines for each in line.files]
    return serving.respond(request, name, conversation=record.conversation_id, name__in=shown)


def _closed(request: HttpRequest, refused: Refused) -> HttpResponse:
    return render(request, "notices/act.html", {"refusal": refused.cause}, status=refused.status)


def _open(request: HttpRequest, token: str, form: FormSpec, record: TicketRecord) -> HttpResponse:
    typed, refusal = typed_values(form, request.POST), ""
    if request.method == "POST":
        try:
            with writing():
                record = TicketRecord.objects.select_for_update().get(pk=record.pk)
                origin = tickets.Origin(Actor.STAFF, "notice", _author(form, links.holder(token, form, record)))
                editing.edit_as_seen(record, typed, request.POST.get("stage", ""), request.POST.get("seen", ""), origin)
            return redirect(f"{request.path}?saved")
        except Refused as refused:
            refusal = refused.cause
    links.holder(token, form, record)
    ticket = record.ticket
    context = {
        "form": form,
        "record": record,
        "lines": [line for line in card(form, ticket, for_staff=True).lines if line.value and not line.staff],
        "inputs": staff_inputs(form, ticket.values(form), {key: text for key, (text, _seen) in typed.items()}),
        "seen": editing.fingerprint(form, ticket),
        "stages": form.stages if ticket.in_force else (),
        "saved": "saved" in request.GET and not refusal,
        "refusal": refusal,
    }
    return render(request, "notices/act.html", context, status=400 if refusal else 200)


def _author(form: FormSpec, reader: Reader) -> str:
    """For the timeline. A robot's or a webhook's address is a secret, so its notice is named by its number."""
    if reader.notice.via in (Via.EMAIL, Via.CHAT):
        return (_("The reader of the notice to %s") % reader.address)[:150]
    names = {
        Via.WECOM_GROUP: _("WeCom group"),
        Via.FEISHU_GROUP: _("Feishu group"),
        Via.DINGTALK_GROUP: _("DingTalk group"),
        Via.WEBHOOK: "Webhook",
    }
    place = {"number": form.notify.index(reader.notice) + 1, "way": names[reader.notice.via]}
    return _("A reader of notice %(number)d (%(way)s)") % place
