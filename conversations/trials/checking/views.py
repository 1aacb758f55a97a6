from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.trials.checking import check
from slots import catalog
from slots.editor.tabs import author_page, show
from slots.lists.store import attached
from slots.lists.uses import reach_of
from slots.models import Form
from slots.privacy import store


@author_page
def page(request: HttpRequest, form: Form) -> HttpResponse:
    spec = attached(catalog.live(form).spec, reach_of(request.user))
    results = check(spec, timezone.localtime(), store.current())
    causes = list(dict.fromkeys(result.cause for result in results if result.cause))
    return show(request, "checking/page.html", _("Self-test"), form, results=results, causes=causes)
