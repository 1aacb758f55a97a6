"""The content security policy: a page runs only this server's own files, and no other site may frame it."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

HEADER = "Content-Security-Policy"
POLICY = {
    "default-src": "'self'",
    "img-src": "'self' data: blob:",
    "object-src": "'none'",
    "base-uri": "'none'",
    "form-action": "'self'",
    "frame-ancestors": "'none'",
}


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """A view may set the header itself, with only the directives that it changes, such as `frame-ancestors`."""

    def with_policy(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        directives = (directive.strip().partition(" ") for directive in response.get(HEADER, "").split(";"))
        own = {name: sources for name, _, sources in directives if name}
        if "frame-ancestors" in own:
            del response["X-Frame-Options"]
        response[HEADER] = "; ".join(f"{name} {sources}" for name, sources in (POLICY | own).items())
        return response

    return with_policy
