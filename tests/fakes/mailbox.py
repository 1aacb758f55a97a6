"""A real SMTP server on loopback."""

import datetime as dt
import email
import email.policy
import ipaddress
import ssl

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.server import free_port


def self_signed(path):
    """Writes a certificate for 127.0.0.1 with its key, and gives a server's context that uses it."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=mail.test")
    valid = dt.datetime(2020, 1, 1), dt.datetime(2120, 1, 1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, *valid)
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate, pem = draft.add_extension(host, critical=False).sign(key, hashes.SHA256()), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


class Mailbox:
    """Use it in a `with`, as often as you like. With a `password` it wants a login."""

    def __init__(self, password="", **encryption):
        self._encryption = encryption
        self.port, self.password, self.mails, self.unknown = free_port(), password, [], set()
        self.url = f"smtp://127.0.0.1:{self.port}"

    def __enter__(self):
        login = {"authenticator": self._log_in, "auth_require_tls": False, **self._encryption}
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
