"""The health page and its buttons."""

from django.http import Http404, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from conversations.channels.connections import standing
from conversations.lists import standing as list_standing
from conversations.outgoing import outbox
from conversations.tables import sync
from conversations.tables.bitable import setup
from conversations.tables.models import Notice
from conversations.turns import assist
from desk import health, work
from desk.models import Dismissal
from desk.views.pages import Request, after_acting, logged_in, my_forms, page, picked, stamp_of
from slots.models import Form
from slots.platform import vault
from slots.platform.access import is_administrator
from slots.platform.database import writing
from slots.platform.refusals import Refused

SHOWN = 50


@logged_in
@require_safe
def show(request: Request) -> HttpResponse:
    ids = my_forms(request)
    troubled, administrator = health.troubled_tables(ids), is_administrator(request.user)
    tables = [(form, troubled[form.pk]) for form in Form.objects.filter(pk__in=troubled).only("slug", "title")]
    return page(
        request,
        "health",
        stamp=stamp_of(),
        tables=sorted(tables, key=lambda pair: (not pair[1].cause, not pair[1].problems)),
        fine=len(ids) - len(tables),
        sees_paths=administrator,
        locked_secrets=vault.warning() if administrator else "",
        chat_apps=standing.of_all() if administrator else standing.for_forms(ids),
        list_faults=list_standing.for_forms(ids),
        unanswered=health.unanswered(ids),
        set_aside=health.set_aside(ids)[:SHOWN],
        failed_actions=health.failed_actions(ids).select_related("form")[:SHOWN],
        undelivered=health.undelivered(ids)[:SHOWN],
        retrying=health.retrying(ids)[:SHOWN],
        bitables=setup.overview(ids),
        usage=assist.usage(ids),
    )


@logged_in
@require_POST
def act(request: Request) -> HttpResponse:
    ids, sent = my_forms(request), request.POST
    if "delivery" in sent:
        outbox.retry(picked(health.deliveries(ids).exclude(kind=health.ACTION), sent["delivery"]))
    elif "problem" in sent:
        notice = picked(Notice.objects.filter(ticket__form__in=ids), sent["problem"])
        sync.dismiss(notice.ticket.form_id, notice.pk)
    elif "doubt" in sent:
        notice = picked(Notice.objects.filter(ticket__form__in=ids), sent["doubt"])
        try:
            work.settle(notice.ticket, request.user, notice.pk)
        except Refused as refusal:
            return after_acting(request, reverse("desk:health"), str(refusal))
    elif "turn" in sent:
        with writing():
            Dismissal.objects.get_or_create(turn=picked(health.set_aside(ids), sent["turn"]))
    else:
        raise Http404
    return after_acting(request, reverse("desk:health"))
