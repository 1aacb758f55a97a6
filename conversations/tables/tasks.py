import threading
from collections import Counter, OrderedDict

from celery import shared_task
from django.db.models import Exists, OuterRef

from conversations.background import timers
from conversations.models import TicketRecord
from conversations.tables import places, waking, writer
from conversations.tables.cache import cache_of
from conversations.tables.models import Table, Tombstone
from sheets.backend import Trouble
from slots import catalog
from slots.models import Form

# Saving a workbook keeps the processor busy, so more at once would be no quicker and would take the turns' threads.
_savers = threading.Semaphore(2)
_waiting: OrderedDict[int, None] = OrderedDict()  # forms, which the savers take in turn


@shared_task(name=waking.TASK)
def write_table(form_id: int) -> None:
    if (table := cache_of(form_id).table) and places.freshness_of(table).remote:  # it mostly waits for the network
        _write(form_id)
        return
    _waiting[form_id] = None
    while _waiting and _savers.acquire(blocking=False):
        try:
            if (oldest := _next_waiting()) is not None:
                _write(oldest)
        finally:
            _savers.release()


def _next_waiting() -> int | None:
    try:
        return _waiting.popitem(last=False)[0]
    except KeyError:  # the other saver took it
        return None


def _write(form_id: int) -> None:
    form = catalog.by_id(form_id)
    if form is None or places.load(form).resting:
        return
    if writer.write_table(form):
        waking.wake(form_id)


@timers.every(2)
@shared_task
def sweep_tables() -> None:
    """Finds edits made between turns, and whatever a crash or a lost task left undone."""
    for form_id in forms_with_work():
        waking.wake(form_id)


def forms_with_work() -> list[int]:
    tables = Table.objects.in_bulk()
    counts = Counter(table.kind for table in tables.values())
    forms = Form.objects.annotate(
        due=Exists(TicketRecord.objects.filter(form=OuterRef("pk"), behind=True))
        | Exists(Tombstone.objects.filter(form=OuterRef("pk"), pending=True))
    )
    return [
        pk
        for pk, slug, version, due in forms.values_list("pk", "slug", "version", "due")
        if due or pk not in tables or _has_work(tables[pk], slug, version, counts[tables[pk].kind])
    ]


def _has_work(table: Table, slug: str, version: int, of_its_kind: int) -> bool:
    if table.trouble or table.scrubs or table.form_version != version or not table.tidied:
        return True
    kind = places.KINDS[table.kind]
    if kind.freshness.poll:
        return not table.read_within(max(kind.freshness.poll, kind.freshness.poll_a_table * of_its_kind))
    try:
        return kind.connect(slug, table).version() != table.seen
    except Trouble:
        return True
