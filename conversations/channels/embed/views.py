from collections.abc import Callable
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils import translation
from django.utils.cache import patch_vary_headers
from django.utils.encoding import escape_uri_path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from conversations.channels.embed.identity import Unidentified, user_of
from conversations.channels.embed.models import Site
from conversations.channels.web import files, memory, page
from slots import catalog
from slots.text import clean

POLICY = "Content-Security-Policy"
NO_CSRF_COOKIE = {"csrf_token": "unused"}  # the shared templates draw a token, and a real one would set a cookie


@csrf_exempt  # no cookie takes part, so there is nothing for another site to ride on
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def frame(request: HttpRequest, slug: str) -> HttpResponseBase:
    """The frame loads empty, as nobody's. Its script then asks for the conversation, and says whose it is."""
    anybody = request.method != "POST" and not getattr(request, "htmx", False)
    return _in_box(request, slug, page.serve, anybody=anybody)


@csrf_exempt
@never_cache
@require_http_methods(["GET", "POST"])
def my_data(request: HttpRequest, slug: str) -> HttpResponseBase:
    return _in_box(request, slug, memory.serve)


@require_safe
def file(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    response = _in_box(request, slug, lambda request, visit: files.own(request, visit.channel, visit.user, name))
    patch_vary_headers(response, ["Slotsheet-User", "Slotsheet-Guest"])
    return response


def _in_box(
    request: HttpRequest,
    slug: str,
    serve: Callable[[HttpRequest, page.Visit], HttpResponseBase],
    *,
    anybody: bool = False,
) -> HttpResponseBase:
    form = catalog.by_slug(clean(slug))
    if form is None:
        raise Http404
    site = Site.objects.filter(form_id=form.id, origin=clean(request.GET.get("site", ""))).first()
    with translation.override(page.LOCALES[form.spec.language]):
        if site is None:
            response = _refusal(_("This website may not show the chat yet. An administrator lists it under Chat box."))
            response[POLICY] = "frame-ancestors *"  # or whoever pasted the line would see only a broken frame
            return response
        try:
            user = "" if anybody else user_of(request, site)
        except Unidentified as error:
            return _refusal(str(error))
    query = f"?{urlencode({'site': site.origin})}"
    url = escape_uri_path(request.path) + query
    response = serve(
        request, page.Visit(form, site.channel, user, url, "embed/frame.html", NO_CSRF_COOKIE, query=query)
    )
    response.setdefault(POLICY, f"frame-ancestors {site.origin}")  # a file has a stricter one
    return response


def _refusal(cause: str) -> HttpResponseBase:
    return HttpResponse(cause, "text/plain; charset=utf-8", status=403)
