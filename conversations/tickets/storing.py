"""Every change to a stored ticket: decided by the engine, and committed only over the revision that was read."""

import datetime as dt
import secrets
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.dispatch import Signal
from django.utils import timezone

from conversations.engine import Actor, Event, Outcome, Ticket, decide, snapshot
from conversations.engine.commands import Finish, HandOver
from conversations.engine.stages import is_finished
from conversations.engine.ticket import OPEN
from conversations.engine.wording import phrase
from conversations.models import Conversation, JournalEntry, TicketRecord, Turn
from memory.episodes import procedures
from slots import catalog
from slots.catalog import LiveForm
from slots.platform import sql
from slots.platform.database import writing
from slots.privacy import store
from slots.text import MAX_MESSAGE, clean, fold
from slots.vocabulary import State
from understanding.changes import Change, Set

# Both are sent inside the transaction, so what a receiver stores commits with it. Receivers call nothing outside.
ticket_changed = Signal()  # form (LiveForm), record, before (Ticket or None), after (Ticket), events
replied = Signal()  # form (LiveForm), conversation, turn: any reply, staff reply or notice for the user

_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # none that look alike


class StaleTicket(Exception):
    """Somebody else changed the ticket since it was read. Read it again and decide again."""


@dataclass(frozen=True)
class Origin:
    """Who made a change, and where."""

    actor: Actor
    source: str  # chat, table, desk, action or form
    author: str = ""


CHAT = Origin(Actor.USER, "chat")


def new_number() -> str:
    """One of 729 million. A clash fails its transaction, and the turn is tried again with another."""
    return "T-" + "".join(secrets.choice(_LETTERS) for _ in range(6))


def describe(form: LiveForm, record: TicketRecord) -> dict[str, object]:
    """The API's `ticket` object."""
    return snapshot(form.spec, record.ticket) | {"synced": not record.behind}


def store_outcome(
    form: LiveForm, conversation: Conversation, record: TicketRecord | None, outcome: Outcome, origin: Origin
) -> TicketRecord | None:
    """Writes a decision made from `record`, inside the caller's transaction. Returns the record that holds it."""
    if record and outcome.ended and outcome.ended.ticket:
        _store(form, conversation, record, outcome.ended.ticket, outcome.ended.events, origin)
    if outcome.ticket is None:
        return None
    if record is None or record.number != outcome.ticket.number:
        record = TicketRecord(number=outcome.ticket.number, form_id=form.id, conversation=conversation, revision=0)
    _store(form, conversation, record, outcome.ticket, outcome.events, origin)
    return record


def _store(
    form: LiveForm,
    conversation: Conversation,
    record: TicketRecord,
    after: Ticket,
    events: tuple[Event, ...],
    origin: Origin,
) -> None:
    before = record.ticket if record.pk else None
    if after == before and not events:
        return
    now = timezone.now()
    columns: dict[str, object] = {
        "data": after.to_json(),
        "state": after.state.value,
        "search": fold("\n".join([after.number, conversation.user, *after.stored.values()])),
        "revision": record.revision + 1,
        "behind": True,
        "updated_at": now,
        "state_since": record.state_since if after.state == record.state else now,
        "stage": after.stage,
        "submitted_at": record.submitted_at
        or (dt.datetime.fromisoformat(after.submitted_at) if after.submitted_at else None),
        "finished_at": (record.finished_at or now) if is_finished(form.spec, after) else None,
    }
    if before is None:
        vars(record).update(columns)
        # Another worker may have opened a ticket meanwhile, or, once in millions, the number is taken.
        stored = sql.insert(record) and sql.update(
            conversation, {"ticket_id": record.pk}, ticket_id=conversation.ticket_id
        )
    else:
        stored = sql.update(record, columns, revision=record.revision)
    if not stored:
        raise StaleTicket(record.number)
    if before is None:
        conversation.ticket = record
    made = {"ticket_id": record.pk, "revision": record.revision, "source": origin.source, "author": origin.author}
    sql.append([JournalEntry(**made, at=now, **vars(event)) for event in events])
    ticket_changed.send(TicketRecord, form=form, record=record, before=before, after=after, events=events)


