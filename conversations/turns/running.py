"""A turn, as a worker runs it: read the row, run the pipeline, commit."""

import logging
import threading
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections
from django.db.models import F
from django.utils import timezone

from conversations import tickets
from conversations.background import leases
from conversations.channels.vouching import vouched_id
from conversations.engine.wording import phrase
from conversations.files import storing
from conversations.limits.booking import StoredPlaces
from conversations.models import Conversation, TicketRecord, Turn
from conversations.tables import sync
from conversations.tickets.owned import OwnedTickets
from conversations.turns import assist, waiting
from conversations.turns.pipeline import is_miss, take_turn
from conversations.turns.remembering.stored import StoredMemory
from conversations.turns.scene import Scene
from slots import catalog
from slots.catalog import LiveForm
from slots.platform import sql
from slots.platform.database import writing
from slots.privacy import store
from slots.spec import FormSpec
from slots.vocabulary import State
from understanding import meaning
from understanding.changes import Context, Reading

logger = logging.getLogger(__name__)
MOST_ATTEMPTS = 3
RECENT_TURNS = 3
STUCK = 60.0  # seconds, well past every deadline inside a turn


@dataclass
class _Runner:
    """The thread that is answering a conversation."""

    since: float = field(default_factory=time.monotonic)
    turn: Turn | None = None
    woken: bool = False  # another message arrived while it was busy


_lock = threading.Lock()
_runners: dict[int, _Runner] = {}
_stuck: Counter[int] = Counter()  # threads that a conversation has not given back; Python cannot end one


class _Overtaken(Exception):
    """Another worker has done this turn."""


class _Elsewhere(Exception):
    """Another worker is doing this turn, and will look for later ones."""


def run_pending(conversation_id: int) -> None:
    """Answers the conversation's waiting messages, oldest first. Safe to call any number of times at once."""
    with _lock:
        earlier = _runners.get(conversation_id)
        if earlier and time.monotonic() - earlier.since < STUCK:
            earlier.woken = True  # leave it to that thread, and keep this one free for others
            return
        runner = _runners[conversation_id] = _Runner()
        if earlier:
            _stuck[conversation_id] += 1
    try:
        if earlier and earlier.turn:
            logger.error("Turn %s of %s hangs", earlier.turn.pk, earlier.turn.conversation.ticket)
            _count_failure(earlier.turn, MOST_ATTEMPTS)
        while True:
            more = _run_oldest(conversation_id, runner)
            with _lock:
                if _runners.get(conversation_id) is not runner or not (more or runner.woken):
                    _release(conversation_id, runner)
                    return
                runner.since, runner.woken = time.monotonic(), False
    except BaseException:
        with _lock:
            _release(conversation_id, runner)
        raise


def _release(conversation_id: int, runner: _Runner) -> None:
    if _runners.get(conversation_id) is runner:
        del _runners[conversation_id]
    elif _stuck[conversation_id] > 1:
        _stuck[conversation_id] -= 1
    else:
        del _stuck[conversation_id]


def _run_oldest(conversation_id: int, runner: _Runner) -> bool:
    """Whether there may be more to do."""
    turns = sql.select(Turn, 2, conversation_id=conversation_id, status=Turn.Status.PENDING.value)
    conversation = sql.first(Conversation, id=conversation_id) if turns else None
    if conversation is None:
        return False
    turn = runner.turn = turns[0]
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
    # With several workers, look again: another one skips a conversation whose lease this one holds.
    return len(turns) > 1 or bool(settings.CELERY_BROKER_URL)


def _tickets(form: LiveForm, conversation: Conversation) -> OwnedTickets:
    """The user's tickets, after what staff have changed in the table."""
    owned = OwnedTickets(form, conversation)
    if conversation.ticket_id is None:
        return owned
    sync.read_edits(form, confirming=False)
    record = sql.first(TicketRecord, id=conversation.ticket_id)
    if record and record.state == State.CONFIRMING and sync.read_edits(form, confirming=True):
        record = sql.first(TicketRecord, id=record.pk)
    if record:
        owned.hold(record)
    return owned


def _run(form: LiveForm, turn: Turn, held: ExitStack) -> None:
    conversation, now = turn.conversation, timezone.localtime(turn.sent_at)
    owned, memory = _tickets(form, conversation), StoredMemory(form, conversation)
    before = owned.in_hand
    with_staff = before is not None and before.state is State.HANDOFF

    def read(spec: FormSpec, text: str, context: Context) -> Reading:
        reading = meaning.read(spec, text, context)
        if with_staff or reading.sure:
            return reading
        _claim(turn, held)
        return assist.refine(replace(form, spec=spec), text, context, reading, lambda: _recent(turn))

    places, user = StoredPlaces(form, conversation.pk), vouched_id(conversation) if form.spec.list_fields else ""
    scene = Scene(form.spec, store.current(), now, read, owned, memory, conversation.pending, places, user=user)
    if files := storing.of_turn(turn):
        scene = replace(scene, digests=storing.digests(turn))
    result = take_turn(scene, turn.text, turn.withheld, files)
    with writing():
        for ticket, outcome in result.decisions:
            owned.store(ticket, outcome)
        result = memory.commit(scene, result, turn.pk)
        record, in_hand = owned.record_of(result.about), owned.record_of(result.in_hand)
        if result.wishes:  # forgetting deletes or rewrites tickets
            record = in_hand = in_hand and sql.first(TicketRecord, id=in_hand.pk)
            conversation.refresh_from_db()
        storing.settle(files, result.files, record)
        _carry_over(conversation, ticket_id=in_hand and in_hand.pk, pending=result.pending)
        answer = tickets.describe(form, record) if record else None
        _finish(
            form,
            turn,
            status=Turn.Status.DONE,
            ticket_id=record and record.pk,
            reply=result.reply,
            answer=answer,
            asked=(before and before.asking) or "",
            asking=(answer and answer["asking"]) or "",
            missed=is_miss(result.changes) and not with_staff,
        )
    waiting.announce(turn)


def _carry_over(conversation: Conversation, **columns: object) -> None:
    """Stores what the next turn starts from. If staff have put another ticket in hand meanwhile, it runs again."""
    changed = any(getattr(conversation, name) != value for name, value in columns.items())
    if changed and not sql.update(conversation, columns, ticket_id=conversation.ticket_id):
        raise tickets.StaleTicket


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
