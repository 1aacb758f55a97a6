"""The routes that read and change tickets."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from conversations import tickets
from conversations.channels.api.endpoint import CHANNEL, PAGE, endpoint, json_object, reachable, respond
from conversations.engine import Actor
from conversations.models import TicketRecord, Token
from conversations.tickets import editing
from slots.catalog import LiveForm
from slots.platform.refusals import Refused
from slots.text import clean


def _newest_first(form: LiveForm, user: str) -> QuerySet[TicketRecord]:
    whose = {"conversation__form": form.id, "conversation__channel": CHANNEL, "conversation__user": user}
    return TicketRecord.objects.filter(**whose).order_by("-pk")


@endpoint("GET")
def get_latest(request: HttpRequest, token: Token, slug: str, user: str) -> HttpResponse:
    form = reachable(token, slug)
    found = _newest_first(form, user).first()
    if found is None:
        raise Refused("This user has no ticket on this form.", status=404)
    return respond(tickets.describe(form, found))


@endpoint("GET")
def get_all(request: HttpRequest, token: Token, slug: str, user: str) -> HttpResponse:
    form = reachable(token, slug)
    records = _newest_first(form, user)
    if "before" in request.GET:
        last = records.filter(number=clean(request.GET["before"])).first()
        if last is None:
            raise Refused("“before” must be the “id” of one of this user's tickets.")
        records = records.filter(pk__lt=last.pk)
    found = list(records[: PAGE + 1])
    following = found[PAGE - 1].number if found[PAGE:] else None
    return respond({"tickets": [tickets.describe(form, each) for each in found[:PAGE]], "next": following})


@endpoint("PATCH")
def change(request: HttpRequest, token: Token, slug: str, number: str) -> HttpResponse:
    if not token.staff:
        raise Refused("This needs a staff token. Make one with: create_token NAME --staff", status=403)
    form = reachable(token, slug)
    record = TicketRecord.objects.filter(form=form.id, number=number).first()
    if record is None:
        raise Refused("This form has no such ticket.", status=404)
    body = json_object(request, "“stage” or “values”")
    stage, values = body.get("stage"), body.get("values", {})
    if not body or body.keys() - {"stage", "values"}:
        raise Refused("The body takes “stage”, “values” or both, and nothing else.")
    if "stage" in body and not isinstance(stage, str):
        raise Refused("“stage” must be a string.")
    if not (isinstance(values, dict) and all(isinstance(value, str | None) for value in values.values())):
        raise Refused("“values” must be an object of strings. Null empties a field.")
    texts = {key: value or "" for key, value in values.items()}
    editing.edit(record, texts, stage, tickets.Origin(Actor.STAFF, "api", f"API: {token.name}"))
    record.refresh_from_db()
    return respond(tickets.describe(form, record))