def apply(ticket_id: int, changes: Iterable[Change], origin: Origin) -> Outcome:
    """Staff edits, desk commands and actions' results. Their text passes the denylist, and the user gets any notice.

    `Outcome.rejected` lists what was not taken. It joins the caller's transaction, if there is one.
    """
    with writing():
        record = TicketRecord.objects.select_for_update(of=["self"]).select_related("conversation").get(pk=ticket_id)
        form = catalog.required(record.form_id)
        safe = [_redacted(form, change) for change in changes]
        outcome = _decide_by_procedure(form, record, safe, origin.actor)
        store_outcome(form, record.conversation, record, outcome, origin)
        if outcome.reply:
            if record.state in OPEN:  # the bot has asked about this ticket, so the user's next words are for it
                take_in_hand(record)
            tell(form, record.conversation, outcome.reply, record=record)
    return outcome


def _decide_by_procedure(form: LiveForm, record: TicketRecord, changes: list[Change], actor: Actor) -> Outcome:
    """On a high-risk form, finishing needs a completed procedure that fits the values as these changes leave them."""
    outcome = decide(form.spec, record.ticket, changes, timezone.localtime(), actor)
    finishes = [change for change in changes if isinstance(change, Finish)]
    if not finishes or record.state == State.DONE or outcome.ticket is None or outcome.ticket.state is not State.DONE:
        return outcome
    if procedures.may_finish(form, record.pk, outcome.ticket.valid_values(form.spec)):
        return outcome
    rest = [change for change in changes if change not in finishes]
    outcome = decide(form.spec, record.ticket, rest, timezone.localtime(), actor)
    return replace(outcome, rejected=(*outcome.rejected, (finishes[0], phrase(form.spec.language, "high_risk"))))


def _safe(form: LiveForm, text: str) -> str:
    return store.current().redact(clean(text), form.spec).text


def _redacted(form: LiveForm, change: Change) -> Change:
    names = [name for name in ("words", "reason") if getattr(change, name, "")]
    if isinstance(change, Set):
        names.append("value")
    return replace(change, **{name: _safe(form, getattr(change, name)) for name in names})


def staff_reply(
    record: TicketRecord, text: str, author: str, *, message_id: str | None = None, verbatim: bool = False
) -> Turn:
    """Sends a member of staff's words to the user, and hands the ticket over so that the answer reaches staff.

    A repeated `message_id` gives the first turn back. `verbatim` skips the denylist, for staff who have seen the cut.
    Raises ValueError for an empty or overlong text.
    """
    form = catalog.required(record.form_id)
    if not clean(text) or len(text) > MAX_MESSAGE:
        raise ValueError(f"A reply needs 1 to {MAX_MESSAGE} characters.")
    with writing():
        mine = TicketRecord.objects.select_for_update().get(pk=record.pk).conversation.turns
        if message_id and (sent := mine.filter(message_id=message_id).first()):
            return sent
        apply(record.pk, [HandOver(quietly=True)], Origin(Actor.STAFF, "desk", author))
        take_in_hand(record)
        words = clean(text) if verbatim else _safe(form, text)
        return tell(form, record.conversation, words, record=record, author=author, message_id=message_id)


def take_in_hand(record: TicketRecord) -> None:
    """The user's next message is about this ticket, and answers no earlier question. Any other ticket waits."""
    Conversation.objects.filter(pk=record.conversation_id).update(ticket=record, pending=None)


def tell(
    form: LiveForm,
    conversation: Conversation,
    text: str,
    *,
    record: TicketRecord | None = None,
    author: str = "",
    message_id: str | None = None,
) -> Turn:
    """Adds a message for the user that answers none of theirs: staff's if it has an `author`, else the bot's."""
    with writing():
        turn = Turn.objects.create(
            conversation=conversation,
            ticket=record,
            speaker=Turn.Speaker.STAFF if author else Turn.Speaker.BOT,
            author=author,
            message_id=message_id or uuid.uuid4().hex,
            status=Turn.Status.DONE,
            reply=text,
        )
        replied.send(Turn, form=form, conversation=conversation, turn=turn)
    return turn
