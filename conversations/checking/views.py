from django.contrib import admin
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.checking import check
from slots import catalog
from slots.access import editable_forms
from slots.editor import links
from slots.privacy import store
from slots.text import clean

links.register(gettext_lazy("Self-test"), "check_form")


@login_required
def page(request: HttpRequest, slug: str) -> HttpResponse:
    form = get_object_or_404(editable_forms(request.user), slug=clean(slug))
    results = check(catalog.live(form).spec, timezone.localtime(), store.current())
    causes = list(dict.fromkeys(result.cause for result in results if result.cause))
    context = {"title": _("Self-test"), "original": form, "results": results, "causes": causes}
    return render(request, "checking/page.html", admin.site.each_context(request) | context)
