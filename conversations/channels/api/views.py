import datetime as dt
import json
from pathlib import Path
from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from conversations.channels import routing
from conversations.channels.api.endpoint import CHANNEL, PAGE, endpoint, json_object, reachable, respond
from conversations.engine.wording import listing
from conversations.files import serving
from conversations.models import Token, Turn
from conversations.outgoing.outbox import in_language_of
from conversations.turns import inbox
from conversations.turns.attaching import file_fields
from slots import catalog
from slots.catalog import LiveForm
from slots.models import Form
from slots.platform.refusals import Refused
from slots.spec import FormSpec
from slots.text import MAX_MESSAGE, clean

MOST_NAMED = 10  # forms in one question


def _body(request: HttpRequest) -> dict[str, Any]:
    """The message's keys, and under `files` the bytes of its files."""
    if request.content_type == "multipart/form-data":
        if stray := set(request.FILES) - {"file"} or set(request.POST) & {"file"}:
            raise Refused(f"“{min(stray)[:80]}”: send each file in a part named “file” that has a filename.")
        given = {name: value for name, value in request.POST.items() if value or name == "user"}
        body: dict[str, Any] = {"text": "", **given, "files": [each.read() for each in request.FILES.getlist("file")]}
    else:
        body = json_object(request, "“user” and “text”") | {"files": []}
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
    return _answer(reachable(token, slug), _body(request))


@endpoint("POST")
def post_to_any_form(request: HttpRequest, token: Token) -> HttpResponse:
    body = _body(request)
    user, text, message_id = body["user"], body["text"], body.get("message_id")
    inbox.check_id("user", user)
    if message_id is not None:
        inbox.check_id("message_id", message_id)
    if len(text) > MAX_MESSAGE or not (clean(text) or body["files"]):
        raise Refused(f"“text” needs 1 to {MAX_MESSAGE} characters.")
    offered = Form.objects.filter(pk=token.form_id) if token.form_id else Form.objects.filter(listed=True)
    forms = [catalog.live(form) for form in offered]
    current = forms[0] if token.form_id else routing.last_form(forms, CHANNEL, user)
    now = _moment(body.get("sent_at"))
    meant = routing.route(forms, CHANNEL, user, text, current=current, message_id=message_id, now=now)
    takers = [form for form in meant.forms or forms if file_fields(form.spec)] if body["files"] else []
    if takers and not meant.form:
        meant = routing.Route(takers[:MOST_NAMED], text)
    if meant.form:
        return _answer(meant.form, body | {"text": meant.text}, form=meant.form.spec.slug)
    specs = [form.spec for form in meant.forms or forms[:MOST_NAMED]]
    return respond(
        {"reply": _which_of(specs, lost_files=bool(body["files"])) if specs else None, "ticket": None, "form": None}
    )


def _which_of(forms: list[FormSpec], *, lost_files: bool) -> str:
    with in_language_of(forms[0]):
        question = _("Which of these do you need: %s?") % listing(forms[0].language, [form.title for form in forms])
        note = _("Your file was not kept, since I don't know yet what it is for. Send it again afterwards.")
    return f"{note}\n{question}" if lost_files else question


def _answer(to: LiveForm, body: dict[str, Any], **more: str) -> HttpResponse:
    sent_at = _moment(body.get("sent_at"))
    turn = inbox.accept(to, CHANNEL, body["user"], body["text"], body.get("message_id"), sent_at, body["files"])
    done = inbox.wait_for(turn, inbox.TURN_WAIT)
    if done is None:
        return respond({"message_id": turn.message_id}, 202)
    return respond({"reply": done.reply or None, "ticket": done.answer, **more})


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
def get_file(request: HttpRequest, token: Token, name: str) -> FileResponse:
    whose = {"conversation__form": token.form_id} if token.form_id else {}
    try:
        return serving.respond(request, name, **whose)
    except Http404 as missing:
        raise Refused(str(missing), status=404) from None


@endpoint("GET")
def get_description(request: HttpRequest, token: Token) -> HttpResponse:
    return respond(json.loads(Path(__file__).with_name("openapi.json").read_bytes()))


@csrf_exempt
def no_route(request: HttpRequest) -> HttpResponse:
    return respond({"error": "The API has no such address."}, 404)
