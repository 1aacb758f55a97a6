"""The optional notice of each handoff. Its result changes no ticket."""

import uuid
from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext as _

from conversations import tickets
from conversations.channels.links import public_url
from conversations.engine import Ticket
from conversations.models import Delivery, TicketRecord
from conversations.outgoing import outbox
from conversations.outgoing.actions import posting
from conversations.outgoing.actions.models import HandoffNotice
from slots import catalog
from slots.catalog import LiveForm
from slots.spec import FormSpec
from slots.vocabulary import State

KIND = "handoff"


def _payload(event: str, form: FormSpec, user: str, ticket: Ticket) -> dict[str, Any]:
    return {
        "type": event,
        "form": form.slug,
        "user": user,
        "ticket": {"id": ticket.number, "values": ticket.values(form), "handoff_reason": ticket.reason},
        "link": public_url(None, f"/desk/tickets/{ticket.number}/"),
    }


@receiver(tickets.ticket_changed)
def _announce(form: LiveForm, record: TicketRecord, before: Ticket | None, after: Ticket, **kwargs: Any) -> None:
    handed_over = after.state is State.HANDOFF and (before is None or before.state is not State.HANDOFF)
    if handed_over and HandoffNotice.objects.filter(pk=form.id).exists():
        payload = _payload("handoff", form.spec, record.conversation.user, after)
        outbox.enqueue(KIND, f"msg_{after.number}_handoff_{record.revision}", record.conversation, payload, record)


@outbox.sender(KIND)
def _send(delivery: Delivery) -> None:
    form = catalog.required(delivery.conversation.form_id)
    notice = HandoffNotice.objects.filter(pk=form.id).first()
    with posting.in_language_of(form.spec):
        if notice is None:
            raise outbox.GiveUp(_("The handoff notice was switched off."))
        posting.post(notice.url, notice.secret, delivery.key, delivery.payload)


def send_test(form: FormSpec, notice: HandoffNotice) -> None:
    """At once, and about nobody. Raises as `posting.post` does."""
    posting.post(notice.url, notice.secret, f"msg_{uuid.uuid4().hex}", _payload("test", form, "", Ticket("T-TEST")))
