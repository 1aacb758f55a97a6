"""The form setting that connects a form to a WeCom app. It is edited on a page of its own, not in the editor."""

from django.utils.translation import gettext_lazy as _

from slots.schema.setting import Group
from slots.schema.shapes.nested import Connection
from slots.schema.shapes.plain import Secret, Text
from slots.spec import WeCom

_CORP_ID = r"[A-Za-z0-9_-]+", _("Copy the company ID (CorpID) from WeCom. It has only letters and digits.")
_AGENT_ID = "[0-9]*", _("The AgentId has only digits. Copy it from the app's page in WeCom.")
_SECRET = "[!-~]*", _("The Secret has no spaces or Chinese characters. Copy it again, whole.")
_TOKEN = "[!-~]*", _("The Token has no spaces or Chinese characters. Copy it again, whole.")
_AES_KEY = "([A-Za-z0-9+/]{43})?", _("The EncodingAESKey has 43 letters and digits. Copy it again, whole.")

CONNECTION = Connection(
    "wecom",
    called=("企业微信应用", "The WeCom app"),
    incomplete=_("WeCom is not connected until its Secret, Token and EncodingAESKey are all set."),
    group=Group(
        WeCom(),
        [
            Text("corp_id", ("企业微信 CorpID", "WeCom CorpID"), pattern=_CORP_ID),
            Text("agent_id", ("企业微信 AgentId", "WeCom AgentId"), pattern=_AGENT_ID),
            Secret("secret", pattern=_SECRET),
            Secret("token", pattern=_TOKEN),
            Secret("aes_key", pattern=_AES_KEY),
        ],
    ),
)
