"""A turn, as a worker runs it: read the row, understand, decide, commit."""

import logging
import threading
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections
from django.db.models import F
from django.utils import timezone

from conversations import tickets
from conversations.background import leases
from conversations.engine.wording import phrase
from conversations.models import Conversation, TicketRecord, Turn
from conversations.tables import sync
from conversations.trials.rehearsal import is_miss
from conversations.turns import assist, screening, waiting
from conversations.turns.remembering.aside import Aside
from slots import catalog
from slots.catalog import LiveForm
from slots.platform import sql
from slots.platform.database import writing
from slots.privacy import store
from slots.vocabulary import State
from understanding import offline
from understanding.changes import Change, Context

logger = logging.getLogger(__name__)
MOST_ATTEMPTS = 3
RECENT_TURNS = 3
STUCK = 60.0  # seconds, well past every deadline inside a turn


@dataclass
class _Hand:
    """A thread's hold on a conversation."""

    since: float = field(default_factory=time.monotonic)
    turn: Turn | None = None
    woken: bool = False  # again, meanwhile


_lock = threading.Lock()
_hands: dict[int, _Hand] = {}
_stuck: Counter[int] = Counter()  # threads that a conversation has not given back; Python cannot end one


class _Overtaken(Exception):
    """Another worker has done this turn."""


class _Elsewhere(Exception):
    """Another worker is doing this turn, and will look for later ones."""


def run_pending(conversation_id: int) -> None:
    """Answers the conversation's waiting messages, oldest first. Safe to call any number of times at once."""
    with _lock:
        earlier = _hands.get(conversation_id)
        if earlier and time.monotonic() - earlier.since < STUCK:
            earlier.woken = True  # leave it to that thread, and keep this one free for others
            return
        hand = _hands[conversation_id] = _Hand()
        if earlier:
            _stuck[conversation_id] += 1
    try:
        if earlier and earlier.turn:
            logger.error("Turn %s of %s hangs", earlier.turn.pk, earlier.turn.conversation.ticket)
            _count_failure(earlier.turn, MOST_ATTEMPTS)
        while True:
            more = _run_oldest(conversation_id, hand)
            with _lock:
                if _hands.get(conversation_id) is not hand or not (more or hand.woken):
                    _let_go(conversation_id, hand)
                    return
                hand.since, hand.woken = time.monotonic(), False
    except BaseException:
        with _lock:
            _let_go(conversation_id, hand)
        raise


def _let_go(conversation_id: int, hand: _Hand) -> None:
    if _hands.get(conversation_id) is hand:
        del _hands[conversation_id]
    elif _stuck[conversation_id] > 1:
        _stuck[conversation_id] -= 1
    else:
        del _stuck[conversation_id]


def _run_oldest(conversation_id: int, hand: _Hand) -> bool:
    """Whether there may be more to do."""
    turns = sql.select(Turn, 2, conversation_id=conversation_id, status=Turn.Status.PENDING.value)
    conversation = sql.first(Conversation, id=conversation_id) if turns else None
    if conversation is None:
        return False
    turn = hand.turn = turns[0]
    turn.conversation = conversation
    if _stuck[conversation_id] >= MOST_ATTEMPTS:  # or it would use up every thread in time
        _count_failure(turn, MOST_ATTEMPTS)
        return True
    try:
        with ExitStack() as held:
            _run(catalog.required(conversation.form_id), turn, held)
    except _Elsewhere:
        return False
    except (tickets.StaleTicket, _Overtaken):
        return True
    except (OperationalError, InterfaceError):
        raise  # a full disk or a lost database is not this message's fault, and the sweep comes back to it
    except Exception:
        logger.exception("Turn %s of %s failed", turn.pk, conversation.ticket)
        close_old_connections()
        _count_failure(turn)
        return True
    return len(turns) > 1 or bool(settings.CELERY_BROKER_URL)  # another worker may have left one to this


def _record(form: LiveForm, conversation: Conversation) -> TicketRecord | None:
    """The conversation's ticket, with what staff have changed in its row."""
    if conversation.ticket_id is None:
        return None
    sync.read_edits(form, confirming=False)
    record = sql.first(TicketRecord, id=conversation.ticket_id)
    if record and record.state == State.CONFIRMING and sync.read_edits(form, confirming=True):
        record = sql.first(TicketRecord, id=record.pk)
    if record:
        conversation.ticket, record.conversation = record, conversation
    return record


def _run(form: LiveForm, turn: Turn, held: ExitStack) -> None:
    conversation, now = turn.conversation, timezone.localtime(turn.sent_at)
    record = _record(form, conversation)
    ticket = record.ticket if record else None
    with_staff = ticket is not None and ticket.state is State.HANDOFF

    def understand(text: str, context: Context) -> list[Change]:
        reading = offline.read(form.spec, text, context)
        if not (with_staff or reading.sure):
            _claim(turn, held)
            reading = assist.refine(form, text, context, reading, lambda: _recent(turn))
        return [*reading.changes, *screening.changes_of(form.spec, store.current(), turn.withheld)]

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
            ticket_id=record and record.pk,
            reply=reply,
            answer=answer,
            asked=(ticket and ticket.asking) or "",
            asking=(answer and answer["asking"]) or "",
            missed=is_miss(memory.changes) and not with_staff,
        )
    waiting.announce(turn)


def _claim(turn: Turn, held: ExitStack) -> None:
    """Only one of two workers that run a turn can commit it, but both would pay the model."""
    if settings.CELERY_BROKER_URL and (model := assist.current_settings()):
        held.close()  # a turn can read its message twice
        if not held.enter_context(leases.held(f"conversation:{turn.conversation_id}", model.deadline + 5)):
            raise _Elsewhere
        if not sql.values(Turn, ("id",), id=turn.pk, status=Turn.Status.PENDING.value):
            raise _Overtaken


def _finish(form: LiveForm, turn: Turn, **columns: object) -> None:
    if not sql.update(turn, columns, status=Turn.Status.PENDING.value):
        raise _Overtaken
    if turn.reply:
        tickets.replied.send(Turn, form=form, conversation=turn.conversation, turn=turn)


def _count_failure(failed: Turn, attempts: int = 1) -> None:
    """After a few tries the message is set aside, so that the conversation's later ones can go on."""
    with writing():
        pending = Turn.objects.filter(pk=failed.pk, status=Turn.Status.PENDING)
        pending.update(attempts=F("attempts") + attempts)
        turn = pending.filter(attempts__gte=MOST_ATTEMPTS).first()
        if turn is None:
            return
        form, record = catalog.required(turn.conversation.form_id), turn.conversation.ticket
        try:
            answer = tickets.describe(form, record) if record else None
        except Exception:  # the stored ticket may be the very thing that raises
            answer = None
        reply = phrase(form.spec.language, "set_aside")
        _finish(form, turn, status=Turn.Status.SET_ASIDE, ticket_id=record and record.pk, reply=reply, answer=answer)
    waiting.announce(turn)


def _recent(turn: Turn) -> list[tuple[str, str]]:
    """The last few messages before this one, each with its reply."""
    earlier = Turn.objects.filter(conversation_id=turn.conversation_id, id__lt=turn.pk).order_by("-id")
    return list(earlier.values_list("text", "reply")[:RECENT_TURNS])[::-1]
