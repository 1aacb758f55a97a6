"""DingTalk's error codes, worded for whoever can fix them. Its own message is never kept: it may quote the request."""

from typing import TYPE_CHECKING

from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from slots.platform import outbound

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

NO_ANSWER = "no answer"  # our own code: nothing came, or nothing that DingTalk wrote
BAD_TOKEN, TOO_FAST, NO_SUCH_MEMBER = "InvalidAuthentication", "send.too.fast", "staffId.notExisted"
MESSAGES_SPENT = "20001"  # comes inside a user's message, in place of its words

NOT_A_MEMBER = _(
    "DingTalk gave no member's id for this person, so the robot can only answer soon after they write to it. "
    "They are a guest, or the app is not published."
)
_BAD_KEYS = ("invalidClientIdOrSecret", "authFailed")
_NO_ROBOT = ("robot.oto.notExist", "invalidParameter.robotCode.notExsit", "chatbotId.notAllow.sendOTO")  # so spelled
_BUSY = (
    TOO_FAST,
    "send.byToken.tooFast",
    "Forbidden.AccessDenied.QpsLimitForApi",
    "Forbidden.AccessDenied.QpsLimitForAppkeyAndApi",
    "-1",
    "130101",
    "410100",
)
_CAUSES = {
    (NO_ANSWER,): _("DingTalk did not answer. Check this server's connection to the internet."),
    _BAD_KEYS: _("The Client ID or the Client Secret is wrong. Copy both again from the app's Credentials page."),
    _NO_ROBOT: _("The app has no published robot. Add the robot, choose Stream mode, and publish a version."),
    _BUSY: _("DingTalk is busy, or has had too many messages for now."),
    (NO_SUCH_MEMBER,): _("DingTalk has no such member, or they may not see the app. Check who it is visible to."),
    ("Forbidden.AccessDenied.AccessTokenPermissionDenied",): _(
        "The app may not send messages. Under Permissions, add qyapi_robot_sendmsg, and publish a version."
    ),
    ("Forbidden.AccessDenied.IpNotInWhiteList",): _(
        "DingTalk does not trust this server's IP address. Empty the list of server addresses in the app's "
        "Security settings, or add this one."
    ),
    ("Forbidden.AccessDenied.ApiCountLimitForOrg", MESSAGES_SPENT): _(
        "The organisation's monthly quota in DingTalk is used up. Wait for next month, or change the plan."
    ),
}


class DingTalkError(Exception):
    def __init__(self, code: str, status: int = 0) -> None:
        super().__init__(code)
        self.code, self.status = code, status

    @property
    def passing(self) -> bool:
        """Whether the same call may succeed soon."""
        return self.code in (NO_ANSWER, BAD_TOKEN, *_BUSY) or outbound.is_passing(self.status)

    @property
    def cause(self) -> "StrOrPromise":
        known = (words for codes, words in _CAUSES.items() if self.code in codes)
        words = next(known, _("DingTalk refused the request."))
        if self.code == NO_ANSWER:
            return words
        return format_lazy(_("{cause} (DingTalk error {code})"), cause=words, code=self.code)
