from collections import Counter

from celery import shared_task
from django.db.models import Exists, OuterRef

from conversations.background import timers
from conversations.models import TicketRecord
from conversations.tables import places, waking, writer
from conversations.tables.models import Table, Tombstone
from sheets.backend import Trouble
from slots import catalog
from slots.models import Form


@shared_task(name=waking.TASK)
def write_table(form_id: int) -> None:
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
