"""Giving a file to somebody who may see it, so that no browser runs it as a page."""

from collections.abc import Sequence

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest
from django.utils.translation import gettext as _

from conversations.files import storing
from conversations.files.models import SentFile
from conversations.models import Turn
from slots.fieldtypes.attachments import ID, is_pdf

_TYPES = {"jpg": "image/jpeg", "png": "image/png", "pdf": "application/pdf"}
_THUMBNAIL_LASTS = 600  # seconds in the browser, since a chat draws its thumbnails again with each message


def respond(request: HttpRequest, name: str, **whose: object) -> FileResponse:
    """The file or, with `?small`, its thumbnail. `whose` is a filter that leaves the files which the asker may see."""
    small = "small" in request.GET and not is_pdf(name)
    if not (ID.fullmatch(name) and storing.in_use().filter(**whose).filter(name=name).exists()):
        raise Http404(_("There is no such file, or it has been deleted."))
    try:
        content = default_storage.open(storing.place_of(name, small=small))
    except FileNotFoundError:
        raise Http404(_("This file is missing from the server's storage.")) from None
    headers = {
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
        "Cache-Control": f"private, max-age={_THUMBNAIL_LASTS}" if small else "private, no-store",
    }
    kind = _TYPES["jpg" if small else name.rpartition(".")[2]]
    # A PDF can hold a script, so it is saved and never shown under this server's name.
    return FileResponse(content, as_attachment=is_pdf(name), filename=name, content_type=kind, headers=headers)


def with_files(turns: Sequence[Turn]) -> list[tuple[Turn, list[str]]]:
    """Each of one conversation's turns, oldest first, with the ids of the files that came with it."""
    if not turns:
        return []
    found = SentFile.objects.filter(conversation=turns[0].conversation_id, turn__gte=turns[0].pk)
    names: dict[int, list[str]] = {}
    for turn_id, name in found.values_list("turn", "name"):
        names.setdefault(turn_id, []).append(name)
    return [(turn, names.get(turn.pk, [])) for turn in turns]
