"""Says where staff have exceeded a limit."""

from typing import Any

from django import template
from django.utils import timezone

from conversations.engine.limits import described
from conversations.limits import usage
from conversations.models import TicketRecord
from slots import catalog
from slots.spec import FormSpec

register = template.Library()


@register.filter
def has_places(form: FormSpec) -> bool:
    return any(limit.type == "capacity" or usage.has_calendar(form, limit) for limit in form.limits)


@register.inclusion_tag("desk/_exceeded.html")
def exceeded_limits(form: FormSpec, form_id: int, record: TicketRecord | None = None) -> dict[str, Any]:
    """Of one ticket, or of the whole form."""
    if not form.limits:
        return {}
    live = catalog.required(form_id)
    found = [(record, usage.exceeded_by(live, record))] if record else usage.exceeding(live, timezone.localdate())
    return {"found": [(each.number, claim.limit.type, described(form, claim)) for each, claim in found if claim]}
