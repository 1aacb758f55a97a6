"""All that is held about a user, for them to download."""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from conversations.models import Conversation, TicketRecord
from memory import preferences
from memory.episodes.models import Episode


def held_about(channel: str, user: str, form_ids: Iterable[int] | None = None) -> dict[str, Any]:
    mine = Conversation.objects.filter(channel=channel, user=user).select_related("form").order_by("pk")
    forms = [_conversation(each) for each in (mine if form_ids is None else mine.filter(form_id__in=form_ids))]
    return {"user": user, "exported_at": timezone.localtime().isoformat(), "forms": forms}


def _conversation(conversation: Conversation) -> dict[str, Any]:
    profile = preferences.profile_of(conversation.pk)
    return {
        "form": conversation.form.slug,
        "title": conversation.form.title,
        "labels": {field["key"]: field["label"] for field in conversation.form.definition["fields"]},
        "memory": {"on": profile.on, "switched_off": profile.muted, "preferences": profile.stored_habits},
        "tickets": [_ticket(record) for record in conversation.tickets.order_by("pk").prefetch_related("journal")],
        "messages": [
            {"at": turn.sent_at.isoformat(), "text": turn.text, "reply": turn.reply, "from": turn.speaker}
            for turn in conversation.turns.order_by("pk")
        ],
    }


def _ticket(record: TicketRecord) -> dict[str, Any]:
    ticket, columns = record.ticket, ("kind", "field", "old", "new", "words", "actor")
    history = [
        {"at": entry.at.isoformat()} | {name: getattr(entry, name) for name in columns}
        for entry in sorted(record.journal.all(), key=lambda entry: entry.pk)
    ]
    details = {"values": ticket.stored, "reason": ticket.reason, "refused_contact": ticket.constraints}
    return {"id": record.number, "state": record.state, **details, "history": history, "episode": _episode(record)}


def _episode(record: TicketRecord) -> dict[str, Any] | None:
    """What staff did. The rest of an episode is the ticket itself."""
    episode = Episode.objects.filter(pk=record.pk).first()
    if episode is None:
        return None
    return {
        "steps": [{"at": step.at.isoformat(), "text": step.text} for step in episode.steps.all()],
        "followed": episode.followed.name if episode.followed else None,
        "supports": sorted(set(episode.supported.values_list("name", flat=True))),
    }
