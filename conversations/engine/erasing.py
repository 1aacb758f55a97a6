"""A ticket with every trace of one field's value taken out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from conversations.engine.ticket import Ticket
from conversations.engine.wording import phrase
from slots.spec import FormSpec
from slots.text import CUT

T = TypeVar("T")


def revealing(form: FormSpec, key: str) -> set[str]:
    """The field, and those derived from it."""
    keys = {key}
    for _ in form.fields:
        keys |= {field.key for field in form.fields if keys.intersection(field.sources)}
    return keys


def without_words(form: FormSpec, ticket: Ticket) -> Ticket:
    """The ticket less the chat's words in its reason. A refused way of contact stays: it is still in force."""
    quoting = phrase(form.language, "reason_too_late", words="")
    return replace(ticket, reason=quoting + CUT) if ticket.reason.startswith(quoting) else ticket


def without(form: FormSpec, ticket: Ticket, keys: set[str]) -> Ticket:
    def less(mapping: Mapping[str, T]) -> dict[str, T]:
        return {key: item for key, item in mapping.items() if key not in keys}

    return replace(
        without_words(form, ticket),
        answers=less(ticket.answers),
        offer=less(ticket.offer),
        steps=tuple(filter(None, map(less, ticket.steps))),
        read_back=None,
        submitted=ticket.submitted and less(ticket.submitted),
        kept=ticket.kept and less(ticket.kept),
        fired=tuple(rule for rule in ticket.fired if rule.partition("\t")[0] not in keys),
    )
