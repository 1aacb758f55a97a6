from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.trials.checking import check
from slots import catalog
from slots.editor.tabs import author_page, show
from slots.models import Form
from slots.privacy import store


@author_page
def page(request: HttpRequest, form: Form) -> HttpResponse:
    results = check(catalog.live(form).spec, timezone.localtime(), store.current())
    causes = list(dict.fromkeys(result.cause for result in results if result.cause))
    return show(request, "checking/page.html", _("Self-test"), form, results=results, causes=causes)
