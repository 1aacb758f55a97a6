"""What every route of the API shares: the token, the method and errors as JSON."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from conversations import tokens
from conversations.inbox import BadMessage
from conversations.models import Token
from slots import catalog
from slots.catalog import LiveForm
from slots.text import clean

CHANNEL = "api"
View = Callable[..., HttpResponse]


class Refusal(Exception):
    def __init__(self, status: int, cause: str) -> None:
        self.status, self.cause = status, cause


def respond(body: dict[str, Any], status: int = 200) -> JsonResponse:
    return JsonResponse(body, status=status, json_dumps_params={"ensure_ascii": False})


def endpoint(method: str) -> Callable[[View], View]:
    """The view gets the request, its `Token` and the path's parts, and may raise `Refusal`."""

    def decorate(view: View) -> View:
        @csrf_exempt
        @wraps(view)
        def guarded(request: HttpRequest, **parts: str) -> HttpResponse:
            scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
            token = tokens.find(secret.strip()) if scheme.lower() == "bearer" else None
            if token is None:
                response = respond({"error": "Send a valid token as “Authorization: Bearer TOKEN”."}, 401)
                response["WWW-Authenticate"] = "Bearer"
                return response
            if request.method != method:
                response = respond({"error": f"This address takes {method}."}, 405)
                response["Allow"] = method
                return response
            try:
                return view(request, token, **{name: clean(part) for name, part in parts.items()})
            except Refusal as refusal:
                return respond({"error": refusal.cause}, refusal.status)
            except BadMessage as error:
                return respond({"error": str(error)}, 400)
            except RequestDataTooBig:
                return respond({"error": "The body is too large."}, 413)

        return guarded

    return decorate


def reachable(token: Token, slug: str) -> LiveForm:
    """A token that is limited to one form does not learn which others exist."""
    form = catalog.by_slug(slug)
    if form is None or token.form_id not in (None, form.id):
        raise Refusal(404, f"There is no form “{slug[:80]}” that this token may reach.")
    return form
