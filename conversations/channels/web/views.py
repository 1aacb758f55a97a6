from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect

from conversations.channels.web import page
from conversations.channels.web.visitors import CHANNEL, with_visitor
from conversations.engine.ticket import CLOSED
from conversations.models import Conversation
from slots import catalog
from slots.catalog import LiveForm
from slots.models import Form
from slots.platform.refusals import Refused
from slots.privacy import store
from slots.text import MAX_MESSAGE, clean
from understanding import offline


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@with_visitor
def chat(request: HttpRequest, user: str, slug: str) -> HttpResponse:
    form = catalog.by_slug(clean(slug))
    if form is None:
        raise Http404
    return page.serve(request, page.Visit(form, CHANNEL, user, reverse("chat", args=[form.spec.slug])))


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@with_visitor
def entry(request: HttpRequest, user: str) -> HttpResponse:
    """The shared page. It routes a first message, and later moves to any other form that the user plainly asks for."""
    forms = [catalog.live(form) for form in Form.objects.filter(listed=True)]
    current = next((form for form in forms if form.spec.slug == request.GET.get("form")), None)
    text = request.POST.get("text", "")
    meant = _meant(forms, current, clean(text)) if 0 < len(text) <= MAX_MESSAGE and "picked" not in request.GET else []
    if len(meant) == 1:
        return _move_to(request, _visit(meant[0], user))
    if current is not None:
        return page.serve(request, _visit(current, user))
    too_long = len(text) > MAX_MESSAGE
    redacted = store.current().redact("" if too_long else clean(text))
    context = {
        "forms": [form.spec for form in meant or forms],
        "unsure": bool(text),
        "refused": _("The message is too long.") if too_long else "",
        "draft": text if too_long else redacted.text,
        "cut": bool(redacted.kinds),
        "unfinished": _unfinished(user),
        "most": MAX_MESSAGE,
    }
    return render(request, "chat/entry.html", context, status=400 if too_long else 200)


def _meant(forms: list[LiveForm], current: LiveForm | None, text: str) -> list[LiveForm]:
    if current is None:
        routed = offline.route([form.spec for form in forms], text, timezone.localtime())
        return [form for form in forms if form.spec in routed]
    return [] if offline.asks_for(current.spec, text) else [f for f in forms if offline.asks_for(f.spec, text)]


def _visit(form: LiveForm, user: str) -> page.Visit:
    url = f"{reverse('chat_entry')}?{urlencode({'form': form.spec.slug})}"
    others = _unfinished(user).exclude(form_id=form.id)
    return page.Visit(form, CHANNEL, user, url, extra={"shared": True, "unfinished": others})


def _move_to(request: HttpRequest, visit: page.Visit) -> HttpResponse:
    try:
        page.send(request, visit)
    except Refused as refused:
        return HttpResponse(refused.cause, "text/plain; charset=utf-8", status=refused.status)
    return HttpResponseClientRedirect(visit.url) if getattr(request, "htmx", False) else redirect(visit.url)


def _unfinished(user: str) -> QuerySet[Conversation]:
    mine = Conversation.objects.filter(channel=CHANNEL, user=user, form__listed=True, ticket__isnull=False)
    return mine.exclude(ticket__state__in=CLOSED).select_related("form")
