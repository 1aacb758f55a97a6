"""The one door to WeCom's servers."""

import datetime as dt
import hashlib
import re
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.utils import timezone

from conversations.channels.connections.incoming import NotFetched, TooLarge
from conversations.channels.wecom import errors
from conversations.channels.wecom.errors import WeComError
from conversations.files.judging import MOST_BYTES
from slots.platform import outbound, vault
from slots.spec import WeCom

DEADLINE = 10.0  # a send makes up to four calls, and must end within the outbox's lease
MAX_ANSWER = 8_000_000
RENEW_EARLY = 120  # seconds, so that no token runs out on its way

Json = dict[str, Any]


def request(path: str, query: dict[str, str], body: Json | None = None) -> Json:
    """Raises WeComError."""
    url = f"{settings.SLOTSHEET_WECOM_API}/{path}?{urlencode(query)}"
    method, content = ("GET", None) if body is None else ("POST", outbound.encode(body))
    try:
        answer = outbound.call(method, url, content, deadline=DEADLINE, most_bytes=MAX_ANSWER).json()
        code = int(answer["errcode"])
    except (outbound.NoAnswer, ValueError, TypeError, KeyError):
        raise WeComError(errors.UNREACHABLE) from None
    if code:
        seen_as = re.search(r"from ip: ([0-9a-f.:]+)", str(answer.get("errmsg"))) if code == 60020 else None
        raise WeComError(code, seen_as[1] if seen_as else "")
    return answer


def call(app: WeCom, path: str, body: Json | None = None, **query: str) -> Json:
    """A request as the app. A token that WeCom has dropped early is renewed once."""
    if token := vault.get(_name(app)):
        try:
            return request(path, query | {"access_token": token}, body)
        except WeComError as error:
            if error.code not in errors.BAD_TOKEN:
                raise
    return request(path, query | {"access_token": renew(app)}, body)


def download(app: WeCom, file: Json) -> bytes:
    """A picture or file that a user sent, up to just over the size that is kept. Raises `NotFetched`."""
    try:
        token = vault.get(_name(app)) or renew(app)
        for _try in range(3):
            query = urlencode({"access_token": token, "media_id": file["media_id"]})
            url = f"{settings.SLOTSHEET_WECOM_API}/media/get?{query}"
            answer = outbound.call("GET", url, most_bytes=MOST_BYTES + 1)
            code = answer.json().get("errcode") if answer.body.startswith(b"{") else None  # a refusal is HTTP 200 too
            if code is None and answer.status == 200:
                return answer.body
            if code in errors.BAD_TOKEN:
                token = renew(app)
            elif code == errors.TOO_LARGE:
                raise TooLarge
            elif code not in errors.PASSING and not outbound.is_passing(answer.status):
                break
    except (outbound.NoAnswer, WeComError):
        pass
    raise NotFetched


def renew(app: WeCom) -> str:
    if not app.secret:
        raise WeComError(errors.INCOMPLETE)
    answer, now = request("gettoken", {"corpid": app.corp_id, "corpsecret": app.secret}), timezone.now()
    expires_at = now + dt.timedelta(seconds=answer["expires_in"] - RENEW_EARLY)
    vault.put(_name(app), answer["access_token"], expires_at=expires_at)  # where all workers find it
    return answer["access_token"]


def text_message(text: str) -> Json:
    return {"msgtype": "text", "text": {"content": text}}


def _name(app: WeCom) -> str:
    return "wecom.token:" + hashlib.sha256(f"{app.corp_id} {app.secret}".encode()).hexdigest()
