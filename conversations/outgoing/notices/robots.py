"""The group robots of WeCom, Feishu and DingTalk. Each gets plain text, in which nothing is markup."""

import base64
import hmac
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.background import rates
from conversations.channels import lengths
from conversations.outgoing import outbox, posting
from conversations.outgoing.notices.message import Message
from slots.platform import outbound
from slots.spec import Via

MOST_BYTES = 2048  # WeCom's limit, and the lowest of the three
LONGEST_LINE = 240  # bytes, so that one long answer leaves room for the others
WECOM_API = "https://qyapi.weixin.qq.com/cgi-bin"
# Mentions are `<@all>` in WeCom, `<at user_id="all">` in Feishu, and `@all` or a phone number in DingTalk.
_MARKUP = re.compile(r"<|(?<![\w.+-])@|@(?=所有人|_?all\b(?![.-]))", re.ASCII | re.IGNORECASE)
Request = tuple[str, dict[str, Any]]


def as_text(message: Message) -> str:
    """One chat message. The values give way to the link, which leads to all of them."""
    text = "\n".join([message.subject, *(lengths.shortened(_inert(line), LONGEST_LINE) for line in message.lines)])
    room = MOST_BYTES - lengths.size(message.link) - 1
    return f"{lengths.shortened(text, room)}\n{message.link}".strip()


def _inert(text: str) -> str:
    return _MARKUP.sub(lambda found: {"<": "＜", "@": "＠"}[found[0]], text)


def _signature(key: str, text: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), text.encode(), "sha256")).decode()


def _wecom(url: str, secret: str, text: str) -> Request:
    return url.replace(WECOM_API, settings.SLOTSHEET_WECOM_API, 1), {"msgtype": "text", "text": {"content": text}}


def _feishu(url: str, secret: str, text: str) -> Request:
    now = str(int(timezone.now().timestamp()))
    signed = {"timestamp": now, "sign": _signature(f"{now}\n{secret}", "")} if secret else {}
    return url, {"msg_type": "text", "content": {"text": text}, **signed}


def _dingtalk(url: str, secret: str, text: str) -> Request:
    now = str(int(timezone.now().timestamp() * 1000))
    if secret:
        url += ("&" if "?" in url else "?") + urlencode(
            {"timestamp": now, "sign": _signature(secret, f"{now}\n{secret}")}
        )
    return url, {"msgtype": "text", "text": {"content": text}}


@dataclass(frozen=True)
class _Robot:
    request: Callable[[str, str, str], Request]
    rates: tuple[tuple[int, float], ...]  # so many messages in so many seconds, with a margin for their time on the way
    busy: tuple[int, ...]  # error codes that pass
    guarded: tuple[int, ...] = ()  # error codes of the robot's security settings


_ROBOTS = {
    Via.WECOM_GROUP: _Robot(_wecom, ((20, 63),), busy=(-1, 45009, 45033)),
    Via.FEISHU_GROUP: _Robot(_feishu, ((5, 1.5), (100, 63)), busy=(9499, 11232), guarded=(19021, 19022, 19024)),
    # One message too many blocks a DingTalk robot for ten minutes.
    Via.DINGTALK_GROUP: _Robot(_dingtalk, ((20, 63),), busy=(-1, 130101, 410100), guarded=(310000,)),
}


def send(via: Via, address: str, secret: str, message: Message) -> None:
    robot = _ROBOTS[via]
    for most, seconds in robot.rates:
        if wait := rates.book(f"robot {address} {seconds}", most, seconds):
            raise outbox.Paced(_("The robot has had as many messages as it takes in a minute."), wait)
    url, body = robot.request(address, secret, as_text(message))
    answer = posting.send(url, outbound.encode(body), most_bytes=10_000).json()
    # The service's own words are never kept: they may quote the request.
    code = next((answer[name] for name in ("errcode", "code", "StatusCode") if isinstance(answer.get(name), int)), None)
    if code is None:
        raise outbox.GiveUp(_("That address did not answer like a group robot. Copy it again, whole."))
    if code in robot.busy:
        raise outbox.TryLater(_("The robot is busy (error %d).") % code)
    if code in robot.guarded:
        cause = _("The robot's security settings refused the notice (error %d). Check its secret, keyword and IP list.")
        raise outbox.GiveUp(cause % code)
    if code:
        cause = _("The robot's address is wrong, or it was removed or is over its quota (error %d).")
        raise outbox.GiveUp(cause % code)
