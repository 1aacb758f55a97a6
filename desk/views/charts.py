from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from conversations.models import TicketRecord
from desk import figures, periods, progress
from desk.filters import Dates
from desk.views.pages import Request, form_at, logged_in, page


@logged_in
@require_safe
def charts(request: Request, slug: str) -> HttpResponse:
    form, dates = form_at(request, slug), Dates(request.GET)
    choices = {"7": _("Last 7 days"), "30": _("Last 30 days"), "90": _("Last 90 days"), "360": _("Last 360 days")}
    month = dates.cleaned_data["month"] if dates.is_valid() else None
    days = "" if month else request.GET["days"] if request.GET.get("days") in choices else "30"
    period = periods.month_of(month) if month else periods.last_days(int(days))
    opened = TicketRecord.objects.filter(period.holds("created_at"), form=form.id)
    return page(
        request,
        "charts",
        form,
        figures=figures.of_form(form, opened, period),
        stages=progress.by_stage(form, opened) if form.spec.all_stages else [],
        months=[
            (each, [(stage.name, each.stages[stage.name]) for stage in form.spec.all_stages])
            for each in progress.by_month(form)
        ],
        periods=choices,
        period=period,
        days=days,
    )
