"""The one door to WeCom's servers."""

import re
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.conf import settings

from conversations.channels.connections.incoming import NotFetched, TooLarge
from conversations.channels.wecom import errors
from conversations.channels.wecom.errors import WeComError
from conversations.files.judging import MOST_BYTES
from slots.platform import outbound
from slots.platform.access_tokens import AccessToken
from slots.spec import WeCom

DEADLINE = 10.0  # a send makes up to four calls, and must end within the outbox's lease
MAX_ANSWER = 8_000_000
DOWNLOAD_TRIES = 3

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
    """A request as the app."""
    return _token(app).use(lambda token: request(path, query | {"access_token": token}, body))


def download(app: WeCom, file: Json) -> bytes:
    """A picture or file that a user sent, up to just over the size that is kept. Raises `NotFetched`."""
    for _try in range(DOWNLOAD_TRIES):
        try:
            return _token(app).use(partial(_media, file["media_id"]))
        except outbound.NoAnswer:  # another wait would hold up the messages behind it
            break
        except WeComError as error:
            if error.code == errors.TOO_LARGE:
                raise TooLarge from None
            if error.code not in errors.PASSING:
                break
    raise NotFetched


def _media(media_id: str, token: str) -> bytes:
    query = urlencode({"access_token": token, "media_id": media_id})
    answer = outbound.call("GET", f"{settings.SLOTSHEET_WECOM_API}/media/get?{query}", most_bytes=MOST_BYTES + 1)
    code = answer.json().get("errcode") if answer.body.startswith(b"{") else None  # a refusal is HTTP 200 too
    if code or answer.status != 200:
        raise WeComError(code or errors.UNREACHABLE)
    return answer.body


def renew(app: WeCom) -> str:
    return _token(app).renew()


def _token(app: WeCom) -> AccessToken:
    def ask() -> tuple[str, float]:
        if not app.secret:
            raise WeComError(errors.INCOMPLETE)
        answer = request("gettoken", {"corpid": app.corp_id, "corpsecret": app.secret})
        return answer["access_token"], answer["expires_in"]

    return AccessToken("wecom", f"{app.corp_id} {app.secret}", ask, _is_bad_token)


def _is_bad_token(error: Exception) -> bool:
    return isinstance(error, WeComError) and error.code in errors.BAD_TOKEN


def text_message(text: str) -> Json:
    return {"msgtype": "text", "text": {"content": text}}
