"""The one door to DingTalk's servers. Each function raises DingTalkError."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from django.conf import settings

from conversations.channels.dingtalk import errors, frames
from conversations.channels.dingtalk.errors import DingTalkError
from slots.platform import outbound
from slots.platform.access_tokens import AccessToken

DEADLINE = 10.0  # a send makes up to four calls, and must end within the outbox's lease
MAX_ANSWER = 100_000

Json = dict[str, Any]


@dataclass(frozen=True)
class App:
    id: str  # also its robot's code
    secret: str = field(repr=False)


def socket_address(app: App) -> str:
    """It holds a ticket, which works once and for 90 seconds."""
    body = {
        "clientId": app.id,
        "clientSecret": app.secret,
        "subscriptions": [{"type": "CALLBACK", "topic": frames.MESSAGES}],
    }
    answer = _request("gateway/connections/open", body, "endpoint", "ticket")
    return f"{answer['endpoint']}?{urlencode({'ticket': answer['ticket']})}"


def write_to(app: App, member: str, text: str) -> None:
    """A text to a member of the organisation, who need not have written first."""
    content = outbound.encode({"content": text}).decode()
    body = {"robotCode": app.id, "userIds": [member], "msgKey": "sampleText", "msgParam": content}
    answer = _call(app, "robot/oToMessages/batchSend", body)
    if answer.get("flowControlledStaffIdList"):
        raise DingTalkError(errors.TOO_FAST)
    if answer.get("invalidStaffIdList") or answer.get("filteredStaffIdList"):
        raise DingTalkError(errors.NO_SUCH_MEMBER)


def answer_at(webhook: str, message: Json) -> None:
    """Posts to the address that came with a user's message. It needs no token and no permission."""
    answer = _exchange("POST", webhook, message)
    code = answer.json().get("errcode")
    if code != 0:
        raise DingTalkError(errors.NO_ANSWER if code is None else str(code), answer.status)


def download(app: App, code: str, most_bytes: int) -> bytes:
    """A file's bytes. More than `most_bytes` come back if it is larger, but not all of it."""
    found = _call(app, "robot/messageFiles/download", {"robotCode": app.id, "downloadCode": code}, "downloadUrl")
    answer = _exchange("GET", found["downloadUrl"], deadline=outbound.DEADLINE, most_bytes=most_bytes + 1)
    if answer.status != 200:
        raise DingTalkError(f"HTTP {answer.status}", answer.status)
    return answer.body


def _call(app: App, path: str, body: Json, *needed: str) -> Json:
    def ask() -> tuple[str, float]:
        answer = _request("oauth2/accessToken", {"appKey": app.id, "appSecret": app.secret}, "accessToken", "expireIn")
        return answer["accessToken"], answer["expireIn"]

    kept = AccessToken("dingtalk", f"{app.id} {app.secret}", ask, _is_bad_token)
    return kept.use(lambda token: _request(path, body, *needed, token=token))


def _is_bad_token(error: Exception) -> bool:
    return isinstance(error, DingTalkError) and (error.code == errors.BAD_TOKEN or error.status == 401)


def _request(path: str, body: Json, *needed: str, token: str = "") -> Json:
    """`needed` names what the answer must hold: a proxy on the way may answer 200 with a page of its own."""
    headers = {"Accept": "application/json"} | ({"x-acs-dingtalk-access-token": token} if token else {})
    answer = _exchange("POST", f"{settings.SLOTSHEET_DINGTALK_API}/v1.0/{path}", body, headers)
    found = answer.json()
    if answer.status != 200 or not found or not all(found.get(name) for name in needed):
        raise DingTalkError(str(found.get("code") or errors.NO_ANSWER), answer.status)
    return found


def _exchange(
    method: str,
    url: str,
    body: Json | None = None,
    headers: dict[str, str] | None = None,
    deadline: float = DEADLINE,
    most_bytes: int = MAX_ANSWER,
) -> outbound.Answer:
    content = None if body is None else outbound.encode(body)
    try:
        return outbound.call(method, url, content, headers=headers, deadline=deadline, most_bytes=most_bytes)
    except outbound.NoAnswer:
        raise DingTalkError(errors.NO_ANSWER) from None
