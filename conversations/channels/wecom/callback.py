"""The address that WeCom calls. It stores a message and answers at once; workers do the rest."""

import datetime as dt
import logging
from xml.etree.ElementTree import ParseError

from defusedxml import ElementTree
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from conversations.channels.connections import reception
from conversations.channels.connections.incoming import Incoming
from conversations.channels.wecom import messages, pulling, serving, tasks, text
from conversations.channels.wecom.crypto import Forged, unseal
from conversations.channels.wecom.employees import Employees
from conversations.turns import inbox
from slots import catalog
from slots.catalog import LiveForm
from slots.platform.database import after_commit
from slots.platform.refusals import Refused
from slots.spec import WeCom
from slots.text import MAX_MESSAGE, clean

logger = logging.getLogger(__name__)
MAX_BODY = 64 * 1024
MAX_AGE = 300  # seconds, either way; WeCom's last retry comes within half a minute


@csrf_exempt
@require_http_methods(["GET", "POST"])
def callback(request: HttpRequest, slug: str) -> HttpResponse:
    form = catalog.by_slug(clean(slug))
    if form is None or form.spec.wecom is None:
        raise Http404
    app = form.spec.wecom
    try:
        if request.method == "GET":
            return _plain(_unsealed(request, app, request.GET.get("echostr", "")))
        _take(form, app, _message(request, app))
    except Refused as refused:
        return _plain(refused.cause, refused.status)
    return _plain("")


def _plain(content: str | bytes, status: int = 200) -> HttpResponse:
    return HttpResponse(content, "text/plain; charset=utf-8", status=status)


def _unsealed(request: HttpRequest, app: WeCom, sealed: str) -> bytes:
    signature, timestamp, nonce = (request.GET.get(name, "") for name in ("msg_signature", "timestamp", "nonce"))
    try:
        return unseal(app, signature, timestamp, nonce, sealed)
    except Forged as error:
        raise Refused(str(error), status=403) from None


def _elements(xml: bytes) -> dict[str, str]:
    try:
        return {element.tag: element.text or "" for element in ElementTree.fromstring(xml, forbid_dtd=True)}
    except (ParseError, ValueError, LookupError):  # the last two: a DTD, or an encoding that the parser lacks
        raise Refused("The XML is malformed.") from None


def _time(seconds: str) -> dt.datetime:
    if not (seconds.isdecimal() and len(seconds) <= 10):
        raise Refused("A time is not a Unix time in seconds.")
    return dt.datetime.fromtimestamp(int(seconds), dt.UTC)


def _message(request: HttpRequest, app: WeCom) -> dict[str, str]:
    body = request.read(MAX_BODY + 1)
    if len(body) > MAX_BODY:
        raise Refused(f"The body has more than {MAX_BODY} bytes.", status=413)
    xml = _unsealed(request, app, _elements(body).get("Encrypt", ""))
    age = (timezone.now() - _time(request.GET.get("timestamp", ""))).total_seconds()
    if abs(age) > MAX_AGE:
        logger.warning("Refused a WeCom callback that is %d s old. Is this server's clock right?", age)
        raise Refused("The timestamp is stale.", status=403)
    return _elements(xml)


def _take(form: LiveForm, app: WeCom, message: dict[str, str]) -> None:
    kind, sent_at = message.get("MsgType"), _time(message.get("CreateTime", ""))
    try:
        if kind != "event":
            words = text.unquoted(message.get("Content", "")) if kind == "text" else ""
            if kind == "voice":  # WeCom documents no transcript, but WeChat's own messages carry one here
                words = message.get("Recognition", "")
            if kind == "text" and (len(words) > MAX_MESSAGE or not clean(words)):
                raise Refused(f"A text needs 1 to {MAX_MESSAGE} characters.")
            user, message_id = message.get("FromUserName", ""), message.get("MsgId", "")
            files = messages.files_in(kind, message.get("MediaId", ""))
            reception.take(serving.door(Employees(), form), Incoming(user, message_id, words, files, sent_at=sent_at))
        elif message.get("Event") == "kf_msg_or_event":
            open_kfid = message.get("OpenKfId", "")
            inbox.check_id("OpenKfId", open_kfid)
            account = pulling.note_callback(form, app.corp_id, open_kfid, message.get("Token", ""), sent_at)
            after_commit(lambda: tasks.pull.delay(account.pk))
    except inbox.BadMessage as error:
        raise Refused(str(error)) from None
