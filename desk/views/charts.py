from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from desk import figures
from desk.views.pages import Request, form_at, logged_in, page


@logged_in
@require_safe
def charts(request: Request, slug: str) -> HttpResponse:
    form = form_at(request, slug)
    periods = {"7": _("Last 7 days"), "30": _("Last 30 days"), "90": _("Last 90 days"), "360": _("Last 360 days")}
    days = request.GET["days"] if request.GET.get("days") in periods else "30"
    return page(request, "charts", form, figures=figures.of_form(form, int(days)), periods=periods, days=days)
