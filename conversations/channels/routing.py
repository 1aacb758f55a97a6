"""Which form a message is for, where one address serves them all: `/chat/`, `POST /api/v1/messages` and chat apps."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Max, OuterRef, QuerySet, Subquery
from django.utils import timezone

from conversations.engine.reply import opening_words
from conversations.engine.ticket import OPEN, Ticket, context_of
from conversations.engine.wording import phrase
from conversations.models import Conversation, TicketRecord, Turn
from conversations.turns.assist.turn import likely_forms
from slots.catalog import LiveForm
from slots.examples import untouched_examples
from slots.spec import FieldType
from slots.text import MAX_MESSAGE, clean
from slots.vocabulary import State
from understanding import changes as said
from understanding import offline, switching, ticket_talk

RECENT = dt.timedelta(minutes=30)  # for this long, somebody whose ticket is finished is still in its form
_VALUES = (said.Set, said.Add, said.Remove, said.Suggest, said.Undecided)


@dataclass(frozen=True)
class Route:
    forms: Sequence[LiveForm]  # one if sure; else those that it may be for, or none if there is no sign
    text: str  # what to give that form: words that only go back to it become its "continue"
    tickets_in: Sequence[LiveForm] = ()  # of a question such as 我有哪些申请, all the forms that it is about

    @property
    def form(self) -> LiveForm | None:
        return self.forms[0] if len(self.forms) == 1 else None


def route(
    forms: Sequence[LiveForm],
    channel: str,
    user: str,
    text: str,
    *,
    current: LiveForm | None,
    message_id: str | None = None,
    now: dt.datetime | None = None,
    has_menu: bool = False,
) -> Route:
    """Picks among `forms` and stores nothing. `current` is the form that the user is in, if any.

    With `has_menu`, that form does not keep a message that it makes nothing of, unless it awaits an answer.
    """
    if len(text) > MAX_MESSAGE:  # the form that it is given to refuses it
        return Route([current] if current else [], text)
    words, now = clean(text), timezone.localtime(now)
    mine = Conversation.objects.filter(channel=channel, user=user)
    if message_id and (
        first := _among(forms, mine.filter(turns__message_id=message_id).values_list("form", flat=True))
    ):
        return Route(first[:1], text)

    def ticket_in(form: LiveForm) -> Ticket | None:
        data = mine.filter(form_id=form.id).values_list("ticket__data", flat=True).first()
        return Ticket.from_json(data) if data else None

    back = [(form, rest) for form in forms if (rest := switching.goes_back_to(form.spec, words)) is not None]
    begun = [(form, rest) for form, rest in back if ticket_in(form)]
    if len(begun) == 1:
        form, rest = begun[0]
        return Route([form], rest or phrase(form.spec.language, "button_resume"))
    ticket = ticket_in(current) if current else None
    if len(back) == 1 and not _takes_any_words(current, ticket):
        form, rest = back[0]
        return Route([form], rest or opening_words(form.spec))
    if owners := _owners(forms, mine, words, current, ticket):
        return Route(owners[:1], text, owners)
    forms = _without_rival_examples(forms, words)
    if current is None:
        return Route(likely_forms(forms, words, now), text)
    likely = _next(forms, current, ticket, words, now)
    if len(likely) == 1 or (has_menu and _is_idle(mine.filter(form_id=current.id))):
        return Route(likely, text)
    return Route([current], text)


def _without_rival_examples(forms: Sequence[LiveForm], words: str) -> list[LiveForm]:
    """Where the message asks for one of the office's own forms, an example of much the same name gives way."""
    asked_for = {form.id for form in forms if offline.asks_for(form.spec, words)}
    examples = set(untouched_examples().values_list("pk", flat=True)) if len(asked_for) > 1 else set()
    rivals = asked_for & examples if asked_for - examples else set()
    return [form for form in forms if form.id not in rivals]


def _is_idle(talk: QuerySet[Conversation]) -> bool:
    """Whether it has answered all its messages, and has asked nothing."""
    answered = talk.filter(pending__isnull=True).exclude(turns__status=Turn.Status.PENDING)
    return answered.filter(turns__isnull=False).exists()


def last_form(forms: Sequence[LiveForm], channel: str, user: str) -> LiveForm | None:
    """The form of the user's latest message or reply, for a channel that has no page to say where they are."""
    return next((form for form, _turn in latest_turns(forms, channel, user)), None)


