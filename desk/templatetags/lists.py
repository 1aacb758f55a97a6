from django import template

from conversations.lists import standing
from slots.spec import FormSpec

register = template.Library()


@register.inclusion_tag("desk/_list_faults.html")
def list_faults(form: FormSpec) -> dict[str, object]:
    return {"list_faults": standing.faults_of([form])}
