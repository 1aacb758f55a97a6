"""What goes to other systems: stored with the change that causes it, then sent until it is taken or given up.

Deliveries of one kind and conversation go out in order, from one worker at a time. A crash between sending and
recording sends one again, so a receiver should know a repeat by its key.
"""

import datetime as dt
import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from celery import shared_task
from django.db import close_old_connections
from django.db.models import Exists, OuterRef
from django.dispatch import Signal
from django.utils import timezone, translation

from conversations.background import clock, leases, timers
from conversations.models import Conversation, Delivery, TicketRecord
from slots import catalog
from slots.platform.database import after_commit, writing
from slots.spec import FormSpec
from slots.vocabulary import LOCALES

logger = logging.getLogger(__name__)
PAUSES = (2, 8, 30, 120, 600, 1800)  # seconds before each further try
LONGEST_PAUSE = 6 * 3600  # whatever the receiver asks for
THREADS = 8  # for each kind, apart from the worker's, so that a slow receiver holds up no turn and no other kind
LEASE = 60  # longer than any sender's deadline

# Sent with `delivery`, inside the transaction that marks it as sent or failed.
settled = Signal()
Send = Callable[[Delivery], None]


class TryLater(Exception):
    """The receiver may take it another time. Staff see the cause. `after` is the least pause, in seconds."""

    def __init__(self, cause: str = "", after: float = 0) -> None:
        super().__init__(cause)
        self.after = after


class Paced(TryLater):
    """Nothing was sent, to keep within the receiver's rate. It uses up no try."""


class Elsewhere(TryLater):
    """Only another process can send it, and that one looks for it. Nothing is recorded."""


class GiveUp(Exception):
    """Trying again would not help. Staff see the cause."""


@dataclass(frozen=True)
class _Kind:
    send: Send
    retry: Send | None
    pauses: Sequence[float]
    threads: ThreadPoolExecutor


_kinds: dict[str, _Kind] = {}
_lock = threading.Lock()
_in_hand: set[tuple[str, int]] = set()
_stopping = threading.Event()


def sender(kind: str, *, retry: Send | None = None, pauses: Sequence[float] = PAUSES) -> Callable[[Send], Send]:
    """Registers the function that sends this kind. It runs outside any transaction, and sets its own deadline.

    `retry` replaces what staff's retry does.
    """

    def register(send: Send) -> Send:
        _kinds[kind] = _Kind(send, retry, pauses, ThreadPoolExecutor(THREADS, f"outbox-{kind}"))
        return send

    return register


def in_language_of(form: FormSpec) -> AbstractContextManager[None]:
    return translation.override(LOCALES[form.language])


def for_form(send: Callable[[FormSpec, Delivery], None]) -> Send:
    """A sender that gets the form as it is now, so that a mended address is used, and words causes in its language."""

    def with_form(delivery: Delivery) -> None:
        form = catalog.required(delivery.conversation.form_id).spec
        with in_language_of(form):
            send(form, delivery)

    return with_form


def tried_since(delivery: Delivery) -> dt.datetime | None:
    """Notes that a try begins. If one has begun before, even one that a crash cut short, gives its earliest time."""
    if "tried" in delivery.payload:
        return delivery.created_at
    with writing():
        Delivery.objects.filter(pk=delivery.pk).update(payload=delivery.payload | {"tried": True})
    return None


def enqueue(
    kind: str, key: str, conversation: Conversation, payload: Any, ticket: TicketRecord | None = None
) -> Delivery:
    """Joins the caller's transaction. A repeated `key` gives the first delivery back."""
    with writing():
        delivery, new = Delivery.objects.get_or_create(
            key=key, defaults={"kind": kind, "conversation": conversation, "payload": payload, "ticket": ticket}
        )
        if new:
            after_commit(lambda: deliver.delay(kind, conversation.pk))
    return delivery


def retry(delivery: Delivery) -> None:
    """Gives a failed delivery a new round of tries. Any other is left as it is."""
    with writing():
        failed = Delivery.objects.filter(pk=delivery.pk, status=Delivery.Status.FAILED)
        kind = _kinds.get(delivery.kind)
        if kind and kind.retry:
            if failed.exists():
                kind.retry(delivery)
        elif failed.update(status=Delivery.Status.WAITING, attempts=0, **_after(0)):
            after_commit(lambda: deliver.delay(delivery.kind, delivery.conversation_id))


def hurry(kind: str) -> None:
    """Ends the pause of each waiting delivery of this kind, since what held them up may have been mended."""
    with writing():
        Delivery.objects.filter(kind=kind, status=Delivery.Status.WAITING).update(**_after(0))


