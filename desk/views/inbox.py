"""The handoff inbox, and its count."""

from django.db.models import Count, Max
from django.http import HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from conversations.models import Turn
from conversations.tickets.cards import card
from desk import board as boards
from desk.models import Claim
from desk.views.pages import Request, logged_in, my_forms, page, stamp_of, unchanged
from slots import catalog
from slots.models import Form


@logged_in
@require_safe
def count(request: Request) -> HttpResponse:
    return JsonResponse({"waiting": boards.handed_over(my_forms(request)).count()})


@logged_in
@require_safe
def inbox(request: Request) -> HttpResponse:
    form_ids = my_forms(request)
    waiting = boards.handed_over(form_ids)
    stamp = stamp_of(
        waiting.aggregate(Count("pk"), Max("updated_at")),
        Claim.objects.aggregate(Count("pk"), Max("at")),
        Turn.objects.aggregate(Max("pk")),
    )
    if answer := unchanged(request, stamp):
        return answer
    choices = {
        "": (_("All"), waiting),
        "free": (_("Unclaimed"), waiting.filter(claim=None)),
        "mine": (_("Mine"), waiting.filter(claim__user=request.user)),
    }
    show = request.GET.get("show", "") if request.GET.get("show") in choices else ""
    listed, found = boards.page_of(choices[show][1], request.GET.get("page"))
    records = list(boards.with_last_speaker(found))
    forms = {form.pk: catalog.live(form).spec for form in Form.objects.filter(pk__in={r.form_id for r in records})}
    return page(
        request,
        "inbox",
        stamp=stamp,
        listed=listed,
        rows=[
            (record, forms[record.form_id], card(forms[record.form_id], record.ticket, for_staff=True))
            for record in records
        ],
        chips=[(key, name, tickets.count()) for key, (name, tickets) in choices.items()],
        show=show,
        has_forms=bool(form_ids),
    )
