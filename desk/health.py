"""What is stuck, across the forms that somebody watches."""

import datetime as dt

from django.db.models import Count, Min, OuterRef, QuerySet, Subquery
from django.utils import timezone

from conversations.channels.connections import standing
from conversations.engine import EventKind
from conversations.lists import standing as list_standing
from conversations.models import Delivery, JournalEntry, TicketRecord, Turn
from conversations.tables import sync
from conversations.tables.models import Notice, Table
from desk.board import turns_of
from sheets.backend import Cause
from slots.platform import disk
from slots.vocabulary import State

ACTION = "webhook"  # this kind of delivery is shown as its ticket, which knows whether a later try went through
MOST_UNSENT = 10
LATE = dt.timedelta(seconds=30)


def troubled_tables(form_ids: list[int]) -> dict[int, sync.Health]:
    """By form, those that cannot be written or archived, have cells to look at, or are behind."""
    failing = Table.objects.exclude(trouble="", archive_trouble="").values_list("pk", flat=True)
    questioned = Notice.objects.filter(dismissed=False).values_list("ticket__form", flat=True).distinct()
    behind = TicketRecord.objects.filter(behind=True).values_list("form", flat=True).distinct()
    troubled = {*failing, *questioned, *behind}.intersection(form_ids)
    return sync.healths(troubled) if troubled else {}


def count(form_ids: list[int]) -> int:
    """How many things need somebody. A workbook that is merely open in Excel does not."""
    tables = Table.objects.filter(pk__in=form_ids).exclude(trouble__in=["", Cause.LOCKED], archive_trouble="")
    cells = Notice.objects.filter(ticket__form__in=form_ids, dismissed=False)
    lists = (tables, cells, set_aside(form_ids), failed_actions(form_ids), undelivered(form_ids))
    apps = sum(each.needs_somebody for each in standing.for_forms(form_ids))
    apps += len(list_standing.for_forms(form_ids))
    return apps + sum(each.count() for each in lists) + bool(unanswered(form_ids)["late"]) + bool(disk.trouble())


def unanswered(form_ids: list[int]) -> dict[str, object]:
    """How many messages await the bot, and whether that is more than a busy moment."""
    pending = turns_of(form_ids, status=Turn.Status.PENDING)
    found = pending.aggregate(count=Count("pk"), since=Min("received_at"))
    return found | {"late": bool(found["count"]) and timezone.now() - found["since"] > LATE}


def set_aside(form_ids: list[int]) -> QuerySet[Turn]:
    turns = turns_of(form_ids, status=Turn.Status.SET_ASIDE, dismissal=None)
    return turns.select_related("ticket").order_by("-pk")


def failed_actions(form_ids: list[int]) -> QuerySet[TicketRecord]:
    """Tickets that their action failed, and that nobody has retried or taken over since."""
    moves = JournalEntry.objects.filter(ticket=OuterRef("pk"), kind=EventKind.MOVED).order_by("-pk")
    failed = TicketRecord.objects.filter(form__in=form_ids, state=State.FAILED, data__result=State.FAILED.value)
    return (
        failed.alias(before=Subquery(moves.values("old")[:1])).filter(before=State.EXECUTING).order_by("-state_since")
    )


def deliveries(form_ids: list[int]) -> QuerySet[Delivery]:
    return Delivery.objects.filter(conversation__form__in=form_ids).select_related("ticket").order_by("-pk")


def undelivered(form_ids: list[int]) -> QuerySet[Delivery]:
    return deliveries(form_ids).filter(status=Delivery.Status.FAILED).exclude(kind=ACTION)


def unsent(record: TicketRecord) -> list[Delivery]:
    """The ticket's messages and notices that failed, for good or so far."""
    troubled = record.deliveries.exclude(status=Delivery.Status.SENT).exclude(kind=ACTION).exclude(cause="")
    return list(troubled.defer("payload").order_by("-pk")[:MOST_UNSENT])[::-1]


def retrying(form_ids: list[int]) -> QuerySet[Delivery]:
    return deliveries(form_ids).filter(status=Delivery.Status.WAITING, attempts__gt=0)
