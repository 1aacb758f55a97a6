"""Fetches 微信客服's messages. A callback only says that there are some."""

import datetime as dt
import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.background import leases
from conversations.channels import interface
from conversations.channels.connections import menus, reception
from conversations.channels.connections.incoming import Door, Incoming
from conversations.channels.wecom import api, customers, errors, messages, serving, text
from conversations.channels.wecom.errors import WeComError
from conversations.channels.wecom.models import Account, Customer
from conversations.models import Conversation, Delivery
from conversations.outgoing import outbox
from slots import catalog
from slots.catalog import LiveForm
from slots.platform.database import writing
from slots.spec import WeCom
from slots.vocabulary import State

logger = logging.getLogger(__name__)
PAGE = 100  # a page without files is one transaction
LEASE = 60
FIRST_MESSAGE = dt.timedelta(minutes=1)  # how long before an account's first callback its message may have been sent
TOKEN_LIFE = dt.timedelta(minutes=9)  # of WeCom's ten
FROM_CUSTOMER = 3  # a message's `origin`
SESSION_ENDED = 3  # an event's `change_type`


def note_callback(form: LiveForm, corp_id: str, open_kfid: str, token: str, sent_at: dt.datetime) -> Account:
    news = {"token": token, "called_at": timezone.now(), "due_at": timezone.now()}
    with writing():
        return Account.objects.update_or_create(
            form_id=form.id,
            corp_id=corp_id,
            open_kfid=open_kfid,
            defaults=news,
            create_defaults=news | {"since": sent_at - FIRST_MESSAGE},
        )[0]


def due() -> Q:
    """No pause is longer than a minute, so a pull that is due much later was planned before the clock was set back."""
    return Q(due_at__lte=timezone.now()) | Q(due_at__gt=timezone.now() + dt.timedelta(minutes=2))


def pull(account_id: int) -> None:
    """Reads on from the stored cursor until nothing is due. Safe to call any number of times at once."""
    name, accounts = f"wecom-pull:{account_id}", Account.objects.filter(pk=account_id)
    with leases.held(name, LEASE) as holder:
        while holder and (account := accounts.filter(due()).first()):
            try:
                _pull_page(account)
            except WeComError as error:
                logger.warning("Could not fetch the messages of WeCom account %s: error %s", account_id, error.code)
                pause = dt.timedelta(seconds=10 if error.code in errors.PASSING else 60)
                with writing():
                    accounts.update(trouble=error.code, due_at=timezone.now() + pause)
                return
            if not leases.take(name, holder, LEASE):
                return


def _pull_page(account: Account) -> None:
    form, row = catalog.required(account.form_id), Account.objects.filter(pk=account.pk)
    app = form.spec.wecom
    if app is None or app.corp_id != account.corp_id:
        with writing():
            row.delete()  # so that connecting again is a first connection
        return
    page = _fetch(app, account)
    items = [item for item in page.get("msg_list", ()) if item.get("send_time", 0) >= account.since.timestamp()]
    recalled = {item.get("event", {}).get("recall_msgid") for item in items}
    items = [item for item in items if item.get("msgid", "") not in recalled]  # recalled before it was read
    _check_sessions(app, account, items)
    door = serving.door(customers.Customers(), form, partial(_entered, account))
    *earlier, last = _runs(items)
    for run in earlier:
        planned = _planned(account, door, run)
        with nullcontext() if any(map(_has_file, run)) else writing():
            for item, plan in planned:
                _take(account, item, plan)
    planned = _planned(account, door, last)
    with writing():
        if not row.filter(cursor=account.cursor).update(cursor=page.get("next_cursor") or account.cursor, trouble=None):
            return  # our lease ran out, and another worker has taken this page
        for item, plan in planned:
            _take(account, item, plan)
        if not page.get("has_more"):
            row.filter(called_at=account.called_at).update(due_at=None)
    for item in items:
        if code := item.get("event", {}).get("welcome_code"):
            with suppress(WeComError):  # the code lasts 20 seconds, so there is no trying again
                api.call(app, "kf/send_msg_on_event", {"code": code, **api.text_message(menus.greeting(door.forms))})


def _has_file(item: api.Json) -> bool:
    return bool(messages.files_in(item.get("msgtype"), ""))


def _runs(items: list[api.Json]) -> list[list[api.Json]]:
    """A run is stored at once, so that the replies to a burst can be joined. A file is a run by itself."""
    runs: list[list[api.Json]] = [[]]
    for item in items:
        if _has_file(item):
            runs += [[item], []]
        else:
            runs[-1].append(item)
    return runs


def _fetch(app: WeCom, account: Account) -> api.Json:
    asked = {"open_kfid": account.open_kfid, "cursor": account.cursor, "limit": PAGE}
    if timezone.now() - account.called_at < TOKEN_LIFE:
        try:
            return api.call(app, "kf/sync_msg", asked | {"token": account.token})
        except WeComError as error:
            if error.code != errors.STALE_PULL_TOKEN:
                raise
    return api.call(app, "kf/sync_msg", asked)


def _customers(account: Account) -> QuerySet[Customer]:
    return customers.behind(account.form_id, serving.channel_name(messages.CUSTOMERS, account.corp_id))


