"""Takes a message from a chat app: finds its form, and stores it once.

`plan` may call outside, for a file or to ask a model. `store` is one transaction, unless there are files.
"""

import datetime as dt
import hashlib
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.channels import interface, routing
from conversations.channels.connections import menus, typed_clicks
from conversations.channels.connections.incoming import Door, Incoming, Json, NotFetched, TooLarge
from conversations.channels.connections.menus import Held
from conversations.channels.connections.models import Menu, Receipt
from conversations.files import chats, judging
from conversations.models import Conversation, Turn
from conversations.outgoing import outbox
from conversations.turns import attaching, inbox
from slots.catalog import LiveForm
from slots.platform import vault
from slots.platform.database import writing
from slots.text import MAX_MESSAGE, clean

MOST_FILES = 10  # fetched for one message
TOGETHER = dt.timedelta(seconds=10)  # messages sent within this time count in whatever order they come


@dataclass(frozen=True)
class Plan:
    door: Door
    message: Incoming
    form: LiveForm  # that gets the messages. A menu or a remark goes out through it, since the outbox needs a form.
    messages: Sequence[Held] = ()
    menu: Sequence[LiveForm] = ()  # if it is shown, the messages wait for the choice
    likely: Sequence[LiveForm] = ()
    remark: str = ""  # said to the user, and no part of any conversation
    fetched: dict[str, list[bytes | NotFetched]] = field(default_factory=dict)  # by message id


def take(door: Door, message: Incoming) -> None:
    """Once it returns, the message may be acknowledged. Raises `inbox.BadMessage` for an id that cannot be stored."""
    if planned := plan(door, message):
        store(planned)


def plan(door: Door, message: Incoming, current: LiveForm | None = None) -> Plan | None:
    """None if there is nothing to do. `current` is the form of the user's last message, if that is not stored yet."""
    if message.click:  # so a double click is a repeat
        message = _as_click(message)
    inbox.check_id("user", message.user)
    inbox.check_id("message_id", message.message_id)
    if not door.forms or Receipt.objects.filter(pk=_receipt(door, message)).exists():
        return None
    if door.types_clicks:  # it keeps its own id, since each press shows in the chat and so gets an answer
        message = replace(message, click=typed_clicks.key_of(door, message))
    if door.comes_late and not message.click and (overtaken := _overtaken(door, message)):
        return overtaken
    menu = menus.open_for(door, message.user)
    planned = _clicked(door, message, menu) if message.click else _written(door, message, menu, current)
    if planned.menu:  # files stay with the service until a form is chosen
        return planned
    files = {each.message_id: each.files[:MOST_FILES] for each in planned.messages if each.files}
    return replace(planned, fetched={key: [_fetch(door, file) for file in each] for key, each in files.items()})


def _fetch(door: Door, file: Json) -> bytes | NotFetched:
    try:
        return door.fetch(file)
    except NotFetched as failure:
        return failure


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _receipt(door: Door, message: Incoming) -> str:
    return _digest(f"{door.name}\n{message.user}\n{message.message_id}")


def _as_click(message: Incoming) -> Incoming:
    """With an id that is the same for every press of its button."""
    return replace(message, message_id=f"click {_digest(message.click)}")


def _by_id(door: Door, form_id: object) -> LiveForm | None:
    return next((form for form in door.forms if str(form.id) == str(form_id)), None)


def _overtaken(door: Door, message: Incoming) -> Plan | None:
    """An old 确认 or 取消 was not said of the ticket as it is now, and an old answer would overwrite a newer one."""
    theirs = Turn.objects.filter(conversation__channel=door.name, conversation__user=message.user)
    newer = theirs.filter(speaker=Turn.Speaker.USER, sent_at__gt=message.sent_at + TOGETHER)
    if not newer.exists():
        return None
    form = routing.last_form(door.forms, door.name, message.user) or door.forms[0]
    with outbox.in_language_of(form.spec):
        remark = _(
            "Your message of %s reached me only now, after newer ones, so I have not acted on it. "
            "If it still holds, please send it again."
        )
    return Plan(door, message, form, remark=remark % f"{timezone.localtime(message.sent_at):%m-%d %H:%M}")


def _clicked(door: Door, message: Incoming, menu: Menu | None) -> Plan:
    """A button counts only for the person who was asked, and only while its question is the latest."""
    kind, token, value = [*message.click.split(":", 2), "", ""][:3]
    own = Held(message.message_id, message.sent_at, value)
    if kind == menus.CLICK and menu and menu.token == token and (form := _by_id(door, value)):
        return Plan(door, message, form, menus.released(form.spec, menu, own))
    latest = routing.latest_turns(door.forms, door.name, message.user)
    for form, turn in latest:
        if kind == interface.CLICK and token == str(turn.pk):
            return Plan(door, message, form, [own])
    form = latest[0][0] if latest else door.forms[0]
    with outbox.in_language_of(form.spec):
        if Receipt.objects.filter(pk=_receipt(door, _as_click(message))).exists():
            remark = _("You had already pressed that button, so it counts only once.")
        else:
            remark = _("That button belongs to an earlier question, so nothing was changed. Please type what you need.")
    return Plan(door, message, form, remark=remark)


