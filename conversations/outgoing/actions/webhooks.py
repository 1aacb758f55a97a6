"""The webhook action. Each run of it is one delivery, whose result moves the ticket in the same transaction."""

from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext as _

from conversations import tickets
from conversations.engine import Actor, Ticket
from conversations.engine.commands import ActionFailed, ActionSucceeded, Retry
from conversations.models import Delivery, TicketRecord
from conversations.outgoing import outbox
from conversations.outgoing.actions import posting
from slots import catalog
from slots.catalog import LiveForm

KIND = "webhook"
ACTION = tickets.Origin(Actor.SYSTEM, "action")


@receiver(tickets.ticket_changed)
def _start(form: LiveForm, record: TicketRecord, before: Ticket | None, after: Ticket, **kwargs: Any) -> None:
    if after.runs > (before.runs if before else 0):
        record.deliveries.filter(kind=KIND, status=Delivery.Status.FAILED).delete()  # the journal has its cause
        payload = {
            "form": form.spec.slug,
            "user": record.conversation.user,
            "ticket": {"id": after.number, "values": dict(after.submitted or {})},
        }
        outbox.enqueue(KIND, f"msg_{after.number}_{after.runs}", record.conversation, payload, record)


def _run_again(delivery: Delivery) -> None:
    """Through the engine, or the receiver could take a ticket that still says that it failed."""
    if delivery.ticket_id:
        tickets.apply(delivery.ticket_id, [Retry()], tickets.Origin(Actor.STAFF, "desk"))


@outbox.sender(KIND, retry=_run_again)
def _send(delivery: Delivery) -> None:
    form = catalog.required(delivery.conversation.form_id).spec  # as it is now, so that a mended address is used
    with posting.in_language_of(form):
        if form.action.type != "webhook":
            raise outbox.GiveUp(_("The form no longer has a webhook."))
        posting.require_secrets(delivery.conversation.form_id, form.action.secret)
        posting.post(form.action.url, form.action.secret, delivery.key, delivery.payload)


@receiver(outbox.settled)
def _report(delivery: Delivery, **kwargs: Any) -> None:
    if delivery.kind == KIND and delivery.ticket_id:
        sent = delivery.status == Delivery.Status.SENT
        tickets.apply(delivery.ticket_id, [ActionSucceeded() if sent else ActionFailed(delivery.cause)], ACTION)
