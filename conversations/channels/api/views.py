import datetime as dt
import json
from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt

from conversations import tickets
from conversations.channels.api.endpoint import CHANNEL, endpoint, reachable, respond
from conversations.models import Conversation, Token, Turn
from conversations.turns import inbox
from slots.platform.refusals import Refused

MAX_BODY = 64 * 1024  # 4,000 characters take up to 48 kB as JSON escapes
PAGE = 100


def _body(request: HttpRequest) -> dict[str, Any]:
    if len(request.body) > MAX_BODY:
        raise Refused(f"The body is over {MAX_BODY} bytes.", status=413)
    try:
        body = json.loads(request.body)
    except (ValueError, RecursionError) as error:
        place = f" (line {error.lineno}, column {error.colno})" if isinstance(error, json.JSONDecodeError) else ""
        raise Refused(f"The body is not JSON in UTF-8{place}.") from None
    if not isinstance(body, dict):
        raise Refused("The body must be a JSON object with “user” and “text”.")
    for name in ("user", "text", "message_id", "sent_at"):
        if not isinstance(body.get(name), str) and (name in ("user", "text") or body.get(name) is not None):
            raise Refused(f"“{name}” must be a string." if name in body else f"“{name}” is missing.")
    return body


def _moment(text: str | None) -> dt.datetime | None:
    if text is None:
        return None
    try:
        moment = dt.datetime.fromisoformat(text)
    except ValueError:
        moment = None
    if moment is None or not 1970 < moment.year < 2200:
        raise Refused("“sent_at” must be a time such as 2026-03-04T10:00:00+08:00.")
    return moment if moment.tzinfo else timezone.make_aware(moment)


@endpoint("POST")
def post_message(request: HttpRequest, token: Token, slug: str) -> HttpResponse:
    form, body = reachable(token, slug), _body(request)
    turn = inbox.accept(form, CHANNEL, body["user"], body["text"], body.get("message_id"), _moment(body.get("sent_at")))
    done = inbox.wait_for(turn, inbox.TURN_WAIT)
    if done is None:
        return respond({"message_id": turn.message_id}, 202)
    return respond({"reply": done.reply or None, "ticket": done.answer})


@endpoint("GET")
def get_ticket(request: HttpRequest, token: Token, slug: str, user: str) -> HttpResponse:
    form = reachable(token, slug)
    found = Conversation.objects.filter(form_id=form.id, channel=CHANNEL, user=user).select_related("ticket").first()
    if found is None or found.ticket is None:
        raise Refused("This user has no ticket on this form.", status=404)
    return respond(tickets.describe(form, found.ticket))


@endpoint("GET")
def get_messages(request: HttpRequest, token: Token, slug: str, user: str) -> HttpResponse:
    """What staff and the bot said to the user unprompted: staff replies, hand-backs and late results."""
    form, after = reachable(token, slug), request.GET.get("after", "0")
    if not (after.isascii() and after.isdigit() and len(after) < 19):
        raise Refused("“after” must be the “id” of an earlier message.")
    turns = Turn.objects.filter(
        conversation__form_id=form.id, conversation__channel=CHANNEL, conversation__user=user, id__gt=int(after)
    ).exclude(speaker=Turn.Speaker.USER)
    messages = [
        {"id": turn.pk, "from": turn.speaker, "text": turn.reply, "at": timezone.localtime(turn.sent_at).isoformat()}
        for turn in turns.order_by("id")[:PAGE]
    ]
    return respond({"messages": messages})


@endpoint("GET")
def get_description(request: HttpRequest, token: Token) -> HttpResponse:
    return respond(json.loads(Path(__file__).with_name("openapi.json").read_bytes()))


@csrf_exempt
def no_route(request: HttpRequest) -> HttpResponse:
    return respond({"error": "The API has no such address."}, 404)
