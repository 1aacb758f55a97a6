"""Finds a user's words while they are still there, so that they can be cut from the steps that staff wrote."""

import datetime as dt
from collections.abc import Collection

from django.db.models import QuerySet

from conversations.models import Conversation, TicketRecord, Turn
from memory.episodes import erasing
from memory.episodes.models import Episode
from memory.episodes.wording import Words
from slots.catalog import LiveForm
from slots.spec import FieldType
from slots.text import CUT, fold

_CONTACTS = (FieldType.PHONE, FieldType.EMAIL)
_SHORTEST_ID = 4


def cut_values(form: LiveForm, conversation: Conversation, keys: Collection[str] | None = None) -> None:
    """The values that these fields have or had, or with no `keys` all that the user said."""
    theirs = Episode.objects.filter(ticket__conversation=conversation)
    if not theirs.exists():
        return
    held = {pair for record in conversation.tickets.all() for pair in record.ticket.stored.items()}
    held |= {(key, old) for key, old in conversation.tickets.values_list("journal__field", "journal__old") if old}
    others = TicketRecord.objects.filter(form=form.id).exclude(conversation=conversation)
    values, common = [], []
    for key, value in held:
        if not key or not value or len(value) < 2 or CUT in value or (keys is not None and key not in keys):
            continue
        kind = form.spec.by_key[key].type if key in form.spec.by_key else FieldType.TEXT
        if kind is FieldType.TEXT and others.filter(search__contains=fold(value)).exists():
            common.append(value)  # such as a model's name: other users say it too, so it is not this one's
        elif kind is FieldType.TEXT or kind in _CONTACTS:
            values.append(value)
    messages: tuple[str, ...] = ()
    if keys is None:
        messages = tuple(conversation.turns.values_list("text", flat=True))
        values += [conversation.user] * (len(conversation.user) >= _SHORTEST_ID)
    erasing.cut_words(form.id, theirs, Words(tuple(values), messages, tuple(common)))


def cut_chat(form: LiveForm, conversations: QuerySet[Conversation], before: dt.datetime) -> None:
    """Quotes of the messages that arrived before a time. What the tickets still hold as a value stays."""
    old = Turn.objects.filter(conversation__in=conversations, received_at__lt=before).exclude(text="")
    worked = Episode.objects.filter(form=form.id, ticket__conversation__in=old.values("conversation"))
    for conversation_id in set(worked.values_list("ticket__conversation", flat=True)):
        records = TicketRecord.objects.filter(conversation=conversation_id)
        kept = tuple(value for record in records for value in record.ticket.stored.values())
        messages = tuple(old.filter(conversation=conversation_id).values_list("text", flat=True))
        erasing.cut_words(form.id, Episode.objects.filter(ticket__in=records), Words((), messages, kept))
