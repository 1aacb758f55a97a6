"""Files from a chat service, where the only way to refuse one is to answer it."""

import datetime as dt
from collections.abc import Sequence

from django.utils.translation import gettext as _

from conversations.channels.interface import answer_directly
from conversations.outgoing import outbox
from conversations.turns import inbox
from slots.catalog import LiveForm


def hand_in(
    form: LiveForm, channel: str, user: str, text: str, files: Sequence[bytes], message_id: str, sent_at: dt.datetime
) -> None:
    """Like `inbox.accept`, but the user is told why a file is refused, and their words still count.

    Call it outside any transaction.
    """
    with outbox.in_language_of(form.spec):
        try:
            inbox.accept(form, channel, user, text, message_id, sent_at, files)
        except inbox.BadFile as refusal:
            refused_id = f"{message_id[: inbox.MAX_ID - 5]}:file" if text.strip() else message_id
            answer_directly(form, channel, user, refused_id, sent_at, _("[a file that was refused]"), str(refusal))
            if text.strip():
                inbox.accept(form, channel, user, text, message_id, sent_at)
