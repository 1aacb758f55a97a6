"""What a notice says, as plain text and as data. Call these in the form's language."""

from dataclasses import dataclass, field
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from conversations.engine import Ticket
from conversations.engine.wording import listing, phrase, shown
from conversations.outgoing.models import site_url
from conversations.outgoing.notices.readers import Reader
from slots.spec import FormSpec, Occasion, Via


@dataclass(frozen=True)
class Message:
    subject: str = ""
    lines: list[str] = field(default_factory=list)
    link: str = ""  # with the words that lead to it
    data: dict[str, Any] = field(default_factory=dict)  # what a webhook gets instead


def compose(form: FormSpec, ticket: Ticket, user: str, occasion: str, reader: Reader) -> Message:
    desk = site_url() + reverse("desk:ticket", args=[ticket.number])
    if reader.notice.via is Via.WEBHOOK:
        return Message(data=_data(form, ticket, user, occasion) | {"link": desk})
    pairs = [(_("Stage"), ticket.stage), *_labelled(form, ticket, for_user=reader.typed)]
    if not reader.typed:
        if occasion == Occasion.HANDOFF:
            lacking = listing(form.language, [each.label for each in ticket.missing(form)])
            pairs = [(_("Handoff reason"), ticket.reason), (_("Missing"), lacking), *pairs]
        pairs.append((_("User"), user))
    lines = [_one_line(phrase(form.language, "pair", label=label, value=value)) for label, value in pairs if value]
    link = "" if reader.typed else _("Open it at the desk: %s") % desk
    return Message(_one_line(_subject(form, ticket.number, occasion)), lines, link)


def trial(form: FormSpec) -> Message:
    """A test, which is about nobody."""
    data = _data(form, Ticket("T-TEST"), "", "test") | {"type": "test", "link": f"{site_url()}/desk/"}
    lines = [_("Notices of this form will arrive here.")]
    link = _("Check that this link opens for you, since each notice has one like it: %s") % f"{site_url()}/"
    return Message(_one_line(_("%s: a test notice") % form.title), lines, link, data)


def _labelled(form: FormSpec, ticket: Ticket, *, for_user: bool) -> list[tuple[str, str]]:
    values = ticket.values(form)
    return [
        (each.label, shown(form.language, each, values[each.key]))
        for each in form.fields
        if each.key in values and not (for_user and each.staff and not each.shown)
    ]


def _one_line(text: str) -> str:
    """A user's line break could otherwise forge a line of ours, or a mail's header."""
    return " ".join(text.split())


def _subject(form: FormSpec, number: str, occasion: str) -> str:
    sentences: dict[str, str] = {
        Occasion.SUBMITTED: _("%(form)s: ticket %(number)s was submitted"),
        Occasion.CHANGED: _("%(form)s: ticket %(number)s was changed"),
        Occasion.CANCELLED: _("%(form)s: ticket %(number)s was cancelled"),
        Occasion.HANDOFF: _("%(form)s: ticket %(number)s needs a person"),
    }
    sentence = sentences.get(occasion) or _("%(form)s: ticket %(number)s is now “%(stage)s”")
    return sentence % {"form": form.title, "number": number, "stage": occasion}


def _data(form: FormSpec, ticket: Ticket, user: str, occasion: str) -> dict[str, Any]:
    described = {"id": ticket.number, "values": ticket.values(form), "handoff_reason": ticket.reason}
    return {
        "type": occasion if occasion in list(Occasion) else "stage",
        "form": form.slug,
        "user": user,
        "ticket": described | ({"stage": ticket.stage} if ticket.stage else {}),
    }
