"""Replies to outside customers through 微信客服, and their transfer to WeCom's own agents."""

import datetime as dt

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from conversations.channels import interface, lengths
from conversations.channels.wecom import api, errors, messages, serving, text
from conversations.channels.wecom.errors import WeComError
from conversations.channels.wecom.models import Customer, Entrance, Setting
from conversations.models import Conversation, Delivery, Turn
from conversations.outgoing import outbox
from conversations.turns import inbox
from slots.platform.database import writing
from slots.spec import FormSpec, WeCom
from slots.vocabulary import State

KIND = messages.CUSTOMERS  # replies and transfers are one kind, so that the goodbye goes first
MOST_REPLIES = 5
WINDOW = dt.timedelta(hours=48)
QUEUED, WITH_AGENT = 2, 3  # WeCom's session states
BURST_WAIT = 5.0


class Customers(messages.WeComChannel):
    kind = KIND

    def queue(self, conversation: Conversation, turn: Turn) -> None:
        super().queue(conversation, turn)
        if turn.speaker != Turn.Speaker.STAFF:
            transfer_if_due(conversation)

    def send(self, form: FormSpec, delivery: Delivery) -> None:
        customer = Customer.objects.select_related("conversation").get(pk=delivery.conversation_id)
        with messages.reported():
            app = self.app_for(delivery.conversation)
            if delivery.payload.get("transfer"):
                _transfer(app, customer)
            elif delivery.payload["staff"] or not customer.with_agents:
                _reply(app, customer, delivery)


def transfer_if_due(conversation: Conversation) -> None:
    if _belongs_with_agents(conversation):
        outbox.enqueue(KIND, interface.new_key(), conversation, {"transfer": True}, ticket=conversation.ticket)


def behind(host_id: int, channel: str) -> QuerySet[Customer]:
    """The rows of all who write through this form's app, whichever form they are in."""
    own = Q(conversation__form=host_id, conversation__wecom_entrance=None)
    mine = own | Q(conversation__wecom_entrance__host=host_id)
    return Customer.objects.select_related("conversation").filter(mine, conversation__channel=channel)


def _rows_of(customer: Customer) -> QuerySet[Customer]:
    talk = customer.conversation
    host_id = Entrance.objects.filter(conversation=talk).values_list("host", flat=True).first() or talk.form_id
    return behind(host_id, talk.channel).filter(conversation__user=talk.user)


def _belongs_with_agents(conversation: Conversation) -> bool:
    waiting = Customer.objects.filter(conversation=conversation, with_agents=False)
    host = serving.host_of(conversation) if waiting.filter(conversation__ticket__state=State.HANDOFF).exists() else None
    return host is not None and Setting.objects.filter(form=host.id, handoff=Setting.Handoff.AGENTS).exists()


def agents_have(app: WeCom, customer: Customer) -> bool:
    """Asks WeCom, since a session that times out sends no event."""
    return api.call(app, "kf/service_state/get", _session(customer))["service_state"] in (QUEUED, WITH_AGENT)


def _session(customer: Customer) -> api.Json:
    return {"open_kfid": customer.open_kfid, "external_userid": customer.conversation.user}


def note_agents(customer: Customer, *, have: bool) -> None:
    with writing():
        _rows_of(customer).update(with_agents=have)


def _transfer(app: WeCom, customer: Customer) -> None:
    _let_turns_finish(customer)  # one of them may start over
    if _belongs_with_agents(customer.conversation):
        if not agents_have(app, customer):
            api.call(app, "kf/service_state/trans", _session(customer) | {"service_state": QUEUED})
        note_agents(customer, have=True)


def _reply(app: WeCom, customer: Customer, delivery: Delivery) -> None:
    if timezone.now() - customer.wrote_at >= WINDOW:
        raise WeComError(errors.TOO_LATE)
    if customer.replies >= MOST_REPLIES:
        raise WeComError(errors.TOO_MANY)
    body = {"touser": customer.conversation.user, "open_kfid": customer.open_kfid, "msgid": delivery.key}
    try:
        api.call(app, "kf/send_msg", body | api.text_message(_final_text(customer, delivery)))
    except WeComError as error:
        if error.code == errors.WRONG_STATE:
            note_agents(customer, have=True)
        if error.code != errors.REPEATED:  # an earlier try arrived, and only its answer was lost
            raise
    with writing():
        _rows_of(customer).filter(message_id=customer.message_id).update(replies=F("replies") + 1)


def _pending(customer: Customer) -> QuerySet[Turn]:
    return Turn.objects.filter(conversation_id=customer.pk, status=Turn.Status.PENDING).order_by("id")


def _let_turns_finish(customer: Customer) -> None:
    if last := _pending(customer).last():
        inbox.wait_for(last, BURST_WAIT)


def _final_text(customer: Customer, delivery: Delivery) -> str:
    """Joins the replies that wait behind this one to it, where they would not all fit into the five.

    Otherwise a burst of messages, as after an outage, would lose its last reply: the one that holds the question.
    The text is fixed before the first try, since WeCom ignores a second text under the same id.
    """
    if "tried" in delivery.payload:
        return delivery.payload["text"]
    payload = delivery.payload | {"tried": True}
    behind = Delivery.objects.filter(
        conversation_id=customer.pk, kind=KIND, status=Delivery.Status.WAITING, id__gt=delivery.pk
    )
    crowded = customer.replies + _pending(customer).count() + behind.count() >= MOST_REPLIES
    if crowded:
        _let_turns_finish(customer)
    with writing():
        for later in behind.order_by("id") if crowded else ():
            joined = f"{payload['text']}\n\n{later.payload.get('text')}"
            if later.payload.keys() & {"transfer", "tried"} or lengths.size(joined) > text.MAX_BYTES:
                break
            payload |= {"text": joined, "staff": payload["staff"] or later.payload["staff"]}
            later.delete()
        Delivery.objects.filter(pk=delivery.pk).update(payload=payload)
    return payload["text"]
