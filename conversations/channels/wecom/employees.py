"""Replies to employees, through the self-built app."""

from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from conversations import tickets
from conversations.channels.wecom import api, errors, messages
from conversations.channels.wecom.errors import WeComError
from conversations.channels.wecom.models import Employee
from conversations.models import Conversation, Delivery, Turn
from conversations.outgoing import outbox
from slots import catalog
from slots.platform.database import writing

KIND = "wecom"
MOST_A_MINUTE = 30  # WeCom drops further ones, and still answers "ok"
LONGEST_DUPLICATE_CHECK = 4 * 3600


@receiver(tickets.replied)
def _on_reply(conversation: Conversation, turn: Turn, **_: Any) -> None:
    if messages.is_on(messages.EMPLOYEES, conversation):
        messages.enqueue_reply(KIND, conversation, turn)


@outbox.sender(KIND)
def send(delivery: Delivery) -> None:
    conversation, now = delivery.conversation, timezone.now()
    form = catalog.required(conversation.form_id)
    with messages.reported(form):
        app = messages.app_for(form, conversation)
        if not app.agent_id:
            raise WeComError(errors.INCOMPLETE)
        body = {"touser": conversation.user, "agentid": int(app.agent_id), **api.text_message(delivery.payload["text"])}
        if not _book(conversation, delivery):
            # The last try may have arrived. A first try is never checked: a question is often rightly asked twice.
            seconds = min(int((now - delivery.created_at).total_seconds()) + 1, LONGEST_DUPLICATE_CHECK)
            body |= {"enable_duplicate_check": 1, "duplicate_check_interval": seconds}
        answer = api.call(app, "message/send", body)
        if answer.get("invaliduser") or answer.get("unlicenseduser"):
            raise WeComError(errors.NOT_VISIBLE)


def _book(conversation: Conversation, delivery: Delivery) -> bool:
    """Counts a try against the minute's limit, and says whether it is the first of this delivery."""
    now, first = timezone.now().timestamp(), "tried" not in delivery.payload
    with writing():
        employee = Employee.objects.get_or_create(conversation=conversation)[0]
        employee.sent = [*(at for at in employee.sent if at > now - 60), now]
        if len(employee.sent) > MOST_A_MINUTE:
            raise WeComError(errors.PACED)
        employee.save()
        Delivery.objects.filter(pk=delivery.pk).update(payload=delivery.payload | {"tried": True})
    return first
