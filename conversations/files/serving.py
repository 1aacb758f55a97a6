"""Giving a file to somebody who may see it, so that no browser runs it as a page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest
from django.utils.translation import gettext as _

from conversations.files import storing
from conversations.files.models import SentFile
from conversations.models import TicketRecord, Turn
from slots import catalog
from slots.fieldtypes.attachments import ID, ids_in, is_pdf

_TYPES = {"jpg": "image/jpeg", "png": "image/png", "pdf": "application/pdf"}
_THUMBNAIL_LASTS = 600  # seconds in the browser, since a chat draws its thumbnails again with each message


@dataclass(frozen=True)
class Tile:
    name: str
    place: int | None  # in its field
    removed: bool  # a field took it, and has it no longer


def respond(request: HttpRequest, name: str, **whose: object) -> FileResponse:
    """The file or, with `?small`, its thumbnail. `whose` is a filter that leaves the files which the asker may see."""
    small = "small" in request.GET and not is_pdf(name)
    file = storing.in_use().filter(**whose).filter(name=name).first() if ID.fullmatch(name) else None
    if file is None:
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
    saved_as = name if small else _name_to_save(file)
    # A PDF can hold a script, so it is saved and never shown under this server's name.
    return FileResponse(content, as_attachment=is_pdf(name), filename=saved_as, content_type=kind, headers=headers)


def _places(record: TicketRecord) -> dict[str, tuple[str, int]]:
    """For each file in the ticket, its field's key and its place there, as in "remove photo 2"."""
    return {
        name: (key, place)
        for key, answer in record.ticket.answers.items()
        for place, name in enumerate(ids_in(answer.value or answer.held), 1)
    }


def _name_to_save(file: SentFile) -> str:
    """Such as T-98AGS9-Receipt-2.pdf. A file that is in no field goes by its id."""
    if file.ticket is None or (found := _places(file.ticket).get(file.name)) is None:
        return file.name
    key, place = found
    field = catalog.required(file.ticket.form_id).spec.by_key.get(key)
    label = re.sub(r"\W+", "_", field.label if field else key).strip("_")[:40]
    return f"{file.ticket.number}-{label}-{place}.{file.name.rpartition('.')[2]}"


def with_tiles(turns: Sequence[Turn]) -> list[tuple[Turn, list[Tile]]]:
    """Like `with_files`, for a page that shows what became of each file."""
    sent = with_files(turns)
    taken = SentFile.objects.filter(name__in=[name for _turn, names in sent for name in names]).exclude(ticket=None)
    owners = dict(taken.values_list("name", "ticket"))
    records = TicketRecord.objects.filter(pk__in=set(owners.values()))
    places = {name: place for record in records for name, (_key, place) in _places(record).items()}
    return [
        (turn, [Tile(name, places.get(name), name in owners and name not in places) for name in names])
        for turn, names in sent
    ]


def with_files(turns: Sequence[Turn]) -> list[tuple[Turn, list[str]]]:
    """Each of one conversation's turns, oldest first, with the ids of the files that came with it."""
    if not turns:
        return []
    found = SentFile.objects.filter(conversation=turns[0].conversation_id, turn__gte=turns[0].pk)
    names: dict[int, list[str]] = {}
    for turn_id, name in found.values_list("turn", "name"):
        names.setdefault(turn_id, []).append(name)
    return [(turn, names.get(turn.pk, [])) for turn in turns]
