"""Mail, through Django's SMTP backend and the server that the admin or `EMAIL_URL` names."""

import smtplib
import ssl
from email.utils import parseaddr
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from conversations.outgoing.models import MailSetting
from conversations.outgoing.notices.message import Message
from conversations.outgoing.outbox import GiveUp, TryLater

KIND = "email"
TIMEOUT = 10  # seconds for each step of the exchange
PAUSES = (2, 8, 30, 120, *[300] * 864)  # three days, since a mail server that dies on a Friday is mended on Monday
Security = MailSetting.Security
PORTS = {Security.SSL: 465, Security.STARTTLS: 587, Security.NONE: 25}
_SCHEMES = {"smtps": Security.SSL, "smtp+ssl": Security.SSL, "smtp+tls": Security.STARTTLS}


def current() -> MailSetting:
    """The admin's setting, or else the environment's. Its `host` is empty if there is neither."""
    stored = MailSetting.stored()
    if stored.host or not settings.EMAIL_URL:
        return stored
    url = urlsplit(settings.EMAIL_URL)
    by_port = next((security for security, port in PORTS.items() if port == url.port), Security.NONE)
    found = MailSetting(host=url.hostname or "", port=url.port, security=_SCHEMES.get(url.scheme, by_port))
    found.user, found.password = unquote(url.username or ""), unquote(url.password or "")
    found.sender = settings.EMAIL_FROM or found.user
    return found


def send(address: str, message: Message, key: str) -> None:
    server = current()
    if not (server.host and server.sender):
        raise TryLater(_("Mail is not set up yet. An administrator does that in the admin, under Mail."))
    try:
        validate_email(address)
    except ValidationError:
        raise GiveUp(_("The notice's address is not one email address.")) from None
    headers = {
        # A mailbox shows a repeat only once if it has the same id.
        "Message-ID": f"<{key}@{parseaddr(server.sender)[1].rpartition('@')[2]}>",
        "Auto-Submitted": "auto-generated",
    }
    body = "\n".join([message.subject, "", *message.lines, "", message.link]).strip()
    try:
        _backend(server).send_messages([EmailMessage(message.subject, body, server.sender, [address], headers=headers)])
    except (OSError, ValueError) as error:
        raise _worded(error) from None


def _backend(server: MailSetting) -> EmailBackend:
    return EmailBackend(
        server.host,
        server.port or PORTS[Security(server.security)],
        server.user or (server.sender if server.password else ""),
        server.password,
        use_tls=server.security == Security.STARTTLS,
        use_ssl=server.security == Security.SSL,
        timeout=TIMEOUT,
    )


def _worded(error: Exception) -> Exception:
    """Only a refusal of this very mail is final. What an administrator can mend is tried again."""
    match error:
        case smtplib.SMTPRecipientsRefused(recipients=refused):
            code = next(iter(refused.values()))[0]
            return (GiveUp if code >= 500 else TryLater)(_("The mail server refused the recipient (error %d).") % code)
        case smtplib.SMTPDataError(smtp_code=code):
            return (GiveUp if code >= 500 else TryLater)(_("The mail server refused the mail (error %d).") % code)
        case smtplib.SMTPAuthenticationError() | UnicodeEncodeError():
            return TryLater(_("The mail server refused the login. Many want an app password (授权码), not your own."))
        case smtplib.SMTPSenderRefused():
            return TryLater(_("The mail server refused the sender's address. It usually has to be the login's own."))
        case ssl.SSLError() | smtplib.SMTPNotSupportedError():
            return TryLater(_("The mail server's encryption or certificate does not fit. Check that and the port."))
    return TryLater(_("The mail server did not answer. Check its name, its port and its encryption."))
