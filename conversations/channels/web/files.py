"""Files on the chat page and in the chat box: what the page needs to take and show them, and giving one back."""

from typing import Any

from django.http import FileResponse, HttpRequest

from conversations.engine import Ticket
from conversations.engine.ticket import OPEN
from conversations.engine.wording import phrase
from conversations.files import judging, serving, storing
from conversations.turns.attaching import file_fields
from slots.fieldtypes.attachments import MOST_FILES, ids_in
from slots.spec import FormSpec
from slots.vocabulary import State


def context(form: FormSpec, ticket: Ticket | None) -> dict[str, Any]:
    """`removable` pairs each file of the ticket that is being filled in with the message that takes it out."""
    values = ticket.valid_values(form) if ticket and ticket.state in OPEN else {}
    return {
        "takes_files": bool(file_fields(form)) or (ticket is not None and ticket.state is State.HANDOFF),
        "removable": [
            (name, phrase(form.language, "button_remove_file", label=field.label, place=place))
            for field in file_fields(form)
            for place, name in enumerate(ids_in(values.get(field.key)), 1)
        ],
        "most_files": MOST_FILES,
        "most_bytes": judging.MOST_BYTES,
        "too_large": judging.too_large(),
        "too_many": storing.too_many(),
    }


def own(request: HttpRequest, channel: str, user: str, name: str) -> FileResponse:
    """A file, to the one who sent it."""
    return serving.respond(request, name, conversation__channel=channel, conversation__user=user)