def _check_sessions(app: WeCom, account: Account, items: list[api.Json]) -> None:
    """Finds the customers who write again after a session with WeCom's agents has run out."""
    writers = {item.get("external_userid") for item in items if item.get("origin") == FROM_CUSTOMER}
    events = [item["event"] for item in items if item.get("event", {}).get("change_type") == SESSION_ENDED]
    unsure = writers - {event.get("external_userid") for event in events}  # an event also says when it ended
    for customer in _customers(account).filter(with_agents=True, conversation__user__in=unsure):
        customer.open_kfid = account.open_kfid
        try:
            have = customers.agents_have(app, customer)
        except WeComError:  # it must hold up no other customer. If the agents have this one, the next reply finds out.
            have = False
        customers.note_agents(customer, have=have)


@contextmanager
def _passing_over(item: api.Json) -> Iterator[None]:
    """An item of a shape that we don't know is passed over, or it would hold up every customer behind it."""
    try:
        yield
    except (KeyError, TypeError, ValueError) as error:
        logger.warning("Passed over WeCom message %s: %s", item.get("msgid"), type(error).__name__)


def _incoming(item: api.Json) -> Incoming:
    kind = item["msgtype"]
    return Incoming(
        item["external_userid"],
        item["msgid"],
        text.unquoted(item["text"]["content"]) if kind == "text" else "",
        messages.files_in(kind, item[kind]["media_id"]) if _has_file(item) else [],
        sent_at=dt.datetime.fromtimestamp(item["send_time"], dt.UTC),
    )


def _planned(account: Account, door: Door, run: list[api.Json]) -> list[tuple[api.Json, reception.Plan | None]]:
    """Each item, with where it goes if it is a customer's message. That is found outside any transaction."""
    planned, places = [], dict[str, LiveForm]()
    for item in run:
        plan = None
        with _passing_over(item):
            if item.get("origin") == FROM_CUSTOMER:
                message = _incoming(item)
                if not (message.files and _with_agents(account, message.user)):
                    plan = reception.plan(door, message, places.get(message.user))
                if plan and not (plan.menu or plan.remark):
                    places[message.user] = plan.form
            planned.append((item, plan))
    return planned


def _with_agents(account: Account, user: str) -> bool:
    return _customers(account).filter(conversation__user=user, with_agents=True).exists()


def _window(account: Account, message: Incoming) -> api.Json:
    return {"open_kfid": account.open_kfid, "message_id": message.message_id, "wrote_at": message.sent_at, "replies": 0}


def _entered(account: Account, conversation: Conversation, message: Incoming) -> None:
    Customer.objects.update_or_create(conversation=conversation, defaults=_window(account, message))
    _customers(account).filter(conversation__user=message.user).update(**_window(account, message))


def _take(account: Account, item: api.Json, plan: reception.Plan | None) -> None:
    with _passing_over(item), nullcontext() if _has_file(item) else writing():
        if item.get("origin") == FROM_CUSTOMER:
            _take_message(account, _incoming(item), plan)
        elif "event" in item:
            _take_event(account, item)


def _take_message(account: Account, message: Incoming, plan: reception.Plan | None) -> None:
    rows = _customers(account).filter(conversation__user=message.user)
    if _with_agents(account, message.user):  # said to a person in WeCom, and no answer to a form
        with writing():
            rows.update(**_window(account, message))
    elif plan:
        reception.store(plan)
        for customer in rows.filter(conversation__form=plan.form.id):
            customers.transfer_if_due(customer.conversation)


def _take_event(account: Account, item: api.Json) -> None:
    event = item["event"]
    rows = _customers(account).filter(conversation__user=event.get("external_userid", ""))
    customer = rows.first()
    if customer is None:
        return
    if event["event_type"] == "session_status_change":
        customers.note_agents(customer, have=event["change_type"] != SESSION_ENDED)
    elif event["event_type"] == "user_recall_msg":
        for each in rows.filter(conversation__turns__message_id=event["recall_msgid"]):
            _note_recall(each.conversation, item)
    elif event["event_type"] == "msg_send_fail":
        with outbox.in_language_of(catalog.required(account.form_id).spec):
            cause = errors.late_cause(event["fail_type"])
        # Under its old id, WeCom would ignore another try.
        lost = Delivery.objects.filter(conversation__in=rows.values("pk"), key=event["fail_msgid"])
        lost.update(status=Delivery.Status.FAILED, cause=cause, key=interface.new_key())


def _note_recall(conversation: Conversation, item: api.Json) -> None:
    """The message has been read. Nothing is undone on a guess: staff see the recall, and the bot says what to do."""
    form = catalog.required(conversation.form_id)
    with_staff = conversation.ticket is not None and conversation.ticket.state == State.HANDOFF
    sent_at = dt.datetime.fromtimestamp(item["send_time"], dt.UTC)
    with outbox.in_language_of(form.spec):
        reply = _("I had already read the message that you recalled. If it was wrong, just tell me what is right.")
        stand_in, reply = _("[recalled a message]"), "" if with_staff else reply
    interface.answer_directly(form, conversation.channel, conversation.user, item["msgid"], sent_at, stand_in, reply)
