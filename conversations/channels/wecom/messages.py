"""What employees and customers share."""

from collections.abc import Iterator
from contextlib import contextmanager

from conversations.channels import lengths
from conversations.channels.connections.incoming import Json
from conversations.channels.interface import Channel
from conversations.channels.wecom import errors, serving, text
from conversations.channels.wecom.errors import WeComError
from conversations.models import Conversation
from conversations.outgoing import outbox
from slots.spec import WeCom

EMPLOYEES, CUSTOMERS = "wecom", "wecom-kf"


class WeComChannel(Channel):
    def parts(self, words: str) -> list[str]:
        return lengths.split(text.inert(words), text.MAX_BYTES)

    def app_for(self, conversation: Conversation) -> WeCom:
        host = serving.host_of(conversation)
        if host is None or host.spec.wecom is None:
            raise WeComError(errors.INCOMPLETE)
        return host.spec.wecom


def files_in(kind: object, media_id: str) -> list[Json]:
    """Only pictures and files are fetched: nothing here can listen to a recording."""
    return [{"media_id": media_id}] if kind in ("image", "file") else []


@contextmanager
def reported() -> Iterator[None]:
    """Turns WeCom's refusal into the outbox's."""
    try:
        yield
    except WeComError as error:
        raise (outbox.TryLater if error.code in errors.PASSING else outbox.GiveUp)(error.cause) from None
