"""What every route of the API shares: the token, the method and errors as JSON."""

import json
import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.views.decorators.csrf import csrf_exempt

from conversations.channels.api import tokens
from conversations.models import Token
from conversations.turns.inbox import BadMessage
from slots import catalog
from slots.catalog import LiveForm
from slots.platform.refusals import Refused
from slots.text import clean

logger = logging.getLogger(__name__)
CHANNEL = "api"
MAX_BODY = 64 * 1024  # 4,000 characters take up to 48 kB as JSON escapes
PAGE = 100
View = Callable[..., HttpResponseBase]


def respond(body: dict[str, Any], status: int = 200, headers: dict[str, str] | None = None) -> JsonResponse:
    response = JsonResponse(body, status=status, headers=headers, json_dumps_params={"ensure_ascii": False})
    response["Content-Length"] = len(response.content)
    return response


def _token(request: HttpRequest) -> Token:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    token = tokens.find(secret.strip()) if scheme.lower() == "bearer" else None
    if token is None:
        raise Refused(
            "Send a valid token as “Authorization: Bearer TOKEN”.", status=401, headers={"WWW-Authenticate": "Bearer"}
        )
    return token


def endpoint(method: str) -> Callable[[View], View]:
    """The view gets the request, its `Token` and the path's parts, and may raise `Refused`."""

    def decorate(view: View) -> View:
        @csrf_exempt
        @wraps(view)
        def guarded(request: HttpRequest, **parts: str) -> HttpResponseBase:
            try:
                token = _token(request)
                if request.method != method:
                    raise Refused(f"This address takes {method}.", status=405, headers={"Allow": method})
                return view(request, token, **{name: clean(part) for name, part in parts.items()})
            except Refused as refusal:
                return respond({"error": refusal.cause}, refusal.status, refusal.headers)
            except BadMessage as error:
                return respond({"error": str(error)}, error.status)
            except (RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent):
                return respond({"error": "The body is too large."}, 413)
            except MultiPartParserError:
                return respond({"error": "The body is not well-formed multipart/form-data."}, 400)
            except (OperationalError, InterfaceError):
                logger.exception("The database failed")
                cause = "The database is full or does not answer. Try again, with the same “message_id” if any."
                return respond({"error": cause}, 503, {"Retry-After": "5"})

        return guarded

    return decorate


def reachable(token: Token, slug: str) -> LiveForm:
    """A token that is limited to one form does not learn which others exist."""
    form = catalog.by_slug(slug)
    if form is None or token.form_id not in (None, form.id):
        raise Refused(f"There is no form “{slug[:80]}” that this token may reach.", status=404)
    return form


def json_object(request: HttpRequest, keys: str) -> dict[str, Any]:
    """The request's body. `keys` names what it should hold, for the error."""
    if len(request.body) > MAX_BODY:
        raise Refused(f"The body is over {MAX_BODY} bytes.", status=413)
    try:
        body = json.loads(request.body)
    except (ValueError, RecursionError) as error:
        place = f" (line {error.lineno}, column {error.colno})" if isinstance(error, json.JSONDecodeError) else ""
        raise Refused(f"The body is not JSON in UTF-8{place}.") from None
    if not isinstance(body, dict):
        raise Refused(f"The body must be a JSON object with {keys}.")
    return body
