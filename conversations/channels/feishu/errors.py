"""Feishu's error codes for a bot, worded for whoever can fix them."""

from typing import TYPE_CHECKING

from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from slots.platform import feishu
from slots.platform.feishu import FeishuError

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

SEND_SCOPE, FILE_SCOPE = "im:message:send_as_bot", "im:message:readonly"
READ_SCOPES = ("im:message.p2p_msg:readonly", "im:message.group_at_msg:readonly")
MEMBER_SCOPE = "contact:user.employee_id:readonly"
NO_BOT = (11205, 230006)
_BUSY = (1, 230020, 1000040343, feishu.TOO_FAST)

_BAD_KEYS = _(
    "Feishu does not know this App ID and App Secret. Copy both again from Credentials & Basic Info, "
    "and check the choice between Feishu and Lark."
)
_CAUSES = {
    (feishu.NO_ANSWER,): _("Feishu did not answer. Check this server's connection to the internet."),
    tuple(feishu.BAD_KEYS): _BAD_KEYS,
    NO_BOT: _("The app has no published bot yet. Finish the steps on its set-up page, up to publishing a version."),
    _BUSY: _("Feishu is busy, or has had too many messages for now."),
    (feishu.QUOTA_SPENT,): _(
        "The organisation's monthly quota in Feishu is used up. Wait for next month, or change the plan."
    ),
    (99991401,): _("Feishu does not trust this server's IP address. Add it under the app's Security Settings."),
    (230013,): _("This person has left, or may not use the app. Check its availability, and publish a version."),
    (230002, 230035): _("The bot is not in that group, or may not write there."),
    (230022, 230028): _("The organisation's rules in Feishu blocked the message, perhaps for a phone number in it."),
}
_LACKING = _("The app lacks the permission {scope}. Add it under Permissions & Scopes, and publish a version.")


def passes(error: FeishuError) -> bool:
    return error.passing or error.code in _BUSY


def cause(error: FeishuError, scope: str = SEND_SCOPE) -> "StrOrPromise":
    """`scope` is the permission that the call needs."""
    if error.code == feishu.NO_SCOPE:
        return lacking(scope)
    known = (words for codes, words in _CAUSES.items() if error.code in codes)
    return _numbered(next(known, _("Feishu refused the request.")), error)


def lacking(scope: str) -> "StrOrPromise":
    return format_lazy(_LACKING, scope=scope)


def not_connected(error: FeishuError) -> "StrOrPromise":
    """The codes of this call are not documented. It carries nothing but the keys, so a lasting refusal is of those."""
    return cause(error) if passes(error) else _numbered(_BAD_KEYS, error)


def _numbered(words: "StrOrPromise", error: FeishuError) -> "StrOrPromise":
    if error.code == feishu.NO_ANSWER:
        return words
    return format_lazy(_("{cause} (Feishu error {code})"), cause=words, code=error.code)