def _written(door: Door, message: Incoming, menu: Menu | None, current: LiveForm | None) -> Plan:
    forms, user, at = door.forms, message.user, message.sent_at
    own = Held(message.message_id, at, message.text, message.files)
    if message.group and not (clean(message.text) or message.files):
        return Plan(door, message, forms[0], remark=menus.greeting(forms))
    if len(forms) == 1:
        return Plan(door, message, forms[0], [own])
    current = current or routing.current_form(forms, door.name, user, since=menu.at if menu else None)
    words = clean(message.text) if len(message.text) <= MAX_MESSAGE else ""
    if not (words or message.files):
        form = current or forms[0]
        with outbox.in_language_of(form.spec):
            cause = _("The message is too long.") if clean(message.text) else interface.only_text()
        return Plan(door, message, form, [own]) if current else Plan(door, message, form, remark=cause)
    if menus.is_asked_for(forms, words) and not message.files:
        return _asking(door, message, [], [])
    if menu and not (current or message.files) and (chosen := menus.picked(menu, forms, words)):
        return Plan(door, message, chosen, menus.released(chosen.spec, menu, own))
    if not words:
        takers = [form for form in forms if attaching.file_fields(form.spec)]
        return Plan(door, message, current, [own]) if current else _asking(door, message, takers, [own])
    meant = routing.route(
        forms, door.name, user, message.text, current=current, message_id=own.message_id, now=at, has_menu=True
    )
    if len(meant.tickets_in) > 1 and not message.files:
        return Plan(door, message, meant.tickets_in[0], remark=menus.overview(door, user, meant.tickets_in))
    if meant.form is None or (meant.form != current and menus.means_nothing(meant.form.spec, clean(meant.text), at)):
        return _asking(door, message, meant.forms, [own])
    form, own = meant.form, replace(own, text=meant.text)
    if menu is None or current:
        return Plan(door, message, form, [own])
    if not message.files and menus.only_names(form.spec, words, at):
        return Plan(door, message, form, menus.released(form.spec, menu, own))
    # A request of its own. Earlier words go with it only if they pointed to the same form.
    earlier = menus.held_by(menu) if form.id in menu.likely else []
    return Plan(
        door, message, form, [*(replace(each, files=()) for each in earlier if each.text), own, *menus.files_of(menu)]
    )


def _asking(door: Door, message: Incoming, likely: Sequence[LiveForm], waiting: Sequence[Held]) -> Plan:
    forms = menus.ordered(door.forms, likely, message.text)
    return Plan(door, message, forms[0], [menus.redacted(forms, each) for each in waiting], forms, likely)


def store(planned: Plan) -> None:
    """Without files it joins the caller's transaction. With them there must be none, and each step can be repeated."""
    door, message, form = planned.door, planned.message, planned.form
    receipt = _receipt(door, message)
    with nullcontext() if planned.fetched else writing(), outbox.in_language_of(form.spec):
        if Receipt.objects.filter(pk=receipt).exists():
            return
        with writing():
            conversation = Conversation.objects.get_or_create(form_id=form.id, channel=door.name, user=message.user)[0]
            door.entered(conversation, message)
        for each in () if planned.menu else planned.messages:
            _hand_in(planned, each)
        with writing():
            if Receipt.objects.get_or_create(pk=receipt)[1]:
                _say_the_rest(planned, conversation)
            if door.types_clicks and message.click and not planned.remark:
                Receipt.objects.get_or_create(pk=_receipt(door, _as_click(message)))


def _say_the_rest(planned: Plan, conversation: Conversation) -> None:
    door, message = planned.door, planned.message
    if message.group:  # everything else goes to the person's own chat
        words = _(
            "I answer in our private chat, so that your details stay out of the group. "
            "If nothing arrives, open a chat with me and send “continue”."
        )
        door.channel.say(conversation, words, group=message.group, reply_to=vault.seal(message.reply_to))
    if planned.remark:
        door.channel.say(conversation, planned.remark, answers=message.message_id)
    elif planned.menu:
        menus.show(door, conversation, message, planned.menu, planned.likely, planned.messages)
    else:
        Menu.objects.filter(channel=door.name, user=message.user).delete()


def _hand_in(planned: Plan, each: Held) -> None:
    whose = planned.form, planned.door.name, planned.message.user
    fetched = planned.fetched.get(each.message_id, [])
    files = [content for content in fetched if isinstance(content, bytes)]
    if len(files) < len(each.files):
        large = any(isinstance(failure, TooLarge) for failure in fetched)
        cause = judging.too_large() if large else _("A picture or file did not reach me. Please send it again.")
        interface.answer_directly(*whose, f"lost {_digest(each.message_id)}", each.sent_at, _("[not read]"), cause)
    try:
        if files:
            chats.hand_in(*whose, each.text, files, each.message_id, each.sent_at)
        elif clean(each.text):
            turn = inbox.accept(*whose, each.text, each.message_id, each.sent_at)
            if withheld := each.withheld.get(str(planned.form.id)):
                Turn.objects.filter(pk=turn.pk).update(withheld=withheld)
        elif not each.files:
            interface.ask_for_text(*whose, each.message_id, each.sent_at)
    except inbox.BadMessage as error:
        interface.answer_directly(*whose, each.message_id, each.sent_at, _("[not read]"), str(error))
