"""One visitor's conversation as a page: showing it, taking a message, and saying whether it has changed."""

import datetime as dt
import hashlib
import logging
import uuid
from dataclasses import dataclass, field
from typing import Any

from django.db import OperationalError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from conversations.channels.web import files, requests
from conversations.channels.web.visitors import CHANNEL
from conversations.engine.reply import buttons, welcome
from conversations.engine.ticket import OPEN
from conversations.engine.wording import phrase
from conversations.files.serving import with_tiles
from conversations.models import Conversation, Turn
from conversations.tickets.cards import card
from conversations.turns import inbox
from slots.catalog import LiveForm
from slots.platform import throttle
from slots.platform.refusals import Refused
from slots.text import MAX_MESSAGE
from slots.vocabulary import LOCALES

logger = logging.getLogger(__name__)
SHOWN_TURNS = 100
AWAY = dt.timedelta(minutes=30)  # after this long, an unfinished ticket is offered and not taken for granted
PAGE_WAIT = 8.0  # after this the page shows the message as waiting, and its polling fetches the reply
VISITOR_RATE = "60/minute"
ADDRESS_RATE = "3000/minute"  # a class of 50 behind one address stays far below it
ADDRESS_FILE_RATE = "600/hour"  # messages with files; a visitor who drops their cookie gets a new quota


@dataclass(frozen=True)
class Visit:
    form: LiveForm
    channel: str
    user: str
    url: str  # where the page posts and polls
    template: str = "chat/page.html"
    extra: dict[str, Any] = field(default_factory=dict)  # more for the template
    shared: bool = False  # the page serves every listed form
    query: str = ""  # in the chat box, what follows the address of a file

    @property
    def files_url(self) -> str:
        """What a file's id follows."""
        return reverse("embed_file" if self.query else "chat_file", args=[self.form.spec.slug, "-"]).removesuffix("-")


def on_shared_page(user: str) -> QuerySet[Conversation]:
    return Conversation.objects.filter(channel=CHANNEL, user=user, form__listed=True)


def within_rate(request: HttpRequest, user: str) -> bool:
    address = throttle.address(request)
    return throttle.allow("chat", user, VISITOR_RATE) and throttle.allow("chat-address", address, ADDRESS_RATE)


def send(request: HttpRequest, visit: Visit, text: str | None = None) -> None:
    """Takes the posted message, and waits a little for its reply. Raises `Refused`."""
    if not within_rate(request, visit.user):
        raise Refused(_("That is too many messages at once. Wait a minute and send it again."), status=429)
    text = (request.POST.get("text", "") if text is None else text).replace("\r\n", "\n")
    sent, message_id = [each.read() for each in request.FILES.getlist("file")], request.POST.get("message_id") or None
    if sent and not throttle.allow("chat-files", throttle.address(request), ADDRESS_FILE_RATE):
        raise Refused(_("Too many files have come from your network. Send this one in an hour."), status=429)
    try:
        turn = inbox.accept(visit.form, visit.channel, visit.user, text, message_id, files=sent)
    except inbox.BadMessage as error:
        raise Refused(str(error), error.status) from None
    except OperationalError:  # such as a full disk
        logger.exception("A message from the chat page could not be stored")
        cause = _("The server cannot save messages just now. Your earlier answers are safe. Send this one again later.")
        raise Refused(cause, status=503) from None
    inbox.wait_for(turn, PAGE_WAIT)


def serve(request: HttpRequest, visit: Visit, text: str | None = None, *, arriving: bool = False) -> HttpResponse:
    """Answers a page load, a posted message or a poll, in the form's language.

    `text` stands in for the posted words. A visitor who is `arriving` posted them on another page, and is sent here.
    """
    partial = bool(getattr(request, "htmx", False))
    with translation.override(LOCALES[visit.form.spec.language]):
        if request.method != "POST":
            return _show(request, visit, partial=partial)
        try:
            send(request, visit, text)
        except Refused as refused:
            if partial:
                return HttpResponse(refused.cause, "text/plain; charset=utf-8", status=refused.status)
            return _show(request, visit, partial=False, refused=refused)
        if not partial:
            return redirect(visit.url)
        return HttpResponseClientRedirect(visit.url) if arriving else _show(request, visit, partial=True)


def _show(request: HttpRequest, visit: Visit, *, partial: bool, refused: Refused | None = None) -> HttpResponse:
    form, mine = visit.form, {"form_id": visit.form.id, "channel": visit.channel, "user": visit.user}
    conversation = Conversation.objects.filter(**mine).select_related("ticket").first()
    record = conversation.ticket if conversation else None
    turns = conversation.turns.order_by("-id").defer("answer") if conversation else Turn.objects.none()
    latest = list(turns.values_list("id", "status")[:2])
    listed = on_shared_page(visit.user) if visit.shared else Conversation.objects.filter(**mine)
    revisions = list(requests.newest(listed).values_list("pk", "revision"))
    facts = (form.version, record and (record.pk, record.revision), latest, revisions)
    stamp = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
    if partial and request.method == "GET" and request.GET.get("seen") == stamp:
        return HttpResponse(status=204)
    ticket, pending = record.ticket if record else None, conversation.pending if conversation else None
    leading = ticket is not None and ticket.state in OPEN
    shown = list(turns[:SHOWN_TURNS])[::-1]
    returning = leading and (not shown or timezone.now() - shown[-1].received_at > AWAY)
    unanswered = any(turn.status == Turn.Status.PENDING for turn in shown)  # buttons would fit an old question
    context = {
        "visit": visit,
        "form": form.spec,
        "welcome": welcome(form.spec),
        "turns": with_tiles(shown),
        "files_url": visit.files_url,
        **files.context(form.spec, ticket),
        "card": card(form.spec, ticket),
        "buttons": [] if returning or unanswered else buttons(form.spec, ticket, pending),
        "returning": returning,
        "resume": phrase(form.spec.language, "button_resume"),
        "human": phrase(form.spec.language, "button_human") if leading else "",
        "restart": phrase(form.spec.language, "button_restart") if leading and not (ticket and ticket.in_force) else "",
        "requests": requests.requests_in(listed, titled=visit.shared),
        "most_requests": requests.MOST,
        "another": requests.another(form.spec, ticket),
        "stamp": stamp,
        "message_id": uuid.uuid4().hex,
        "most": MAX_MESSAGE,
        "refused": refused,
        "draft": request.POST.get("text", "") if refused else "",
        **visit.extra,
    }
    template = "chat/_update.html" if partial else visit.template
    return render(request, template, context, status=refused.status if refused else 200)
