"""Notices on the outbox. Each is worded in the transaction that changes its ticket, and addressed when it is sent."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from conversations import tickets
from conversations.background import rates
from conversations.channels import interface
from conversations.engine import Event, Ticket
from conversations.models import Delivery, TicketRecord
from conversations.outgoing import outbox, posting
from conversations.outgoing.notices import links, mail, message, readers, robots
from conversations.outgoing.notices.message import Message
from conversations.outgoing.notices.readers import Reader
from slots.catalog import LiveForm
from slots.platform import vault
from slots.platform.refusals import Refused
from slots.spec import FormSpec, Notice, Via

DAY = 24 * 3600
# Notices a day to addresses that users typed. Without a limit, anybody could use the form to pester a stranger.
MOST_TO_AN_ADDRESS, MOST_FROM_A_USER, MOST_FROM_A_FORM = 30, 60, 1000


@dataclass(frozen=True)
class Sending:
    form: FormSpec
    reader: Reader
    message: Message
    key: str  # the same on every try
    tried_since: dt.datetime | None = None


def _by_mail(each: Sending) -> None:
    mail.send(each.reader.address, each.message, each.key)


def _by_webhook(each: Sending) -> None:
    posting.post(each.reader.address, each.reader.notice.secret, each.key, each.message.data)


def _by_robot(each: Sending) -> None:
    robots.send(each.reader.notice.via, each.reader.address, each.reader.notice.secret, each.message)


def _chat_of(form: FormSpec, member: str) -> interface.Channel:
    channel = interface.with_members(form, member)
    if channel is None:
        raise outbox.GiveUp(_("The form is connected to no chat app, so it cannot write to a member."))
    channel.require_way_to_member(form, member)
    return channel


def _by_chat(each: Sending) -> None:
    text = robots.as_text(each.message)
    _chat_of(each.form, each.reader.address).notify(each.form, each.reader.address, text, each.key, each.tried_since)


@dataclass(frozen=True)
class _Way:
    kind: str  # of its deliveries
    send: Callable[[Sending], None]
    pauses: Sequence[float] = outbox.PAUSES


_WAYS = {
    Via.EMAIL: _Way(mail.KIND, _by_mail, mail.PAUSES),
    Via.WEBHOOK: _Way("handoff", _by_webhook),  # the released name, from when it told only of handoffs
    Via.WECOM_GROUP: _Way("wecom-group", _by_robot),
    Via.FEISHU_GROUP: _Way("feishu-group", _by_robot),
    Via.DINGTALK_GROUP: _Way("dingtalk-group", _by_robot),
    Via.CHAT: _Way("member", _by_chat),
}


def register() -> None:
    tickets.ticket_changed.connect(_announce)
    for way in _WAYS.values():
        outbox.sender(way.kind, pauses=way.pauses)(outbox.for_form(_send))


def _announce(
    form: LiveForm, record: TicketRecord, before: Ticket | None, after: Ticket, events: Sequence[Event], **kwargs: Any
) -> None:
    spec = form.spec
    happened = readers.occasions(before, after, events) if spec.notify else []
    for place, notice in enumerate(spec.notify):
        occasion = next((each for each in happened if each in notice.on), None)
        if occasion is None or (notice.condition and not spec.holds(notice.condition, after.values(spec))):
            continue
        reader = readers.reader(spec, notice, after)
        # An address that is only locked away, for want of the server's key, will come back.
        if not (reader.address or (notice.waiting and vault.unreadable(form.id))) or record.form.practice:
            continue
        with outbox.in_language_of(spec):
            words = message.compose(spec, after, record.conversation.user, occasion, reader)
        payload = {
            "place": place,
            "among": len(spec.notify),
            "mark": readers.mark(notice.via, notice.to),
            "on": list(notice.on),
            "revision": record.revision,
            "typed": reader.typed,
            "message": asdict(words),
        }
        key = f"msg_{after.number}_notice_{record.revision}_{place}"
        outbox.enqueue(_WAYS[notice.via].kind, key, record.conversation, payload, record)


def _notice_of(form: FormSpec, delivery: Delivery) -> Notice:
    """The notice with the same address or, if its address has been mended, the one in the same place."""
    payload = delivery.payload
    alike = {place: each for place, each in enumerate(form.notify) if _WAYS[each.via].kind == delivery.kind}
    same = [each for each in alike.values() if readers.mark(each.via, each.to) == payload["mark"]]
    in_place = alike.get(payload["place"])
    if same:
        return in_place if in_place and in_place in same else same[0]
    unmoved = payload.get("among", len(form.notify)) == len(form.notify)  # or another has slid into its place
    if in_place and unmoved and list(in_place.on) == payload["on"] and in_place.to_field is None:
        return in_place
    raise outbox.GiveUp(_("The form no longer has this notice."))


def _send(form: FormSpec, delivery: Delivery) -> None:
    notice, record = _notice_of(form, delivery), delivery.ticket
    assert record is not None
    if notice.via not in (Via.EMAIL, Via.CHAT):
        posting.require_secrets(record.form_id, notice.secret)
    reader, words = readers.reader(form, notice, record.ticket), Message(**delivery.payload["message"])
    if reader.typed and not delivery.payload["typed"]:  # it was worded for staff, and the field has become the user's
        raise outbox.GiveUp(_("The form no longer has this notice."))
    if notice.via is Via.CHAT:
        _chat_of(form, reader.address)  # waiting for the connection must not use up the day's notices
    if reader.typed and not delivery.attempts:
        _count_typed(delivery, reader.address)
    if reader.may_act:
        link = links.address(record, delivery.payload.get("revision", record.revision), reader)
        words = replace(words, link=_("Deal with it here: %s") % link, data=words.data | {"act_link": link})
    _dispatch(Sending(form, reader, words, delivery.key, outbox.tried_since(delivery)))


def _count_typed(delivery: Delivery, address: str) -> None:
    for what, most in (
        (f"to {address.lower()}", MOST_TO_AN_ADDRESS),
        (f"from {delivery.conversation_id}", MOST_FROM_A_USER),
        (f"of {delivery.conversation.form_id}", MOST_FROM_A_FORM),
    ):
        if rates.book(f"notice {what}", most, DAY):
            raise outbox.GiveUp(
                _("A user typed this address, and the limit of %d such notices a day is reached.") % most
            )


def _dispatch(sending: Sending) -> None:
    reader = sending.reader
    if not reader.address:
        raise outbox.GiveUp(_("The notice has no address. An administrator enters it in the form's editor."))
    _WAYS[reader.notice.via].send(sending)


def send_test(form: FormSpec, notice: Notice, address: str = "") -> None:
    """Sends a test at once, or raises `Refused`. `address` stands in where the notice takes its own from a field."""
    if notice.to_field and not address:
        raise Refused(_("This notice takes its address from a field. Type an address to test it with."))
    with outbox.in_language_of(form):
        words = message.trial(form)
    reader = Reader(notice, address) if notice.to_field else readers.reader(form, notice, Ticket())
    try:
        _dispatch(Sending(form, reader, words, f"msg_{interface.new_key()}"))
    except (outbox.TryLater, outbox.GiveUp) as cause:
        raise Refused(str(cause)) from None
