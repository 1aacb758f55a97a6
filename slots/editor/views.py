from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from slots.authoring.suggest import field_from_name
from slots.document import from_document
from slots.schema.fields import FIELD
from slots.schema.inputs import Showing
from slots.schema.parts import MAX_NAME
from slots.text import clean


@login_required
@require_GET
def suggest(request: HttpRequest) -> JsonResponse:
    """The likely inputs of a field with this name."""
    name = clean(request.GET.get("name", ""))[:MAX_NAME]
    if not name:
        return JsonResponse({"error": "Give the field's name."}, status=400)
    field = field_from_name(name, "en" if request.GET.get("language") == "en" else "zh")
    form = from_document({"slug": "", "title": "", "fields": [field]})
    return JsonResponse(FIELD.to_inputs(form.fields[0], Showing(form)))


@login_required
@require_GET
@never_cache
def session(request: HttpRequest) -> HttpResponse:
    """The present CSRF token, for a page that was opened before its author logged in again."""
    return HttpResponse(get_token(request), "text/plain")
