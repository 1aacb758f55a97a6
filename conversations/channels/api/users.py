"""The routes about one user across forms."""

from django.http import HttpRequest, HttpResponse

from conversations.channels.api.endpoint import CHANNEL, endpoint, respond
from conversations.forgetting import erasing, scrubbing
from conversations.forgetting.export import held_about
from conversations.forgetting.models import Forgetting
from conversations.models import Token


def _forms(token: Token) -> list[int] | None:
    return None if token.form_id is None else [token.form_id]


@endpoint("DELETE")
def forget(request: HttpRequest, token: Token, user: str) -> HttpResponse:
    erasing.forget_user(CHANNEL, user, erasing.Asker(Forgetting.By.API, token.name), _forms(token))
    scrubbing.scrub()  # here and now, so that the answer means that the bytes are gone too
    return HttpResponse(status=204)


@endpoint("GET")
def get_data(request: HttpRequest, token: Token, user: str) -> HttpResponse:
    return respond(held_about(CHANNEL, user, _forms(token)))
