"""What employees and customers share."""

from collections.abc import Iterator
from contextlib import contextmanager

from conversations.channels import lengths
from conversations.channels.interface import Channel
from conversations.channels.wecom import errors, text
from conversations.channels.wecom.errors import WeComError
from conversations.models import Conversation
from conversations.outgoing import outbox
from slots.spec import FormSpec, WeCom

EMPLOYEES, CUSTOMERS = "wecom", "wecom-kf"


class WeComChannel(Channel):
    def parts(self, words: str) -> list[str]:
        return lengths.split(text.inert(words), text.MAX_BYTES)

    def app_for(self, form: FormSpec, conversation: Conversation) -> WeCom:
        """The form's app, if it still belongs to this user's company."""
        if form.wecom is None or conversation.channel != channel(self.kind, form.wecom.corp_id):
            raise WeComError(errors.INCOMPLETE)
        return form.wecom


def channel(kind: str, corp_id: str) -> str:
    """Two companies may each have a `zhangsan`, so the company is part of the channel's name."""
    return f"{kind}:{corp_id[:80]}"


@contextmanager
def reported() -> Iterator[None]:
    """Turns WeCom's refusal into the outbox's."""
    try:
        yield
    except WeComError as error:
        raise (outbox.TryLater if error.code in errors.PASSING else outbox.GiveUp)(error.cause) from None
