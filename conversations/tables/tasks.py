import datetime as dt

from celery import shared_task
from django.db.models import Exists, OuterRef
from django.utils import timezone

from conversations.background import timers
from conversations.models import TicketRecord
from conversations.tables import google, places, waking, writer
from conversations.tables.models import Table, Tombstone
from sheets.backend import Trouble
from sheets.excel import Workbook
from slots import catalog
from slots.models import Form

GOOGLE_POLL = dt.timedelta(seconds=4)


@shared_task(name=waking.TASK)
def write_table(form_id: int) -> None:
    form = catalog.by_id(form_id)
    if form is None or Table.objects.filter(pk=form_id, retry_at__gt=timezone.now()).exists():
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
    # Looking for edits in idle tabs takes at most half of the reads, however many there are.
    poll = max(GOOGLE_POLL, 2 * google.SPACING * sum(bool(table.spreadsheet) for table in tables.values()))
    forms = Form.objects.annotate(
        due=Exists(TicketRecord.objects.filter(form=OuterRef("pk"), behind=True))
        | Exists(Tombstone.objects.filter(form=OuterRef("pk"), pending=True))
    )
    return [
        pk
        for pk, slug, version, due in forms.values_list("pk", "slug", "version", "due")
        if due or pk not in tables or _has_work(tables[pk], slug, version, poll)
    ]


def _has_work(table: Table, slug: str, version: int, poll: dt.timedelta) -> bool:
    now = timezone.now()
    if table.trouble or table.scrubs or table.form_version != version or table.tidy_at <= now:
        return True
    if table.spreadsheet:
        return table.read_at is None or now - table.read_at >= poll
    try:
        return Workbook(places.path_of(slug, table)).version() != table.seen
    except Trouble:
        return True
