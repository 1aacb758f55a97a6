"""The one door to Feishu's and Lark's servers: the token, judging an answer by its `code`, and the month's calls."""

import datetime as dt
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urlencode

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from slots.platform import outbound
from slots.platform.access_tokens import AccessToken
from slots.platform.database import writing
from slots.platform.models import FeishuCalls

Json = dict[str, Any]
Result = TypeVar("Result")

FEISHU, LARK = "https://open.feishu.cn", "https://open.larksuite.com"
DEADLINE = 10.0
MAX_ANSWER = 30_000_000

NO_ANSWER = -1  # our own code: nothing came, or nothing that Feishu wrote. The call may have been applied.
BAD_KEYS = frozenset({10003, 10014, 10015})
BAD_TOKEN = frozenset({99991661, 99991663, 99991668})
NO_SCOPE = 99991672
TOO_FAST = 99991400
QUOTA_SPENT = 99991403


@dataclass(frozen=True)
class App:
    """A self-built app's two keys."""

    id: str
    secret: str = field(repr=False)
    lark: bool = False

    @property
    def address(self) -> str:
        return settings.SLOTSHEET_FEISHU_API or (LARK if self.lark else FEISHU)


class FeishuError(Exception):
    """Feishu's own message is left out, since it may quote what a user wrote."""

    def __init__(self, code: int, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(code)
        self.code, self.status, self.retry_after = code, status, retry_after

    @property
    def passing(self) -> bool:
        """Whether the same call may succeed soon."""
        return self.code in (NO_ANSWER, TOO_FAST) or (outbound.is_passing(self.status) and self.code != QUOTA_SPENT)


def call(
    app: App,
    method: str,
    path: str,
    body: Json | None = None,
    *,
    query: Mapping[str, str | int] | None = None,
    deadline: float = DEADLINE,
) -> Json:
    """The `data` of a call under /open-apis/, such as `im/v1/messages`. Raises FeishuError. Not in a transaction."""
    found = _as_app(app, path, lambda token: _judged(_send(app, method, _full(path, query), body, token, deadline)))
    return found.get("data") or found  # a few old calls answer at the top


def download(app: App, path: str, *, query: Mapping[str, str | int] | None = None, most_bytes: int) -> bytes:
    """A file's bytes. More than `most_bytes` come back if it is larger, but not all of it."""

    def fetch(token: str) -> bytes:
        answer = _send(app, "GET", _full(path, query), None, token, outbound.DEADLINE, most_bytes + 1)
        if answer.status != 200 or answer.json().get("code"):
            _judged(answer)
        return answer.body

    return _as_app(app, path, fetch)


def post(app: App, path: str, body: Json) -> Json:
    """The whole answer to a call that takes no token and is not counted. `path` starts at the root."""
    return _judged(_send(app, "POST", path, body, "", DEADLINE))


def this_month() -> dt.date:
    return timezone.localdate().replace(day=1)


def calls_this_month() -> dict[str, int]:
    """By the first part of the path, such as `im`. All apps count together, as they do for a company's quota."""
    return dict(FeishuCalls.objects.filter(month=this_month()).values_list("api", "calls"))


def _as_app(app: App, path: str, send: Callable[[str], Result]) -> Result:
    def ask() -> tuple[str, float]:
        keys = {"app_id": app.id, "app_secret": app.secret}
        answer = post(app, "/open-apis/auth/v3/tenant_access_token/internal", keys)
        return answer["tenant_access_token"], answer["expire"]

    def counted(token: str) -> Result:
        _count(path.partition("/")[0])
        return send(token)

    return AccessToken("feishu", f"{app.address} {app.id} {app.secret}", ask, _is_bad_token).use(counted)


def _is_bad_token(error: Exception) -> bool:
    return isinstance(error, FeishuError) and error.code in BAD_TOKEN


def _count(api: str) -> None:
    with writing():
        counted = FeishuCalls.objects.filter(month=this_month(), api=api)
        if not counted.update(calls=F("calls") + 1):
            FeishuCalls.objects.get_or_create(month=this_month(), api=api)
            counted.update(calls=F("calls") + 1)


def _full(path: str, query: Mapping[str, str | int] | None) -> str:
    return f"/open-apis/{path}?{urlencode(query)}" if query else f"/open-apis/{path}"


def _send(
    app: App, method: str, path: str, body: Json | None, token: str, deadline: float, most_bytes: int = MAX_ANSWER
) -> outbound.Answer:
    headers = {"Content-Type": "application/json; charset=utf-8"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    content = None if body is None else outbound.encode(body)
    try:
        return outbound.call(
            method, app.address + path, content, headers=headers, deadline=deadline, most_bytes=most_bytes
        )
    except outbound.NoAnswer:
        raise FeishuError(NO_ANSWER) from None


def _judged(answer: outbound.Answer) -> Json:
    """Many errors come with HTTP 200, so only `code` says how a call went."""
    found = answer.json()
    code = found.get("code")
    if code != 0:
        raise FeishuError(code if isinstance(code, int) else NO_ANSWER, answer.status, answer.retry_after)
    return found
