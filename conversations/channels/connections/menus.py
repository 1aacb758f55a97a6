"""The menu for a message that could be for several forms. The message waits, redacted, and goes to the chosen one."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.channels import interface
from conversations.channels.connections.incoming import Door, Incoming, Json
from conversations.channels.connections.models import Menu
from conversations.channels.interface import Button
from conversations.engine.reply import opening_words, standing, welcome
from conversations.engine.wording import listing
from conversations.models import Conversation, TicketRecord
from conversations.outgoing import outbox
from conversations.turns import assist, screening
from slots.catalog import LiveForm
from slots.platform import vault
from slots.privacy import store
from slots.spec import FormSpec
from slots.text import MAX_MESSAGE, clean, fold
from understanding import changes as said
from understanding import meaning, offline, switching, ticket_talk

LIFE = dt.timedelta(days=1)
MOST_LISTED = 20
MOST_TICKETS = 8
MOST_HELD = 10  # the latest messages
CLICK = "menu"
_WORDS = ("菜单", "menu")
_NUMBER = re.compile(r"(?:选|第|no\.? ?)?(\d{1,2}|[一二三四五六七八九十])[个项号]?[.。、!]?")
_HAN = re.compile(r"[\u4e00-\u9fff]")


@dataclass(frozen=True)
class Held:
    """A message on its way to a form."""

    message_id: str
    sent_at: dt.datetime
    text: str = ""
    files: Sequence[Json] = ()
    # By form id, `Turn.withheld` of the text as it came, where it has been redacted since.
    withheld: dict[str, list[str]] = field(default_factory=dict)


def open_for(door: Door, user: str) -> Menu | None:
    return Menu.objects.filter(channel=door.name, user=user, at__gt=timezone.now() - LIFE).first()


def is_asked_for(forms: Sequence[LiveForm], text: str) -> bool:
    return fold(text).strip(" .。!?") in _WORDS and not any(offline.asks_for(form.spec, text) for form in forms)


def picked(menu: Menu, forms: Sequence[LiveForm], text: str) -> LiveForm | None:
    """The form whose number, title or whole line in the menu the message is."""
    words, numbers = fold(text), {form_id: number for number, form_id in enumerate(menu.offered, 1)}
    if found := _NUMBER.fullmatch(words):
        number = int(found[1]) if found[1].isdecimal() else "一二三四五六七八九十".index(found[1]) + 1
        return next((form for form in forms if numbers.get(form.id) == number), None)
    lines = {form.id: rf"(?:{numbers.get(form.id, '')}[.、, ]*)?{re.escape(fold(form.spec.title))}" for form in forms}
    named = [form for form in forms if re.fullmatch(lines[form.id], words)]
    return named[0] if len(named) == 1 else None


def _read(form: FormSpec, text: str, at: dt.datetime) -> Sequence[said.Change]:
    return offline.read(form, text, said.Context(timezone.localtime(at))).changes


def only_names(form: FormSpec, text: str, at: dt.datetime) -> bool:
    """Whether the message asks for the form and says nothing more."""
    return offline.asks_for(form, text) and all(isinstance(each, said.Start) for each in _read(form, text, at))


def redacted(forms: Sequence[LiveForm], message: Held) -> Held:
    """Every denied detail goes, since no form that may ask for one has been chosen yet."""
    denylist = store.current()
    cut = meaning.widened(denylist).redact(clean(message.text))
    concerned = forms if cut.kinds else ()
    withheld = {
        str(form.id): screening.screen(form.spec, denylist, message.text, message.sent_at).withheld
        for form in concerned
    }
    return replace(message, text=cut.text, withheld=withheld)


def held_by(menu: Menu) -> list[Held]:
    return [
        Held(
            **each | {"sent_at": dt.datetime.fromisoformat(each["sent_at"]), "files": vault.unseal(each["files"]) or ()}
        )
        for each in menu.held
    ]


def released(form: FormSpec, menu: Menu, choice: Held) -> list[Held]:
    """What the chosen form gets: the words that waited, as one message that asks for it, and then any files."""
    held = held_by(menu)
    worded = [each for each in held if each.text and not _says_nothing(form, each)]
    text = "\n".join(each.text for each in worded)[-MAX_MESSAGE // 2 :]
    sent_at = worded[0].sent_at if worded else choice.sent_at  # 明天 counts from the day on which it was written
    withheld: dict[str, list[str]] = {}
    for each in worded:
        for form_id, kinds in each.withheld.items():
            withheld[form_id] = list(dict.fromkeys([*withheld.get(form_id, ()), *kinds]))
    if not _stands_alone(form, text, sent_at):
        text = f"{opening_words(form)}\n{text}".strip()
    return [Held(choice.message_id, sent_at, text, withheld=withheld), *files_of(menu)]


def files_of(menu: Menu) -> list[Held]:
    return [
        Held(f"{each.message_id[:190]} files", each.sent_at, files=each.files) for each in held_by(menu) if each.files
    ]


def _says_nothing(form: FormSpec, message: Held) -> bool:
    """A greeting, or a question without a subject: 请问怎么弄."""
    changes = _read(form, message.text, message.sent_at)
    idle = [said.Question(None)] if switching.only_asks_for_help(message.text) else []
    return bool(changes) and all(isinstance(each, said.SmallTalk | said.Resume) or each in idle for each in changes)


def _stands_alone(form: FormSpec, text: str, at: dt.datetime) -> bool:
    """Whether the words already ask for the form, or want something of it other than a new ticket."""
    other = (said.Correcting, said.Cancel, said.Human, said.AskProgress)
    return bool(text) and (
        offline.asks_for(form, text)
        or ticket_talk.request_in(form, text) is not None
        or any(
            isinstance(each, other) or (isinstance(each, said.Question) and each.faq is not None)
            for each in _read(form, text, at)
        )
    )


def means_nothing(form: FormSpec, text: str, at: dt.datetime) -> bool:
    """Whether the form could only answer that it does not understand, were this its first message."""
    lost = all(isinstance(each, said.Unclear) for each in _read(form, text, at))
    return lost and assist.current_settings() is None and not _stands_alone(form, text, at)


def ordered(forms: Sequence[LiveForm], likely: Sequence[LiveForm], text: str) -> list[LiveForm]:
    """The likely forms, then those in the message's language. The first one's language is the menu's."""
    language = "zh" if _HAN.search(text) else "en" if re.search("[A-Za-z]", text) else forms[0].spec.language
    others = sorted((form for form in forms if form not in likely), key=lambda form: form.spec.language != language)
    return [*likely, *others]


