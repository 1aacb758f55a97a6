"""Lists of tickets: a form's board and the handoff inbox. Neither reads more than one page of tickets in full."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.core.paginator import Page, Paginator
from django.db.models import Count, Max, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _

from conversations.engine import Ticket
from conversations.engine.reply import is_cancelled
from conversations.engine.wording import shown
from conversations.models import Conversation, TicketRecord, Turn
from conversations.tickets.cards import stage_tone, state_tone
from desk.models import Claim
from desk.timeline import state_name
from slots.catalog import LiveForm
from slots.models import Form
from slots.spec import NUMERIC, FieldSpec, FieldType, FormSpec
from slots.vocabulary import State

PAGE = 50


@dataclass(frozen=True)
class Cell:
    column: int
    field: FieldSpec
    text: str

    @property
    def numeric(self) -> bool:
        return self.field.type in NUMERIC


def cells(form: FormSpec, values: Mapping[str, str]) -> list[Cell]:
    """The values as the table spells them."""

    def text(field: FieldSpec, value: str) -> str:
        return shown(form.language, field, value) if field.type is FieldType.BOOLEAN else value

    return [Cell(column, field, text(field, values.get(field.key, ""))) for column, field in enumerate(form.fields)]


def badges(form: FormSpec, ticket: Ticket) -> list[tuple[str, str]]:
    """The ticket's stage and its state, each as a style and a name. Beside a stage, "Done" would mislead."""
    stage = [(stage_tone(form, ticket), ticket.stage)] if ticket.stage else []
    if stage and ticket.state is State.DONE:
        return stage
    return [*stage, (state_tone(ticket), _("Cancelled") if is_cancelled(ticket) else state_name(ticket.state))]


def unsent_changes(form: FormSpec, ticket: Ticket) -> dict[str, str]:
    """The fields that were changed after an outside action got them, each with the value that it got."""
    if not ticket.runs or ticket.submitted is None or ticket.result == State.FAILED:
        return {}
    sent, values = ticket.submitted, ticket.values(form)
    changed = [field for field in form.fields if not field.staff and sent.get(field.key) != values.get(field.key)]
    return {field.label: shown(form.language, field, sent[field.key]) if field.key in sent else "" for field in changed}


def stamp(form: LiveForm) -> tuple[object, ...]:
    """Changes when the board does, and is read from indexes alone."""
    tickets = TicketRecord.objects.filter(form_id=form.id)
    claims = Claim.objects.aggregate(Count("pk"), Max("at"))
    return form.version, tickets.aggregate(Max("updated_at")), tickets.count(), claims


def page_of(tickets: QuerySet[TicketRecord], number: str | None) -> tuple[Page, QuerySet[TicketRecord]]:
    """A page, and its tickets."""
    page = Paginator(list(tickets.values_list("pk", flat=True)), PAGE).get_page(number)
    return page, _whole(page.object_list, tickets)


def first_of(tickets: QuerySet[TicketRecord], most: int) -> QuerySet[TicketRecord]:
    return _whole(list(tickets.values_list("pk", flat=True)[:most]), tickets)


def _whole(ids: Iterable[int], tickets: QuerySet[TicketRecord]) -> QuerySet[TicketRecord]:
    """The ids were sorted alone, since the database would otherwise sort whole rows."""
    records = TicketRecord.objects.filter(pk__in=ids).select_related("conversation", "claim__user").defer("search")
    return records.order_by(*tickets.query.order_by)


def handed_over(forms: Iterable[Form] | Iterable[int]) -> QuerySet[TicketRecord]:
    """Longest wait first."""
    return TicketRecord.objects.filter(form__in=forms, state=State.HANDOFF).order_by("state_since", "pk")


def turns_of(form_ids: Iterable[int], **rare: object) -> QuerySet[Turn]:
    """Turns of a rare kind. With a join, the database would visit every conversation instead of that kind's index."""
    form = Conversation.objects.filter(pk=OuterRef("conversation")).values("form")
    return Turn.objects.filter(**rare).alias(form=Subquery(form)).filter(form__in=form_ids)


def with_last_speaker(tickets: QuerySet[TicketRecord]) -> QuerySet[TicketRecord]:
    turns = Turn.objects.filter(ticket=OuterRef("pk")).order_by("-pk")
    return tickets.annotate(last_speaker=Subquery(turns.values("speaker")[:1]))
