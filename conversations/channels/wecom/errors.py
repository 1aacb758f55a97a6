"""WeCom's error codes, worded for whoever can fix them. Its own `errmsg` is never kept: it may quote the request."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

# Our own codes are below -1, which WeCom does not use.
UNREACHABLE, INCOMPLETE = -2, -3
BAD_TOKEN = (40014, 42001)
NOT_VISIBLE = 81013
TOO_LARGE = 830002  # a file of over 20 MB
TOO_MANY, TOO_LATE, STALE_PULL_TOKEN, WRONG_STATE, REPEATED = 95001, 95002, 95007, 95018, 95033
PASSING = (UNREACHABLE, -1, 45009, 45033, *BAD_TOKEN)

CAUSES = {
    UNREACHABLE: _("WeCom did not answer. Check this server's connection to the internet."),
    INCOMPLETE: _("A value is missing. An administrator fills it in on the form's WeCom page."),
    -1: _("WeCom is busy."),
    40001: _("The Secret is wrong, or was reset. An administrator pastes the app's Secret again."),
    40013: _("The company ID is wrong. An administrator copies it again from My Company in WeCom."),
    40014: _("WeCom refused a fresh access token."),
    40056: _("The AgentId is wrong. An administrator copies it again from the app's page."),
    42001: _("WeCom refused a fresh access token."),
    45009: _("WeCom's limit on calls is reached for now."),
    45033: _("WeCom's limit on calls is reached for now."),
    48002: _(
        "The app may not use this part of WeCom. For 微信客服, an administrator adds it to the apps that may call it."
    ),
    48007: _("The app does not manage this 微信客服 account. An administrator assigns the account to it in WeCom."),
    60020: _("WeCom does not trust this server's IP address. An administrator adds it to the app's trusted IPs."),
    NOT_VISIBLE: _("This person has left, or may not see the app. An administrator checks who it is visible to."),
    TOO_MANY: _("WeChat allows five replies to a customer's message. More can go once the customer writes again."),
    TOO_LATE: _("The customer last wrote over 48 hours ago. WeChat allows no reply until they write again."),
    95016: _("The session has ended or moved on in WeCom, so it cannot be transferred."),
    WRONG_STATE: _("The session is with WeCom's own agents, or has ended. Answer the customer in WeCom."),
    301002: _("The AgentId and the Secret belong to different apps. An administrator copies both from one app."),
}
COMMON = (40001, 40013, 40056, 301002, 60020, NOT_VISIBLE, 48002, 48007, TOO_MANY, TOO_LATE, WRONG_STATE)

# The `fail_type` of a message that 微信客服 accepted and then could not deliver.
_LATE_CAUSES = {
    1: _("The 微信客服 account was deleted."),
    2: _("The app is switched off in WeCom."),
    4: CAUSES[TOO_LATE],
    5: CAUSES[WRONG_STATE],
    6: CAUSES[TOO_MANY],
    8: _("WeCom has not verified the company, and limits how many customers it may answer."),
    10: _("The customer has chosen not to receive messages from this account."),
}


class WeComError(Exception):
    def __init__(self, code: int, address: str = "") -> None:
        super().__init__(code)
        self.code, self.address = code, address

    @property
    def cause(self) -> str:
        """In the language that is active."""
        parts = [str(CAUSES.get(self.code, gettext("WeCom refused the request.")))]
        if self.address:
            parts.append(gettext("The address is %s.") % self.address)
        if self.code >= -1:
            parts.append(gettext("(WeCom error %s)") % self.code)
        return " ".join(parts)


def late_cause(fail_type: int) -> str:
    unknown = gettext("WeChat took the reply and then could not deliver it (failure type %s).") % fail_type
    return str(_LATE_CAUSES.get(fail_type, unknown))
