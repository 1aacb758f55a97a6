"""All that is held about a user, for them to download."""

import json
import tempfile
import zipfile
from collections.abc import Iterable
from typing import Any

from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.utils import timezone

from conversations.engine import Actor
from conversations.files import storing
from conversations.files.serving import with_files
from conversations.models import Conversation, TicketRecord
from memory import preferences
from memory.episodes.models import Episode
from slots import catalog


def held_about(
    channel: str, user: str, form_ids: Iterable[int] | None = None, *, for_user: bool = False
) -> dict[str, Any]:
    """A copy that goes straight to the user lacks the staff fields that their form does not show them."""
    mine = Conversation.objects.filter(channel=channel, user=user).select_related("form").order_by("pk")
    mine = mine if form_ids is None else mine.filter(form_id__in=form_ids)
    forms = [_conversation(each, _staffs_own(each) if for_user else set()) for each in mine]
    return {"user": user, "exported_at": timezone.localtime().isoformat(), "forms": forms}


def as_download(held: dict[str, Any], name: str) -> HttpResponseBase:
    """What `held_about` gave, as a JSON file. If the user sent files, it is a zip that has those too."""
    text = json.dumps(held, ensure_ascii=False, indent=1)
    sent = [each for form in held["forms"] for each in form["files"]]
    if not sent:
        disposition = {"Content-Disposition": f'attachment; filename="{name}.json"'}
        return HttpResponse(text, "application/json", headers=disposition)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(f"{name}.json", text)
        for each in sent:
            storing.copy_to(archive, storing.place_of(each), f"files/{each}")
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.zip")


def _staffs_own(conversation: Conversation) -> set[str]:
    """The keys of hidden staff fields, and of removed fields that the user never filled, which may have been such."""
    form = catalog.live(conversation.form).spec
    touched = set(conversation.tickets.values_list("journal__field", "journal__actor"))
    removed = {key for key, _actor in touched if key and key not in form.by_key and (key, Actor.USER) not in touched}
    return removed | {field.key for field in form.fields if field.staff and not field.shown}


def _conversation(conversation: Conversation, hidden: set[str]) -> dict[str, Any]:
    profile = preferences.profile_of(conversation.pk)
    return {
        "form": conversation.form.slug,
        "title": conversation.form.title,
        "labels": {
            field["key"]: field["label"]
            for field in conversation.form.definition["fields"]
            if field["key"] not in hidden
        },
        "memory": {"on": profile.on, "switched_off": profile.muted, "preferences": profile.stored_habits},
        "tickets": [
            _ticket(record, hidden) for record in conversation.tickets.order_by("pk").prefetch_related("journal")
        ],
        "messages": [
            {"at": turn.sent_at.isoformat(), "text": turn.text, "reply": turn.reply, "from": turn.speaker}
            | ({"files": files} if files else {})
            for turn, files in with_files(list(conversation.turns.order_by("pk")))
        ],
        "files": list(storing.in_use().filter(conversation=conversation).values_list("name", flat=True)),
    }


def _ticket(record: TicketRecord, hidden: set[str]) -> dict[str, Any]:
    ticket, columns = record.ticket, ("kind", "field", "old", "new", "words", "actor")
    history = [
        {"at": entry.at.isoformat()} | {name: getattr(entry, name) for name in columns}
        for entry in sorted(record.journal.all(), key=lambda entry: entry.pk)
        if entry.field not in hidden
    ]
    values = {key: value for key, value in ticket.stored.items() if key not in hidden}
    details = {
        "stage": ticket.stage or None,
        "values": values,
        "reason": ticket.reason,
        "refused_contact": ticket.constraints,
    }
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
