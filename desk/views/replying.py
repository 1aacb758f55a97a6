"""A reply to the user. Staff see what the denylist would cut before anything is sent."""

import hashlib

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from desk import work
from desk.views.pages import Request, after_acting, logged_in, page, ticket_at
from slots.platform.refusals import Refused
from slots.privacy import store
from slots.text import MAX_MESSAGE, clean


@logged_in
@require_POST
def reply(request: Request, number: str) -> HttpResponse:
    form, record = ticket_at(request, number)
    text, reply_id = request.POST.get("text", ""), request.POST.get("reply_id", "")
    # The page's id and the words name the reply: the same words sent again are a retry, and other words are not.
    digest = hashlib.sha256(repr((reply_id, clean(text))).encode()).hexdigest()
    choice = request.POST.get("words") if request.POST.get("checked") == digest else None
    redacted = store.current().redact(clean(text) if len(text) <= MAX_MESSAGE else "", form.spec)
    if redacted.kinds and choice is None:
        context = {"record": record, "cut": redacted.text, "checked": digest, "draft": text, "reply_id": reply_id}
        if request.htmx:
            return render(request, "desk/ticket/_cut.html", context)
        return page(request, "reply", form, folder="desk", **context)
    back = reverse("desk:ticket", args=[number])
    try:
        work.reply(record, request.user, text, message_id=digest if reply_id else None, verbatim=choice == "own")
    except Refused as refusal:
        return after_acting(request, back, str(refusal))
    return after_acting(request, back)
