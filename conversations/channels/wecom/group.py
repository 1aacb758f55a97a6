"""Tells a WeCom group about each handoff, whichever channel the ticket came from."""

from typing import Any

from django.conf import settings
from django.dispatch import receiver
from django.urls import reverse
from django.utils.translation import gettext as _

from conversations import tickets
from conversations.channels.wecom import api, messages, text
from conversations.channels.wecom.models import Setting
from conversations.engine import Ticket
from conversations.engine.wording import listing, phrase
from conversations.models import Delivery, TicketRecord
from conversations.outgoing import outbox
from conversations.tickets.cards import card
from slots import catalog
from slots.catalog import LiveForm
from slots.vocabulary import State

KIND = "wecom-group"
LONGEST_LINE = 240  # bytes, so that one long answer leaves room for the others


def _robot(form_id: int) -> Setting | None:
    return Setting.objects.filter(form_id=form_id).exclude(robot_key="").first()


@receiver(tickets.ticket_changed)
def _on_change(form: LiveForm, record: TicketRecord, before: Ticket | None, after: Ticket, **_: Any) -> None:
    handed_over = after.state is State.HANDOFF and (before is None or before.state is not State.HANDOFF)
    if handed_over and (setting := _robot(form.id)):
        link = (settings.SLOTSHEET_URL or setting.site_url) + reverse("desk:ticket", args=[record.number])
        with messages.in_language_of(form):
            payload = {"text": _notice(form, after, record.conversation.user, link)}
        outbox.enqueue(KIND, messages.new_key(), record.conversation, payload, ticket=record)


def _notice(form: LiveForm, ticket: Ticket, user: str, link: str) -> str:
    """Plain text in one message. The card gives way to the link, which leads to all of it."""
    shown, language = card(form.spec, ticket), form.spec.language
    pairs = [
        (_("Handoff reason"), shown.reason),
        (_("User"), user),
        (_("Missing"), listing(language, [line.label for line in shown.missing])),
        *((line.label, line.value) for line in shown.lines),
    ]
    lines = [_("%(form)s: ticket %(number)s needs a person") % {"form": form.spec.title, "number": ticket.number}]
    lines += [phrase(language, "pair", label=label, value=value) for label, value in pairs if value]
    body = "\n".join(_within(text.inert(" ".join(line.split())), LONGEST_LINE) for line in lines)
    return f"{_within(body, text.MAX_BYTES - text.size(link) - 1)}\n{link}"


def _within(words: str, most: int) -> str:
    return words if text.size(words) <= most else text.head(words, most - text.size("…")) + "…"


def post(robot_key: str, words: str) -> None:
    api.request("webhook/send", {"key": robot_key}, api.text_message(words))


@outbox.sender(KIND)
def send(delivery: Delivery) -> None:
    form = catalog.required(delivery.conversation.form_id)
    if setting := _robot(form.id):
        with messages.reported(form):
            post(setting.robot_key, delivery.payload["text"])
