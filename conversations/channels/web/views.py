import uuid
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from conversations.channels import routing
from conversations.channels.web import files, page, requests
from conversations.channels.web.visitors import CHANNEL, with_visitor
from conversations.engine.ticket import CLOSED
from conversations.models import Conversation
from slots import catalog
from slots.catalog import LiveForm
from slots.models import Form
from slots.privacy import store
from slots.text import MAX_MESSAGE, clean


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
    current = next(iter(_listed(slug=clean(request.GET.get("form", "")))), None)
    text = request.POST.get("text", "")
    if current and (not text or "picked" in request.GET):
        return page.serve(request, _visit(current, user))
    forms = _listed()
    message_id = clean(request.POST.get("message_id", ""))
    meant = routing.route(forms if text else [], CHANNEL, user, text, current=current, message_id=message_id)
    if meant.form:
        return page.serve(request, _visit(meant.form, user), meant.text, arriving=meant.form != current)
    too_long = len(text) > MAX_MESSAGE
    redacted = store.current().redact("" if too_long else clean(text))
    context = {
        "forms": [form.spec for form in meant.forms or forms],
        "unsure": bool(text),
        "refused": _("The message is too long.") if too_long else "",
        "draft": text if too_long else redacted.text,
        "cut": bool(redacted.kinds),
        "unfinished": _unfinished(user),
        "requests": requests.requests_in(page.on_shared_page(user), titled=True),
        "most_requests": requests.MOST,
        "message_id": uuid.uuid4().hex,
        "most": MAX_MESSAGE,
    }
    return render(request, "chat/entry.html", context, status=400 if too_long else 200)


@require_safe
@with_visitor
def file(request: HttpRequest, user: str, slug: str, name: str) -> FileResponse:
    return files.own(request, CHANNEL, user, name)


def _listed(**only: str) -> list[LiveForm]:
    return [catalog.live(form) for form in Form.objects.filter(listed=True, **only).defer("definition")]


def _visit(form: LiveForm, user: str) -> page.Visit:
    url = f"{reverse('chat_entry')}?{urlencode({'form': form.spec.slug})}"
    others = _unfinished(user).exclude(form_id=form.id)
    return page.Visit(form, CHANNEL, user, url, extra={"unfinished": others}, shared=True)


def _unfinished(user: str) -> QuerySet[Conversation]:
    mine = page.on_shared_page(user).filter(ticket__isnull=False)
    return mine.exclude(ticket__state__in=CLOSED).select_related("form")
