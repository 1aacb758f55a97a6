"""A link for other people, with its QR code. `classroom/_share.html` shows it."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from django.http import HttpRequest

from conversations.channels.links import public_url


@dataclass(frozen=True)
class Share:
    link: str
    picture: str  # a data URI
    local: bool  # it opens only on this computer


def shared(request: HttpRequest, path: str) -> Share:
    import segno

    link = public_url(request, path)
    local = urlsplit(link).hostname in ("127.0.0.1", "localhost", "::1")
    return Share(link, segno.make_qr(link).svg_data_uri(scale=4, light="white"), local)
