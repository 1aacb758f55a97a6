"""A real SMTP server on loopback."""

import email
import email.policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.server import free_port


class Mailbox:
    """Use it in a `with`, as often as you like. With a `password` it wants a login."""

    def __init__(self, password=""):
        self.port, self.password, self.mails, self.unknown = free_port(), password, [], set()
        self.url = f"smtp://127.0.0.1:{self.port}"

    def __enter__(self):
        login = {"authenticator": self._log_in, "auth_require_tls": False}
        self._server = Controller(self, "127.0.0.1", self.port, server_hostname="mail.test", ready_timeout=30, **login)
        self._server.start()
        return self

    def __exit__(self, *error):
        self._server.stop()

    def _log_in(self, server, session, envelope, mechanism, given):
        return AuthResult(success=given.password.decode() == self.password, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown or (self.password and not session.authenticated):
            return "550 No"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        mail.recipients, mail.text = envelope.rcpt_tos, mail.get_content()
        self.mails.append(mail)
        return "250 OK"
