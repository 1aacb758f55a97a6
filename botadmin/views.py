from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from botadmin import pulse
from slots import catalog
from slots.models import Form
from slots.platform import disk


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    forms = [catalog.live(form).spec for form in Form.objects.filter(listed=True)]
    return render(request, "home.html", {"forms": forms})


@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Form.objects.exists()
        if cause := disk.trouble():
            return JsonResponse({"ok": False, "error": cause}, status=503)
        if not pulse.alive():
            return JsonResponse({"ok": False, "error": "No worker is taking tasks."}, status=503)
    except DatabaseError:
        return JsonResponse({"ok": False, "error": "The database does not answer."}, status=503)
    return JsonResponse({"ok": True})