@shared_task(name="conversations.outbox.deliver")
def deliver(kind: str, conversation_id: int) -> None:
    _send_in_background(kind, conversation_id)


def _send_in_background(kind: str, conversation_id: int) -> None:
    with _lock:
        if (kind, conversation_id) in _in_hand or _stopping.is_set():
            return
        _kinds[kind].threads.submit(_send_in_thread, kind, conversation_id)
        _in_hand.add((kind, conversation_id))


@timers.every(1)
@shared_task(name="conversations.outbox.sweep_outbox")
def sweep_outbox() -> None:
    """Starts the tries that have come due, and those whose wake-up was lost."""
    waiting = Delivery.objects.filter(status=Delivery.Status.WAITING, kind__in=list(_kinds))
    earlier = waiting.filter(kind=OuterRef("kind"), conversation=OuterRef("conversation"), id__lt=OuterRef("id"))
    due = waiting.filter(~Exists(earlier), clock.over("paused_at", "due_at"))
    for kind, conversation_id in list(due.order_by("due_at").values_list("kind", "conversation_id")[:500]):
        deliver(kind, conversation_id)


def stop() -> None:
    """Waits for the sends in hand. The rest stay in the database for the next start."""
    with _lock:
        _stopping.set()
    for kind in _kinds.values():
        kind.threads.shutdown()


def _send_in_thread(kind: str, conversation_id: int) -> None:
    try:
        close_old_connections()
        send_due(kind, conversation_id)
    except Exception:  # the database is down or full; the sweep comes back to it
        logger.exception("A delivery of kind %s was not recorded", kind)
    finally:
        with _lock:
            _in_hand.discard((kind, conversation_id))


def send_due(kind: str, conversation_id: int) -> None:
    """Sends the conversation's deliveries of this kind, oldest first, up to one that has to wait."""
    while not _stopping.is_set() and _due(kind, conversation_id):
        with leases.held(f"outbox:{kind}:{conversation_id}", LEASE) as holder:
            if holder is None:
                return
            if delivery := _due(kind, conversation_id):  # the last holder may have sent it meanwhile
                try:
                    _try(delivery)
                except Elsewhere:
                    return


def _due(kind: str, conversation_id: int) -> Delivery | None:
    waiting = Delivery.objects.filter(kind=kind, conversation_id=conversation_id, status=Delivery.Status.WAITING)
    oldest = waiting.select_related("conversation", "ticket").order_by("id").first()
    return oldest if oldest and waiting.filter(clock.over("paused_at", "due_at"), pk=oldest.pk).exists() else None


def _try(delivery: Delivery) -> None:
    try:
        _kinds[delivery.kind].send(delivery)
    except Elsewhere:
        raise
    except GiveUp as cause:
        _record(delivery, Delivery.Status.FAILED, str(cause))
    except Paced as cause:
        _record(delivery, Delivery.Status.WAITING, str(cause), cause.after, tries=0)
    except TryLater as cause:
        _postpone(delivery, str(cause), cause.after)
    except Exception as error:
        logger.exception("The sender of kind %s raised on delivery %s", delivery.kind, delivery.pk)
        close_old_connections()
        _postpone(delivery, type(error).__name__, 0)
    else:
        _record(delivery, Delivery.Status.SENT, "")


def _postpone(delivery: Delivery, cause: str, least: float) -> None:
    pauses = _kinds[delivery.kind].pauses
    if delivery.attempts < len(pauses):
        _record(delivery, Delivery.Status.WAITING, cause, max(pauses[delivery.attempts], min(least, LONGEST_PAUSE)))
    else:
        _record(delivery, Delivery.Status.FAILED, cause)


def _after(pause: float) -> dict[str, dt.datetime]:
    now = timezone.now()
    return {"paused_at": now, "due_at": now + dt.timedelta(seconds=pause)}


def _record(delivery: Delivery, status: str, cause: str, pause: float = 0, tries: int = 1) -> None:
    with writing():
        waiting = Delivery.objects.filter(pk=delivery.pk, status=Delivery.Status.WAITING)
        if not tries:  # nothing was sent, so the mark of `tried_since` is taken back
            waiting.update(payload=delivery.payload)
        # No row matches if the user was forgotten meanwhile.
        found = waiting.update(status=status, attempts=delivery.attempts + tries, cause=cause[:500], **_after(pause))
        if found and status != Delivery.Status.WAITING:
            delivery.refresh_from_db()
            settled.send(Delivery, delivery=delivery)
    if status == Delivery.Status.FAILED:
        logger.warning("Gave up delivery %s (%s) of ticket %s", delivery.pk, delivery.kind, delivery.ticket)
