"""The link and the QR code that lead people to a form's chat page."""

from io import BytesIO
from urllib.parse import urlsplit

from django.http import FileResponse, HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from botadmin.admin.pages import editable, page
from conversations.channels.links import public_url
from slots.authoring.advice import advise
from slots.catalog import live
from slots.models import Form


def _link(request: HttpRequest, form: Form) -> str:
    return public_url(request, form.get_absolute_url())


def share(request: HttpRequest, object_id: str) -> HttpResponse:
    form = editable(request, object_id)
    link = _link(request, form)
    local = urlsplit(link).hostname in ("127.0.0.1", "localhost", "::1")
    return page(request, "share", _("Share"), form, link=link, local=local, advice=advise(live(form).spec))


def qr_code(request: HttpRequest, object_id: str) -> FileResponse:
    import segno

    form, image = editable(request, object_id), BytesIO()
    segno.make_qr(_link(request, form), error="m").save(image, kind="png", scale=12)
    image.seek(0)
    return FileResponse(image, filename=f"{form.slug}.png")
