"""The parts of a ticket's page: its checklists, its steps and its similar cases."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from conversations.models import TicketRecord
from desk.procedures import episodes
from desk.procedures.standing import Standing
from desk.views.pages import Request, after_acting, logged_in, my_forms, page, ticket_at
from memory.episodes import procedures, steps
from memory.episodes.models import Procedure, Step
from slots.catalog import LiveForm
from slots.platform.database import writing
from slots.vocabulary import State

_CHIPS, _SUGGESTIONS = 6, 200


def stamp(record: TicketRecord) -> object:
    """Changes whenever `panel` would."""
    taken = list(Step.objects.filter(episode=record.pk).values_list("pk", "key"))
    in_force = list(procedures.approved(record.form_id).values_list("pk"))
    return taken, in_force, procedures.policy_of(record.form_id).high_risk


def panel(form: LiveForm, record: TicketRecord) -> dict[str, Any]:
    """The context of `procedures/_steps.html`. A closed ticket shows only the checklist that it followed."""
    taken = list(Step.objects.filter(episode=record.pk))
    keys, is_closed = {step.key for step in taken}, record.state in (State.DONE, State.FAILED)
    values, high_risk = record.ticket.values(form.spec), procedures.policy_of(form.id).high_risk
    listed = Procedure.objects.filter(uses=record.pk) if is_closed else procedures.matching(form, values)
    checklists = [
        (
            Standing(form.spec, each),
            [(text, key, key in keys) for text, key in zip(each.steps, procedures.keys_of(each), strict=True)],
        )
        for each in listed
    ]
    shown = {step.text for step in taken} | {text for each in listed for text in each.steps}
    usual = [text for text in steps.usual(form.id) if text not in shown]
    return {
        "taken": taken,
        "checklists": checklists,
        "chips": usual[:_CHIPS],
        "suggestions": usual[:_SUGGESTIONS],
        "is_closed": is_closed,
        "guarded": high_risk and not is_closed,
        "sealed": high_risk and record.state == State.DONE,
    }


def _change(request: Request, form: LiveForm, record: TicketRecord) -> None:
    posted, author = request.POST, request.user.get_username()
    values = record.ticket.values(form.spec)
    if "untick" in posted:  # a control named "remove" would hide the form's own method from htmx
        if record.state == State.DONE and procedures.policy_of(form.id).high_risk:
            raise steps.BadStep(_("On a high-risk form, the steps of a done ticket stay."))
        steps.remove(record.pk, posted["untick"].replace("\0", ""))
    elif "tick" in posted:
        for each in procedures.matching(form, values):
            for text, key in zip(each.steps, procedures.keys_of(each), strict=True):
                if posted["tick"] == f"{each.pk}:{key}":
                    return steps.add(form, record.pk, values, text, author, each)
        raise steps.BadStep(_("This checklist has changed. Look at it again."))
    else:
        steps.add(form, record.pk, values, posted.get("step", ""), author)
    return None


@logged_in
@require_POST
def record_step(request: Request, number: str) -> HttpResponse:
    form, record = ticket_at(request, number)
    back = reverse("desk:ticket", args=[number])
    try:
        with writing():
            locked = TicketRecord.objects.select_for_update().filter(pk=record.pk).first()
            if locked is None:
                raise steps.BadStep(_("This ticket has been deleted."))
            _change(request, form, locked)
    except steps.BadStep as fault:
        return after_acting(request, back, str(fault))
    return after_acting(request, back)


@logged_in
@require_safe
def similar(request: Request, number: str) -> HttpResponse:
    form, record = ticket_at(request, number)
    context = {"record": record, "cases": episodes.similar(form, record, my_forms(request))}
    if request.htmx:
        return render(request, "procedures/_similar.html", context | {"form": form.spec})
    return page(request, "similar", form, folder="procedures", **context)
