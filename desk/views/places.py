"""A form's bookings on a calendar, and its places against capacity."""

import datetime as dt

from django import forms
from django.http import HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from conversations.engine.limits import described
from conversations.limits import usage
from desk.calendar import calendars
from desk.views.pages import Request, form_at, logged_in, page


class _Shown(forms.Form):
    day = forms.DateField(required=False)
    span = forms.ChoiceField(choices=[("day", "day"), ("week", "week")], required=False)

    def clean_day(self) -> dt.date | None:
        day: dt.date | None = self.cleaned_data["day"]
        return day if day and 1900 < day.year < 3000 else None


@logged_in
@require_safe
def show(request: Request, slug: str) -> HttpResponse:
    form, asked, today = form_at(request, slug), _Shown(request.GET), timezone.localdate()
    asked.is_valid()
    day, span = asked.cleaned_data.get("day") or today, asked.cleaned_data.get("span") or "week"
    first, count = (day, 1) if span == "day" else (day - dt.timedelta(days=day.weekday()), 7)
    days = [first + dt.timedelta(days=number) for number in range(count)]
    capacities = [
        [(described(form.spec, each.claim), each) for each in usage.fillings(form, limit, today)]
        for limit in form.spec.limits
        if limit.type == "capacity"
    ]
    return page(
        request,
        "places",
        form,
        calendars=calendars(form, days),
        capacities=capacities,
        days=days,
        day=day,
        today=today,
        span=span,
        earlier=day - dt.timedelta(days=count),
        later=day + dt.timedelta(days=count),
    )
