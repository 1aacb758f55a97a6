"""A turn, as a worker runs it: read the row, understand, decide, commit."""

import logging
import threading
import traceback

from django.db import close_old_connections
from django.db.models import F
from django.utils import timezone

from conversations import assist, tickets, waiting
from conversations.engine.wording import phrase
from conversations.models import Turn
from conversations.rehearsal import is_miss, withheld_notice
from conversations.remembering.aside import Aside
from conversations.tables import sync
from slots import catalog
from slots.catalog import LiveForm
from slots.database import writing
from slots.privacy import store
from slots.vocabulary import State
from understanding import offline
from understanding.changes import Change, Context

logger = logging.getLogger(__name__)
MOST_ATTEMPTS = 3
RECENT_TURNS = 3

_lock = threading.Lock()
_running: dict[int, bool] = {}  # conversations in hand in this process, and whether one was woken again meanwhile


class _Overtaken(Exception):
    """Another worker has done this turn."""


def run_pending(conversation_id: int) -> None:
    """Answers the conversation's waiting messages, oldest first. Safe to call any number of times at once."""
    with _lock:
        if conversation_id in _running:  # leave it to that thread, and keep this one free for others
            _running[conversation_id] = True
            return
        _running[conversation_id] = False
    try:
        while True:
            more = _run_oldest(conversation_id)
            with _lock:
                if not (more or _running[conversation_id]):
                    del _running[conversation_id]
                    return
                _running[conversation_id] = False
    except BaseException:
        with _lock:
            del _running[conversation_id]
        raise


def _run_oldest(conversation_id: int) -> bool:
    """Whether there may be more to do."""
    pending = Turn.objects.filter(conversation_id=conversation_id, status=Turn.Status.PENDING)
    turns = list(pending.select_related("conversation__ticket").order_by("id")[:2])
    if not turns:
        return False
    turn = turns[0]
    form = catalog.required(turn.conversation.form_id)
    try:
        _run(form, turn)
    except (tickets.StaleTicket, _Overtaken):
        return True
    except Exception as error:
        # The error's own message may quote the user, so only its type and place are logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        logger.error("Turn %s of %s raised %s\n%s", turn.pk, turn.conversation.ticket, type(error).__name__, place)
        close_old_connections()
        _count_failure(form, turn)
        return True
    return len(turns) > 1


def _run(form: LiveForm, turn: Turn) -> None:
    conversation, now = turn.conversation, timezone.localtime(turn.sent_at)
    record = conversation.ticket
    if record and sync.read_edits(form, confirming=record.state == State.CONFIRMING):
        record.refresh_from_db()
    ticket = record.ticket if record else None
    with_staff = ticket is not None and ticket.state is State.HANDOFF

    def understand(text: str, context: Context) -> list[Change]:
        reading = offline.read(form.spec, text, context)
        if not with_staff:
            reading = assist.refine(form, text, context, reading, lambda: _recent(turn))
        return [*reading.changes, *withheld_notice(form.spec, store.current(), turn.withheld)]

    memory = Aside(form, conversation, turn.pk, turn.text, now)
    outcome = memory.decide(ticket, understand)
    with writing():
        record = tickets.store_outcome(form, conversation, record, outcome, tickets.CHAT)
        record, reply = memory.commit(record, outcome)
        answer = tickets.describe(form, record) if record else None
        _finish(
            form,
            turn,
            status=Turn.Status.DONE,
            ticket=record,
            reply=reply,
            answer=answer,
            asked=(ticket and ticket.asking) or "",
            asking=(answer and answer["asking"]) or "",
            missed=is_miss(memory.changes) and not with_staff,
        )
    waiting.announce(turn)


def _finish(form: LiveForm, turn: Turn, **columns: object) -> None:
    if not Turn.objects.filter(pk=turn.pk, status=Turn.Status.PENDING).update(**columns):
        raise _Overtaken
    for name, value in columns.items():
        setattr(turn, name, value)
    if turn.reply:
        tickets.replied.send(Turn, form=form, conversation=turn.conversation, turn=turn)


def _count_failure(form: LiveForm, failed: Turn) -> None:
    """After a few tries the message is set aside, so that the conversation's later ones can go on."""
    with writing():
        pending = Turn.objects.filter(pk=failed.pk, status=Turn.Status.PENDING)
        pending.update(attempts=F("attempts") + 1)
        turn = pending.filter(attempts__gte=MOST_ATTEMPTS).first()
        if turn is None:
            return
        record = turn.conversation.ticket
        answer = tickets.describe(form, record) if record else None
        reply = phrase(form.spec.language, "set_aside")
        _finish(form, turn, status=Turn.Status.SET_ASIDE, ticket=record, reply=reply, answer=answer)
    waiting.announce(turn)


def _recent(turn: Turn) -> list[tuple[str, str]]:
    """The last few messages before this one, each with its reply."""
    earlier = Turn.objects.filter(conversation_id=turn.conversation_id, id__lt=turn.pk).order_by("-id")
    return list(earlier.values_list("text", "reply")[:RECENT_TURNS])[::-1]