def show(
    door: Door,
    conversation: Conversation,
    message: Incoming,
    forms: Sequence[LiveForm],
    likely: Sequence[LiveForm],
    held: Sequence[Held],
) -> None:
    """Stores the menu and puts it in the outbox, inside the caller's transaction. `held` is redacted."""
    earlier, listed = open_for(door, message.user), forms[:MOST_LISTED]
    waiting = [asdict(each) | {"sent_at": each.sent_at.isoformat(), "files": vault.seal(each.files)} for each in held]
    columns = {
        "token": earlier.token if earlier else interface.new_key(),
        "offered": [form.id for form in listed],
        "likely": [*(earlier.likely if earlier else ()), *(form.id for form in likely)][-MOST_LISTED:],
        "held": [*(earlier.held if earlier else ()), *waiting][-MOST_HELD:],
        "at": timezone.now(),
    }
    menu = Menu.objects.update_or_create(channel=door.name, user=message.user, defaults=columns)[0]
    with outbox.in_language_of(forms[0].spec):
        lines = [
            _("Which of these do you need? Reply with its number or its name."),
            *(f"{number}. {form.spec.title}" for number, form in enumerate(listed, 1)),
            *([_("There are more. If yours is not here, send its name.")] if forms[MOST_LISTED:] else []),
        ]
    buttons = [Button(form.spec.title, f"{CLICK}:{menu.token}:{form.id}") for form in listed]
    door.channel.say(conversation, "\n".join(lines), buttons[: door.channel.most_buttons], answers=message.message_id)


def greeting(forms: Sequence[LiveForm]) -> str:
    """For somebody who opens the chat and has not written yet."""
    first = forms[0].spec
    if len(forms) == 1:
        return welcome(first)
    titles = listing(first.language, [form.spec.title for form in forms[:MOST_LISTED]])
    with outbox.in_language_of(first):
        return _("Hello! I can help with: %s. Just tell me what you need.") % titles


def overview(door: Door, user: str, forms: Sequence[LiveForm]) -> str:
    """How the user's latest tickets stand. It has no values, since forgetting one form's ticket would not find it."""
    specs = {form.id: form.spec for form in forms}
    theirs = TicketRecord.objects.filter(conversation__channel=door.name, conversation__user=user, form__in=specs)
    latest = list(theirs.exclude(submitted_at=None).order_by("-pk")[: MOST_TICKETS + 1])
    lines = [
        f"{specs[each.form_id].title} {each.number} · {standing(specs[each.form_id], each.ticket)}"
        for each in latest[:MOST_TICKETS]
    ]
    with outbox.in_language_of(forms[0].spec):
        more = [_("There are older ones too.")] if latest[MOST_TICKETS:] else []
        return "\n".join([*lines, *more, _("For the details, send a ticket's number.")])


def erase(conversations: QuerySet[Conversation], before: dt.datetime, **kwargs: Any) -> None:
    """A receiver of `words_erased`."""
    theirs = conversations.filter(channel=OuterRef("channel"), user=OuterRef("user"))
    Menu.objects.filter(Exists(theirs), at__lt=before).delete()
