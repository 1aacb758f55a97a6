"""From repeated successes to an approved procedure, and which procedures a ticket has to follow."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, QuerySet

from memory.episodes.models import Episode, Policy, Procedure, Step
from memory.episodes.wording import key_of, signature_of, whole
from slots.catalog import LiveForm
from slots.models import Form
from slots.platform.database import writing
from slots.spec import LISTED, Condition, FieldSpec, FieldType, FormSpec, Op, split_options
from slots.text import fold
from slots.vocabulary import State

Status = Procedure.Status


class Outdated(Exception):
    """What the owner reviewed has meanwhile been reviewed by somebody else, or has lost its support."""


@dataclass(frozen=True)
class Draft:
    name: str
    steps: list[str]
    conditions: dict[str, list[str]]
    keywords: list[str]


def policy_of(form_id: int) -> Policy:
    return Policy.objects.filter(pk=form_id).first() or Policy(form_id=form_id)


def approved(form_id: int) -> QuerySet[Procedure]:
    return Procedure.objects.filter(form=form_id, status=Status.APPROVED).order_by("number")


def keys_of(procedure: Procedure) -> list[str]:
    return [key_of(step) for step in procedure.steps]


def context_fields(form: FormSpec) -> list[FieldSpec]:
    """The fields whose values are the form's own words, never a user's."""
    return [field for field in form.fields if field.type in LISTED or field.type is FieldType.BOOLEAN]


def chosen(field: FieldSpec, values: Mapping[str, str]) -> list[str]:
    if field.key not in values:
        return []
    return split_options(field, values[field.key]) if field.type is FieldType.MULTICHOICE else [values[field.key]]


def fits(procedure: Procedure, form: FormSpec, values: Mapping[str, str]) -> bool:
    """A condition on a field that is gone, or no longer has options, holds for no ticket."""
    listed = {field.key for field in context_fields(form)}
    text = fold("\n".join(values.get(field.key, "") for field in form.fields if field.type is FieldType.TEXT))
    return all(
        key in listed and form.holds(Condition(key, Op.IN, tuple(wanted)), values)
        for key, wanted in procedure.conditions.items()
    ) and (not procedure.keywords or any(whole(word).search(text) for word in procedure.keywords))


def matching(form: LiveForm, values: Mapping[str, str]) -> list[Procedure]:
    return [each for each in approved(form.id) if fits(each, form.spec, values)]


def completed(form: LiveForm, ticket_id: int, values: Mapping[str, str]) -> Procedure | None:
    """The longest approved procedure that fits the ticket and whose every step was taken on it."""
    taken = set(Step.objects.filter(episode=ticket_id).values_list("key", flat=True))
    done = [each for each in matching(form, values) if taken.issuperset(keys_of(each))]
    return max(done, key=lambda each: len(each.steps), default=None)


def may_finish(form: LiveForm, ticket_id: int, values: Mapping[str, str]) -> bool:
    return not policy_of(form.id).high_risk or completed(form, ticket_id, values) is not None


def successes(form_id: int) -> QuerySet[Episode]:
    return Episode.objects.filter(form=form_id, ticket__form=form_id, ticket__state=State.DONE).exclude(signature="")


def proposals(form_id: int) -> dict[str, int]:
    """How often each series of steps has succeeded, by signature, of those that await a review. The commonest first.

    They are counted anew each time, so a proposal lasts exactly as long as its support.
    """
    reviewed = set()
    for proposal, steps in Procedure.objects.filter(form=form_id).values_list("proposal", "steps"):
        reviewed |= {proposal, signature_of(steps)}
    counts = successes(form_id).values_list("signature").annotate(times=Count("pk"))
    enough = counts.filter(times__gte=policy_of(form_id).successes).order_by("-times", "signature")
    return {signature: times for signature, times in enough if signature not in reviewed}


def _lock(form_id: int) -> None:
    Form.objects.select_for_update().filter(pk=form_id).values_list("pk").get()


def review(form_id: int, draft: Draft, author: str, proposal: str = "", status: str = Status.APPROVED) -> Procedure:
    """Stores a first version: the answer to a proposal or, without one, a procedure that the owner wrote."""
    with writing():
        _lock(form_id)
        if proposal and proposal not in proposals(form_id):
            raise Outdated
        last = Procedure.objects.filter(form=form_id).aggregate(last=Max("number"))["last"] or 0
        support = list(successes(form_id).filter(signature=proposal).values_list("pk", flat=True))
        made = Procedure(form_id=form_id, number=last + 1, status=status, proposal=proposal, supported_by=len(support))
        return _save(made, draft, author, support)


def revise(old: Procedure, draft: Draft, author: str) -> Procedure:
    """Approves the next version, which inherits the support. A retired procedure is thereby in force again."""
    with writing():
        _lock(old.form_id)
        versions = Procedure.objects.filter(form=old.form_id, number=old.number)
        if versions.filter(version__gt=old.version).exists():
            raise Outdated
        versions.filter(status=Status.APPROVED).update(status=Status.REPLACED)
        support = list(old.support.values_list("pk", flat=True))
        made = Procedure(form_id=old.form_id, number=old.number, version=old.version + 1)
        made.supported_by = old.supported_by if support else 0  # with none left, it rests on the owner's word alone
        return _save(made, draft, author, support)


def _save(procedure: Procedure, draft: Draft, author: str, support: list[int]) -> Procedure:
    vars(procedure).update(vars(draft), author=author)
    procedure.save()
    procedure.support.set(support)
    return procedure


def withdraw_unsupported(form_id: int, going: QuerySet[Any]) -> None:
    """Takes out of force each procedure whose last sources are among the tickets that are `going` to be deleted."""
    sources = Procedure.support.through.objects.filter(procedure__form=form_id)
    losing = sources.filter(episode__in=going).values("procedure")
    keeping = sources.exclude(episode__in=going).values("procedure")
    approved(form_id).filter(pk__in=losing).exclude(pk__in=keeping).update(status=Status.WITHDRAWN)


def deprecate(procedure: Procedure, note: str, author: str) -> None:
    with writing():
        in_force = approved(procedure.form_id).filter(pk=procedure.pk)
        if not in_force.update(status=Status.DEPRECATED, note=note, deprecated_by=author):
            raise Outdated
