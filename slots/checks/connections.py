"""A form's ways out: the webhook and WeCom. A secret may be absent, as in an export, and no message quotes one."""

import base64
import re
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from slots.checks.parts import Part
from slots.spec import Action, WeCom

MAX_URL = 2000


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        return parts.scheme in ("http", "https") and bool(host) and parts.port != 0 and not re.search(r"[\s\\]", url)
    except ValueError:
        return False


def _is_secret(secret: str) -> bool:
    try:
        return secret.startswith("whsec_") and bool(base64.b64decode(secret.removeprefix("whsec_"), validate=True))
    except ValueError:
        return False


def read_action(part: Part | None) -> Action:
    if part is None:
        return Action()
    part.about = _("The webhook")
    part.only("type", "url", "secret")
    kind, url, secret = part.text("type"), part.text("url", MAX_URL), part.text("secret")
    if kind not in ("record", "webhook", ""):
        part.complain("type", _("The action's type must be “record” or “webhook”."))
    elif kind != "webhook" and (url or secret):
        part.complain("type", _("There is an address or a secret, so set the type to “webhook”, or remove them."))
    if kind != "webhook":
        return Action()
    if not is_address(url):
        part.complain("url", _("Give a whole address, such as https://example.com/hook."))
    elif "@" in urlsplit(url).netloc:
        part.complain("url", _("Take the user name and password out of the address: exports would show them."))
    if secret and not _is_secret(secret):
        part.complain("secret", _("The secret must be “whsec_” followed by base64. Copy it again, whole."))
    return Action("webhook", url, secret)


def read_wecom(part: Part | None) -> WeCom | None:
    if part is None:
        return None
    part.about = _("The WeCom app")
    shapes = {
        "corp_id": (r"[\w-]+", _("Copy the company ID (CorpID) from WeCom. It has only letters and digits.")),
        "agent_id": (r"\d*", _("The AgentId has only digits. Copy it from the app's page in WeCom.")),
        "secret": (r"[!-~]*", _("The Secret has no spaces or Chinese characters. Copy it again, whole.")),
        "token": (r"[!-~]*", _("The Token has no spaces or Chinese characters. Copy it again, whole.")),
        "aes_key": (r"([A-Za-z0-9+/]{43})?", _("The EncodingAESKey has 43 letters and digits. Copy it again, whole.")),
    }
    part.only(*shapes)
    values = {key: part.text(key) for key in shapes}
    for key, (shape, message) in shapes.items():
        if not re.fullmatch(shape, values[key], re.ASCII):
            part.complain(key, message)
    return WeCom(**values)
