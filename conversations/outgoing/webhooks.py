"""The webhook action. Each run of it is one delivery, whose result moves the ticket in the same transaction."""

from typing import Any

from django.utils.translation import gettext as _

from conversations import tickets
from conversations.engine import Actor, Ticket
from conversations.engine.commands import ActionFailed, ActionSucceeded, Retry
from conversations.models import Delivery, TicketRecord
from conversations.outgoing import outbox, posting
from slots.catalog import LiveForm
from slots.spec import FormSpec

KIND = "webhook"
ACTION = tickets.Origin(Actor.SYSTEM, "action")


def register() -> None:
    tickets.ticket_changed.connect(_start)
    outbox.sender(KIND, retry=_run_again)(outbox.for_form(_send))
    outbox.settled.connect(_report)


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


def _send(form: FormSpec, delivery: Delivery) -> None:
    if form.action.type != "webhook":
        raise outbox.GiveUp(_("The form no longer has a webhook."))
    posting.require_secrets(delivery.conversation.form_id, form.action.secret)
    posting.post(form.action.url, form.action.secret, delivery.key, delivery.payload)


def _report(delivery: Delivery, **kwargs: Any) -> None:
    if delivery.kind == KIND and delivery.ticket_id:
        sent = delivery.status == Delivery.Status.SENT
        tickets.apply(delivery.ticket_id, [ActionSucceeded() if sent else ActionFailed(delivery.cause)], ACTION)
