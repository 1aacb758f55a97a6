"""The page on which a visitor sees, corrects, switches off, downloads and deletes what is held about them."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from conversations.channels.web.page import within_rate
from conversations.channels.web.visitors import CHANNEL, with_visitor
from conversations.engine.wording import complaint, shown
from conversations.forgetting import erasing
from conversations.forgetting.export import held_about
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

_VISITOR = erasing.Asker(Forgetting.By.USER)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@with_visitor
def page(request: HttpRequest, user: str, slug: str) -> HttpResponse:
    form = catalog.by_slug(clean(slug))
    if form is None:
        raise Http404
    if "download" in request.GET:
        response = JsonResponse(held_about(CHANNEL, user), json_dumps_params={"ensure_ascii": False, "indent": 1})
        response["Content-Disposition"] = 'attachment; filename="my-data.json"'
        return response
    with translation.override(LOCALES[form.spec.language]):
        if request.method != "POST":
            return render(request, "memory/page.html", _context(form, user))
        if within_rate(request, user):
            _change(request, form, user)
        else:
            messages.error(request, _("That is too many messages at once. Wait a minute and send it again."))
        return redirect(request.path)


def _context(form: LiveForm, user: str) -> dict[str, Any]:
    spec = form.spec
    conversation = Conversation.objects.filter(form_id=form.id, channel=CHANNEL, user=user).first()
    profile = preferences.profile_of(conversation.pk) if conversation else Profile()
    habits = learning.in_force(form, profile, timezone.localtime())
    records = list(conversation.tickets.all()) if conversation else []
    given = {key for record in records for key in record.ticket.stored}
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
        "on": profile.on,
        "lines": lines,
        "opened": len(records),
        "done": learning.done_tickets(conversation.pk) if conversation else 0,
        "given": [field for field in spec.fields if field.key in given and field.derive is None],
    }


def _choices(form: LiveForm, field: FieldSpec) -> list[tuple[str, str]]:
    if field.type is FieldType.BOOLEAN:
        return list(BOOLEAN_NAMES[form.spec.language].items())
    return [(option.value, option.value) for option in field.options if field.type is FieldType.CHOICE]


def _change(request: HttpRequest, form: LiveForm, user: str) -> None:
    action, field = request.POST.get("do"), form.spec.by_key.get(request.POST.get("field", ""))
    if action in ("forget", "forget_field") and not request.POST.get("sure"):
        messages.error(request, _("Nothing was deleted. Tick the box first."))
        return
    if action == "forget":
        erasing.forget_user(CHANNEL, user, _VISITOR)
        messages.success(request, _("Your tickets, chats and preferences are deleted."))
        return
    remembered = field is not None and field.key in preferences.remembered_keys(form.spec)
    with writing():
        conversation = Conversation.objects.get_or_create(form_id=form.id, channel=CHANNEL, user=user)[0]
        profile = preferences.profile_of(conversation.pk)
        if action in ("on", "off"):
            preferences.switch(profile, on=action == "on")
        elif field and action == "forget_field":
            erasing.forget_field(conversation.pk, field.key, _VISITOR)
            messages.success(request, _("“%(label)s” and the chat's text are deleted.") % {"label": field.label})
        elif field and remembered and action in ("mute", "unmute"):
            preferences.switch_field(profile, field.key, on=action == "unmute")
        elif field and remembered and action == "correct" and profile.on:
            _correct(request, form, profile, field)


def _correct(request: HttpRequest, form: LiveForm, profile: Profile, field: FieldSpec) -> None:
    now = timezone.localtime()
    typed = store.current().redact(clean(request.POST.get("value", "")[:MAX_MESSAGE]))
    value = None if typed.kinds else parse_value(field, typed.text, now)
    fault = Fault.MALFORMED if value is None else fault_of(field, value, now)
    if typed.kinds:
        messages.error(request, _("That is a private detail, which is never remembered."))
    elif fault:
        messages.error(request, complaint(form.spec.language, field, fault, now))
    elif value:
        preferences.state(profile, field.key, value, "")
        messages.success(request, _("Saved. Your next ticket will offer it."))