def latest_turns(forms: Sequence[LiveForm], channel: str, user: str) -> list[tuple[LiveForm, Turn]]:
    """The user's last turn in each form that has one, the latest first."""
    last = Turn.objects.filter(conversation=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    ids = Conversation.objects.filter(channel=channel, user=user).annotate(last=Subquery(last)).values("last")
    turns = Turn.objects.filter(pk__in=ids).select_related("conversation__ticket").order_by("-pk")
    return [(form, turn) for turn in turns for form in _among(forms, [turn.conversation.form_id])]


def current_form(
    forms: Sequence[LiveForm], channel: str, user: str, since: dt.datetime | None = None
) -> LiveForm | None:
    """Where the user is in a chat that also brings news of their other tickets. Only turns after `since` count.

    Such news does not take them away from a question. With nothing unfinished, they are soon nowhere.
    """
    latest = [each for each in latest_turns(forms, channel, user) if since is None or each[1].received_at > since]
    for form, turn in latest:
        talk = turn.conversation
        state = talk.ticket.state if talk.ticket else None
        if turn.status == Turn.Status.PENDING or talk.pending or state in OPEN or state == State.HANDOFF:
            return form
        if turn.speaker == Turn.Speaker.USER:
            break
    return latest[0][0] if latest and timezone.now() - latest[0][1].received_at < RECENT else None


def _owners(
    forms: Sequence[LiveForm], mine: QuerySet[Conversation], words: str, current: LiveForm | None, ticket: Ticket | None
) -> list[LiveForm]:
    """The forms of the earlier tickets that the message is about: 取消 T-7K2M9Q, 我的报修怎么样了, or just 批了吗."""
    records, plainly = TicketRecord.objects.filter(conversation__in=mine), _takes_any_words(current, ticket)
    requests = {
        form: request
        for form in _among(forms, mine.exclude(ticket=None).values_list("form", flat=True))
        if (request := ticket_talk.request_in(form.spec, words))
        and request.kind in ("progress", "cancel", "change")
        and (not plainly or (request.sure and request.alone))
    }
    if numbers := {request.which.number for request in requests.values()} - {""}:
        return _among(forms, records.filter(number__in=numbers).values_list("form", flat=True))[:1]
    named = [form for form in requests if switching.names(form.spec, words)]
    if len(named) == 1:
        return named
    asked = {form.id: form for form, request in requests.items() if request.kind == "progress" and request.alone}
    handed_over = ticket is not None and ticket.state is State.HANDOFF
    if not asked or handed_over or any(switching.names(form.spec, words) for form in forms):
        return []
    submitted = records.filter(form__in=asked).exclude(submitted_at=None).values_list("form").annotate(last=Max("pk"))
    latest_first = [asked[pk] for pk, _last in submitted.order_by("-last")]
    if hinted := switching.hints_at([form.spec for form in forms], words):
        return [form for form in latest_first if form.spec in hinted]
    if ticket is not None and ticket.state in OPEN and not ticket.paused_at:
        # 记下了吗 and 进度呢 are about the ticket in hand, and 我有哪些申请 is not.
        latest_first = [form for form in latest_first if requests[form].sure and requests[form].which.named]
    return sorted(latest_first, key=lambda form: form != current)


def _among(forms: Sequence[LiveForm], ids: Iterable[int]) -> list[LiveForm]:
    wanted = set(ids)
    return [form for form in forms if form.id in wanted]


def _takes_any_words(form: LiveForm | None, ticket: Ticket | None) -> bool:
    """Whether any words could be the awaited answer: to a text field's question, or to staff."""
    if form is None or ticket is None:
        return False
    asked = form.spec.by_key.get(ticket.asking or "") if ticket.state in OPEN and not ticket.paused_at else None
    return ticket.state is State.HANDOFF or (asked is not None and asked.type is FieldType.TEXT)


def _next(
    forms: Sequence[LiveForm], current: LiveForm, ticket: Ticket | None, words: str, now: dt.datetime
) -> list[LiveForm]:
    """The user stays where they are, unless the message is plainly for one other form or means nothing there."""
    if offline.asks_for(current.spec, words):
        return [current]
    asked_for = [form for form in forms if offline.asks_for(form.spec, words)]
    announced = [form for form in asked_for if switching.announces(form.spec, words)]
    if len(announced) == 1:
        return announced
    if _takes_any_words(current, ticket):
        return [current]
    changes = offline.read(current.spec, words, context_of(current.spec, ticket, now)).changes
    leading = ticket is not None and ticket.state in OPEN and not ticket.paused_at
    corrects = any(isinstance(change, said.Correcting) for change in changes)
    if (leading or corrects) and any(isinstance(change, _VALUES) for change in changes):
        return [current]
    if len(asked_for) == 1:
        return asked_for
    understood = any(not isinstance(change, said.Unclear) and change != said.Question() for change in changes)
    return [current] if leading or understood else likely_forms(forms, words, now)
