"""The page on which a visitor sees, corrects, switches off, downloads and deletes what is held about them."""

import logging
from typing import Any

from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from conversations.channels.web.page import Visit, within_rate
from conversations.channels.web.visitors import CHANNEL, with_visitor
from conversations.engine.wording import complaint, shown
from conversations.forgetting import erasing
from conversations.forgetting.export import as_download, held_about
from conversations.forgetting.models import Forgetting
from conversations.models import Conversation
from conversations.turns.remembering import learning, telling
from memory import preferences
from memory.models import Profile
from slots import catalog
from slots.bounds import Fault, fault_of
from slots.catalog import LiveForm
from slots.platform.database import writing
from slots.privacy import store
from slots.spec import FieldSpec, FieldType
from slots.text import MAX_MESSAGE, clean
from slots.values import parse_value
from slots.vocabulary import BOOLEAN_NAMES, LOCALES

logger = logging.getLogger(__name__)
_VISITOR = erasing.Asker(Forgetting.By.USER)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@with_visitor
def page(request: HttpRequest, user: str, slug: str) -> HttpResponseBase:
    form = catalog.by_slug(clean(slug))
    if form is None:
        raise Http404
    return serve(request, Visit(form, CHANNEL, user, request.path))


def serve(request: HttpRequest, visit: Visit) -> HttpResponseBase:
    """The whole page or, for the chat box, its content alone. The box has no cookie to carry a notice in."""
    if "download" in request.GET:
        return as_download(held_about(visit.channel, visit.user, for_user=True), "my-data")
    with translation.override(LOCALES[visit.form.spec.language]):
        try:
            notice = _change(request, visit) if request.method == "POST" else None
        except OperationalError:  # such as a full disk
            logger.exception("A change on the page My data could not be stored")
            notice = Message(
                messages.ERROR, _("Nothing was changed: the server cannot save just now. Try again later.")
            )
        if getattr(request, "htmx", False):
            return render(request, "memory/_held.html", _context(visit) | {"notice": notice})
        if request.method != "POST":
            return render(request, "memory/page.html", _context(visit))
        if notice:
            messages.add_message(request, notice.level, notice.message)
        return redirect(visit.url)


def _context(visit: Visit) -> dict[str, Any]:
    form, spec = visit.form, visit.form.spec
    conversation = Conversation.objects.filter(form_id=form.id, channel=visit.channel, user=visit.user).first()
    profile = preferences.profile_of(conversation.pk) if conversation else Profile()
    habits = learning.in_force(form, profile, timezone.localtime())
    records = list(conversation.tickets.all()) if conversation else []
    given = {key for record in records for key in record.ticket.stored}
    if conversation:  # a photo that was taken out of its ticket is still in the chat
        given |= set(conversation.files.values_list("field", flat=True))
    lines = [
        {
            "field": spec.by_key[key],
            "habit": habits.get(key),
            "value": shown(spec.language, spec.by_key[key], habits[key].value) if key in habits else "",
            "evidence": telling.evidence(spec.language, habits[key]) if key in habits else "",
            "muted": key in profile.muted,
            "choices": _choices(form, spec.by_key[key]),
        }
        for key in preferences.remembered_keys(spec)
    ]
    return {
        "form": spec,
        "visit": visit,
        "on": profile.on,
        "lines": lines,
        "opened": len(records),
        "done": learning.done_tickets(conversation.pk) if conversation else 0,
        "given": [field for field in spec.fields if field.key in given and field.asked],
        **visit.extra,
    }


def _choices(form: LiveForm, field: FieldSpec) -> list[tuple[str, str]]:
    if field.type is FieldType.BOOLEAN:
        return list(BOOLEAN_NAMES[form.spec.language].items())
    return [(option.value, option.value) for option in field.options if field.type is FieldType.CHOICE]


def _change(request: HttpRequest, visit: Visit) -> Message | None:
    """Does what the pressed button asks, and returns what to say about it."""
    form, action = visit.form, request.POST.get("do")
    field = form.spec.by_key.get(request.POST.get("field", ""))
    if not within_rate(request, visit.user):
        return Message(messages.ERROR, _("That is too many messages at once. Wait a minute and send it again."))
    if action in ("forget", "forget_field") and not request.POST.get("sure"):
        return Message(messages.ERROR, _("Nothing was deleted. Tick the box first."))
    if action == "forget":
        erasing.forget_user(visit.channel, visit.user, _VISITOR)
        return Message(messages.SUCCESS, _("Your tickets, chats and preferences are deleted."))
    remembered = field is not None and field.key in preferences.remembered_keys(form.spec)
    with writing():
        conversation = Conversation.objects.get_or_create(form_id=form.id, channel=visit.channel, user=visit.user)[0]
        profile = preferences.profile_of(conversation.pk)
        if action in ("on", "off"):
            preferences.switch(profile, on=action == "on")
        elif field and not field.staff and action == "forget_field":
            erasing.forget_field(conversation.pk, field.key, _VISITOR)
            return Message(messages.SUCCESS, _("“%(label)s” and the chat's text are deleted.") % {"label": field.label})
        elif field and remembered and action in ("mute", "unmute"):
            preferences.switch_field(profile, field.key, on=action == "unmute")
        elif field and remembered and action == "correct" and profile.on:
            return _correct(form, profile, field, request.POST.get("value", ""))
    return None


def _correct(form: LiveForm, profile: Profile, field: FieldSpec, text: str) -> Message:
    now = timezone.localtime()
    typed = store.current().redact(clean(text[:MAX_MESSAGE]))
    if typed.kinds:
        return Message(messages.ERROR, _("That is a private detail, which is never remembered."))
    value = parse_value(field, typed.text, now)
    fault = fault_of(field, value, now) if value else Fault.MALFORMED
    if fault or not value:
        return Message(messages.ERROR, complaint(form.spec.language, field, fault or Fault.MALFORMED, now))
    preferences.state(profile, field.key, value, "")
    return Message(messages.SUCCESS, _("Saved. Your next ticket will offer it."))
