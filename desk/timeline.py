"""A ticket's journal, told for staff."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from conversations.engine import Actor, EventKind, Ticket
from conversations.engine.wording import shown
from conversations.models import JournalEntry
from slots.spec import FieldSpec, FieldType, FormSpec, Language
from slots.vocabulary import STATE_NAMES, State


@dataclass(frozen=True)
class Moment:
    entry: JournalEntry
    who: str
    what: str
    old: str
    new: str
    restorable: bool


def page_language() -> Language:
    return "zh" if (get_language() or "").startswith("zh") else "en"


def state_name(state: str) -> str:
    return STATE_NAMES[page_language()][State(state)]


def refused_way(way: str | None) -> str:
    return _("No phone calls") if way == "phone" else _("No email")


def _who(entry: JournalEntry) -> str:
    # A user's words move no state or stage by themselves.
    if entry.actor == Actor.USER and entry.kind not in (EventKind.MOVED, EventKind.STAGED):
        return _("The user")
    if entry.actor != Actor.STAFF:
        return _("The bot")
    return _("Staff, in the table") if entry.source == "table" else entry.author or _("Staff")


def _what(entry: JournalEntry, field: FieldSpec | None) -> str:
    is_file = field is not None and field.type is FieldType.FILE
    sentences: dict[str, str] = {
        EventKind.OPENED: _("opened the ticket"),
        EventKind.MOVED: _("changed the state"),
        EventKind.SET: _("set %(label)s") if entry.old is None else _("changed %(label)s"),
        EventKind.CLEARED: _("emptied %(label)s"),
        EventKind.UNDONE: _("took back %(label)s"),
        EventKind.DERIVED: _("worked out %(label)s"),
        EventKind.DROPPED: _("dropped %(label)s, which no longer applies"),
        EventKind.CLASHED: _("dropped %(label)s, which was taken or full"),
        EventKind.MOVED_UP: _("moved the ticket up from the waiting list"),
        EventKind.EXPIRED: _("dropped %(label)s, which has expired"),
        EventKind.REJECTED: _("gave an answer to %(label)s that was not taken"),
        EventKind.UNKNOWN: _("had no file for %(label)s") if is_file else _("did not know %(label)s"),
        EventKind.REFUSED: _("refused to give %(label)s"),
        EventKind.CONSTRAINED: _("refused a way of contact"),
        EventKind.PAUSED: _("paused"),
        EventKind.ACTED: _("got the action's result"),
        EventKind.SUBMITTED: _("submitted the ticket"),
        EventKind.AMENDED: _("submitted the ticket again, with changes"),
        EventKind.CANCELLED: _("cancelled the submitted ticket"),
        EventKind.STAGED: _("changed the stage"),
    }
    return sentences.get(entry.kind, entry.kind) % {"label": field.label if field else entry.field}


def _value(form: FormSpec, entry: JournalEntry, value: str | None) -> str:
    if value is None:
        return ""
    if entry.kind in (EventKind.MOVED, EventKind.ACTED):
        return state_name(value)
    if entry.kind == EventKind.CONSTRAINED:
        return refused_way(value)
    return shown(form.language, form.by_key[entry.field], value) if entry.field in form.by_key else value


def moments(form: FormSpec, ticket: Ticket, entries: Iterable[JournalEntry]) -> list[Moment]:
    told, values = [], ticket.values(form)
    for entry in entries:
        field = form.by_key.get(entry.field)
        editable = field is not None and (not field.sources or field.staff)
        restorable = editable and entry.old not in (None, values.get(entry.field))
        old, new = _value(form, entry, entry.old), _value(form, entry, entry.new)
        told.append(Moment(entry, _who(entry), _what(entry, field), old, new, restorable))
    return told
