"""The list of a user's own requests: where each ticket stands, and the messages that change or cancel it."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from conversations.engine.reply import opening_words
from conversations.engine.ticket import CLOSED, OPEN, Ticket
from conversations.engine.wording import phrase
from conversations.models import Conversation, TicketRecord
from conversations.tickets.cards import Card, Line, card
from slots import catalog
from slots.spec import FormSpec
from slots.vocabulary import LOCALES, State

MOST = 30
MAIN_VALUES = 4


@dataclass(frozen=True)
class Request:
    title: str  # of its form, where the list has several
    card: Card
    lines: list[Line]
    buttons: list[tuple[str, str]]  # each one's name, and the message that it sends


def newest(conversations: QuerySet[Conversation]) -> QuerySet[TicketRecord]:
    return TicketRecord.objects.filter(conversation__in=conversations).order_by("-pk")[:MOST]


def requests_in(conversations: QuerySet[Conversation], *, titled: bool) -> list[Request]:
    """The newest first. Call it in the page's language."""
    records = list(newest(conversations).only("form", "data"))
    forms = {form_id: catalog.required(form_id).spec for form_id in {record.form_id for record in records}}
    listed = []
    for record in records:
        form, ticket = forms[record.form_id], record.ticket
        shown = card(form, ticket)
        filled = [line for line in shown.lines if line.value]
        lines = [line for line in filled if not line.staff][:MAIN_VALUES] + [line for line in filled if line.staff]
        listed.append(Request(form.title if titled else "", shown, lines, _buttons(form, ticket)))
    return listed


def _buttons(form: FormSpec, ticket: Ticket) -> list[tuple[str, str]]:
    stage = form.stage(ticket.stage)
    if ticket.state is State.FAILED or (stage and stage.frees):
        return []
    named = {"number": ticket.number}
    with translation.override(LOCALES[form.language]):
        change, cancel = _("Change %(number)s") % named, _("Cancel %(number)s") % named
    return [(_("Continue") if ticket.state in OPEN else _("Change it"), change), (_("Cancel it"), cancel)]


def another(form: FormSpec, in_hand: Ticket | None) -> str:
    """The message that opens one more ticket and harms none. There is none while the bot is asking about a ticket."""
    if in_hand is None or in_hand.state in OPEN:
        return ""
    return opening_words(form) if in_hand.state in CLOSED else phrase(form.language, "button_restart")
