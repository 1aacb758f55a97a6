"""A request to the API needs no session, CSRF check or static file, so it skips the middleware that follows this."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import resolve
from django.utils import translation

PREFIX = "/api/v1/"


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def straight_to_the_api(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(PREFIX):
            return get_response(request)
        request.get_host()  # refuses a host that is not allowed
        translation.deactivate()  # or errors would be in the language of this thread's last page
        request.resolver_match = match = resolve(request.path_info)
        response: HttpResponse = match.func(request, **match.kwargs)
        return response

    return straight_to_the_api
