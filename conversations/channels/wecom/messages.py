"""What employees and customers share: taking a message in, and putting a reply in the outbox."""

import datetime as dt
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.utils import translation
from django.utils.translation import gettext as _

from conversations import tickets
from conversations.channels.wecom import errors, text
from conversations.channels.wecom.errors import WeComError
from conversations.models import Conversation, Turn
from conversations.outgoing import outbox
from conversations.turns import inbox
from slots.catalog import LiveForm
from slots.platform.database import writing
from slots.spec import WeCom
from slots.vocabulary import LOCALES

EMPLOYEES, CUSTOMERS = "wecom", "wecom-kf"


def channel(kind: str, corp_id: str) -> str:
    """Two companies may each have a `zhangsan`, so the company is part of the channel's name."""
    return f"{kind}:{corp_id[:80]}"


def is_on(kind: str, conversation: Conversation) -> bool:
    return conversation.channel.startswith(f"{kind}:")


def app_for(form: LiveForm, conversation: Conversation) -> WeCom:
    """The form's app, if it still belongs to this user's company."""
    app = form.spec.wecom
    if app is None or conversation.channel not in (channel(kind, app.corp_id) for kind in (EMPLOYEES, CUSTOMERS)):
        raise WeComError(errors.INCOMPLETE)
    return app


def in_language_of(form: LiveForm) -> AbstractContextManager[None]:
    return translation.override(LOCALES[form.spec.language])


def ask_for_text(form: LiveForm, channel: str, user: str, message_id: str, sent_at: dt.datetime) -> None:
    """Answers a picture, a voice message or the like. Nothing of it is fetched or kept."""
    with in_language_of(form):
        answer_directly(
            form,
            channel,
            user,
            message_id,
            sent_at,
            _("[not text]"),
            _("Sorry, I can only read text. Please type your message."),
        )


def answer_directly(
    form: LiveForm, channel: str, user: str, message_id: str, sent_at: dt.datetime, stand_in: str, reply: str
) -> None:
    """A turn that the engine never sees, once for each message id. Staff read `stand_in` as the message."""
    inbox.check_id("user", user)
    inbox.check_id("message_id", message_id)
    with writing():
        conversation = Conversation.objects.get_or_create(form_id=form.id, channel=channel, user=user)[0]
        details = {"text": stand_in, "reply": reply, "sent_at": sent_at, "ticket": conversation.ticket}
        turn, new = conversation.turns.get_or_create(
            message_id=message_id, defaults=details | {"status": Turn.Status.DONE}
        )
        if new:
            tickets.replied.send(Turn, form=form, conversation=conversation, turn=turn)


def new_key() -> str:
    """It is also 微信客服's `msgid`, which has at most 32 characters."""
    return uuid.uuid4().hex


def enqueue_reply(kind: str, conversation: Conversation, turn: Turn) -> None:
    for part in text.split(text.inert(turn.reply)):
        payload = {"text": part, "staff": turn.speaker == Turn.Speaker.STAFF}
        outbox.enqueue(kind, new_key(), conversation, payload, ticket=turn.ticket)


@contextmanager
def reported(form: LiveForm) -> Iterator[None]:
    """Turns WeCom's refusal into the outbox's, with a cause for staff in the form's language."""
    try:
        yield
    except WeComError as error:
        with in_language_of(form):
            raise (outbox.TryLater if error.code in errors.PASSING else outbox.GiveUp)(error.cause) from None
